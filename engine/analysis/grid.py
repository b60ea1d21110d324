"""A run's scores as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from proofboard.engine.analysis.groups import (
    ERROR,
    FAIL,
    OUTCOME_CODE,
    PASS,
    TIE,
    Group,
    evaluators_of,
    groups_of,
    snapshot,
)
from proofboard.engine.analysis.paired import Floats
from proofboard.engine.runs.schema import StoredNode
from proofboard.engine.runs.store import Run

Integers = NDArray[np.int64]
_CODES = TIE + 1


def read_integers(run: Run, expressions: list[str], source: str) -> list[Integers]:
    """An array for each SQL expression. One long text crosses into Python far faster than a million rows do."""
    texts = run.db.execute(f"SELECT {', '.join(f'group_concat({sql})' for sql in expressions)} FROM {source}")
    return [np.fromstring(text or "", dtype=np.int64, sep=",") for text in texts.fetchone()]


@dataclass(frozen=True)
class Side:
    """What each case came to in one or more groups. In a contest a tie is half a pass."""

    passed: Floats
    scored: Floats
    errors: Floats

    def with_errors_as(self, passes: bool) -> "Side":
        return Side(self.passed + self.errors * passes, self.scored + self.errors, np.zeros_like(self.errors))


@dataclass(frozen=True)
class Grid:
    """One evaluator's outcomes, counted for each group and case."""

    node: StoredNode
    groups: list[Group]
    counts: NDArray[np.int32]
    """By group, outcome and case."""

    def side(self, group: Group) -> Side:
        counts = self.counts[self.groups.index(group)].astype(np.float64)
        ties = counts[TIE] * self.node.contest
        return Side(counts[PASS] + ties / 2, counts[PASS] + counts[FAIL] + ties, counts[ERROR])


def grids_of(run: Run) -> Iterator[Grid]:
    with snapshot(run):
        groups = groups_of(run)
        [packed] = read_integers(run, [f"(unit * {len(groups)} + grp) * {_CODES} + {OUTCOME_CODE}"], "scores")
    group_ids = (packed // _CODES % max(1, len(groups))).astype(np.int32)
    for node in evaluators_of(run):
        own = [group for group in groups if group.evaluator == node.name]
        place = np.full(len(groups), -1, dtype=np.int32)
        place[[group.id for group in own]] = range(len(own))
        places = place[group_ids]
        scores = packed[places >= 0]
        units, cases = np.unique(scores // (_CODES * max(1, len(groups))), return_inverse=True)
        counts = np.zeros((len(own), _CODES, len(units)), dtype=np.int32)
        np.add.at(
            counts.reshape(-1), (places[places >= 0] * _CODES + scores % _CODES) * len(units) + cases, np.int32(1)
        )
        yield Grid(node, own, counts)
