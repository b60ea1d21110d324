"""What a run would come to: its calls, cost and time, less what the cache holds. No model is called."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from proofboard.engine.errors import CellError
from proofboard.engine.flow.plan import Plan
from proofboard.engine.models.calls import Request, estimate_tokens
from proofboard.engine.models.connections import Connections
from proofboard.engine.models.gateway import Gateway
from proofboard.engine.models.prices import price_of
from proofboard.engine.nodes.cell import Cell, State
from proofboard.engine.nodes.row import Context
from proofboard.engine.runs.trial import try_cases

_CELLS_TO_TRY = 10_000
# Guesses for what cannot be known before the run.
_TOKENS_OF_UNSEEN_TEXT = 400
_TOKENS_OUT = 250
_SECONDS_FOR_CALL = 2.5
_CALLS_AT_ONCE = 32
_SECONDS_FOR_LOCAL_CALL = 0.5


@dataclass
class Estimate:
    rows: int
    calls: int = 0
    """Those that are still to be made."""
    cached: int = 0
    cost: float | None = 0
    """US dollars; None where a price is unknown."""
    seconds: float = 0
    unpriced: list[str] = field(default_factory=list)
    """The models and apps that would be called and have no known price."""


def estimate(plan: Plan, *, limit: int | None = None, fresh: Collection[str] = ()) -> Estimate:
    """For a plan without problems. The nodes in `fresh`, and so all after them, ask again whatever the cache holds.

    Past 10,000 cells, the cache is looked at for a random sample of the cases.
    """
    cases = sum(plan.cases.values())
    share = min(1, limit / cases) if limit else 1
    calling = {slot: models for slot in plan.layout.slots if (models := slot.planned_calls())}
    tried = _try_on_cache(plan, limit, frozenset(fresh)) if calling else {}

    calls: Counter[str] = Counter()
    tokens_in: Counter[str] = Counter()
    cached = 0.0
    for slot, models in calling.items():
        cells = tried.get(slot.index, [])
        count = 1 if slot.placed.shape else round(plan.cases[slot.source] * share)
        if slot.placed.shape:
            missing = float(not tried)
        else:
            reached = [cell for cell in cells if cell.state is not State.ABSENT]
            count = round(count * len(reached) / len(cells)) if cells else count
            missing = sum(cell.retry for cell in reached) / len(reached) if reached else 1
        sizes = [size for cell in cells for size in _request_tokens(cell)]
        own_text = estimate_tokens([{"role": "user", "content": slot.placed.node.model_dump_json()}])
        size = sum(sizes) // len(sizes) if sizes else own_text + _TOKENS_OF_UNSEEN_TEXT
        for model in models:
            calls[model] += round(count * missing)
            tokens_in[model] += round(count * missing) * size
            cached += count - round(count * missing)

    connections, calls = Connections(plan.place.workspace), +calls
    prices = {model: _cost(connections, model, count, tokens_in[model]) for model, count in calls.items()}
    unpriced = [model for model, price in prices.items() if price is None]
    cost = None if unpriced else sum(filter(None, prices.values()))
    return Estimate(round(plan.rows * share), calls.total(), round(cached), cost, _time(connections, calls), unpriced)


def _try_on_cache(plan: Plan, limit: int | None, fresh: frozenset[str]) -> dict[int, list[Cell]]:
    """The cells of some cases by slot, as far as the cache has their answers. The others are errors."""

    async def attempt() -> dict[int, list[Cell]]:
        count = max(1, _CELLS_TO_TRY // len(plan.layout.slots))
        async with Gateway(plan.place.workspace, only_cached=True) as gateway:
            tried = await try_cases(plan, Context(gateway, fresh, estimating=True), min(count, limit or count))
        return {
            slot.index: [one.cells[slot.index] for one in tried if one.case.source == slot.source]
            for slot in plan.layout.slots
        }

    try:
        return asyncio.run(attempt())
    except CellError:  # The cases themselves are still to be generated.
        return {}


def _request_tokens(cell: Cell) -> Iterator[int]:
    return (estimate_tokens(call["request"].messages) for call in cell.calls if isinstance(call["request"], Request))


def _cost(connections: Connections, model: str, calls: int, tokens_in: int) -> float | None:
    # Priced as one typical call, since some models charge more for a single very long request.
    price = price_of(connections, model, tokens_in // calls, _TOKENS_OUT)
    return None if price is None else price * calls


def _time(connections: Connections, calls: Counter[str]) -> float:
    """Connections work side by side, so the slowest decides."""
    by_connection: Counter[str] = Counter()
    for model, count in calls.items():
        by_connection[model.partition("/")[0]] += count
    seconds = [0.0]
    for name, count in by_connection.items():
        connection = connections.get(name)
        if connection is None or connection.kind == "local":
            seconds.append(count * _SECONDS_FOR_LOCAL_CALL)
        else:
            seconds.append((1 + count / (connection.max_in_flight or _CALLS_AT_ONCE)) * _SECONDS_FOR_CALL)
            seconds.append(count * 60 / connection.rpm if connection.rpm else 0)
    return max(seconds)
