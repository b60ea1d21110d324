"""A row as a node sees it while making its cell."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from proofboard.engine.errors import CellError
from proofboard.engine.flow.template import fill
from proofboard.engine.models.calls import AppRequest, Asking, Reply, Request, UnfitReply
from proofboard.engine.names import fold
from proofboard.engine.nodes.base import ANSWER, RESPONSE, Choice
from proofboard.engine.nodes.cell import Cell, State

if TYPE_CHECKING:
    from proofboard.engine.flow.placed import PlacedNode
    from proofboard.engine.flow.slots import Slot
    from proofboard.engine.models.connections import Connections
    from proofboard.engine.models.gateway import Gateway

OnText = Callable[[str, str, str], None]
"""Gets a node's name, the row's identity and the reply's text so far."""


class UpstreamError(CellError):
    """A cell that this one needs is an error. The message is that of the first error, with its node's name."""

    @classmethod
    def of(cls, placed: "PlacedNode", cell: Cell) -> "UpstreamError":
        return cls(cell.fields.get("cause") or f"{placed.name}: {cell.error}")


class NothingToRead(Exception):
    """This row has no response, though others that reach the node do."""


@dataclass(frozen=True)
class Context:
    """What all cells of a run share."""

    gateway: "Gateway"
    fresh: frozenset[str] = frozenset()
    """The nodes that ask again whatever the cache holds."""
    on_text: OnText | None = None
    estimating: bool = False
    """Only the cache is looked at, so slow work that makes no call is left out too."""


class Row:
    __slots__ = ("_cells", "_context", "_slot", "calls", "case", "choice", "dropped", "fallback", "replies", "retry")

    def __init__(self, slot: "Slot", case: str, cells: Sequence[Cell], context: Context) -> None:
        self._slot, self._cells, self._context = slot, cells, context
        self.case = case
        self.choice = slot.choice
        self.dropped = self.retry = False
        self.fallback = ""
        self.calls: list[dict[str, Any]] = []
        self.replies: list[Reply] = []

    @property
    def placed(self) -> "PlacedNode":
        """The node that is making the cell, in its flow."""
        return self._slot.placed

    @property
    def connections(self) -> "Connections":
        return self._context.gateway.connections

    @property
    def target(self) -> str:
        return self._slot.route.target(self._cells)

    def has(self, name: str) -> bool:
        return self._slot.route.find(name) is not None

    def value(self, name: str) -> Any:
        """A column or a role, named as in a template; None where this row has none."""
        found = self._slot.route.find(name)
        if found and (cell := self._cells[found[0].index]).state is State.ABSENT:
            self.retry |= cell.retry
            found = self._slot.route.as_taken(self._cells).find(name)
        if found is None:
            return None
        slot, column = found
        cell = self._cells[slot.index]
        if cell.retry:
            self.retry = True
            if cell.state is State.ERROR:
                raise UpstreamError.of(slot.placed, cell)
        return cell.fields.get(column)

    def text(self, name: str) -> str:
        """The value as the results table shows it: a score of 4.0 is “4”."""
        if isinstance(value := self.value(name), str):
            return value
        if value is None and fold(name) in (ANSWER, RESPONSE):
            raise NothingToRead
        return "" if value is None else str(value).removesuffix(".0")

    def fill(self, template: str) -> str:
        return fill(template, self.text)

    def cell_of(self, placed: "PlacedNode") -> Cell | None:
        """What an upstream node made of this row, errors included; None if the row did not pass through it."""
        slot = self._slot.route.slots.get(placed.id)
        if slot is None or (cell := self._cells[slot.index]).state is State.ABSENT:
            return None
        self.retry |= cell.retry
        return cell

    def makers(self) -> list["PlacedNode"]:
        """The source, augmentors and targets that made this row, in order."""
        return [slot.placed for slot in self._slot.route.makers]

    def choice_of(self, maker: "PlacedNode") -> Choice:
        """Which of its rows this one comes from."""
        return self._slot.route.slots[maker.id].choice

    def random(self, *seed: object) -> random.Random:
        """The same numbers in every run for this case, choice and seed."""
        return random.Random(repr((self.case, self.choice.key, self.placed.rank, seed)))

    def drop(self) -> None:
        """End the row here: it was filtered out, or the variant does not apply to it."""
        self.dropped = True

    async def ask(self, request: Request | AppRequest, asking: Asking, *, aside: bool = False) -> Reply:
        """Make a call and keep it in the cell. One made `aside` is left out of the node's own time, tokens and cost."""
        context, slot = self._context, self._slot
        asking.sample = f"{slot.sample}/{asking.sample}"
        asking.fresh = slot.placed.id in context.fresh
        if context.on_text and not aside:
            asking.on_text = partial(context.on_text, slot.placed.name, f"{self.case} {slot.path_key}")
        call: dict[str, Any] = {"request": request}
        self.calls.append(call)
        try:
            if isinstance(request, Request):
                request.messages = list(request.messages)  # A conversation goes on adding to its own list.
                reply = await context.gateway.ask(request, asking)
            else:
                reply = await context.gateway.ask_app(request, asking)
        except Exception as error:
            call.update(error=str(error), reply=error.reply if isinstance(error, UnfitReply) else None)
            raise
        call["reply"] = reply
        if not aside:
            self.replies.append(reply)
        return reply
