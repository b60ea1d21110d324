"""How far the repeats of a row agree."""

from dataclasses import dataclass

from proofboard.engine.analysis.grid import Grid
from proofboard.engine.analysis.intervals import Estimate
from proofboard.engine.analysis.paired import sums_of
from proofboard.engine.analysis.selection import Selection


@dataclass(frozen=True)
class Stability:
    """For one evaluator, target and variant. It counts the cases with two or more scored repeats."""

    selection: Selection
    """The rows of the cases that vary."""
    always_pass: int
    always_fail: int
    varies: int
    flip_rate: Estimate
    """The chance that two repeats of a case disagree."""

    @property
    def cases(self) -> int:
        return self.always_pass + self.always_fail + self.varies


def stability_in(grid: Grid) -> list[Stability]:
    found = []
    for group in () if grid.node.contest else grid.groups:
        side = grid.side(group)
        passed, scored = side.passed[side.scored > 1], side.scored[side.scored > 1]
        flips = 2 * passed * (scored - passed) / (scored * (scored - 1))
        if flip_rate := sums_of(flips).estimate():
            rows = Selection(group.evaluator, group.variant, group.target, change="unstable")
            always, never, varies = (int(cases.sum()) for cases in (passed == scored, passed == 0, flips > 0))
            found.append(Stability(rows, always, never, varies, flip_rate))
    return found
