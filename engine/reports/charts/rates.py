"""Outcomes and rates. No rate is drawn without its interval and the counts that it leaves out."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from statistics import fmean

from proofboard.engine.analysis.figures import Figure
from proofboard.engine.analysis.intervals import Estimate
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.analysis.summary import EvaluatorSummary, Summary
from proofboard.engine.analysis.wording import counts_of, with_interval
from proofboard.engine.nodes.evaluator import Outcome
from proofboard.engine.reports import palette
from proofboard.engine.reports.charts.bars import SHARES, Bar, Part, bar_chart, stacked
from proofboard.engine.reports.charts.drawing import Chart, hover, label
from proofboard.engine.reports.charts.matrix import Square, matrix_chart
from proofboard.engine.wording import count, percent

_STAR = "A * means that errors or unscored rows are left out."


def outcomes_chart(summary: Summary) -> Chart:
    """Every evaluator and target."""
    bars = [
        replace(_outcome_bar(target, "", figure), group=name) if target else _outcome_bar(name, "", figure)
        for name, evaluator in summary.evaluators.items()
        for target, figure in evaluator.targets.items()
    ]
    note = "Each bar is all of an evaluator's rows. A rate counts only those that were scored."
    if any(evaluator.node.contest for evaluator in summary.evaluators.values()):
        note += " A win shows as passed, a loss as failed and a tie as unscored."
    return bar_chart(note, bars, SHARES, key=_key("passed", "failed", "errors", "unscored"))


def wins_chart(evaluator: EvaluatorSummary) -> Chart:
    if len(evaluator.groups) == len(evaluator.targets):
        bars = [_outcome_bar(target, "", figure) for target, figure in evaluator.targets.items()]
    else:
        bars = [_outcome_bar(g.selection.variant or "", g.selection.target or "", g) for g in evaluator.groups]
    key = _key("won", "lost", "errors", "tied or unscored")
    note = _with_star("The win rate counts a tie as half a win.", bars)
    return bar_chart(note, bars, SHARES, _subtitles(evaluator), key)


def _with_star(note: str, bars: Sequence[Bar]) -> str:
    starred = len({bar.panel for bar in bars}) > 1 and any(bar.short.endswith("*") for bar in bars)
    return f"{note} {_STAR}" if starred else note


def _key(*names: str) -> dict[str, str]:
    return dict(zip(names, palette.OUTCOMES.values(), strict=True))


def rates_chart(evaluator: EvaluatorSummary, figures: Sequence[Figure], by: str) -> Chart:
    """`by` is variant, target, or the column by whose values the figures are cut."""
    bars, lowest = [], _lowest(figures)
    for figure in figures if by in ("variant", "target") else _worst_values_first(figures):
        rows = figure.selection
        line = {"variant": rows.variant, "target": rows.target}.get(by, rows.value) or ""
        panel = "" if by == "target" else rows.target or ""
        bar = share_bar(line, panel, figure.headline, rows, _hover(figure), *_texts(figure))
        bars.append(replace(bar, flagged=figure in lowest))
    note = f"The dot is the {_measure(evaluator)}, and the line its likely range (95%)."
    # The counts over a panel are those of all variants.
    subtitles = {} if by != "variant" and figures[0].selection.variant else _subtitles(evaluator)
    return _naming(lowest, evaluator, bar_chart(_with_star(note, bars), bars, SHARES, subtitles))


def _worst_values_first(figures: Sequence[Figure]) -> list[Figure]:
    rates: dict[str | None, list[float]] = {}
    for figure in figures:
        rates.setdefault(figure.selection.value, []).extend([figure.headline.value] if figure.headline else [])
    return sorted(figures, key=lambda figure: fmean(rates[figure.selection.value] or [inf]))


def _lowest(figures: Sequence[Figure]) -> list[Figure]:
    """None where they are all level."""
    rated = [(round(figure.headline.value, 9), figure) for figure in figures if figure.headline]
    rates = sorted({rate for rate, _ in rated})
    return [figure for rate, figure in rated if rate == rates[0]] if len(rates) > 1 else []


def _naming(lowest: list[Figure], evaluator: EvaluatorSummary, chart: Chart) -> Chart:
    if not lowest or not (rate := lowest[0].headline):
        return chart
    rows, level = lowest[0].selection, len(lowest) - 1
    what = rows.variant if rows.value is None else rows.value or "(blank)"
    who = " for ".join(filter(None, [what and f"“{what}”", rows.target if len(evaluator.targets) > 1 else None]))
    words = f"Lowest: {who}, at {with_interval(rate)}" + (f", level with {count(level, 'other')}." if level else ".")
    return replace(chart, takeaway=words, note=f"{chart.note} Being lowest does not prove a gap.")


def share_bar(
    line: str, panel: str, share: Estimate | None, rows: Selection, hovering: str, short: str, long: str = ""
) -> Bar:
    """The rest of the track can be clicked too, or a share of 0 could not."""
    end = share.value if share else 0
    parts = [Part(0, end, palette.PALE["pass"], rows, hovering), Part(end, 1, palette.TRACK, rows, hovering)]
    return Bar(line, panel, parts, short, long, share)


def heatmap_chart(evaluator: EvaluatorSummary) -> Chart:
    variants = list(dict.fromkeys(group.selection.variant or "" for group in evaluator.groups))
    targets = list(evaluator.targets)
    squares = [
        Square(
            variants.index(figure.selection.variant or ""),
            targets.index(figure.selection.target or ""),
            _texts(figure)[0] + (f"  ({_range(figure.headline)})" if figure.headline and len(targets) < 5 else ""),
            2 * figure.headline.value - 1 if figure.headline else None,
            figure.selection,
            _hover(figure),
        )
        for figure in evaluator.groups
    ]
    note = f"The {_measure(evaluator)}, from orange at 0% to blue at 100%, with its likely range."
    starred = any("*" in square.text for square in squares)
    chart = matrix_chart(f"{note} {_STAR}" if starred else note, variants, targets, squares)
    return _naming(_lowest(evaluator.groups), evaluator, chart)


def _outcome_bar(line: str, panel: str, figure: Figure) -> Bar:
    counts: dict[Outcome, int] = {
        "pass": figure.passed,
        "fail": figure.failed,
        "error": figure.errors,
        "unscored": figure.unscored,
    }
    parts = [(rows, palette.OUTCOMES[name], replace(figure.selection, outcome=name)) for name, rows in counts.items()]
    if figure.ties is not None:
        parts.insert(1, parts.pop())
    return Bar(line, panel, stacked(parts, _hover(figure)), *_texts(figure))


def _measure(evaluator: EvaluatorSummary) -> str:
    return "win rate" if evaluator.node.contest else "pass rate"


def _range(estimate: Estimate) -> str:
    return label(f"{percent(estimate.low)} to {percent(estimate.high)}")


def count_lines(figure: Figure) -> tuple[str, str]:
    """What was scored, and what was not."""
    scored = f"{figure.passed:,} passed · {figure.failed:,} failed"
    if figure.ties is not None:
        scored = f"{figure.passed:,} won · {figure.ties:,} tied · {figure.failed:,} lost"
    unscored = figure.unscored - (figure.ties or 0)
    left_out = [count(figure.errors, "error")] * bool(figure.errors) + [f"{unscored:,} unscored"] * bool(unscored)
    return scored, " · ".join(left_out)


def _texts(figure: Figure) -> tuple[str, str]:
    """Beside a bar: in short, and at length."""
    rate, (scored, left_out) = figure.headline, count_lines(figure)
    short = label(percent(rate.value if rate else None))
    headline = f"<b>{short}</b>  likely {_range(rate)}" if rate else "<b>Nothing scored</b>"
    return short + "*" * bool(left_out), f"{headline}<br>{' · '.join(filter(None, [scored, left_out]))}"


def _subtitles(evaluator: EvaluatorSummary) -> dict[str, str]:
    if len(evaluator.targets) < 2:
        return {}
    return {target: "<br>".join(filter(None, count_lines(figure))) for target, figure in evaluator.targets.items()}


def _hover(figure: Figure) -> str:
    rate = f"{with_interval(figure.headline)} over {count(figure.cases, 'case')}" if figure.headline else ""
    return hover(figure.selection.describe(), rate, counts_of(figure))
