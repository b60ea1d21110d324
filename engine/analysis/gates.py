"""Pass or fail for CI. Each function gives the reasons why a gate was missed, and none if it was met."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from proofboard.engine.analysis.summary import Summary
from proofboard.engine.analysis.wording import apart, counts_of, from_to, subject
from proofboard.engine.wording import count, listed

if TYPE_CHECKING:  # It brings numpy, which a gate on the rate alone can do without.
    from proofboard.engine.analysis.change import Change
    from proofboard.engine.analysis.compare import Comparison

_ROUNDING = 1e-9


def missed_gates(summary: Summary, fail_under: float) -> list[str]:
    """Each target of each evaluator must reach the rate. A contest has losers by design, so it is left out."""
    missed = [] if summary.status == "finished" else ["The run did not finish. Resume it."]
    if summary.errors:
        missed.append(f"{count(summary.errors, 'row')} ended in an error. Resume the run to try again.")
    evaluators = [evaluator for evaluator in summary.evaluators.values() if not evaluator.node.contest]
    if not evaluators:
        missed.append("The flow has no evaluator that passes or fails rows, so no rate can be checked. Add one.")
    for evaluator in evaluators:
        for figure in evaluator.targets.values() or [evaluator.overall]:
            who = subject(evaluator.name, figure.selection.target)
            if figure.rate is None:
                missed.append(f"{who} scored no row ({counts_of(figure)}).")
            elif figure.rate.value < fail_under - _ROUNDING:
                rate, least = apart(figure.rate.value, fail_under, 1)
                missed.append(f"{who} is at {rate}, under {least} ({counts_of(figure)}).")
    return missed


def missed_baseline(comparison: "Comparison", allowed_drop: float) -> list[str]:
    """No target of any evaluator may drop by more than is allowed, whether or not the drop could be chance."""
    missed = [] if comparison.statuses[1] == "finished" else ["The run did not finish. Resume it."]
    if comparison.statuses[0] != "finished":
        missed.append("The baseline did not finish, so some cases cannot be checked. Resume it, or choose another.")
    if comparison.errors:
        missed.append("Some rows of the run ended in an error. Resume it to try again.")
    missed += (
        f"“{name}” gave some answers, so the target itself was not checked on them. Run the flow again."
        for name in comparison.stand_ins[1]
    )
    evaluators = {name: evaluator for name, evaluator in comparison.evaluators.items() if not evaluator.after.contest}
    if not evaluators:
        missed.append("The run and its baseline share no evaluator that passes or fails rows. Choose another baseline.")
    earlier, later = comparison.unpaired_targets
    if earlier and later:
        missed.append(
            f"It is not clear which of the baseline's targets ({listed(earlier)}) is which of this run's "
            f"({listed(later)}). Say which pair up."
        )
    for name, evaluator in evaluators.items():
        for target, change in (evaluator.targets or {"": evaluator.overall}).items():
            missed += (f"{subject(name, target)} {reason}" for reason in _shortfalls(change, allowed_drop))
    return missed


def _shortfalls(change: "Change", allowed_drop: float) -> Iterator[str]:
    if (gap := change.gap) is None:
        yield f"has no scored row in common with the baseline ({change.counts()}). Choose a run on the same cases."
    elif change.nothing_was_asked:
        yield "was not asked again: every answer was reused. Run it without the cache."
    elif gap.difference.value < -allowed_drop - _ROUNDING:
        yield (
            f"dropped {from_to(gap, 1)}, by more than the {allowed_drop * 100:g} points allowed ({change.counts()})."
            + ("" if gap.real else " It could be chance.")
        )
    if change.no_longer_scored:
        yield (
            f"no longer scores {count(change.no_longer_scored, 'row')} that passed in the baseline. "
            "If that is meant, choose this run as the baseline."
        )
    if change.errors:
        yield f"has {count(change.errors, 'row')} with an error in one of the runs. Resume that run to try again."
