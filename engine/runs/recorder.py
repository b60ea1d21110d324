"""Writing a run's cells, rows and scores as they finish, in small batches."""

import asyncio
from collections import deque
from collections.abc import Sequence
from typing import Any

import orjson

from proofboard.engine.flow.plan import Plan
from proofboard.engine.flow.slots import Line, Slot
from proofboard.engine.nodes.base import RESPONSE
from proofboard.engine.nodes.cell import Cell, State
from proofboard.engine.runs.cases import Case
from proofboard.engine.runs.lines import LineReader
from proofboard.engine.runs.schema import MAIN_COLUMNS, NodeProgress
from proofboard.engine.runs.store import Run


class Recorder:
    def __init__(self, run: Run, plan: Plan) -> None:
        self.paid = asyncio.Event()
        """Set while a cell that cost a call waits to be written."""
        self.nodes: dict[str, NodeProgress] = {}
        self._db, self._plan, layout = run.db, plan, plan.layout
        self._slots, self._lines = len(layout.slots), len(layout.lines)
        self._scored = {slot for slot in layout.slots if slot.placed.node.group == "evaluator" and not slot.rivals}
        self._readers = [LineReader(plan, line) for line in layout.lines]
        self._lines_with: dict[Slot, list[int]] = {}
        for line in sorted(layout.lines, key=lambda line: len(line.route.makers)):
            for slot in line.route.slots.values():
                self._lines_with.setdefault(slot, []).append(line.index)
        self._inherited = [slot for slot, lines in self._lines_with.items() if len(lines) > 1 and slot in self._scored]
        self._groups = {tuple(key): group for group, *key in self._db.execute("SELECT * FROM groups")}
        self._tallies: dict[tuple[str, int, str | None], int] = {}
        self._latest: deque[list[Any]] = deque(maxlen=3)

        self._cells: list[tuple[Any, ...]] = []
        self._scores: list[tuple[Any, ...]] = []
        self._rows: list[tuple[Any, ...]] = []
        self._new_groups: list[tuple[Any, ...]] = []
        self._moved_scores: list[tuple[Any, ...]] = []
        self._stale_scores: list[tuple[Any, ...]] = []
        self._stale_rows: list[tuple[Any, ...]] = []
        self._done: list[tuple[Any, ...]] = []
        self._batches = {
            "INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?, CAST(? AS TEXT), CAST(? AS TEXT))": self._cells,
            "INSERT INTO groups VALUES (?, ?, ?, ?)": self._new_groups,
            "INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?)": self._scores,
            f"INSERT OR REPLACE INTO rows VALUES (?, ?{', ?' * len(run.layout.columns)})": self._rows,
            "UPDATE scores SET row = ? WHERE cell = ?": self._moved_scores,
            "DELETE FROM scores WHERE cell = ?": self._stale_scores,
            "DELETE FROM rows WHERE id = ?": self._stale_rows,
            "UPDATE cases SET done = 1 WHERE n = ?": self._done,
        }

    def cell(self, case: Case, slot: Slot, cells: Sequence[Cell]) -> None:
        cell, placed = cells[slot.index], slot.placed
        if placed.shape:
            return
        cell_id = case.n * self._slots + slot.index
        scores = slot in self._scored
        outcome = cell.fields.get("outcome") if scores else None
        if case.stored.get(slot.index) is not cell:
            calls = orjson.dumps(cell.calls) if cell.calls else None
            self._cells.append((cell_id, int(cell.state), int(cell.retry), outcome, orjson.dumps(cell.fields), calls))
            if calls and cell.fields.get("reused") != "yes":
                self.paid.set()
        if not slot.rivals:
            tally = (placed.id, cell.state, outcome)
            self._tallies[tally] = self._tallies.get(tally, 0) + 1
        if outcome:
            self._score(case, slot, cells, cell_id)
        elif scores and case.stored:
            self._stale_scores.append((cell_id,))

    def line(self, case: Case, line: Line, cells: Sequence[Cell]) -> None:
        reader, row_id = self._readers[line.index], case.n * self._lines + line.index
        if reader.is_shown(cells):
            values = reader.values(case.id, cells)
            self._rows.append((row_id, reader.error(cells), *values))
            self._latest.append(values)
        elif case.stored:
            self._stale_rows.append((row_id,))

    def case(self, case: Case, cells: Sequence[Cell]) -> None:
        # A verdict is filed under the first row that could inherit it, which may have been dropped since.
        for slot in self._inherited:
            lines = self._lines_with[slot]
            shown = next((line for line in lines if self._readers[line].is_shown(cells)), lines[0])
            if shown != lines[0]:
                self._moved_scores.append((case.n * self._lines + shown, case.n * self._slots + slot.index))
        if not any(cell.retry for cell in cells):
            self._done.append((case.n,))

    def write(self) -> None:
        """Hand over what has gathered. The caller commits."""
        self.paid.clear()
        for statement, batch in self._batches.items():
            if batch:
                self._db.executemany(statement, batch)
                batch.clear()
        for (node_id, state, outcome), count in self._tallies.items():
            self._count(node_id, state, outcome, count)
        self._tallies.clear()

    def count_stored(self, *, only_finished_cases: bool) -> None:
        """Start the nodes' counts from the file. The scheduler reports every cell of the cases that it visits."""
        cases = dict(self._db.execute("SELECT source, count(*) FROM cases GROUP BY source").fetchall())
        slots = self._plan.layout.slots
        self.nodes = {placed.id: NodeProgress() for placed in self._plan.nodes.values() if not placed.shape}
        for slot in slots:
            if slot.placed.id in self.nodes and not slot.rivals:
                self.nodes[slot.placed.id].total += cases.get(slot.source, 0)
        query = """SELECT cells.id % ?1, state, outcome, count(*) FROM cells JOIN cases ON n = cells.id / ?1
                   WHERE done OR NOT ?2 GROUP BY 1, 2, 3"""
        for index, state, outcome, count in self._db.execute(query, (self._slots, only_finished_cases)):
            if not slots[index].rivals:
                self._count(slots[index].placed.id, state, outcome, count)

    def latest(self) -> list[dict[str, Any]]:
        rows = [dict(zip(MAIN_COLUMNS, values, strict=False)) for values in reversed(self._latest)]
        return [{name: str(value or "")[:300] for name, value in row.items()} for row in rows if row[RESPONSE]]

    def _count(self, node_id: str, state: int, outcome: str | None, count: int) -> None:
        node = self.nodes[node_id]
        if state == State.ABSENT:
            node.total -= count
            return
        node.done += count
        node.errors += count * (state == State.ERROR)
        node.dropped += count * (state == State.DROPPED)
        node.passed += count * (outcome == "pass")
        node.failed += count * (outcome == "fail")

    def _score(self, case: Case, slot: Slot, cells: Sequence[Cell], cell_id: int) -> None:
        route, fields = slot.route, cells[slot.index].fields
        key = (slot.placed.id, route.variant, route.target(cells))
        if (group := self._groups.get(key)) is None:
            group = self._groups[key] = len(self._groups)
            self._new_groups.append((group, *key))
        maker = route.makers[-1] if route.makers else slot
        reused = maker.placed.node.group == "target" and cells[maker.index].fields.get("reused") == "yes"
        row_id = case.n * self._lines + self._lines_with[slot][0]
        self._scores.append(
            (cell_id, group, case.unit, route.repeat, row_id, fields["outcome"], fields.get("score"), int(reused))
        )
