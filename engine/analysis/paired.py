"""The difference between two sets of results on the same cases. docs/statistics.md has the method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from proofboard.engine.analysis.intervals import ALPHA, Estimate, Sums

Floats = NDArray[np.float64]
_ENDS, _ADDED = (-1, 1), 1
_POWER = 0.8
_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Gap:
    cases: int
    before: float
    after: float
    difference: Estimate
    """After minus before. Its interval is that of this one comparison."""
    better: int
    worse: int
    """Both count cases."""
    p: float
    """Before any correction."""
    spread: float
    """The variance of the cases' differences."""
    step: float
    """The usual size of a difference in the cases that have one."""
    corrected_p: float
    comparisons: int = 1
    """How many were made along with it."""

    @property
    def real(self) -> bool:
        """Whether it is more than chance would explain."""
        return self.corrected_p < ALPHA

    @property
    def detectable(self) -> float:
        """The smallest true gap that these cases would show four times in five. Above 1, none would."""
        z = NormalDist().inv_cdf(1 - ALPHA / 2 / self.comparisons) + NormalDist().inv_cdf(_POWER)
        # Solves gap = z * sqrt((spread + gap * step) / cases): the cases that make a gap add noise of their own.
        scale = z * z / self.cases
        return scale * self.step / 2 + math.sqrt((scale * self.step / 2) ** 2 + scale * self.spread)

    def reversed(self) -> "Gap":
        """The same gap, seen from the other side."""
        difference = Estimate(-self.difference.value, -self.difference.high, -self.difference.low)
        sides = replace(self, before=self.after, after=self.before, better=self.worse, worse=self.better)
        return replace(sides, difference=difference)


def sums_of(values: Floats) -> Sums:
    return Sums(len(values), float(values.sum()), float(np.square(values).sum()))


def paired_gap(before: Floats, after: Floats, *, balanced: bool = True) -> Gap | None:
    """From each case's own rate on both sides. `balanced` says that both sides rest on equally many rows."""
    if not len(before):
        return None
    differences = after - before
    differences[np.abs(differences) < _ROUNDING] = 0
    sums = sums_of(differences)
    if abs(sums.total) < _ROUNDING:
        sums.total = 0
    moved = float(np.abs(differences).sum())
    step = sums.squares / moved if moved else 1
    p = _sign_test(moved / step, abs(sums.total) / step)
    if not balanced:  # Chance differences are then lopsided, which the sign test does not allow for.
        middle, error = sums.steadied(_ENDS, _ADDED)
        p = max(p, math.erfc(abs(middle) / error / math.sqrt(2)))
    estimate = sums.estimate(_ENDS, _ADDED)
    assert estimate
    return Gap(
        cases=sums.cases,
        before=float(before.mean()),
        after=float(after.mean()),
        difference=_agreeing_with_test(estimate, p),
        better=int((differences > 0).sum()),
        worse=int((differences < 0).sum()),
        p=p,
        spread=float(differences.var()),
        step=step,
        corrected_p=p,
    )


def corrected(gaps: Sequence[Gap]) -> list[Gap]:
    """Holm's correction: where nothing differs, the chance that any of them is called real is at most 5%."""
    found, highest = list(gaps), 0.0
    for rank, index in enumerate(sorted(range(len(gaps)), key=lambda index: gaps[index].p)):
        highest = max(highest, min(1, gaps[index].p * (len(gaps) - rank)))
        found[index] = replace(gaps[index], corrected_p=highest, comparisons=len(gaps))
    return found


def _sign_test(steps: float, lead: float) -> float:
    """The chance that one side leads by so much after so many fair coin tosses: McNemar's exact test."""
    if not lead:
        return 1
    ahead = (steps + lead) / 2
    return min(1, 2 * float(betainc(ahead, steps - ahead + 1, 0.5)))


def _agreeing_with_test(estimate: Estimate, p: float) -> Estimate:
    """On the edge the two could disagree about zero, and the test is the more exact."""
    if p >= ALPHA:
        return replace(estimate, low=min(estimate.low, 0), high=max(estimate.high, 0))
    if estimate.value > 0:
        return replace(estimate, low=max(estimate.low, 0))
    return replace(estimate, high=min(estimate.high, 0))
