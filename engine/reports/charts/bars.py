"""Horizontal bars, which leave room for long names: a line for each name, and a panel for each target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from proofboard.engine.analysis.intervals import Estimate
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.reports import palette
from proofboard.engine.reports.charts.drawing import DIMMED, Chart, Spec, label, name_axis, value_axis

SHARES = {"range": [0, 1.01], "tickvals": [0, 0.5, 1], "tickformat": ".0%"}
_MOST_PANELS = 4
_ROOM, _LINE_PIXELS = 250, (25, 52)
_LETTER_PIXELS, _TEXT_LINE_PIXELS = 6.1, 15
_PANEL_LETTERS = 88


@dataclass(frozen=True)
class Part:
    start: float
    end: float
    colour: str
    selection: Selection
    hover: str
    legend: str = ""


@dataclass(frozen=True)
class Bar:
    line: str
    panel: str
    parts: Sequence[Part]
    short: str
    """Stands beside the bar where there are several panels."""
    long: str = ""
    """Stands there in a single panel."""
    estimate: Estimate | None = None


def stacked(parts: Sequence[tuple[int, str, Selection, str]], hover: str) -> list[Part]:
    """Shares of a whole, from each part's count, colour, rows and name."""
    total, so_far, made = sum(part[0] for part in parts), 0, []
    for number, colour, selection, name in (part for part in parts if part[0]):
        made.append(Part(so_far / total, (so_far + number) / total, colour, selection, hover, name))
        so_far += number
    return made


def bar_chart(note: str, bars: Sequence[Bar], axis: Spec, subtitles: Mapping[str, str] | None = None) -> Chart:
    panels = list(dict.fromkeys(bar.panel for bar in bars))
    if len(panels) > _MOST_PANELS:
        return bar_chart(note, [replace(bar, line=f"{bar.panel} · {bar.line}", panel="") for bar in bars], axis)
    lines = {line: place for place, line in enumerate(dict.fromkeys(bar.line for bar in bars))}
    chart, alone = Chart(note), len(panels) == 1
    texts = [(bar.long or bar.short) if alone else bar.short for bar in bars]
    beside = _LETTER_PIXELS * max((_letters(line) for text in texts for line in text.split("<br>")), default=0) + 14
    gap, top, notes = beside / 480, 0, []
    for number, panel in enumerate(panels):
        x, width = f"x{number + 1 if number else ''}", (1 + gap) / len(panels)
        domain = [number * width, min(1, (number + 1) * width - gap)]
        chart.layout[x.replace("x", "xaxis")] = value_axis(domain=domain, anchor="y", tickangle=0, **axis)
        _draw(chart, [bar for bar in bars if bar.panel == panel], lines, x)
        name = "" if alone else f"<b>{label(panel, _PANEL_LETTERS // len(panels), 2)}</b>"
        if title := "<br>".join(filter(None, [name, (subtitles or {}).get(panel)])):
            notes.append(_text(title, x, 0, 1) | {"yref": "paper", "yanchor": "bottom", "yshift": 2})
            top = max(top, title.count("<br>") + 1)
        own = [(bar, text) for bar, text in zip(bars, texts, strict=True) if bar.panel == panel]
        notes += [_text(text, x, 1, lines[bar.line]) | {"xshift": 6} for bar, text in own]
    names = [label(line, 40 if alone else 30, 2) for line in lines]
    legend = any(trace["showlegend"] for trace in chart.data)
    least = _LINE_PIXELS[0] + 7 * any("<br>" in text for text in (*names, *texts))
    margin = {"l": 4, "r": beside, "t": top * _TEXT_LINE_PIXELS + 10, "b": 54 if legend else 26}
    chart.layout |= {
        "yaxis": name_axis(names, downwards=True),
        "annotations": notes,
        "showlegend": legend,
        "margin": margin,
        "height": margin["t"] + margin["b"] + len(lines) * max(least, min(_LINE_PIXELS[1], _ROOM // len(lines))),
    }
    return chart


def _draw(chart: Chart, bars: list[Bar], lines: dict[str, int], x: str) -> None:
    kinds: dict[tuple[str, str], list[tuple[int, Part]]] = {}
    for bar in bars:
        for part in bar.parts:
            kinds.setdefault((part.colour, part.legend), []).append((lines[bar.line], part))
    for (colour, legend), parts in kinds.items():
        trace = {"type": "bar", "orientation": "h", "xaxis": x, "width": 0.66, "name": legend, "hoverinfo": "text"}
        chart.data.append(
            trace
            | {
                "y": [line for line, _ in parts],
                "base": [part.start for _, part in parts],
                "x": [part.end - part.start for _, part in parts],
                "hovertext": [part.hover for _, part in parts],
                "customdata": [chart.mark(part.selection) for _, part in parts],
                "marker": {"color": colour},
                "unselected": DIMMED,
                "showlegend": bool(legend) and all(other["name"] != legend for other in chart.data),
            }
        )
    if estimates := [(bar, bar.estimate) for bar in bars if bar.estimate]:
        chart.data.append(
            {"type": "scatter", "mode": "markers", "xaxis": x, "name": "", "showlegend": False, "hoverinfo": "skip"}
            | {
                "y": [lines[bar.line] for bar, _ in estimates],
                "x": [estimate.value for _, estimate in estimates],
                "error_x": whiskers([estimate for _, estimate in estimates], palette.OUTCOMES["pass"]),
                "customdata": [chart.mark(bar.parts[0].selection) for bar, _ in estimates],
                "marker": {"color": palette.OUTCOMES["pass"], "size": 8},
                "cliponaxis": False,
            }
        )


def whiskers(estimates: Sequence[Estimate], colour: str) -> Spec:
    above, below = [e.high - e.value for e in estimates], [e.value - e.low for e in estimates]
    return {"array": above, "arrayminus": below, "color": colour, "thickness": 2, "width": 4}


def _text(text: str, x_axis: str, x: float, y: float) -> Spec:
    return {"text": text, "xref": f"{x_axis} domain", "x": x, "y": y} | {
        "xanchor": "left",
        "align": "left",
        "showarrow": False,
    }


def _letters(line: str) -> int:
    return len(line.replace("<b>", "").replace("</b>", ""))
