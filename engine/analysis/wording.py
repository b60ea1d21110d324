"""Figures in sentences."""

from math import isclose
from typing import TYPE_CHECKING

from proofboard.engine.analysis.figures import Figure
from proofboard.engine.analysis.intervals import Estimate
from proofboard.engine.wording import count, percent

if TYPE_CHECKING:
    from proofboard.engine.analysis.paired import Gap

ERRORS_MATTER = " The rows that ended in an error could change this."
_MOST_DIGITS = 4


def points(difference: float, *, signed: bool = False) -> str:
    """A difference between rates, in percentage points, as a bare number."""
    size = abs(difference) * 100
    sign = ("+" if difference > 0 else "−") if signed and difference else ""
    return f"{sign}{size:.1g}" if 0 < size < 0.95 else f"{sign}{size:.0f}"


def apart(one: float, other: float, digits: int = 0) -> tuple[str, str]:
    """Two rates as percentages, with enough digits that different ones do not read the same."""
    texts = percent(one, digits), percent(other, digits)
    same = texts[0] == texts[1] and not isclose(one, other, abs_tol=1e-9)
    return apart(one, other, digits + 1) if same and digits < _MOST_DIGITS else texts


def from_to(gap: "Gap", digits: int = 0) -> str:
    return "from {} to {}".format(*apart(gap.before, gap.after, digits))


def outweighing(gap: "Gap") -> str:
    """To follow the counts of cases, where they alone would point the other way."""
    larger = "losses" if gap.difference.value < 0 else "gains"
    return f"; the {larger} were larger" if gap.outweighs_the_count else ""


def with_interval(estimate: Estimate) -> str:
    return f"{percent(estimate.value)} (likely {percent(estimate.low)} to {percent(estimate.high)})"


def counts_of(figure: Figure) -> str:
    """Such as "2 passed of 2 scored, 2 errors": a rate never stands without what it leaves out."""
    parts = [f"{figure.passed:,} passed of {figure.scored:,} scored"]
    if figure.ties is not None:
        parts = [count(figure.passed, "win"), count(figure.ties, "tie"), count(figure.failed, "loss", "losses")]
    if figure.errors:
        parts.append(count(figure.errors, "error"))
    if unscored := figure.unscored - (figure.ties or 0):
        parts.append(f"{unscored:,} unscored")
    return ", ".join(parts)


def subject(evaluator: str, target: str | None) -> str:
    return f"{evaluator} for {target}" if target else evaluator


def what_would_show(gap: "Gap") -> str:
    cases = count(gap.cases, "case")
    if gap.detectable > 1:
        return f"with only {cases} hardly any gap would show, so add more"
    size = points(gap.detectable)
    return f"with {cases}, only gaps of about {size} {'point' if size == '1' else 'points'} or more show reliably"


METHOD = (
    "A rate is the mean of the cases' own rates, so a case counts once however many variants and repeats it has.",
    "Errors and unscored rows are left out of a rate, and are counted beside it.",
    "Each likely range is a 95% interval. It describes cases like these, not every use of the system.",
    "Differences are paired by case. One is called real only if it passes a paired test at the 5% level after "
    "Holm's correction for all the comparisons in the run.",
)
