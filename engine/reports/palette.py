"""Colours that the colour-blind can tell apart (after Okabe and Ito), on a light page and on a dark one."""

OUTCOMES = {"pass": "#2b8cca", "fail": "#e0681c", "error": "#b0509a", "unscored": "#a3a9b8"}
PALE = {"pass": "rgba(43, 140, 202, 0.35)", "fail": "rgba(224, 104, 28, 0.35)"}
SERIES = ("#2b8cca", "#e69f00", "#009e73", "#cc79a7", "#7fcbf2", "#d55e00", "#c9bd2a", "#8a8fa3")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "star", "triangle-down")
MIXED = "#ecd85a"
CHOSEN = "#7a5cf5"
MUTED = "#858ba0"
GRID = "rgba(128, 134, 160, 0.22)"
TRACK = "rgba(128, 134, 160, 0.1)"
WORST_TO_BEST = ((0, "#ee8a45"), (0.5, "#f1efea"), (1, "#62aede"))
"""Light enough throughout for `ON_SCALE` text."""
ON_SCALE = "#1b1f2e"
