"""Every comparison within a run: each variant with its baseline, and each target with the others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from proofboard.engine.analysis.grid import Grid, Side, grids_of
from proofboard.engine.analysis.groups import Group, groups_of
from proofboard.engine.analysis.intervals import Estimate
from proofboard.engine.analysis.paired import Gap, corrected, paired_gap
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.analysis.stability import Stability, stability_in
from proofboard.engine.flow.route import BETWEEN_CHANGES, ORIGINAL
from proofboard.engine.runs.schema import StoredLayout
from proofboard.engine.runs.store import Run

_PAIRS = """
SELECT min(row) FILTER (WHERE grp = ?1 AND outcome = ?2), min(row) FILTER (WHERE grp = ?3 AND outcome = ?4)
FROM scores WHERE grp IN (?1, ?3) AND outcome IN (?2, ?4) GROUP BY unit
HAVING avg(outcome = ?2) FILTER (WHERE grp = ?1) > avg(outcome = ?2) FILTER (WHERE grp = ?3) LIMIT ?5
"""


@dataclass(frozen=True)
class Contrast:
    evaluator: str
    gap: Gap
    errors: int
    """Rows on either side that could not be scored."""
    extremes: list[Gap]
    """The gap if every error went one way, and if every error went the other."""

    @property
    def errors_could_change_it(self) -> bool:
        return self.gap.overturned_by(self.extremes)


@dataclass(frozen=True)
class Effect(Contrast):
    """What one augmentor's change did for one target. `gap.worse` cases broke and `gap.better` improved."""

    target: str
    variant: str
    baseline: str
    """The same variant without that change: the original, unless augmentors are chained."""
    cause: str
    """The change, such as `tone: angry`. It is to blame only if `gap.real`."""
    augmentor: str
    """The node's name."""
    flips_by_itself: Estimate | None
    """How often two repeats of the baseline disagree, where there are repeats."""

    def rows(self, change: Literal["broke", "improved"]) -> Selection:
        baseline = None if self.baseline == ORIGINAL else self.baseline
        return Selection(self.evaluator, self.variant, self.target, change=change, baseline=baseline)


@dataclass(frozen=True)
class Rivalry(Contrast):
    """Two targets over the variants that both have. The gap runs from `behind` to `ahead`."""

    ahead: str
    behind: str


@dataclass(frozen=True)
class Contrasts:
    effects: list[Effect]
    rivalries: list[Rivalry]
    stability: list[Stability]


def contrasts_of(run: Run) -> Contrasts:
    """They are corrected together, so the same gap is real on every page and in every report."""
    found: list[Contrast] = []
    stability: list[Stability] = []
    has_repeats = run.db.execute("SELECT 1 FROM scores WHERE repeat").fetchone() is not None
    for grid in grids_of(run):
        own = stability_in(grid) if has_repeats else []
        found += [*_effects(grid, run.layout, own), *_rivalries(grid)]
        stability += own
    found = [replace(one, gap=gap) for one, gap in zip(found, corrected([one.gap for one in found]), strict=True)]
    effects = [one for one in found if isinstance(one, Effect)]
    return Contrasts(effects, [one for one in found if isinstance(one, Rivalry)], stability)


def example_pairs(run: Run, rows: Selection, limit: int = 5) -> list[tuple[int, int]]:
    """For an effect's `rows`, one pair for each of the first cases: the ids of the baseline's row and the variant's."""
    groups = {group.variant: group.id for group in groups_of(run, rows.evaluator) if group.target == rows.target}
    now, before = ("fail", "pass") if rows.change == "broke" else ("pass", "fail")
    values = (groups[rows.baseline or ORIGINAL], before, groups[rows.variant or ""], now, limit)
    return run.db.execute(_PAIRS, values).fetchall()


def _effects(grid: Grid, layout: StoredLayout, stability: list[Stability]) -> Iterator[Effect]:
    if grid.node.contest:  # One target's loss is another's win, so no variant can lower them all.
        return
    changes, makers = _changes_in(layout)
    groups = {(group.target, group.variant): group for group in grid.groups}
    flips = {(one.selection.target, one.selection.variant): one.flip_rate for one in stability}
    for group in grid.groups:
        for cause, baseline in _baselines(changes[group.variant]):
            if before := groups.get((group.target, baseline)):
                if measured := _measure(grid, [(before, group)]):
                    names = (group.target, group.variant, baseline, cause, makers.get(cause, cause))
                    yield Effect(grid.node.name, *measured, *names, flips.get((group.target, baseline)))
                break


def _changes_in(layout: StoredLayout) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The changes that make up each variant, and the augmentor that makes each change."""
    augmentors = {node.id: node.name for node in layout.nodes if node.group == "augmentor"}
    changes: dict[str, list[str]] = {ORIGINAL: []}
    makers = {}
    for slot in (slot for slot in layout.slots if slot.node in augmentors):
        earlier = slot.variant.removesuffix(slot.label).removesuffix(BETWEEN_CHANGES)
        changes[slot.variant] = [*changes[earlier or ORIGINAL], slot.label]
        makers[slot.label] = augmentors[slot.node]
    return changes, makers


def _baselines(changes: list[str]) -> Iterator[tuple[str, str]]:
    """What a variant may be compared with, best first, and what then makes the difference."""
    for index in reversed(range(len(changes))):
        yield changes[index], BETWEEN_CHANGES.join(changes[:index] + changes[index + 1 :]) or ORIGINAL
    if changes:
        yield BETWEEN_CHANGES.join(changes), ORIGINAL


def _rivalries(grid: Grid) -> Iterator[Rivalry]:
    by_target: dict[str, dict[str, Group]] = {}
    for group in grid.groups:
        if group.target:
            by_target.setdefault(group.target, {})[group.variant] = group
    for behind, ahead in combinations(by_target, 2):
        shared = [variant for variant in by_target[behind] if variant in by_target[ahead]]
        pairs = [(by_target[behind][variant], by_target[ahead][variant]) for variant in shared]
        if measured := _measure(grid, pairs):
            gap, errors, extremes = measured
            if gap.difference.value < 0:
                yield Rivalry(grid.node.name, gap.reversed(), errors, [g.reversed() for g in extremes], behind, ahead)
            else:
                yield Rivalry(grid.node.name, gap, errors, extremes, ahead, behind)


def _measure(grid: Grid, pairs: list[tuple[Group, Group]]) -> tuple[Gap, int, list[Gap]] | None:
    sides = [(grid.side(before), grid.side(after)) for before, after in pairs]
    if not sides or (gap := _gap(sides)) is None:
        return None
    errors = int(sum(side.errors.sum() for pair in sides for side in pair))
    ways = (True, False) if errors else ()
    extremes = [
        _gap([(one.with_errors_as(way), other.with_errors_as(not way)) for one, other in sides]) for way in ways
    ]
    return gap, errors, [extreme for extreme in extremes if extreme]


def _gap(pairs: list[tuple[Side, Side]]) -> Gap | None:
    """A case counts in those pairs where it is scored on both sides."""
    before, after, counted = np.zeros((3, len(pairs[0][0].scored)))
    for first, second in pairs:
        both = (first.scored > 0) & (second.scored > 0)
        before += both * first.passed / np.maximum(first.scored, 1)
        after += both * second.passed / np.maximum(second.scored, 1)
        counted += both
    kept = counted > 0
    return paired_gap(before[kept] / counted[kept], after[kept] / counted[kept])
