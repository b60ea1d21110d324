"""What all charts share. Plotly reads HTML and formulas in labels, so every name goes through `label`."""

import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

from proofboard.engine.analysis.selection import Selection
from proofboard.engine.reports import palette

Spec = dict[str, Any]
CONFIG = {"displayModeBar": False, "responsive": True, "doubleClick": False}
_INERT = str.maketrans({mark: f"&#{ord(mark)};" for mark in "&<>$#"})


@dataclass
class Chart:
    note: str
    """How to read it."""
    data: list[Spec] = field(default_factory=list)
    layout: Spec = field(default_factory=dict)
    selections: list[Selection] = field(default_factory=list)
    """The rows behind each mark, whose `customdata` is its place in this list."""
    other_runs: dict[int, str] = field(default_factory=dict)
    """For each mark whose rows are in another run, that run's id."""
    takeaway: str = ""
    """What to see at a glance."""

    def mark(self, selection: Selection, other_run: str = "") -> int:
        if other_run:
            self.other_runs[len(self.selections)] = other_run
        self.selections.append(selection)
        return len(self.selections) - 1

    def figure(self, chosen: Selection | None = None) -> Spec:
        """The marks that stand for the `chosen` rows are outlined."""
        lit = {number for number, selection in enumerate(self.selections) if selection == chosen != Selection()}
        lit -= self.other_runs.keys()
        data = []
        for trace in self.data:
            outline = {"color": palette.CHOSEN, "width": [3 * (number in lit) for number in trace["customdata"]]}
            data.append(trace | {"marker": trace["marker"] | {"line": outline}})
        return {"data": data, "layout": _LAYOUT | self.layout}


_LAYOUT = {
    "font": {"size": 12},
    "paper_bgcolor": "rgba(0,0,0,0)",
    "plot_bgcolor": "rgba(0,0,0,0)",
    "barmode": "overlay",
    "dragmode": False,
    "hovermode": "closest",
    "hoverlabel": {"align": "left"},
    "showlegend": False,
}


class _Wrapper(textwrap.TextWrapper):
    wordsep_re = re.compile(r"(\s+|(?<=[-_/]))")  # The names of models and classes have no spaces.


def label(text: str, width: int = 60, lines: int = 4) -> str:
    """Wrapped, and inert. A long name loses its middle, because names that look alike tend to differ at an end."""
    text = " ".join(text.split()) or "(blank)"
    wrapped = _Wrapper(width).wrap(text[: 2 * width * lines])
    if len(wrapped) > lines:
        start = "" if lines > 1 else text[: width // 2]
        wrapped = [*wrapped[: lines - 1], f"{start}…{text[len(start) + 1 - width :]}"]
    return "<br>".join(line.translate(_INERT) for line in wrapped)


def hover(*lines: str | None) -> str:
    return "<br>".join(label(line) for line in lines if line)


def value_axis(**settings: Any) -> Spec:
    axis = {"fixedrange": True, "showgrid": True, "gridcolor": palette.GRID, "zeroline": False, "automargin": True}
    return axis | settings


def name_axis(labels: list[str], *, downwards: bool = False, **settings: Any) -> Spec:
    """Names stand at 0, 1, 2 and so on, so that plotly takes none for a number or a date."""
    ends = [-0.5, len(labels) - 0.5]
    return value_axis(
        tickvals=list(range(len(labels))),
        ticktext=labels,
        range=ends[::-1] if downwards else ends,
        showgrid=False,
        ticklabelstandoff=6,
        **settings,
    )
