"""Horizontal bars, which leave room for long names: a line for each name, and a panel for each target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from proofboard.engine.analysis.intervals import Estimate
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.reports import palette
from proofboard.engine.reports.charts.drawing import Chart, Spec, label, name_axis, value_axis

SHARES = {"range": [0, 1.01], "tickvals": [0, 0.5, 1], "tickformat": ".0%"}
_MOST_PANELS = 4
_ROOM, _LINE_PIXELS = 250, (23, 52)
_LETTER_PIXELS, _TEXT_LINE_PIXELS = 6.4, 15
_PANEL_LETTERS = 96


@dataclass(frozen=True)
class Part:
    start: float
    end: float
    colour: str
    selection: Selection
    hover: str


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
    group: str = ""
    """Stands above the line's name."""
    flagged: bool = False
    """Drawn in the colour of a failure."""


def stacked(parts: Sequence[tuple[int, str, Selection]], hover: str) -> list[Part]:
    """Shares of a whole, from each part's count, colour and rows."""
    total, so_far, made = sum(part[0] for part in parts), 0, []
    for number, colour, selection in (part for part in parts if part[0]):
        made.append(Part(so_far / total, (so_far + number) / total, colour, selection, hover))
        so_far += number
    return made


def bar_chart(
    note: str,
    bars: Sequence[Bar],
    axis: Spec,
    subtitles: Mapping[str, str] | None = None,
    key: Mapping[str, str] | None = None,
) -> Chart:
    """`key` gives the colour of each thing that the reader must tell apart."""
    panels = list(dict.fromkeys(bar.panel for bar in bars))
    if len(panels) > _MOST_PANELS:
        return bar_chart(note, [replace(bar, group=bar.panel, panel="") for bar in bars], axis, key=key)
    lines = {line: place for place, line in enumerate(dict.fromkeys((bar.group, bar.line) for bar in bars))}
    chart, alone = Chart(note), len(panels) == 1
    texts = [(bar.long or bar.short) if alone else bar.short for bar in bars]
    beside = _LETTER_PIXELS * max((_letters(line) for text in texts for line in text.split("<br>")), default=0) + 14
    gap, notes = beside / 520, []
    titles = {panel: _title(panel, len(panels), (subtitles or {}).get(panel)) for panel in panels}
    top = max(title.count("<br>") + bool(title) for title in titles.values()) * _TEXT_LINE_PIXELS + 6
    for number, panel in enumerate(panels):
        x, width = f"x{number + 1 if number else ''}", (1 + gap) / len(panels)
        domain = [number * width, min(1, (number + 1) * width - gap)]
        chart.layout[x.replace("x", "xaxis")] = value_axis(domain=domain, anchor="y", tickangle=0, **axis)
        _draw(chart, [bar for bar in bars if bar.panel == panel], lines, x)
        if titles[panel]:
            notes.append(_text(titles[panel], x, 0, 1) | {"yref": "paper", "yanchor": "top", "yshift": top})
        own = [(bar, text) for bar, text in zip(bars, texts, strict=True) if bar.panel == panel]
        notes += [_text(text, x, 1, lines[bar.group, bar.line]) | {"xshift": 6} for bar, text in own]
    names = [
        f"<b>{label(group, 42, 1)}</b><br>{label(line, 42, 1)}" if group else label(line, 40 if alone else 30, 2)
        for group, line in lines
    ]
    least = _LINE_PIXELS[0] + 7 * any("<br>" in name for name in names) + 11 * any("<br>" in text for text in texts)
    margin = {"l": 4, "r": beside, "t": top, "b": 24 if axis.get("tickformat") else 4}
    if key:
        words = "    ".join(
            f'<span style="color: {colour}; fill-opacity: 1">⬤</span> {name}' for name, colour in key.items()
        )
        notes.append(_text(words, "x", 0, 1) | {"yref": "paper", "yanchor": "bottom", "yshift": margin["t"]})
        margin["t"] += _TEXT_LINE_PIXELS + 6
    chart.layout |= {
        "yaxis": name_axis(names, downwards=True),
        "annotations": notes,
        "margin": margin,
        "height": margin["t"] + margin["b"] + len(lines) * max(least, min(_LINE_PIXELS[1], _ROOM // len(lines))),
    }
    return chart


def _title(panel: str, panels: int, subtitle: str | None) -> str:
    name = f"<b>{label(panel, _PANEL_LETTERS // panels, 2)}</b>" if panels > 1 else ""
    return "<br>".join(filter(None, [name, subtitle]))


def _draw(chart: Chart, bars: list[Bar], lines: dict[tuple[str, str], int], x: str) -> None:
    kinds: dict[str, list[tuple[int, Part]]] = {}
    for bar in bars:
        for part in bar.parts:
            colour = palette.PALE["fail"] if bar.flagged and part.colour == palette.PALE["pass"] else part.colour
            kinds.setdefault(colour, []).append((lines[bar.group, bar.line], part))
    for colour, parts in kinds.items():
        trace = {"type": "bar", "orientation": "h", "xaxis": x, "width": 0.66, "hoverinfo": "text"}
        chart.data.append(
            trace
            | {
                "y": [line for line, _ in parts],
                "base": [part.start for _, part in parts],
                "x": [part.end - part.start for _, part in parts],
                "hovertext": [part.hover for _, part in parts],
                "customdata": [chart.mark(part.selection) for _, part in parts],
                "marker": {"color": colour},
            }
        )
    for flagged, colour in ((False, palette.OUTCOMES["pass"]), (True, palette.OUTCOMES["fail"])):
        if not (estimates := [(bar, bar.estimate) for bar in bars if bar.estimate and bar.flagged == flagged]):
            continue
        chart.data.append(
            {"type": "scatter", "mode": "markers", "xaxis": x, "hoverinfo": "skip"}
            | {
                "y": [lines[bar.group, bar.line] for bar, _ in estimates],
                "x": [estimate.value for _, estimate in estimates],
                "error_x": whiskers([estimate for _, estimate in estimates], colour),
                "customdata": [chart.mark(bar.parts[0].selection) for bar, _ in estimates],
                "marker": {"color": colour, "size": 8},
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
