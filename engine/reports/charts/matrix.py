"""A table of coloured cells. They are drawn as bars, because clicks on a plotly heatmap do not come back."""

from collections.abc import Sequence
from dataclasses import dataclass

from proofboard.engine.analysis.selection import Selection
from proofboard.engine.reports import palette
from proofboard.engine.reports.charts.drawing import Chart, Spec, label, name_axis

_ROOM, _LINE_PIXELS = 280, (22, 48)
_LETTERS_ACROSS = 100


@dataclass(frozen=True)
class Square:
    line: int
    column: int
    text: str
    shade: float | None
    """From -1, the worst, to 1, the best."""
    selection: Selection
    hover: str


def matrix_chart(note: str, lines: Sequence[str], columns: Sequence[str], squares: Sequence[Square]) -> Chart:
    chart = Chart(note)
    shaded = [square for square in squares if square.shade is not None]
    unshaded = [square for square in squares if square.shade is None]
    scale = {"color": [square.shade for square in shaded], "colorscale": palette.WORST_TO_BEST, "cmin": -1, "cmax": 1}
    chart.data = [
        _trace(chart, shaded, scale) | {"textfont": {"color": palette.ON_SCALE, "size": 12}},
        _trace(chart, unshaded, {"color": palette.TRACK}) | {"textfont": {"color": palette.MUTED, "size": 12}},
    ]
    level = (letters := _LETTERS_ACROSS // len(columns)) >= 10
    tops = [label(column, letters, 3) if level else label(column, 26, 1) for column in columns]
    names = [label(line, 34, 2 if level else 1) for line in lines]
    least = _LINE_PIXELS[0] + 8 * any("<br>" in name for name in names)
    top = 16 * (1 + max(name.count("<br>") for name in tops)) + 8 if level else 130
    chart.layout = {
        "xaxis": name_axis(tops, side="top", tickangle=0 if level else -45),
        "yaxis": name_axis(names, downwards=True),
        "margin": {"l": 4, "r": 4 if level else 70, "t": top, "b": 4},
        "height": top + 4 + len(lines) * max(least, min(_LINE_PIXELS[1], _ROOM // len(lines))),
    }
    return chart


def _trace(chart: Chart, squares: list[Square], marker: Spec) -> Spec:
    return {
        "type": "bar",
        "orientation": "h",
        "y": [square.line for square in squares],
        "base": [square.column - 0.48 for square in squares],
        "x": [0.96] * len(squares),
        "width": 0.92,
        "text": [square.text for square in squares],
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "hovertext": [square.hover for square in squares],
        "hoverinfo": "text",
        "customdata": [chart.mark(square.selection) for square in squares],
        "marker": marker,
    }
