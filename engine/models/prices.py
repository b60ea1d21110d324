"""What a call costs. An unknown price is None, never 0."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from proofboard.engine.models.connections import Connection, Connections

Tiers = tuple[tuple[int, float], ...]
"""Dollars per million tokens, each with the prompt length above which it holds; the longest first."""


@dataclass(frozen=True, slots=True)
class Rates:
    tokens_in: Tiers
    tokens_out: Tiers
    cache_read: Tiers
    cache_write: Tiers
    per_call: float = 0.0

    def price(self, tokens_in: int, tokens_out: int, cache_read: int = 0, cache_write: int = 0) -> float:
        """`tokens_in` includes the tokens that the provider read from or wrote to its own prompt cache."""
        parts = (
            (self.tokens_in, max(0, tokens_in - cache_read - cache_write)),
            (self.tokens_out, tokens_out),
            (self.cache_read, cache_read),
            (self.cache_write, cache_write),
        )
        millionths = sum(
            count * next(rate for start, rate in tiers if tokens_in > start) for tiers, count in parts if count
        )
        return self.per_call + millionths / 1e6


def price_of(connections: Connections, model: str, tokens_in: int, tokens_out: int) -> float | None:
    prefix, _, name = model.partition("/")
    connection = connections.get(prefix)
    rates = rates_of(connection, name) if connection else None
    return rates.price(tokens_in, tokens_out) if rates else None


def rates_of(connection: Connection, model: str) -> Rates | None:
    if entered := (0.0, 0.0) if connection.kind == "local" else connection.prices.get(model):
        tokens_in, tokens_out = (((-1, rate),) for rate in entered)
        return Rates(tokens_in, tokens_out, tokens_in, tokens_in)
    # Every provider with a price list is reached over HTTPS, so a server of one's own costs no import.
    return _listed_rates(connection.url, model) if connection.url.startswith("https://") else None


@cache
def _listed_rates(url: str, model: str) -> Rates | None:
    from genai_prices import Usage, calc_price

    try:
        listed = calc_price(Usage(input_tokens=1, output_tokens=1), model, provider_api_url=url).model_price
    except LookupError:
        return None
    tokens_in = _tiers(listed.input_mtok) or ((-1, 0.0),)
    return Rates(
        tokens_in,
        _tiers(listed.output_mtok) or ((-1, 0.0),),
        _tiers(listed.cache_read_mtok) or tokens_in,
        _tiers(listed.cache_write_mtok) or tokens_in,
        sum(rate for _, rate in _tiers(listed.requests_kcount)[-1:]) / 1000,
    )


def _tiers(price: Any) -> Tiers:
    if price is None:
        return ()
    higher = [(tier.start, float(tier.price)) for tier in reversed(getattr(price, "tiers", []))]
    return (*higher, (-1, float(getattr(price, "base", price))))
