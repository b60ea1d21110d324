"""Colours that the colour-blind can tell apart (Okabe and Ito's), on a light page and on a dark one."""

OUTCOMES = {"pass": "#2b8cca", "fail": "#e0681c", "error": "#c273a8", "unscored": "#9aa0b0"}
SERIES = ("#2b8cca", "#e69f00", "#009e73", "#cc79a7", "#7fcbf2", "#d55e00", "#c9bd2a", "#8a8fa3")
MUTED = "#858ba0"
GRID = "rgba(128, 134, 160, 0.22)"
RATE_SCALE = ((0, "#ee8a45"), (0.5, "#f3ece0"), (1, "#62aede"))
"""Light enough throughout for `ON_SCALE` text."""
COUNT_SCALE = ((0, "#eaf3fa"), (1, "#62aede"))
ON_SCALE = "#1b1f2e"
