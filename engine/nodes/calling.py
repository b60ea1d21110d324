"""What all nodes that make calls share: attempts, time-out, fallback models, and what their calls came to."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from proofboard.engine.errors import CellError
from proofboard.engine.models.calls import Asking, Message, NotCached, Reply, Request, Unavailable
from proofboard.engine.nodes.base import Fields, Node
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import Texts, setting

T = TypeVar("T")


class NotTheModelsFault(CellError):
    """Something else failed during an attempt, so no fallback model is tried."""


class MakesCalls(Node):
    attempts: int | None = setting(
        None, "Attempts", "How often to try a call that fails. Left blank, the default.", advanced=True, ge=1, le=20
    )
    timeout: float | None = setting(
        None, "Time-out in seconds", "How long to wait for one reply. Left blank, the default.", advanced=True, ge=0.01
    )

    def waits(self) -> bool:
        return True

    def meter_columns(self) -> Sequence[str]:
        """The columns that say what a cell's calls came to."""
        return METERS if self.group == "target" else ("reused",)

    def asking(self, check: Callable[[Reply], object] | None = None, sample: str = "") -> Asking:
        return Asking(sample=sample, attempts=self.attempts, timeout=self.timeout, check=check)


class AsksModels(MakesCalls):
    max_tokens: int | None = setting(
        None, "Token cap", "The longest reply, with its thinking. Left blank, the default.", advanced=True, ge=1
    )
    fallback_models: Texts = setting(
        [],
        "Fallback models",
        "Asked in this order when the model fails. Results name the model that answered.",
        widget="model",
        advanced=True,
    )

    def meter_columns(self) -> Sequence[str]:
        columns = super().meter_columns()
        return ("fallback", *columns) if self.fallback_models else columns

    async def ask(
        self, row: Row, request: Request, read: Callable[[Reply], T], sample: str = "", *, aside: bool = False
    ) -> T:
        """Ask the request's model, then each fallback, and give what `read` makes of the reply.

        `read` raises `Unfit` to have the model asked again. `sample` tells equal requests of one cell apart. A call
        made `aside` is made in another node's cell, and does not count as that node's.
        """
        request.max_tokens = self.max_tokens or request.max_tokens
        last: tuple[Reply, T] | None = None

        def read_once(reply: Reply) -> T:
            nonlocal last
            if last is None or last[0] is not reply:
                last = reply, read(reply)
            return last[1]

        def attempt(model: str) -> Awaitable[Reply]:
            own = request if model == request.model else replace(request, model=model)
            return row.ask(own, self.asking(read_once, sample), aside=aside)

        return read_once(await self.with_fallbacks(None if aside else row, request.model, attempt))

    async def with_fallbacks(self, row: Row | None, model: str, attempt: Callable[[str], Awaitable[T]]) -> T:
        """Make the attempt with the model, then with each fallback. The row records a fallback that answered."""
        failures: list[CellError | Unavailable] = []
        for candidate in dict.fromkeys([model, *filter(None, self.fallback_models)]):
            try:
                result = await attempt(candidate)
            except (NotCached, NotTheModelsFault):
                raise
            except (CellError, Unavailable) as failure:
                failures.append(failure)
                continue
            if failures and row:
                row.fallback = candidate
            return result
        # The run stops only if no model is left that might answer another row.
        errors = [failure for failure in failures if isinstance(failure, CellError)]
        if errors and len(failures) > 1:
            raise CellError(f"{failures[0]} No fallback model answered either: {failures[-1]}")
        raise failures[0]


class Samples(AsksModels):
    """Lets the user set how the model writes. Only what is set is sent, as many models refuse some of these."""

    temperature: float | None = setting(
        None, "Temperature", "Higher gives more varied text. Left blank, the model's own.", advanced=True, ge=0, le=2
    )
    top_p: float | None = setting(None, "Top p", "Left blank, the model's own.", advanced=True, ge=0, le=1)
    effort: str = setting(
        "",
        "Thinking effort",
        "For models that think before they answer. Left blank, the model's own.",
        options=("none", "low", "medium", "high"),
        advanced=True,
    )

    def request(self, model: str, messages: list[Message]) -> Request:
        return Request(model, messages, self.temperature, self.top_p, self.max_tokens, self.effort.strip() or None)


METERS = ("seconds", "tokens", "price", "cost", "reused")


def read_meters(row: Row) -> Fields:
    """`price` is what the answers cost when first given, and `cost` what this run paid for them."""
    replies, columns = row.replies, row.placed.meters
    meters: Fields = {"reused": "yes" if all(reply.reused for reply in replies) else "no"}
    if row.fallback:
        meters["fallback"] = row.fallback
    if "seconds" in columns:
        meters["seconds"] = round(sum(reply.seconds for reply in replies), 4)
        meters["tokens"] = sum(reply.tokens_in + reply.tokens_out for reply in replies) or None
        meters["price"] = _total([reply.price for reply in replies])
        meters["cost"] = _total([reply.price for reply in replies if not reply.reused])
    return meters


def _total(prices: list[float | None]) -> float | None:
    return None if None in prices else sum(filter(None, prices))
