"""Putting a row of the results together from its cells."""

from collections.abc import Sequence
from typing import Any

from proofboard.engine.flow.plan import Plan
from proofboard.engine.flow.slots import Line
from proofboard.engine.nodes.base import EXPECTED, PROMPT, RESPONSE
from proofboard.engine.nodes.cell import Cell, State
from proofboard.engine.nodes.row import UpstreamError


class LineReader:
    def __init__(self, plan: Plan, line: Line) -> None:
        self._line, route = line, line.route
        self._slots = sorted(route.slots.values(), key=lambda slot: slot.index)
        self._roles = [route.find(role) for role in (PROMPT, RESPONSE, EXPECTED)]
        self._nodes = [(route.slots.get(placed.id), placed.columns) for placed in plan.nodes.values()]

    def is_shown(self, cells: Sequence[Cell]) -> bool:
        return any(cells[end.index].carries_on for end in self._line.shown_by) or any(
            cells[end.index].state is State.DROPPED for end in self._line.held_by
        )

    def error(self, cells: Sequence[Cell]) -> str | None:
        """The row's first error, with its node's name."""
        for slot in self._slots:
            if cells[slot.index].state is State.ERROR:
                return str(UpstreamError.of(slot.placed, cells[slot.index]))
        return None

    def values(self, case: str, cells: Sequence[Cell]) -> list[Any]:
        """In the order of the results' columns."""
        route = self._line.route
        values: list[Any] = [case, route.variant, route.target(cells)]
        values += [found and cells[found[0].index].fields.get(found[1]) for found in self._roles]
        for slot, columns in self._nodes:
            values += map(cells[slot.index].fields.get, columns) if slot else [None] * len(columns)
        return values
