"""What a run shows, in plain sentences that are computed from its numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from proofboard.engine.analysis.effects import Contrast, Contrasts, Effect, Rivalry, contrasts_of
from proofboard.engine.analysis.figures import Figure
from proofboard.engine.analysis.paired import Gap
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.analysis.stability import Stability
from proofboard.engine.analysis.summary import EvaluatorSummary, Summary, summarize
from proofboard.engine.analysis.wording import (
    ERRORS_MATTER,
    apart,
    counts_of,
    from_to,
    outweighing,
    subject,
    what_would_show,
    with_interval,
)
from proofboard.engine.flow.route import ORIGINAL
from proofboard.engine.nodes.base import CUT_OFF
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count, percent

# In the order of their importance.
Kind = Literal[
    "incomplete", "errors", "broke", "targets", "rate", "cut off", "left out", "improved", "unstable", "chance"
]
Tone = Literal["bad", "good", "neutral"]
Chart = Literal["rates", "broke", "wins", "stability"]

_TONES: dict[Kind, Tone] = {"incomplete": "bad", "errors": "bad", "broke": "bad", "improved": "good"}


@dataclass(frozen=True)
class Finding:
    text: str
    kind: Kind
    """`broke`, `improved` and `targets` claim a difference, and only where the corrected test supports it."""
    selection: Selection
    chart: Chart | None = None
    """The chart that shows it."""
    size: float = 0
    """Orders the findings of one kind."""

    @property
    def evaluator(self) -> str | None:
        return self.selection.evaluator

    @property
    def tone(self) -> Tone:
        return _TONES.get(self.kind, "neutral")


def findings(run: Run, summary: Summary | None = None, contrasts: Contrasts | None = None) -> list[Finding]:
    """The most important first. A caller that already has the run's summary or contrasts can pass them."""
    summary, contrasts = summary or summarize(run), contrasts or contrasts_of(run)
    found = [*_about_the_run(summary), *_cut_off(summary), *_left_out(run, summary)]
    for name, evaluator in summary.evaluators.items():
        found += _rates(evaluator)
        found += _effects(evaluator, [effect for effect in contrasts.effects if effect.evaluator == name])
        found += _rivalries(evaluator, [rivalry for rivalry in contrasts.rivalries if rivalry.evaluator == name])
        found += _instability(evaluator, [one for one in contrasts.stability if one.selection.evaluator == name])
    return sorted(found, key=lambda finding: (get_args(Kind).index(finding.kind), -finding.size))


def _about_the_run(summary: Summary) -> Iterator[Finding]:
    if summary.status != "finished":
        state = "stopped early" if summary.status == "stopped" else "is still going"
        yield Finding(f"The run {state}, so these findings rest on the rows so far.", "incomplete", Selection())
    elif not summary.evaluators:
        text = "Nothing was checked, because the flow has no evaluator. Add one after the target to get a pass rate."
        yield Finding(text, "incomplete", Selection())
    if summary.errors:
        text = (
            f"{summary.errors:,} of {count(summary.rows, 'row')} ended in an error. An error counts as neither a pass "
            "nor a fail; retrying the errors may settle it."
        )
        yield Finding(text, "errors", Selection(outcome="error"))


def _cut_off(summary: Summary) -> Iterator[Finding]:
    for node, rows in summary.cut_off.items():
        text = (
            f"{node} reached its token cap in {count(rows, 'row')}, and what was scored there is only the start of "
            "the response. Raise the cap if the end matters."
        )
        yield Finding(text, "cut off", Selection(column=f"{node}.{CUT_OFF}", value="yes"))


def _left_out(run: Run, summary: Summary) -> Iterator[Finding]:
    for node in run.layout.nodes:
        if rows := summary.left_out.get(node.name):
            text = f"{node.name} dropped {count(rows, 'row')}, which no node after it saw."
            if node.group == "augmentor":
                text = f"{node.name} changed nothing in {count(rows, 'prompt')}, so its variants leave those out."
            yield Finding(text, "left out", Selection())


def _rates(evaluator: EvaluatorSummary) -> Iterator[Finding]:
    figures = evaluator.targets.values() or [evaluator.overall]
    for figure in figures:
        rows = figure.selection
        who = _who(evaluator, rows.target)
        if figure.headline is None:
            if figure.errors or figure.unscored:
                yield Finding(f"{who} could not score any row: {counts_of(figure)}.", "errors", rows)
            continue
        variants = sum(group.selection.target == rows.target for group in evaluator.groups)
        over = count(figure.cases, "case") + (f" in {variants} variants" if variants > 1 else "")
        measure = "the win rate" if evaluator.node.contest else "the pass rate"
        text = f"{who}: {measure} is {with_interval(figure.headline)} over {over}; {counts_of(figure)}."
        yield Finding(text + _range_with_errors(figure), "rate", rows, _chart(evaluator))


def _range_with_errors(figure: Figure) -> str:
    if not figure.errors or figure.ties is not None:
        return ""
    rows = figure.scored + figure.errors
    least, most = percent(figure.passed / rows), percent((figure.passed + figure.errors) / rows)
    return f" Errors could change this: with them, {least} to {most} of the rows pass." if least != most else ""


def _effects(evaluator: EvaluatorSummary, effects: list[Effect]) -> Iterator[Finding]:
    for effect in (effect for effect in effects if effect.gap.real):
        gap, lower = effect.gap, effect.gap.difference.value < 0
        change = f"“{effect.cause}”" + ("" if effect.baseline == ORIGINAL else f" on top of “{effect.baseline}”")
        text = (
            f"{change} {'lowers' if lower else 'raises'} {_who(evaluator, effect.target)} {from_to(gap)} "
            f"({_broke_and_improved(gap)})."
        )
        kind: Literal["broke", "improved"] = "broke" if lower else "improved"
        yield Finding(text + _errors_note([effect]), kind, effect.rows(kind), "broke", abs(gap.difference.value))
    if unclear := [effect for effect in effects if not effect.gap.real]:
        yield _unclear_effects(evaluator, unclear, others=len(unclear) < len(effects))


def _unclear_effects(evaluator: EvaluatorSummary, effects: list[Effect], *, others: bool) -> Finding:
    worst = min(effects, key=lambda effect: (effect.gap.difference.value, -effect.gap.worse))
    gap, rows = worst.gap, Selection(evaluator.name)
    text = f"No {'other ' if others else ''}variant clearly changes {evaluator.name}"
    if gap.difference.value < 0:
        rows = worst.rows("broke")
        where = f" for {worst.target}" if len(evaluator.targets) > 1 else ""
        text += (
            f". The {'largest ' if len(effects) > 1 else ''}drop, {from_to(gap)} under “{worst.variant}”{where} "
            f"({_broke_and_improved(gap)}), could be chance"
        )
    return Finding(f"{text}: {what_would_show(gap)}.{_errors_note(effects)}", "chance", rows, "broke", 1)


def _broke_and_improved(gap: Gap) -> str:
    return f"{count(gap.worse, 'case')} broke, {gap.better:,} improved{outweighing(gap)}"


def _rivalries(evaluator: EvaluatorSummary, rivalries: list[Rivalry]) -> Iterator[Finding]:
    name, chart = evaluator.name, _chart(evaluator)
    widest_first = sorted(rivalries, key=lambda rivalry: -rivalry.gap.difference.value)
    beaten: set[str] = set()
    for rivalry in (rivalry for rivalry in widest_first if rivalry.gap.real and rivalry.behind not in beaten):
        beaten.add(rivalry.behind)
        gap = rivalry.gap
        text = (
            f"{rivalry.ahead} beats {rivalry.behind} on {name}, {' to '.join(apart(gap.after, gap.before))} (better on "
            f"{count(gap.better, 'case')}, worse on {gap.worse:,}{outweighing(gap)}).{_errors_note([rivalry])}"
        )
        yield Finding(text, "targets", Selection(name, None, rivalry.behind, "fail"), chart, gap.difference.value)
    if unclear := [rivalry for rivalry in widest_first if not rivalry.gap.real]:
        widest = unclear[0]
        higher, lower = apart(widest.gap.after, widest.gap.before)
        sides = f"{widest.ahead} ({higher}) and {widest.behind} ({lower})"
        rest = ", like any smaller gap that is not named here" if len(unclear) > 1 else ""
        text = f"On {name}, the gap between {sides} could be chance{rest}"
        if not widest.gap.difference.value:
            text = f"On {name}, {sides} come out level"
        yield Finding(
            f"{text}: {what_would_show(widest.gap)}.{_errors_note(unclear)}", "chance", Selection(name), chart
        )


def _instability(evaluator: EvaluatorSummary, stability: list[Stability]) -> Iterator[Finding]:
    by_target = {one.selection.target: one for one in reversed(stability)}  # The original comes first.
    for target, one in reversed(by_target.items()):
        if one.varies:
            variant = one.selection.variant
            text = (
                f"{_who(evaluator, target)} varies between repeats of the same prompt: {one.varies:,} of "
                f"{count(one.cases, 'case')} both pass and fail{'' if variant == ORIGINAL else f' under “{variant}”'}."
            )
            yield Finding(text, "unstable", one.selection, "stability", one.varies / one.cases)


def _errors_note(contrasts: Sequence[Contrast]) -> str:
    changeable = any(contrast.errors_could_change_it for contrast in contrasts)
    return ERRORS_MATTER if changeable else ""


def _who(evaluator: EvaluatorSummary, target: str | None) -> str:
    return subject(evaluator.name, target if len(evaluator.targets) > 1 else None)


def _chart(evaluator: EvaluatorSummary) -> Chart:
    return "wins" if evaluator.node.contest else "rates"
