"""What all charts share. Plotly reads HTML and formulas in labels, so every name goes through `label`."""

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

    def mark(self, selection: Selection) -> int:
        self.selections.append(selection)
        return len(self.selections) - 1

    def figure(self, chosen: Selection | None = None) -> Spec:
        """If some marks stand for the `chosen` rows, the others are dimmed."""
        data = self.data
        if lit := {number for number, selection in enumerate(self.selections) if selection == chosen}:
            data = [
                trace | {"selectedpoints": [i for i, number in enumerate(trace["customdata"]) if number in lit]}
                for trace in data
            ]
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
    "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 0, "yref": "container", "yanchor": "bottom"}
    | {"itemclick": False, "itemdoubleclick": False, "traceorder": "normal"},
}
DIMMED = {"marker": {"opacity": 0.35}}


def label(text: str, width: int = 60, lines: int = 4) -> str:
    """Wrapped, and inert. A long name loses its middle, because names that look alike tend to differ at an end."""
    text, room = " ".join(text.split()) or "(blank)", width * lines
    if len(text) > room:
        text = f"{text[: room // 2]}…{text[-((room - 1) // 2) :]}"
    if len(wrapped := textwrap.wrap(text, width)) > lines:
        wrapped = [text[start : start + width] for start in range(0, len(text), width)]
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
