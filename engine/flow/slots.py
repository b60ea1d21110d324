"""Laying a flow out for one case: a slot for every cell that will be made, and a line for every row of the results.

Which rows exist follows from the settings alone, so all stacking and merging is settled here, once, and the same
layout serves every case.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby

import orjson

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.flow.route import Route
from proofboard.engine.nodes.base import KEPT, RESPONSE, Augmentor, Choice, RowMaker
from proofboard.engine.nodes.cell import Cell

NO_CHOICE = Choice("", "")


@dataclass(eq=False, repr=False)
class Slot:
    index: int
    placed: PlacedNode
    route: Route
    """The row as it reaches the node."""
    choice: Choice = NO_CHOICE
    label: str = ""
    rivals: list["Slot"] = field(default_factory=list)
    """Only in the slot where a contest is held: the slots that each take their result from it."""
    contest: "Slot | None" = None

    @cached_property
    def after(self) -> tuple["Slot", ...]:
        """The slots that it waits for."""
        if self.rivals:
            return tuple(dict.fromkeys(end for rival in self.rivals for end in rival.route.ends))
        return (self.contest,) if self.contest else self.route.ends

    @cached_property
    def source(self) -> str:
        return self.placed.id if self.placed.shape else self.route.source

    @cached_property
    def path_key(self) -> str:
        """Its identity within a case, the same in any run of any flow that makes this cell."""
        path = [(slot.placed.id, slot.choice.key) for slot in (*self.route.makers, self)]
        return orjson.dumps(path).decode()

    @cached_property
    def sample(self) -> str:
        """Repeats, and nodes with the same settings, each get answers of their own from the cache."""
        repeats = [slot.choice.repeat for slot in (*self.route.makers, self) if slot.placed.node.group == "target"]
        return ".".join(map(str, [self.placed.rank, *(repeats if any(repeats) else ())]))

    @cached_property
    def gates(self) -> list["Slot"]:
        """The filters on its way. If one is an error, nobody knows whether the row belongs here."""
        return [slot for slot in self.route.slots.values() if KEPT in slot.placed.roles]

    def planned_calls(self) -> Sequence[str]:
        return () if self.contest else self.placed.node.planned_calls(self.choice, self.placed)

    def label_given(self, cell: Cell) -> str:
        fallback = "fallback" in self.placed.meters and cell.fields.get("fallback")
        return f"{fallback} (fallback for {self.label})" if fallback else self.label


@dataclass(eq=False, repr=False)
class Line:
    """One row of the results."""

    index: int
    route: Route
    shown_by: tuple[Slot, ...]
    """It is shown if it gets through one of these."""
    held_by: list[list[Slot]]
    """It ends early where all the cells of one of these drop it. It is then shown only if it has a verdict or an
    error, so that every number has its rows."""

    @cached_property
    def after(self) -> tuple[Slot, ...]:
        """The slots that it waits for."""
        return tuple(dict.fromkeys(chain(self.route.ends, *self.held_by)))


class Layout:
    def __init__(self, order: Sequence[PlacedNode]) -> None:
        self.slots: list[Slot] = []
        self.leaving: dict[str, list[Route]] = {}
        """The rows that each node passes on."""
        self.by_node: dict[str, list[Slot]] = {placed.id: [] for placed in order}
        self._choices = {placed.id: _choices_of(placed) for placed in order}
        self._label_uses = Counter(label for made in self._choices.values() for label in {c.label for c in made})
        for placed in order:
            arriving = _merge(route for parent in placed.parents for route in self.leaving[parent.id])
            self.leaving[placed.id] = self._pass_through(placed, arriving if placed.parents else [Route()])
        self.lines = self._lines(order)

    def _pass_through(self, placed: PlacedNode, arriving: list[Route]) -> list[Route]:
        node = placed.node
        if choices := self._choices[placed.id]:
            leaving = []
            for route in arriving:
                if isinstance(node, Augmentor) and node.keep_original:
                    leaving.append(route)
                leaving += [route.then(self._add(placed, route, choice), makes_row=True) for choice in choices]
            return leaving
        if isinstance(node, RowMaker):
            return []
        slots = self._contests(placed, arriving) if placed.is_contest else [self._add(placed, r) for r in arriving]
        return [slot.route.then(slot, makes_row=False) for slot in slots]

    def _contests(self, placed: PlacedNode, arriving: list[Route]) -> list[Slot]:
        rivals: dict[object, list[Route]] = {}
        for route in arriving:
            variant = tuple((slot.placed.id, slot.choice.key) for slot in route.made_by("augmentor"))
            rivals.setdefault((route.source, variant, route.repeat), []).append(route)
        slots = []
        for routes in rivals.values():
            contest = self._add(placed, routes[0], Choice("contest", "", len(routes)))
            contest.rivals = [self._add(placed, route) for route in routes]
            for rival in contest.rivals:
                rival.contest = contest
            slots += contest.rivals
        return slots

    def _add(self, placed: PlacedNode, route: Route, choice: Choice = NO_CHOICE) -> Slot:
        if len(self.slots) >= limits.CELLS_PER_CASE:
            raise UserError(
                f"By “{placed.name}” each case has grown to more than {limits.CELLS_PER_CASE:,} cells. "
                "Put augmentors side by side instead of in a chain, or use fewer choices and repeats."
            )
        shared = choice.label and self._label_uses[choice.label] > 1
        slot = Slot(
            len(self.slots), placed, route, choice, f"{choice.label} ({placed.name})" if shared else choice.label
        )
        self.slots.append(slot)
        self.by_node[placed.id].append(slot)
        return slot

    def _lines(self, order: Sequence[PlacedNode]) -> list[Line]:
        wired_on = {parent.id for placed in order for parent in placed.parents}
        final = [route for placed in order if placed.id not in wired_on for route in self.leaving[placed.id]]
        shown_by = {route.makers: route.ends for route in _merge(final)}
        held_by: dict[tuple[Slot, ...], list[list[Slot]]] = {}
        held = [ending for placed in order for ending in self._early_endings(placed)]
        for route, droppers in held:
            held_by.setdefault(route.makers, []).append(droppers)
        return [
            Line(index, route, shown_by.get(route.makers, ()), held_by.get(route.makers, []))
            for index, route in enumerate(_merge([*final, *(route for route, _ in held)]))
        ]

    def _early_endings(self, placed: PlacedNode) -> Iterator[tuple[Route, list[Slot]]]:
        """The rows that may end at this node after work was done on them, each with the cells that decide it."""
        is_filter = KEPT in placed.roles
        if is_filter or (isinstance(placed.node, Augmentor) and not placed.node.keep_original):
            for route, made in groupby(self.by_node[placed.id], key=lambda slot: slot.route):
                if any(not slot.placed.shape for slot in route.slots.values()):
                    droppers = list(made)
                    yield route.then(droppers[0], makes_row=False) if is_filter else route, droppers


def _choices_of(placed: PlacedNode) -> list[Choice]:
    if placed.shape:
        return [Choice("", placed.roles.get(RESPONSE, ""))]
    made = placed.node.choices() if isinstance(placed.node, RowMaker) else ()
    return list({choice.key: choice for choice in made}.values())


def _merge(routes: Iterable[Route]) -> list[Route]:
    """Different rows stack; the same row by two wires becomes one."""
    merged: dict[tuple[Slot, ...], Route] = {}
    for route in routes:
        merged[route.makers] = merged[route.makers].merged(route) if route.makers in merged else route
    return list(merged.values())
