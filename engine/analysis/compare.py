"""Two runs, row by row: what got worse, what got better, and whether it is more than chance."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from proofboard.engine.analysis.change import Change
from proofboard.engine.analysis.flow_changes import FlowChange, flow_changes
from proofboard.engine.analysis.grid import Integers
from proofboard.engine.analysis.groups import (
    ERROR,
    FAIL,
    PASS,
    TIE,
    column_sql,
    evaluators_of,
    groups_of,
    ids_sql,
    snapshot,
)
from proofboard.engine.analysis.matching import (
    Cells,
    match_cells,
    match_evaluators,
    match_targets,
    number_cases,
    stand_ins,
    targets_of,
)
from proofboard.engine.analysis.paired import Floats, Gap, corrected, paired_gap
from proofboard.engine.runs.schema import Status, StoredNode
from proofboard.engine.runs.store import Run, each_run
from proofboard.engine.wording import count, listed
from proofboard.engine.workspace import Workspace

_UNTESTED = {"not asked again": "had no new answers", "nothing to compare": "had nothing to compare"}


@dataclass(frozen=True)
class EvaluatorChange:
    before: StoredNode
    after: StoredNode
    overall: Change
    """Over all targets, so it is a headline only where there is one."""
    targets: dict[str, Change]
    """By the later run's target."""


@dataclass(frozen=True)
class Comparison:
    before: str
    after: str
    """The runs' ids."""
    statuses: tuple[Status, Status]
    errors: int
    """The later run's cells that ended in an error, whether or not they pair up."""
    evaluators: dict[str, EvaluatorChange]
    """By their name in the later run."""
    targets: dict[str, str]
    """Each earlier target that has a later one."""
    unpaired_targets: tuple[list[str], list[str]]
    unpaired_evaluators: tuple[list[str], list[str]]
    stand_ins: tuple[list[str], list[str]]
    """Fallback models that answered in a target's place. Each pair is the earlier run's, then the later run's."""
    changes: list[FlowChange]

    def worst_first(self) -> list[tuple[str, str, Change]]:
        """Each evaluator's change for each target. Real drops lead, then real gains."""
        lines = [
            (name, target, change)
            for name, evaluator in self.evaluators.items()
            for target, change in (evaluator.targets or {"": evaluator.overall}).items()
        ]
        return sorted(lines, key=lambda line: (line[2].verdict != "worse", line[2].verdict != "better"))

    def headline(self) -> str:
        verdicts = Counter(change.verdict for *_, change in self.worst_first())
        real = [f"{verdicts[way]} got clearly {way}" for way in ("worse", "better") if verdicts[way]]
        untested = [f"{verdicts[why]} {words}" for why, words in _UNTESTED.items() if verdicts[why]]
        nothing = [] if real or verdicts.keys() <= _UNTESTED.keys() else ["none clearly changed"]
        return f"Of {count(verdicts.total(), 'rate')}, {listed([*real, *nothing, *untested])}."

    def notes(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        notes = ["The run given as the earlier one was made after the other."] if self.before > self.after else []
        for index, which in enumerate(("earlier", "later")):
            if self.statuses[index] != "finished":
                notes.append(f"The {which} run is not finished, so only its rows so far are compared.")
            if names := [f"“{name}”" for name in (*self.unpaired_targets[index], *self.unpaired_evaluators[index])]:
                notes.append(f"Only the {which} run has {listed(names)}, so there is nothing to compare with.")
            if names := [f"“{name}”" for name in self.stand_ins[index]]:
                notes.append(f"In the {which} run {listed(names)} gave some answers. They are not the target's own.")
        changed = {change.node for change in self.changes if change.before is not None}
        return notes + [
            f"{name} itself was changed, so a difference may come from it and not from the answers."
            for name in self.evaluators
            if name in changed
        ]

    def as_json(self) -> dict[str, Any]:
        earlier = {later: earlier for earlier, later in self.targets.items()}
        evaluators = {
            name: evaluator.overall.as_json()
            | {
                "targets": [
                    {"target": t, "before_target": earlier[t]} | c.as_json() for t, c in evaluator.targets.items()
                ]
            }
            for name, evaluator in self.evaluators.items()
        }
        changes, notes = list(map(str, self.changes)), self.notes()
        return {
            "before": self.before,
            "after": self.after,
            "evaluators": evaluators,
            "changes": changes,
            "notes": notes,
        }


def compare_runs(before: Run, after: Run, targets: dict[str, str] | None = None) -> Comparison:
    """`targets` says which later target each earlier one is, where their names do not."""
    statuses = before.progress.status, after.progress.status
    with snapshot(before), snapshot(after):
        paired, nodes = match_targets(before, after, targets or {}), match_evaluators(before, after)
        pairing = _Pairing(before, after)
        evaluators = [pairing.evaluator(old, new, paired) for old, new in nodes]
        fallbacks = stand_ins(before), stand_ins(after)
        unpaired_targets = (
            [target for target in targets_of(before) if target not in (*paired, *fallbacks[0])],
            [target for target in targets_of(after) if target not in (*paired.values(), *fallbacks[1])],
        )
    unpaired_evaluators = (
        [node.name for node in evaluators_of(before) if node not in [old for old, _ in nodes]],
        [node.name for node in evaluators_of(after) if node not in [new for _, new in nodes]],
    )
    named = {evaluator.after.name: evaluator for evaluator in _corrected(evaluators)}
    apart = unpaired_targets, unpaired_evaluators, fallbacks
    errors = after.progress.errors
    return Comparison(before.id, after.id, statuses, errors, named, paired, *apart, flow_changes(before, after))


def previous_run(workspace: Workspace, run_id: str) -> str | None:
    """The likeliest run to compare one with: the one before it of the same flow, else the nearest other."""
    flows = {run.id: run.about.flow_path for run in each_run(workspace)}
    others = [other for other in flows if other < run_id] + [other for other in reversed(flows) if other > run_id]
    return min(others, key=lambda other: flows[other] != flows.get(run_id), default=None)


class _Pairing:
    def __init__(self, before: Run, after: Run) -> None:
        self._runs = before, after
        self._cases = number_cases(before, after)
        self._variants = list({group.variant for run in self._runs for group in groups_of(run)})
        self._answers: list[Integers] = []

    def evaluator(self, old: StoredNode, new: StoredNode, targets: dict[str, str]) -> EvaluatorChange:
        changes, paired, reused = {}, [], []
        for earlier, later in targets.items():
            sides = self._read(0, old, earlier), self._read(1, new, later)
            if any(rows := [len(side.row) for side in sides]):
                paired.append(pairs := match_cells(*sides))
                reused.append(self._not_asked_again(*pairs, new.contest) if earlier == later else 0)
                changes[later] = _change([pairs], new.contest, reused[-1], rows)
        rows = [_count_scores(run, node.name) for run, node in zip(self._runs, (old, new), strict=True)]
        return EvaluatorChange(old, new, _change(paired, new.contest, sum(reused), rows), changes)

    def _read(self, side: int, node: StoredNode, target: str) -> Cells:
        groups = [group for group in groups_of(self._runs[side], node.name) if group.target == target]
        return Cells.read(self._runs[side], groups, self._cases[side], self._variants)

    def _not_asked_again(self, before: Cells, after: Cells, contest: bool) -> int:
        """The pairs that are one answer twice. A reused answer may also come from some third run."""
        newer = after if self._runs[0].id <= self._runs[1].id else before
        reused = (newer.reused == 1) & (_worth(before, contest) == _worth(after, contest))
        if not reused.any():
            return 0
        self._answers = self._answers or [_answer_hashes(run) for run in self._runs]
        return int((self._answers[0][before.row[reused]] == self._answers[1][after.row[reused]]).sum())


def _count_scores(run: Run, evaluator: str) -> int:
    query = f"SELECT count(*) FROM scores WHERE grp IN {ids_sql(groups_of(run, evaluator))}"
    return int(run.db.execute(query).fetchone()[0])


def _answer_hashes(run: Run) -> Integers:
    [last] = run.db.execute("SELECT max(row) FROM scores").fetchone()
    hashes = np.zeros(last + 1, dtype=np.int64)
    for row, response in run.db.execute(f"SELECT id, {column_sql(run, 'response')} FROM rows WHERE id <= ?", (last,)):
        hashes[row] = hash(response)
    return hashes


def _change(pairs: list[tuple[Cells, Cells]], contest: bool, not_asked_again: int, rows: list[int]) -> Change:
    before, after = (Cells.joined([pair[side] for pair in pairs]) for side in (0, 1))
    earlier, later = _worth(before, contest), _worth(after, contest)
    errors = int(((before.outcome == ERROR) | (after.outcome == ERROR)).sum())
    ways = (0, 1) if errors else ()
    extremes = [_gap(after.case, _worth(before, contest, way), _worth(after, contest, 1 - way)) for way in ways]
    ids = np.column_stack([before.row, after.row])
    return Change(
        _gap(after.case, earlier, later),
        [extreme for extreme in extremes if extreme],
        better_rows=ids[later > earlier],
        worse_rows=ids[later < earlier],
        same=int((later == earlier).sum()),
        not_asked_again=not_asked_again,
        not_scored=int(np.isnan(earlier + later).sum()),
        errors=errors,
        no_longer_scored=int(((before.outcome == PASS) & np.isnan(later) & (after.outcome != ERROR)).sum()),
        only_before=rows[0] - len(ids),
        only_after=rows[1] - len(ids),
    )


def _worth(cells: Cells, contest: bool, error: float = np.nan) -> Floats:
    """What each cell adds to a rate. NaN leaves it out."""
    worth = np.full(TIE + 1, np.nan)
    worth[[PASS, FAIL, ERROR, TIE]] = 1, 0, error, 0.5 if contest else np.nan
    return worth[cells.outcome]


def _gap(cases: Integers, earlier: Floats, later: Floats) -> Gap | None:
    scored = ~np.isnan(earlier + later)
    places = np.unique(cases[scored], return_inverse=True)[1]
    before, after = (np.bincount(places, side[scored]) / np.bincount(places) for side in (earlier, later))
    return paired_gap(before, after)


def _corrected(evaluators: list[EvaluatorChange]) -> list[EvaluatorChange]:
    """The figures for single targets are corrected together, and so are those over all targets."""
    overall = _corrected_together([evaluator.overall for evaluator in evaluators])
    single = iter(_corrected_together([change for evaluator in evaluators for change in evaluator.targets.values()]))
    return [
        replace(evaluator, overall=whole, targets={target: next(single) for target in evaluator.targets})
        for evaluator, whole in zip(evaluators, overall, strict=True)
    ]


def _corrected_together(changes: list[Change]) -> list[Change]:
    gaps = iter(corrected([change.gap for change in changes if change.gap]))
    return [replace(change, gap=change.gap and next(gaps)) for change in changes]
