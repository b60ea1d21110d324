"""Scores, what quality costs, and how it moves from run to run."""

from collections.abc import Callable, Sequence

from proofboard.engine.analysis.breakdowns import Cost, ScoreBin
from proofboard.engine.analysis.figures import Figure
from proofboard.engine.analysis.summary import EvaluatorSummary, Summary
from proofboard.engine.analysis.wording import counts_of, with_interval
from proofboard.engine.reports import palette
from proofboard.engine.reports.charts.bars import Bar, Part, bar_chart, whiskers
from proofboard.engine.reports.charts.drawing import Chart, Spec, hover, label, name_axis, value_axis
from proofboard.engine.reports.charts.rates import count_lines
from proofboard.engine.wording import count

_RATES = {"range": [-0.03, 1.03], "tickformat": ".0%"}
_METERS: dict[str, tuple[str, Callable[[float], float]]] = {
    "seconds": ("Seconds for an answer", float),
    "tokens": ("Tokens for an answer", float),
    "price": ("Dollars for 1,000 answers", lambda price: price * 1000),
}
_PLOT_PIXELS, _LEGEND_LINE_PIXELS = 260, 20


def scores_chart(evaluator: EvaluatorSummary, bins: Sequence[ScoreBin]) -> Chart:
    bars, most = [], max(one.rows for one in bins)
    rising = list(dict.fromkeys(one.label for one in bins))
    for one in sorted(bins, key=lambda one: -rising.index(one.label)):
        target = one.selection.target or ""
        hovering = hover(target, f"Score {one.label}", count(one.rows, "row"))
        parts = [Part(0, one.rows, palette.SERIES[0], one.selection, hovering)]
        parts.append(Part(one.rows, most, palette.TRACK, one.selection, hovering))
        bars.append(Bar(f"Score {one.label}", target, parts, f"{one.rows:,}", count(one.rows, "row")))
    means = {target: _mean_score(figure) for target, figure in evaluator.targets.items()}
    axis = {"range": [0, most], "showticklabels": False, "showgrid": False}
    return bar_chart("The number of rows with each score.", bars, axis, means)


def _mean_score(figure: Figure) -> str:
    score = figure.score
    mean = f"Mean {score.value:.3g} (likely {score.low:.3g} to {score.high:.3g})" if score else "No scores"
    return "<br>".join(filter(None, [mean, count_lines(figure)[1]]))


def costs_chart(costs: Sequence[Cost]) -> Chart:
    chart = Chart("The rate, with its likely range, against what an answer takes. Up and left is better.")
    meters = [meter for meter in _METERS if any(getattr(cost, meter) and getattr(cost, meter).value for cost in costs)]
    meters = meters or ["seconds"]
    for place, meter in enumerate(meters):
        x, (title, scaled), most = f"x{place + 1 if place else ''}", _METERS[meter], 0.0
        for number, cost in enumerate(costs):
            rate, mean, rows = cost.quality.headline, getattr(cost, meter), cost.quality.selection
            if rate and mean:
                most = max(most, value := scaled(mean.value))
                hovering = hover(rows.target, with_interval(rate), counts_of(cost.quality), f"{title}: {value:,.3g}")
                point = {"x": [value], "y": [rate.value], "hovertext": [hovering], "customdata": [chart.mark(rows)]}
                errors = {"error_y": whiskers([rate], _colour(number)), "xaxis": x}
                named = any(trace["legendgroup"] == str(number) for trace in chart.data)
                name = f"{label(rows.target or '', 60, 1)}: {label(counts_of(cost.quality), 70, 1)}"
                chart.data.append(_series(number, name) | point | errors | {"showlegend": not named})
        domain = [place / len(meters) + 0.03, (place + 1) / len(meters) - 0.02]
        axis = value_axis(domain=domain, range=[0, most * 1.2 or 1], title={"text": title, "font": {"size": 12}})
        chart.layout[x.replace("x", "xaxis")] = axis | {"nticks": 5}
    chart.layout |= _with_legend(len(costs))
    return chart


def trend_chart(evaluator: str, runs: Sequence[Summary]) -> Chart:
    chart = Chart("This flow's runs up to this one, with likely ranges. Compare says whether a change is real.")
    figures = [run.evaluators[evaluator].targets if evaluator in run.evaluators else {} for run in runs]
    targets = list(dict.fromkeys(target for of_run in reversed(figures) for target in of_run))
    names = [run.name or f"{run.created.astimezone():%d %b %H:%M}" for run in runs]
    names[-1] += " (this run)"
    for number, target in enumerate(targets):
        points = [(n, f, f.headline) for n, of_run in enumerate(figures) if (f := of_run.get(target)) and f.headline]
        aside = (number - (len(targets) - 1) / 2) * 0.25 / len(targets)
        line = {
            "mode": "lines+markers",
            "x": [place + aside for place, _, _ in points],
            "y": [rate.value for *_, rate in points],
            "error_y": whiskers([rate for *_, rate in points], _colour(number)) | {"thickness": 1},
            "hovertext": [hover(names[n], target, with_interval(rate), counts_of(f)) for n, f, rate in points],
            "customdata": [chart.mark(f.selection, runs[n].run if n < len(runs) - 1 else "") for n, f, _ in points],
        }
        chart.data.append(_series(number, label(target or evaluator, 70, 1)) | line)
    letters, every = max(8, 80 // len(runs)), -(-len(runs) // 10)
    ticks = [label(name, letters, 2) if (len(runs) - 1 - n) % every == 0 else "" for n, name in enumerate(names)]
    chart.layout = {"xaxis": name_axis(ticks, tickangle=0)} | _with_legend(len(targets))
    return chart


def _colour(number: int) -> str:
    return palette.SERIES[number % len(palette.SERIES)]


def _series(number: int, name: str) -> Spec:
    """Series differ in shape as well as colour. `name` has been through `label`."""
    marker = {"color": _colour(number), "symbol": palette.SYMBOLS[number % len(palette.SYMBOLS)], "size": 11}
    return {"type": "scatter", "mode": "markers", "hoverinfo": "text", "marker": marker} | {
        "name": name,
        "legendgroup": str(number),
        "line": {"color": _colour(number)},
    }


def _with_legend(series: int) -> Spec:
    below = 48 + _LEGEND_LINE_PIXELS * series
    legend = {"x": 0, "y": 0, "yref": "container", "yanchor": "bottom", "tracegroupgap": 0, "itemclick": False}
    return {
        "yaxis": value_axis(**_RATES),
        "showlegend": True,
        "legend": legend,
        "margin": {"l": 4, "r": 4, "t": 8, "b": below},
        "height": _PLOT_PIXELS + below - 48,
    }
