"""What a run came to. Every `proofboard run` ends here, so nothing heavy is imported."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from proofboard.engine.analysis.figures import CASE_TEXT, Figure, Tally, tally_cases
from proofboard.engine.analysis.groups import column_sql, evaluators_of, groups_of, snapshot
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.errors import UserError
from proofboard.engine.nodes.base import CUT_OFF
from proofboard.engine.runs.schema import Progress, Status, Stored, StoredNode
from proofboard.engine.runs.store import Run
from proofboard.engine.stored import write_atomically

_REMEMBERED = "counts-1.json"
_ROWS_WORTH_REMEMBERING = 2000


@dataclass(frozen=True)
class EvaluatorSummary:
    node: StoredNode
    """Has `pass_rule`, `score_range` and `contest`."""
    overall: Figure
    """Over all targets, so it is a headline only where there is one target."""
    targets: dict[str, Figure]
    """Over all variants. The target is blank where the flow has none."""
    groups: list[Figure]
    """One for each target and variant, which its selection names."""

    @property
    def name(self) -> str:
        return self.node.name

    def as_json(self) -> dict[str, Any]:
        groups = [{"target": g.selection.target, "variant": g.selection.variant} | g.as_json() for g in self.groups]
        targets = [{"target": target} | figure.as_json() for target, figure in self.targets.items()]
        return self.overall.as_json() | {"groups": groups, "targets": targets}


@dataclass(frozen=True)
class Summary:
    run: str
    name: str
    note: str
    flow: str
    created: datetime
    status: Status
    reason: str
    """Why it stopped."""
    seconds: float
    rows: int
    errors: int
    """Rows with an error."""
    cut_off: dict[str, int]
    """By target node, the rows whose response the token cap ended early."""
    left_out: dict[str, int]
    """By node, the rows that ended there: those a Filter dropped, and variants that came out unchanged."""
    calls: int
    reused: int
    cost: float | None
    evaluators: dict[str, EvaluatorSummary]

    def as_json(self) -> dict[str, Any]:
        evaluators = {name: evaluator.as_json() for name, evaluator in self.evaluators.items()}
        return vars(self) | {"created": self.created.isoformat(), "evaluators": evaluators}


class _Counts(Stored):
    """The part that takes a pass over the run."""

    updated: datetime
    rows: int
    errors: int
    cut_off: dict[str, int]
    tallies: list[tuple[Selection, Tally]]


def summarize(run: Run) -> Summary:
    """As of now, also while the run goes on."""
    progress, label = run.progress, run.label
    counts = _remembered_counts(run, progress)
    tallies = dict(counts.tallies)
    return Summary(
        run=run.id,
        name=label.name,
        note=label.note,
        flow=run.about.flow_name,
        created=run.about.created,
        status=progress.status,
        reason=progress.reason,
        seconds=progress.seconds,
        rows=counts.rows,
        errors=counts.errors,
        cut_off=counts.cut_off,
        left_out={run.layout.node(key).name: node.dropped for key, node in progress.nodes.items() if node.dropped},
        calls=progress.calls,
        reused=progress.reused,
        cost=progress.cost,
        evaluators={node.name: _summarize_evaluator(node, tallies) for node in evaluators_of(run)},
    )


def _summarize_evaluator(node: StoredNode, tallies: dict[Selection, Tally]) -> EvaluatorSummary:
    whole = Selection(node.name)
    parts = [tally.figure(part, node) for part, tally in tallies.items() if part.evaluator == node.name]
    return EvaluatorSummary(
        node,
        overall=tallies.get(whole, Tally()).figure(whole, node),
        targets={f.selection.target: f for f in parts if f.selection.target is not None and not f.selection.variant},
        groups=[figure for figure in parts if figure.selection.variant],
    )


def _remembered_counts(run: Run, progress: Progress) -> _Counts:
    path = run.folder / _REMEMBERED
    with suppress(OSError, ValidationError):
        if (counts := _Counts.model_validate_json(path.read_bytes())).updated == progress.updated:
            return counts
    with snapshot(run):
        counts = _count(run)
    if counts.rows >= _ROWS_WORTH_REMEMBERING and not progress.going:
        with suppress(UserError):  # It only saves time.
            write_atomically(path, counts.model_dump_json().encode())
    return counts


def _count(run: Run) -> _Counts:
    progress = run.saved_progress
    capped = [node.name for node in run.layout.nodes if node.group == "target" and CUT_OFF in node.columns]
    rows, errors, cut_off = progress.rows, 0, []
    if capped or progress.errors or progress.status != "finished":  # Otherwise the pass over the rows can be spared.
        counts = [f"count(*) FILTER (WHERE {column_sql(run, f'{name}.{CUT_OFF}')} = 'yes')" for name in capped]
        rows, errors, *cut_off = run.db.execute(
            f"SELECT {', '.join(['count(*), count(error)', *counts])} FROM rows"
        ).fetchone()
    return _Counts(
        updated=progress.updated,
        rows=rows,
        errors=errors or progress.errors,
        cut_off={name: number for name, number in zip(capped, cut_off, strict=True) if number},
        tallies=list(_tally(run).items()),
    )


def _tally(run: Run) -> dict[Selection, Tally]:
    numbers: dict[Selection, int] = {}
    figures_of = {}
    for group, name, variant, target in groups_of(run):
        parts = (Selection(name), Selection(name, target=target), Selection(name, variant, target))
        figures_of[group] = [numbers.setdefault(part, len(numbers)) for part in parts]
    tallies = tally_cases(run.db.execute(f"SELECT '', {CASE_TEXT} FROM scores GROUP BY unit"), figures_of)
    return {part: tallies["", number] for part, number in numbers.items() if ("", number) in tallies}
