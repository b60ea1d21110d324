"""Making a new run out of a stored one: its cells are kept, except those that are to be made again."""

import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from proofboard.engine.errors import UserError
from proofboard.engine.flow.graph import Flow
from proofboard.engine.flow.plan import Plan, make_plan
from proofboard.engine.flow.slots import Slot
from proofboard.engine.names import find_name, suggest
from proofboard.engine.runs.create import create_run
from proofboard.engine.runs.store import Run
from proofboard.engine.workspace import Workspace


@dataclass(frozen=True)
class CellEdit:
    row: int
    node: str
    """The node's id."""
    field: str
    value: str


def create_replay(
    old: Run,
    workspace: Workspace,
    *,
    flow: Flow | None = None,
    start: Collection[str] = (),
    only: Collection[str] = (),
    edit: CellEdit | None = None,
    ask_again: bool = False,
    budget: float | None = None,
) -> Run:
    """A run that has yet to be executed. Errors and missing cells are always made again.

    `start` and `only` are node ids. What comes after `start` is made again; what comes after `only` is left out.
    `ask_again` has those nodes pass the cache by. With `flow`, the flow as it is now, so is whatever changed in it.
    """
    options, flow_path = old.options, Path(old.about.flow_path)
    current, flow = flow is not None, flow or old.flow
    chosen = {*start, *only}
    if only:
        flow = flow.keeping({node.id for node in flow.nodes} - (flow.downstream(only) - flow.upstream(chosen)))
    stored = {node.id: node.shape for node in old.layout.nodes if node.shape and node.id not in chosen}
    data = Path(options.data) if options.data and not current else None
    plan = make_plan(flow, flow_path.parent, workspace, data=data, shapes={} if current else stored)
    plan.require_runnable()

    before = {node.id: node.fingerprint for node in old.layout.nodes}
    again = flow.downstream(chosen) | {p.id for p in plan.nodes.values() if before.get(p.id) != p.fingerprint}
    same_cases = plan.cases.keys() == ({node.id for node in old.layout.nodes if node.shape} or {""})
    keeps_cells = same_cases and not again & plan.cases.keys()
    if edit and (not keeps_cells or edit.node in again or edit.node not in plan.nodes):
        raise UserError("The flow or its data changed before that cell, so it would be made anew. Run the flow first.")

    options = options.model_copy(update={"fresh": sorted(chosen) if ask_again else [], "data": data and str(data)})
    options.budget = options.budget if budget is None else budget
    fill = _Copier(old, plan, again, edit).fill if keeps_cells else None
    return create_run(plan, flow_path, options, replay_of=old.id, fill=fill)


class _Copier:
    def __init__(self, old: Run, plan: Plan, again: set[str], edit: CellEdit | None) -> None:
        self._old, self._plan, self._edit = old, plan, edit
        by_key = {slot.path_key: slot for slot in plan.layout.slots if slot.placed.id not in again}
        self._new_slots = [by_key.get(slot.key) for slot in old.layout.slots]

    def fill(self, db: sqlite3.Connection) -> None:
        cases = self._old.db.execute("SELECT n, source, id, unit, fields FROM cases")
        db.executemany("INSERT INTO cases (n, source, id, unit, fields) VALUES (?, ?, ?, ?, ?)", cases)
        db.executemany("INSERT INTO cells VALUES (?, ?, ?, ?, ?, ?)", self._cells())
        if self._edit:
            self._apply(self._edit, db)

    def _cells(self) -> Iterator[tuple[Any, ...]]:
        slots = len(self._plan.layout.slots)
        for cell_id, state, outcome, text, calls in self._old.db.execute(
            "SELECT id, state, outcome, fields, calls FROM cells WHERE NOT retry"
        ):
            case, index = divmod(cell_id, len(self._new_slots))
            if slot := self._new_slots[index]:
                fields = _as_reused(slot, text) if slot.placed.meters else text
                yield case * slots + slot.index, state, 0, outcome, fields, calls

    def _apply(self, edit: CellEdit, db: sqlite3.Connection) -> None:
        placed, slots = self._plan.nodes[edit.node], self._plan.layout.slots
        if placed.node.group == "evaluator":
            raise UserError(f"{placed.name} is an evaluator, and its verdicts cannot be edited. Label the row instead.")
        editable = placed.columns if placed.shape else placed.node.columns()
        if (field := find_name(edit.field, editable)) is None:
            raise UserError(f"{placed.name} has no field “{edit.field}”. {suggest(edit.field, editable)}")
        cells = self._old.cells_of_row(edit.row) if self._has_row(edit.row) else {}
        found = [(s, cell) for index, cell in cells.items() if (s := self._new_slots[index]) and s.placed is placed]
        if not found:
            raise UserError(f"Row {edit.row} has no cell from {placed.name}. Choose a row that passed through it.")
        [(slot, cell)], case = found, edit.row // len(self._old.layout.lines)

        if placed.shape:
            db.execute("UPDATE cases SET fields = ? WHERE n = ?", (_json(cell.fields | {field: edit.value}), case))
        else:
            kept = {name: value for name, value in cell.fields.items() if name in editable}
            fields = _json(kept | {field: edit.value, "edited": field})
            db.execute("REPLACE INTO cells VALUES (?, 0, 0, NULL, ?, NULL)", (case * len(slots) + slot.index, fields))
        changed = {slot}
        for later in slots[slot.index + 1 :]:
            if not changed.isdisjoint(later.after):
                changed.add(later)
                db.execute("DELETE FROM cells WHERE id = ?", (case * len(slots) + later.index,))

    def _has_row(self, row: int) -> bool:
        return self._old.db.execute("SELECT 1 FROM rows WHERE id = ?", (row,)).fetchone() is not None


def _as_reused(slot: Slot, text: str) -> str:
    fields = orjson.loads(text)
    if "reused" in fields:
        fields |= {"reused": "yes", "cost": 0} if "cost" in slot.placed.meters else {"reused": "yes"}
    return _json(fields)


def _json(fields: dict[str, Any]) -> str:
    return orjson.dumps(fields).decode()
