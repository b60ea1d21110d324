"""What all nodes that make calls share: attempts, time-out, fallback models, and what their calls came to."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from proofboard.engine.errors import CellError
from proofboard.engine.models.calls import Asking, Reply, Request
from proofboard.engine.models.gateway import NotCached, Unavailable
from proofboard.engine.nodes.base import Fields, Node
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import Texts, setting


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
        self, row: Row, request: Request, check: Callable[[Reply], object] | None = None, sample: str = ""
    ) -> Reply:
        """Ask the request's model, then each fallback. `sample` tells equal requests of one cell apart."""
        for fallback in self.fallback_models:
            try:
                return await row.ask(request, self.asking(check, sample))
            except NotCached:
                raise
            except (CellError, Unavailable):
                request = replace(request, model=fallback)
                row.fallback = fallback
        return await row.ask(request, self.asking(check, sample))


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
