"""Which evaluator, target and row of one run is which in another."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, fields
from typing import TypeVar

import numpy as np

from proofboard.engine.analysis.grid import Integers, read_integers
from proofboard.engine.analysis.groups import OUTCOME_CODE, Group, evaluators_of, groups_of, ids_sql
from proofboard.engine.errors import UserError
from proofboard.engine.flow.route import BETWEEN_TARGETS
from proofboard.engine.names import find_name, fold, suggest
from proofboard.engine.runs.schema import StoredNode
from proofboard.engine.runs.store import Run

Thing = TypeVar("Thing")


def match_nodes(before: list[StoredNode], after: list[StoredNode]) -> list[tuple[StoredNode, StoredNode]]:
    """By name, then by id, then as the only one of their type. In the order of `after`."""

    def lone_type(node: StoredNode) -> str | None:
        lone = all(sum(other.type == node.type for other in side) == 1 for side in (before, after))
        return node.type if lone else None

    ways: list[Callable[[StoredNode], Hashable]] = [lambda n: (fold(n.name), n.group), lambda n: (n.id, n.type)]
    pairs: list[tuple[StoredNode, StoredNode]] = []
    for way in (*ways, lone_type):
        pairs += _unique_matches(*_left_over(before, after, pairs), way, way)
    return sorted(pairs, key=lambda pair: after.index(pair[1]))


def match_evaluators(before: Run, after: Run) -> list[tuple[StoredNode, StoredNode]]:
    return match_nodes(evaluators_of(before), evaluators_of(after))


def targets_of(run: Run) -> list[str]:
    return list(dict.fromkeys(group.target for group in groups_of(run)))


def stand_ins(run: Run) -> list[str]:
    """The targets that are fallback models: no node gives their names."""
    targets = targets_of(run)
    own = _nodes_of_targets(run, targets)
    return [target for target in targets if target not in own]


def match_targets(before: Run, after: Run, given: Mapping[str, str]) -> dict[str, str]:
    """Those `given`, then by name, then a swap: the one left over on each side, in a node or in the whole flow."""
    old, new = targets_of(before), targets_of(after)
    pairs = [(_target_named(one, old, "earlier"), _target_named(other, new, "later")) for one, other in given.items()]
    if len({later for _, later in pairs}) < len(pairs):
        raise UserError("Two earlier targets are paired with the same later one. Pair each with one of its own.")
    pairs += _unique_matches(*_left_over(old, new, pairs), str, str)
    nodes = _nodes_of_targets(before, old), _nodes_of_targets(after, new)
    pairs += _unique_matches(*_left_over(old, new, pairs), nodes[0].get, nodes[1].get)
    pairs += _unique_matches(*_left_over(list(nodes[0]), list(nodes[1]), pairs), lambda _: True, lambda _: True)
    return dict(sorted(pairs, key=lambda pair: new.index(pair[1])))


def _target_named(name: str, known: list[str], which: str) -> str:
    if (found := find_name(name, known)) is None:
        raise UserError(f"The {which} run has no target “{name}”. {suggest(name, known)}")
    return found


def _nodes_of_targets(run: Run, targets: list[str]) -> dict[str, tuple[str, ...]]:
    makers = {slot.label: slot.node for slot in run.layout.slots if slot.label} | {"": ""}
    chains = {target: [target] if target in makers else target.split(BETWEEN_TARGETS) for target in targets}
    return {
        target: tuple(map(makers.__getitem__, chain)) for target, chain in chains.items() if makers.keys() >= {*chain}
    }


def _left_over(
    before: list[Thing], after: list[Thing], pairs: list[tuple[Thing, Thing]]
) -> tuple[list[Thing], list[Thing]]:
    earlier, later = [one for one, _ in pairs], [other for _, other in pairs]
    return [one for one in before if one not in earlier], [other for other in after if other not in later]


def _unique_matches(
    before: list[Thing],
    after: list[Thing],
    key_before: Callable[[Thing], Hashable],
    key_after: Callable[[Thing], Hashable],
) -> list[tuple[Thing, Thing]]:
    old, new = list(map(key_before, before)), list(map(key_after, after))
    return [
        (one, after[new.index(key)])
        for one, key in zip(before, old, strict=True)
        if key is not None and old.count(key) == new.count(key) == 1
    ]


def number_cases(*runs: Run) -> list[Integers]:
    """For each run, a number for each of its units. Cases with the same id get the same number in all of them."""
    numbers: dict[str, int] = {}
    found = []
    for run in runs:
        [last] = run.db.execute("SELECT ifnull(max(n), 0) FROM cases").fetchone()
        found.append(by_unit := np.zeros(last + 1, dtype=np.int64))
        for unit, case_id in run.db.execute("SELECT unit, id FROM cases"):
            by_unit[unit] = numbers.setdefault(case_id, len(numbers))
    return found


@dataclass(frozen=True)
class Cells:
    """One evaluator's cells for one target."""

    case: Integers
    variant: Integers
    repeat: Integers
    row: Integers
    outcome: Integers
    reused: Integers

    @classmethod
    def read(cls, run: Run, groups: list[Group], cases: Integers, variants: list[str]) -> "Cells":
        expressions = ["unit", "grp", "repeat", "row", OUTCOME_CODE, "reused"]
        unit, group, *rest = read_integers(run, expressions, f"scores WHERE grp IN {ids_sql(groups)}")
        variant = np.zeros(max((g.id for g in groups), default=0) + 1, dtype=np.int64)
        variant[[g.id for g in groups]] = [variants.index(g.variant) for g in groups]
        return cls(cases[unit], variant[group], *rest)

    @classmethod
    def joined(cls, parts: list["Cells"]) -> "Cells":
        nothing = np.zeros(0, dtype=np.int64)
        return cls(*(np.concatenate([nothing, *(getattr(part, f.name) for part in parts)]) for f in fields(cls)))

    def at(self, places: Integers) -> "Cells":
        return Cells(*(column[places] for column in vars(self).values()))


def match_cells(before: Cells, after: Cells) -> tuple[Cells, Cells]:
    """Those that share a case, a variant and a repeat, lined up in the later run's order."""
    variants = 1 + max(side.variant.max(initial=0) for side in (before, after))
    repeats = 1 + max(side.repeat.max(initial=0) for side in (before, after))
    keys = [(side.case * variants + side.variant) * repeats + side.repeat for side in (before, after)]
    ranks = [_ranks_among_equals(key) for key in keys]
    most = 1 + max(rank.max(initial=0) for rank in ranks)
    _, earlier, later = np.intersect1d(
        keys[0] * most + ranks[0], keys[1] * most + ranks[1], assume_unique=True, return_indices=True
    )
    order = np.argsort(later)
    return before.at(earlier[order]), after.at(later[order])


def _ranks_among_equals(keys: Integers) -> Integers:
    """Rows can share all that names them, as when two sources hold one case. They then pair in order."""
    order = np.argsort(keys, kind="stable")
    ranks = np.empty_like(keys)
    ranks[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return ranks
