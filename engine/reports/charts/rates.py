"""Outcomes and rates. No rate is drawn without its interval and the counts that it leaves out."""

from collections.abc import Sequence
from dataclasses import replace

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

_STAR = "* leaves out errors or unscored rows."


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
    return bar_chart("The win rate counts a tie as half a win.", bars, SHARES, _subtitles(evaluator), key)


def _key(*names: str) -> dict[str, str]:
    return dict(zip(names, palette.OUTCOMES.values(), strict=True))


def rates_chart(evaluator: EvaluatorSummary, figures: Sequence[Figure], by: str) -> Chart:
    """`by` is variant, target, or the column by whose values the figures are cut."""
    bars = []
    for figure in figures:
        rows = figure.selection
        line = {"variant": rows.variant, "target": rows.target}.get(by, rows.value) or ""
        panel = "" if by == "target" else rows.target or ""
        bars.append(share_bar(line, panel, figure.headline, rows, _hover(figure), *_texts(figure)))
    note = f"The dot is the {_measure(evaluator)}, and the line its likely range (95%)."
    starred = len({bar.panel for bar in bars}) > 1 and any(bar.short.endswith("*") for bar in bars)
    return bar_chart(f"{note} {_STAR}" if starred else note, bars, SHARES, _subtitles(evaluator))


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
    return matrix_chart(f"{note} {_STAR}" if starred else note, variants, targets, squares)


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


def _counts(figure: Figure) -> tuple[str, str]:
    """What was scored, and what was not."""
    scored = f"{figure.passed:,} passed · {figure.failed:,} failed"
    if figure.ties is not None:
        scored = f"{figure.passed:,} won · {figure.ties:,} tied · {figure.failed:,} lost"
    unscored = figure.unscored - (figure.ties or 0)
    left_out = [count(figure.errors, "error")] * bool(figure.errors) + [f"{unscored:,} unscored"] * bool(unscored)
    return scored, " · ".join(left_out)


def _texts(figure: Figure) -> tuple[str, str]:
    """Beside a bar: in short, and at length."""
    rate, (scored, left_out) = figure.headline, _counts(figure)
    short = label(percent(rate.value if rate else None))
    headline = f"<b>{short}</b>  likely {_range(rate)}" if rate else "<b>Nothing scored</b>"
    return short + "*" * bool(left_out), f"{headline}<br>{' · '.join(filter(None, [scored, left_out]))}"


def _subtitles(evaluator: EvaluatorSummary) -> dict[str, str]:
    if len(evaluator.targets) < 2:
        return {}
    return {target: "<br>".join(filter(None, _counts(figure))) for target, figure in evaluator.targets.items()}


def _hover(figure: Figure) -> str:
    rate = f"{with_interval(figure.headline)} over {count(figure.cases, 'case')}" if figure.headline else ""
    return hover(figure.selection.describe(), rate, counts_of(figure))
