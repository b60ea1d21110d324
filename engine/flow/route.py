"""The way that one row of a case takes through a flow, and what each name means on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from proofboard.engine.errors import UserError
from proofboard.engine.names import find_name, fold
from proofboard.engine.nodes.base import ANSWER, EXPECTED, EXTRACTED, FIRST_PROMPT, PROMPT, RESPONSE, WRITTEN
from proofboard.engine.nodes.cell import Cell, State

if TYPE_CHECKING:
    from proofboard.engine.flow.slots import Slot

ORIGINAL = "original"
BETWEEN_CHANGES = " + "
BETWEEN_TARGETS = " > "
Found = tuple["Slot", str]


@dataclass(eq=False, repr=False)
class Route:
    makers: tuple["Slot", ...] = ()
    """The source, augmentors and targets that made the row. With the case, they are its identity."""
    slots: dict[str, "Slot"] = field(default_factory=dict)
    """Every cell on the way, by node."""
    ends: tuple["Slot", ...] = ()
    """The latest cell on each wire that carries the row."""
    _found: dict[str, Found | None] = field(default_factory=dict)

    def then(self, slot: "Slot", *, makes_row: bool) -> "Route":
        return Route((*self.makers, slot) if makes_row else self.makers, self.slots | {slot.placed.id: slot}, (slot,))

    def merged(self, other: "Route") -> "Route":
        return Route(self.makers, self.slots | other.slots, tuple(dict.fromkeys(self.ends + other.ends)))

    def as_taken(self, cells: Sequence[Cell]) -> "Route":
        """Without the wires on which a filter stopped this row before they merged."""
        slots = {node: slot for node, slot in self.slots.items() if cells[slot.index].state is not State.ABSENT}
        return Route(self.makers, slots, self.ends)

    @cached_property
    def source(self) -> str:
        """The id of the source whose cases come this way; blank in a flow that has none."""
        return next((slot.placed.id for slot in self.makers if slot.placed.shape), "")

    @cached_property
    def variant(self) -> str:
        return BETWEEN_CHANGES.join(slot.label for slot in self.made_by("augmentor")) or ORIGINAL

    @cached_property
    def repeat(self) -> int:
        return self._targets[-1].choice.repeat if self._targets else 0

    @cached_property
    def _targets(self) -> list["Slot"]:
        return self.made_by("target") or [slot for slot in self.makers[-1:] if RESPONSE in slot.placed.roles]

    def made_by(self, group: str) -> list["Slot"]:
        return [slot for slot in self.makers if slot.placed.node.group == group]

    def target(self, cells: Sequence[Cell]) -> str:
        """Who gave the response. A fallback model goes under its own name."""
        return BETWEEN_TARGETS.join([slot.label_given(cells[slot.index]) for slot in self._targets])

    def find(self, name: str) -> Found | None:
        """The cell and column that a name means here. Raises `UserError` if two are equally near."""
        try:
            return self._found[name]
        except KeyError:
            return self._found.setdefault(name, self._search(name))

    def _search(self, name: str) -> Found | None:
        if name == ANSWER:
            return self._answer()
        if name == FIRST_PROMPT:
            return _first_with(PROMPT, self.makers)
        if (role := fold(name)) in (PROMPT, EXPECTED):
            return _first_with(role, reversed(self.makers)) or self._column(name, skipped="evaluator")
        if role == RESPONSE:  # A changed prompt has no response until a target gives one.
            return _first_with(role, self.makers[-1:])
        return self._column(name)

    def _answer(self) -> Found | None:
        response = self.find(RESPONSE)
        roles = (EXTRACTED,) if response else (EXTRACTED, WRITTEN)
        steps = [
            (slot, slot.placed.roles[role])
            for slot in self.slots.values()
            for role in roles
            if role in slot.placed.roles and slot.route.makers == self.makers
        ]
        return self._nearest(steps, "The text to score") or response

    def _column(self, name: str, skipped: str = "") -> Found | None:
        """A column of the data, else `Node name.field`, else the nearest node's field of that name.

        The group of nodes that is `skipped` only reports a value of this name, and is not where it comes from.
        """
        slots = [slot for slot in self.slots.values() if slot.placed.node.group != skipped]
        bare = [(slot, column) for slot in slots if (column := find_name(name, slot.placed.columns))]
        if data := [found for found in bare if found[0].placed.shape]:
            return data[0]
        for slot in slots:
            qualified = {f"{slot.placed.name}.{column}": column for column in slot.placed.columns}
            if match := find_name(name, qualified):
                return slot, qualified[match]
        return self._nearest(bare, f"{{{{{name}}}}}")

    def _nearest(self, candidates: list[Found], what: str) -> Found | None:
        passed = {node for slot, _ in candidates for node in slot.placed.ancestors}
        latest = {found[0]: found for found in candidates if found[0].placed not in passed}
        ring = set(self.ends) if latest else set()
        while ring:
            if len(near := [found for slot, found in latest.items() if slot in ring]) > 1:
                options = " or ".join(f"{{{{{slot.placed.name}.{column}}}}}" for slot, column in near)
                raise UserError(f"{what} could be {options}. Write the one that you mean.")
            if near:
                return near[0]
            ring = {end for slot in ring for end in slot.route.ends}
        return None


def _first_with(role: str, slots: Iterable["Slot"]) -> Found | None:
    return next(((slot, slot.placed.roles[role]) for slot in slots if role in slot.placed.roles), None)
