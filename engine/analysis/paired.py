"""The difference between two sets of results on the same cases. docs/statistics.md has the method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from proofboard.engine.analysis.intervals import ALPHA, Estimate, Sums

Floats = NDArray[np.float64]
_ENDS, _ADDED = (-1, 1), 1
_POWER = 0.8
_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Gap:
    """`real`, `p` and the interval of `difference` always tell the same story."""

    cases: int
    before: float
    after: float
    estimate: Estimate
    """Of after minus before, without regard to the test."""
    better: int
    worse: int
    """Both count cases."""
    uncorrected_p: float
    spread: float
    """The variance of the cases' differences."""
    step: float
    """The usual size of a difference in the cases that have one."""
    p: float
    """Corrected for the number of comparisons."""
    comparisons: int = 1

    @property
    def real(self) -> bool:
        """Whether it is more than chance would explain."""
        return self.p < ALPHA

    @property
    def difference(self) -> Estimate:
        """After minus before. The interval leaves out zero exactly where the gap is real."""
        own = self.estimate
        return own if self.real else Estimate(own.value, min(own.low, 0), max(own.high, 0))

    @property
    def outweighs_the_count(self) -> bool:
        """Whether the mean moved against the count of cases, as when a few large losses outweigh many small gains."""
        return self.estimate.value != 0 and (self.better - self.worse) * self.estimate.value <= 0

    @property
    def detectable(self) -> float:
        """The smallest true gap that these cases would show four times in five. Above 1, none would."""
        z = NormalDist().inv_cdf(1 - ALPHA / 2 / self.comparisons) + NormalDist().inv_cdf(_POWER)
        # Solves gap = z * sqrt((spread + gap * step) / cases): the cases that make a gap add noise of their own.
        scale, spread = z * z / self.cases, self.spread + (2 * _ADDED / self.cases if self.step < 1 else 0)
        return scale * self.step / 2 + math.sqrt((scale * self.step / 2) ** 2 + scale * spread)

    def overturned_by(self, others: Sequence["Gap"]) -> bool:
        """Whether any of these gaps, in this one's place, would give another finding."""
        if not self.real:
            return any(other.p * self.comparisons < ALPHA for other in others)
        correction = self.p / self.uncorrected_p if self.p else 1
        return any(other.estimate.value * self.estimate.value <= 0 or other.p * correction >= ALPHA for other in others)

    def reversed(self) -> "Gap":
        """The same gap, seen from the other side."""
        estimate = Estimate(-self.estimate.value, -self.estimate.high, -self.estimate.low)
        sides = replace(self, before=self.after, after=self.before, better=self.worse, worse=self.better)
        return replace(sides, estimate=estimate)


def sums_of(values: Floats) -> Sums:
    return Sums(len(values), float(values.sum()), float(np.square(values).sum()))


def paired_gap(before: Floats, after: Floats) -> Gap | None:
    """From each case's own rate on both sides."""
    differences = after - before
    differences[np.abs(differences) < _ROUNDING] = 0
    sums = sums_of(differences)
    if abs(sums.total) < _ROUNDING:
        sums.total = 0
    if (estimate := sums.estimate(_ENDS, _ADDED)) is None:
        return None
    moved = float(np.abs(differences).sum())
    step = sums.squares / moved if moved else 1
    p = _coin_toss_p(moved / step, abs(sums.total) / step)
    if step < 1:  # Small gains may then be offset by rare large losses, which the interval allows for and coins do not.
        middle, error = sums.steadied(_ENDS, _ADDED)
        p = max(p, math.erfc(abs(middle) / error / math.sqrt(2)))
    return Gap(
        cases=sums.cases,
        before=float(before.mean()),
        after=float(after.mean()),
        estimate=estimate,
        better=int((differences > 0).sum()),
        worse=int((differences < 0).sum()),
        uncorrected_p=p,
        spread=float(differences.var()),
        step=step,
        p=p,
    )


def corrected(gaps: Sequence[Gap]) -> list[Gap]:
    """Holm's correction: where nothing differs, the chance that any of them is called real is at most 5%."""
    found, highest = list(gaps), 0.0
    for rank, index in enumerate(sorted(range(len(gaps)), key=lambda index: gaps[index].uncorrected_p)):
        highest = max(highest, min(1, gaps[index].uncorrected_p * (len(gaps) - rank)))
        found[index] = replace(gaps[index], p=highest, comparisons=len(gaps))
    return found


def _coin_toss_p(steps: float, lead: float) -> float:
    """The chance that one side leads by so much after so many fair tosses. With whole steps, McNemar's exact test."""
    if not lead:
        return 1
    from scipy.special import betainc

    ahead = (steps + lead) / 2
    return min(1, 2 * float(betainc(ahead, steps - ahead + 1, 0.5)))
