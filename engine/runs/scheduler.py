"""Streaming cases through the layout. A cell starts as soon as the cells that it waits for are made."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from proofboard.engine.errors import Halt
from proofboard.engine.flow.slots import Layout, Line, Slot
from proofboard.engine.nodes.cell import Cell, State
from proofboard.engine.nodes.row import Context
from proofboard.engine.runs.cases import Case
from proofboard.engine.runs.cells import is_reached, make_cell

_NOT_MADE = Cell({}, State.ABSENT)
_LONGEST_TURN = 0.01


class Listener(Protocol):
    def cell(self, case: Case, slot: Slot, cells: Sequence[Cell]) -> None: ...

    def line(self, case: Case, line: Line, cells: Sequence[Cell]) -> None:
        """All the cells of one row of the results are made."""

    def case(self, case: Case, cells: Sequence[Cell]) -> None: ...


@dataclass(slots=True)
class _Underway:
    case: Case
    cells: list[Cell]
    waiting: list[int]
    """How many cells each slot, and after those each line, still waits for."""
    left: int


class Scheduler:
    def __init__(self, layout: Layout, context: Context, listener: Listener) -> None:
        self.halted = ""
        """Why it stopped early."""
        self._context, self._listener = context, listener
        self._tasks: set[asyncio.Task[None]] = set()
        self._room = asyncio.Event()
        self._slots = layout.slots
        self._waits = [slot.placed.node.waits() and not slot.contest for slot in layout.slots]
        self._of_source: dict[str, list[Slot]] = {}
        self._waiting = [len(slot.after) for slot in layout.slots]
        self._next_slots: list[list[Slot]] = [[] for _ in layout.slots]
        self._next_lines: list[list[Line]] = [[] for _ in layout.slots]
        for slot in layout.slots:
            self._of_source.setdefault(slot.source, []).append(slot)
            for earlier in slot.after:
                self._next_slots[earlier.index].append(slot)
        for line in layout.lines:
            self._waiting.append(len(line.after))
            for end in line.after:
                self._next_lines[end.index].append(line)
        self._starts = {source: [s for s in slots if not s.after] for source, slots in self._of_source.items()}

    async def run(self, cases: Iterable[Case]) -> None:
        gateway, turn_began = self._context.gateway, time.monotonic()
        async with asyncio.TaskGroup() as self._group:
            for case in cases:
                # Twice what the connections can take keeps them busy, and bounds the cases held in memory.
                while self._tasks and len(self._tasks) >= 2 * gateway.capacity() and not self.halted:
                    self._room.clear()
                    await self._room.wait()
                if time.monotonic() - turn_began > _LONGEST_TURN:
                    await asyncio.sleep(0)
                    turn_began = time.monotonic()
                if self.halted:
                    break
                cells = [_NOT_MADE] * len(self._slots)
                underway = _Underway(case, cells, self._waiting.copy(), len(self._of_source[case.source]))
                await self._advance(underway, [s for s in self._starts[case.source] if not self._spawned(underway, s)])

    def halt(self, reason: str) -> None:
        """Start nothing new. Calls in flight are paid for, so they are left to finish."""
        if not self.halted:
            self.halted = reason
            self._context.gateway.halt(reason)
            self._room.set()

    async def _advance(self, underway: _Underway, ready: list[Slot]) -> None:
        case, cells, waiting, listener = underway.case, underway.cells, underway.waiting, self._listener
        while ready:
            slot = ready.pop()
            if slot.placed.shape:
                cell = Cell(case.fields)
            elif not is_reached(slot, cells):
                cell = Cell({}, State.ABSENT, any(cells[end.index].retry for end in slot.after))
            elif (cell := case.stored.get(slot.index, _NOT_MADE)).retry or cell.state is State.ABSENT:
                try:
                    cell = await make_cell(slot, case.id, cells, self._context)
                except Halt as halt:
                    self.halt(str(halt))
                    continue
            cells[slot.index] = cell
            listener.cell(case, slot, cells)
            for line in self._next_lines[slot.index]:
                waiting[place := len(cells) + line.index] -= 1
                if not waiting[place]:
                    listener.line(case, line, cells)
            followers = self._next_slots[slot.index]
            hands_on = len(followers) == 1 and self._waits[slot.index] and not self.halted  # Its task is now free.
            for follower in followers:
                waiting[follower.index] -= 1
                if not waiting[follower.index] and (hands_on or not self._spawned(underway, follower)):
                    ready.append(follower)
            underway.left -= 1
            if not underway.left:
                listener.case(case, cells)

    def _spawned(self, underway: _Underway, slot: Slot) -> bool:
        """A slot that may wait gets a task of its own, so that it holds up nothing else."""
        if self._waits[slot.index] and not self.halted:
            task = self._group.create_task(self._advance(underway, [slot]))
            self._tasks.add(task)
            task.add_done_callback(self._make_room)
        return self._waits[slot.index]

    def _make_room(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._room.set()
