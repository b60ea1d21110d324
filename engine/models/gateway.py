"""The one way in which a run reaches models and apps: cached, paced, retried and paid for."""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

from proofboard.engine.errors import CellError, Halt
from proofboard.engine.models.budget import Budget
from proofboard.engine.models.cache import ReplyCache
from proofboard.engine.models.calls import (
    AppRequest,
    Asking,
    Message,
    NotCached,
    Notify,
    Reply,
    Request,
    Unavailable,
    Unfit,
    UnfitReply,
    estimate_tokens,
    to_json,
)
from proofboard.engine.models.channel import Channel
from proofboard.engine.models.clients import Clients
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.dialects import Answer
from proofboard.engine.models.prices import Rates, rates_of
from proofboard.engine.models.redaction import redactor
from proofboard.engine.models.replies import GrowingText, split_thinking, storable, storable_document
from proofboard.engine.workspace import Workspace

__all__ = ["Gateway", "NotCached", "Unavailable"]

TRIES_FOR_A_FIT_REPLY = 3
_FIRST_REPLY_TOKENS = 8000
"""Set aside from a budget for a reply with no cap, until the model has shown how long its replies are."""


@dataclass(slots=True)
class _Route:
    """What a run has found out about one model."""

    channel: Channel
    name: str
    rates: Rates | None
    longest_reply: int = 0


class Gateway:
    """One for each run, used with `async with`. With `only_cached` it never calls, and a miss raises `NotCached`."""

    def __init__(
        self,
        workspace: Workspace,
        *,
        use_cache: bool = True,
        budget: float | None = None,
        notify: Notify = lambda what, share: None,
        only_cached: bool = False,
    ) -> None:
        self.connections = Connections(workspace)
        self.calls = self.reused = 0
        self.price_unknown = False
        self._workspace, self._use_cache, self._only_cached, self._notify = workspace, use_cache, only_cached, notify
        self._budget = Budget(budget)
        self._halted: str | None = None
        self._channels: dict[str, Channel] = {}
        self._routes: dict[str, _Route] = {}
        self._followers: dict[str, list[asyncio.Future[Reply | None]]] = {}
        self._to_close = AsyncExitStack()
        self._clients = Clients(self.connections, notify, self._to_close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._to_close.aclose()

    @property
    def spent(self) -> float:
        return self._budget.spent

    @cached_property
    def redact(self) -> Callable[[str], str]:
        """Hides every connection's secrets in a text."""
        return redactor(self.connections)

    def capacity(self) -> int:
        """How many calls could be in flight now."""
        return max(16, sum(channel.limiter.window.size for channel in self._channels.values()))

    def halt(self, reason: str) -> None:
        """No new call starts. Calls in flight finish and return."""
        if self._halted is None:
            self._halted = reason
            self._budget.halt(reason)
            for channel in self._channels.values():
                channel.halt(reason)

    async def ask(self, request: Request, asking: Asking) -> Reply:
        """Raises `CellError` for this request alone, `Unavailable` for its model, or `Halt` for the run."""
        connection = self.connections.get(request.model.partition("/")[0])
        if connection is None or connection.own_system or not self._use_cache:
            return await self._ask_until_fit(request, asking)
        key = _cache_key(connection, request, asking.sample)
        reply = None if asking.fresh else self._cache.get(key, request.model)
        while True:
            if reply and _complaint(reply, asking) is None:
                self.reused += 1
                if asking.on_text:
                    asking.on_text(reply.text)
                return reply
            if key not in self._followers:
                return await self._lead(key, request, asking)
            self._followers[key].append(shared := asyncio.get_running_loop().create_future())
            reply = await shared

    async def ask_app(self, request: AppRequest, asking: Asking) -> Reply:
        if self._only_cached:
            raise NotCached(request)
        name = request.connection
        channel = self._channel(name, self.connections.app_problem(name))
        answer = await channel.call(name, partial(await self._clients.sender(channel.connection), request), 0, asking)
        self.calls += 1
        reply = self._reply(answer, name)
        if asking.on_text:
            asking.on_text(reply.text)
        return reply

    async def _lead(self, key: str, request: Request, asking: Asking) -> Reply:
        """Asks on behalf of every equal request that comes meanwhile."""
        followers = self._followers[key] = []
        outcome: Reply | Exception | None = None  # None, if this call is cancelled, lets a follower take over.
        try:
            outcome = await self._ask_until_fit(request, asking)
            if outcome.text:
                await self._cache.put(key, outcome)
            return outcome
        except (CellError, Halt) as error:
            outcome = error
            raise
        finally:
            del self._followers[key]
            for follower in followers:
                if follower.done():
                    continue
                if isinstance(outcome, Exception):
                    follower.set_exception(outcome)
                else:
                    follower.set_result(outcome and replace(outcome, reused=True))

    async def _ask_until_fit(self, request: Request, asking: Asking) -> Reply:
        if self._only_cached:
            raise NotCached(request)
        reply, tries = await self._ask_once(request, asking), 1
        while (complaint := _complaint(reply, asking)) is not None:
            if reply.cut_off:
                raise UnfitReply(f"{request.model} was cut off by {_cap(request)}. Raise it in the node.", reply)
            if tries == TRIES_FOR_A_FIT_REPLY:
                message = f"gave no usable reply in {tries} tries. Retry it, or choose a more capable model."
                raise UnfitReply(f"{request.model} {message} It was told: {complaint}", reply)
            correction: list[Message] = [
                {"role": "assistant", "content": reply.text.strip() or "(no reply)"},
                {"role": "user", "content": f"That reply cannot be used. {complaint}\nReply again, in full."},
            ]
            request = replace(request, messages=request.messages + correction)
            earlier, reply, tries = reply, await self._ask_once(request, asking), tries + 1
            reply.seconds += earlier.seconds
            reply.tokens_in += earlier.tokens_in
            reply.tokens_out += earlier.tokens_out
            reply.price = None if reply.price is None else reply.price + (earlier.price or 0)
        return reply

    async def _ask_once(self, request: Request, asking: Asking) -> Reply:
        route = self._routes.get(request.model) or self._route(request.model)
        channel, rates, tokens = route.channel, route.rates, estimate_tokens(request.messages)
        channel.check(request.model)
        reserved, growing = 0.0, GrowingText(asking.on_text, self.redact) if asking.on_text else None
        if self._budget.limit is not None:
            if rates is None:
                raise Halt(
                    f"The price of {request.model} is unknown, so the budget cannot be kept. "
                    "Enter its price on the Connections page first, or run without a budget."
                )
            if reserved := rates.price(tokens, request.max_tokens or 2 * route.longest_reply or _FIRST_REPLY_TOKENS):
                await self._budget.reserve(reserved)
        try:
            sender = await self._clients.sender(channel.connection)
            send = partial(sender, route.name, request, growing.show if growing else None)
            answer = await channel.call(request.model, send, tokens + (request.max_tokens or 0), asking)
            price = self._pay(route, answer, tokens)
        finally:
            if reserved:
                self._budget.release(reserved)
        if answer.failure:
            raise CellError(channel.explain(request.model, answer.failure))
        reply = self._reply(answer, request.model, price)
        if reply.cut_off and not reply.text.strip():
            raise CellError(f"{request.model} used up {_cap(request)} before it answered. Raise it in the node.")
        if growing:
            growing.finish(reply.text)
        return reply

    def _pay(self, route: _Route, answer: Answer, estimate: int) -> float | None:
        self.calls += 1
        route.longest_reply = max(route.longest_reply, answer.tokens_out)
        if route.rates is None:
            self.price_unknown = True
            return None
        # A server that reports no usage still counts against the budget.
        tokens_out = answer.tokens_out or len(answer.text + answer.thinking) // 4
        price = route.rates.price(answer.tokens_in or estimate, tokens_out, answer.cache_read, answer.cache_write)
        self._budget.spent += price
        return price

    def _reply(self, answer: Answer, who: str, price: float | None = None) -> Reply:
        text, thinking = split_thinking(storable(answer.text, self.redact))
        thinking = thinking or storable(answer.thinking, self.redact)
        document = storable_document(answer.document, self.redact)
        counts = (answer.tokens_in, answer.tokens_out)
        return Reply(text, who, thinking, answer.seconds, *counts, price, answer.cut_off, document=document)

    def _route(self, model: str) -> _Route:
        prefix, _, name = model.partition("/")
        # The built-in connection also has models that do not chat, and checks their names itself.
        channel = self._channel(prefix, None if prefix == "local" else self.connections.model_problem(model))
        route = self._routes[model] = _Route(channel, name, rates_of(channel.connection, name))
        return route

    def _channel(self, name: str, problem: str | None) -> Channel:
        connection = self.connections.get(name)
        if problem or connection is None:
            raise Unavailable(problem)
        if connection.name not in self._channels:
            channel = self._channels[connection.name] = Channel(connection, self.redact, self._notify)
            if self._halted is not None:
                channel.halt(self._halted)
        return self._channels[connection.name]

    @cached_property
    def _cache(self) -> ReplyCache:
        cache = ReplyCache(self._workspace)
        self._to_close.callback(cache.close)
        return cache


def _cache_key(connection: Connection, request: Request, sample: str) -> str:
    settings = (request.temperature, request.top_p, request.max_tokens, request.effort, request.schema)
    identity = (connection.kind, connection.url, request.model, request.messages, settings, sample)
    return hashlib.sha256(to_json(identity)).hexdigest()


def _complaint(reply: Reply, asking: Asking) -> str | None:
    """Why the reply does not pass its check. A cut-off one never does: repairing it would invent the rest."""
    if asking.check is None:
        return None
    if reply.cut_off:
        return "It was cut off."
    try:
        asking.check(reply)
    except Unfit as unfit:
        return str(unfit)
    return None


def _cap(request: Request) -> str:
    return f"the token cap of {request.max_tokens}" if request.max_tokens else "the token cap"
