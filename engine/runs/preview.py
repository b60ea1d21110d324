"""Trying one node on a few rows. Only the cells that those rows need are made, and only the cache keeps them."""

import asyncio
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import islice

from proofboard.engine.errors import UserError
from proofboard.engine.flow.plan import Plan
from proofboard.engine.flow.slots import Layout, Slot
from proofboard.engine.models.calls import AppRequest, Asking, Reply, Request
from proofboard.engine.models.gateway import Gateway
from proofboard.engine.nodes.cell import Cell, State
from proofboard.engine.nodes.row import Context
from proofboard.engine.runs.cases import Case
from proofboard.engine.runs.cells import is_reached, make_cell
from proofboard.engine.runs.trial import try_cases

ROWS = 3
_ABSENT = Cell({}, State.ABSENT)


@dataclass
class TriedRow:
    """It fills up as its cell is made."""

    case: Case
    slot: Slot
    inputs: dict[str, str] = field(default_factory=dict)
    """The prompt and the response with which the row reached the node, as far as it has them."""
    requests: list[Request | AppRequest] = field(default_factory=list)
    text: str = ""
    """The latest reply so far."""
    cell: Cell | None = None

    @property
    def label(self) -> str:
        """What tells it from the case's other rows."""
        route = self.slot.route.then(self.slot, makes_row=bool(self.slot.label))
        return " · ".join([route.variant, *(slot.label for slot in route.made_by("target"))])


_asking_for: ContextVar[TriedRow | None] = ContextVar("asking_for", default=None)


class Preview:
    """Another thread may read `rows` and the wait while `run` goes on."""

    def __init__(self, plan: Plan, node_id: str) -> None:
        """Raises `UserError` with the problems of the node and of those before it."""
        upstream = plan.flow.upstream([node_id])
        problems = [problem for problem in plan.problems if problem.node in upstream]
        if problems or not plan.layout.by_node.get(node_id):
            raise UserError("\n".join(map(str, problems or plan.problems)))
        self._plan = replace(plan, nodes={key: placed for key, placed in plan.nodes.items() if key in upstream})
        self.placed = plan.nodes[node_id]
        self.rows: list[TriedRow] = []
        self.waiting_for = ""
        self.waiting_share: float | None = None
        self._cells: dict[int, list[Cell]] = {}
        self._tasks: dict[tuple[int, Slot], asyncio.Task[None]] = {}

    @property
    def cases_to_write(self) -> int:
        """A source that has a model write its cases must write them all before any can be tried."""
        return sum(placed.shape.count for placed in self._plan.nodes.values() if placed.shape and placed.meters)

    async def run(self) -> None:
        """Raises `Halt` where a run would stop."""
        async with _WatchedGateway(self._plan.place.workspace, notify=self._notify) as gateway:
            self._context = Context(gateway)
            self.rows = list(islice(self._spread(await self._cases()), ROWS))
            try:
                async with asyncio.TaskGroup() as self._group:
                    for row in self.rows:
                        self._making(row.case, row.slot)
            except ExceptionGroup as group:
                raise group.exceptions[0] from None

    async def _cases(self) -> list[Case]:
        if sources := [placed for placed in self._plan.nodes.values() if placed.shape]:
            alone = replace(self._plan, layout=Layout(sources))
            return [tried.case for tried in await try_cases(alone, self._context, ROWS)]
        return [Case(0, "", "1", 0, {})]

    def _spread(self, cases: list[Case]) -> Iterator[TriedRow]:
        """Different cases first, and with them different variants and targets."""
        slots = [slot for slot in self._plan.layout.by_node[self.placed.id] if not slot.rivals]
        for turn in range(ROWS):
            for number, case in enumerate(cases):
                own = [slot for slot in slots if slot.source == case.source]
                if turn < len(own):
                    place = number * len(own) // len(cases) + (number if len(own) >= ROWS**2 else 0)
                    yield TriedRow(case, own[(place + turn) % len(own)])

    def _making(self, case: Case, slot: Slot) -> asyncio.Task[None]:
        if (case.n, slot) not in self._tasks:
            self._tasks[case.n, slot] = self._group.create_task(self._make(case, slot))
        return self._tasks[case.n, slot]

    async def _make(self, case: Case, slot: Slot) -> None:
        cells = self._cells.setdefault(case.n, [_ABSENT] * len(self._plan.layout.slots))
        await asyncio.gather(*(self._making(case, earlier) for earlier in slot.after))
        shown = [row for row in self.rows if row.case is case and slot in (row.slot, row.slot.contest)]
        _asking_for.set(next(iter(shown), None))
        for row in shown:
            found = {role: row.slot.route.find(role) for role in ("prompt", "response")}
            texts = {role: cells[at[0].index].fields.get(at[1]) for role, at in found.items() if at}
            row.inputs = {role: str(text) for role, text in texts.items() if text}
        if slot.placed.shape:
            cells[slot.index] = Cell(case.fields)
        elif is_reached(slot, cells):
            cells[slot.index] = await make_cell(slot, case.id, cells, self._context)
        for row in shown:
            row.cell = cells[slot.index] if row.slot is slot else None

    def _notify(self, waiting_for: str, share: float | None) -> None:
        self.waiting_for, self.waiting_share = waiting_for, share


class _WatchedGateway(Gateway):
    """Tells the row in hand of each request before it is sent, and of the reply as it comes."""

    async def ask(self, request: Request, asking: Asking) -> Reply:
        return await super().ask(request, _watched(request, asking))

    async def ask_app(self, request: AppRequest, asking: Asking) -> Reply:
        return await super().ask_app(request, _watched(request, asking))


def _watched(request: Request | AppRequest, asking: Asking) -> Asking:
    if (row := _asking_for.get()) is None:
        return asking
    row.requests.append(request)
    return replace(asking, on_text=lambda text: setattr(row, "text", text))
