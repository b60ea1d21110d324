"""Putting a row of the results together from its cells."""

from collections.abc import Sequence
from typing import Any

from proofboard.engine.errors import UserError
from proofboard.engine.flow.plan import Plan
from proofboard.engine.flow.route import Found, Route
from proofboard.engine.flow.slots import Line
from proofboard.engine.nodes.base import EXPECTED, PROMPT, RESPONSE
from proofboard.engine.nodes.cell import Cell, State
from proofboard.engine.nodes.row import UpstreamError


class LineReader:
    def __init__(self, plan: Plan, line: Line) -> None:
        self._line, route = line, line.route
        self._slots = sorted(route.slots.values(), key=lambda slot: slot.index)
        self._evaluators = {slot for slot in self._slots if slot.placed.node.group == "evaluator"}
        self._roles = [_unambiguous(route, role) for role in (PROMPT, RESPONSE, EXPECTED)]
        self._nodes = [(route.slots.get(placed.id), placed.columns) for placed in plan.nodes.values()]

    def is_shown(self, cells: Sequence[Cell]) -> bool:
        if any(cells[end.index].carries_on for end in self._line.shown_by):
            return True
        ended = any(all(cells[slot.index].state is State.DROPPED for slot in held) for held in self._line.held_by)
        return ended and any(
            cells[slot.index].state is State.ERROR or (slot in self._evaluators and cells[slot.index].carries_on)
            for slot in self._slots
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


def _unambiguous(route: Route, role: str) -> Found | None:
    """Two steps side by side may each have a field of this name. That is a problem only for a node that reads it."""
    try:
        return route.find(role)
    except UserError:
        return None
