"""A provider with limits, on a clock that jumps to the next timer: an hour's run takes a moment, the same each time."""

import asyncio
import math
import random
import selectors
from dataclasses import dataclass

from proofboard.engine.models.calls import Asking
from proofboard.engine.models.channel import Channel
from proofboard.engine.models.connections import Connection
from proofboard.engine.models.dialects import Answer
from proofboard.engine.models.failures import Failure, from_status


class _Jumping(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "Everything waits, and nothing will wake it."
        self.now += timeout
        return []


class SimulatedLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        super().__init__(_Jumping())

    def time(self):
        return self._selector.now


@dataclass
class Limit:
    """Refills steadily up to `burst`, or with no burst starts anew each minute."""

    what: str
    per_minute: int
    burst: int | None = None
    _used: float = 0
    _at: float = 0

    def wait(self, cost, now):
        if self.burst:
            self._used = max(0, self._used - (now - self._at) * self.per_minute / 60)
        elif now // 60 > self._at // 60:
            self._used = 0
        self._at = now
        lacking = cost - self.remaining
        return 0 if lacking <= 0 else lacking * 60 / self.per_minute if self.burst else 60 - now % 60

    def take(self, cost):
        self._used += cost

    @property
    def remaining(self):
        return (self.burst or self.per_minute) - self._used


@dataclass
class Service:
    limits: tuple = ()
    headers: str | None = "x-ratelimit-{part}-{what}"
    hint: str | None = "retry-after-ms"
    latency: float = 0.2
    jitter: float = 0
    serves_at_once: int = 10_000
    """More than this wait in its queue."""
    allows_at_once: int = 10_000
    """More than this are refused."""
    tokens_per_estimate: float = 1
    distance: float = 0.004
    """The most seconds that a request, or a refusal, is on its way."""
    stall: float = 0
    """A busy server takes in what has come only this often."""
    status: object = None
    """A function of the time and a random number that gives an error's status, or None."""
    requests = refused = in_flight = max_in_flight = 0

    def __post_init__(self):
        self._random = random.Random(1)
        self._queue = asyncio.Semaphore(self.serves_at_once)

    async def answer(self, estimate):
        try:
            await self._travel()
            return await self._serve(estimate)
        except Failure:
            await self._travel()
            raise

    async def _travel(self):
        await asyncio.sleep(self._random.uniform(self.distance / 4, self.distance))
        if self.stall:
            await asyncio.sleep(-asyncio.get_running_loop().time() % self.stall)

    async def _serve(self, estimate):
        self.requests += 1
        now, tokens = asyncio.get_running_loop().time(), round(estimate * self.tokens_per_estimate)
        if status := self.status and self.status(now, self._random.random()):
            raise from_status(status, "", {})
        costs = [(limit, 1 if limit.what == "requests" else tokens) for limit in self.limits]
        wait = max((limit.wait(cost, now) for limit, cost in costs), default=0)
        if wait or self.in_flight >= self.allows_at_once:
            self.refused += 1
            hint = {self.hint: str(math.ceil(wait * (1000 if self.hint == "retry-after-ms" else 1)))}
            raise from_status(429, "", self._headers() | (hint if self.hint and wait else {}))
        for limit, cost in costs:
            limit.take(cost)
        headers = self._headers()
        self.in_flight += 1
        self.max_in_flight = max(self.max_in_flight, self.in_flight)
        try:
            async with self._queue:
                await asyncio.sleep(self.latency * self._random.lognormvariate(0, self.jitter))
        finally:
            self.in_flight -= 1
        return Answer("answer", tokens_in=tokens, tokens_out=50), headers

    def _headers(self):
        return {
            self.headers.format(part=part, what=limit.what): str(int(value))
            for limit in (self.limits if self.headers else ())
            for part, value in (("limit", limit.per_minute), ("remaining", limit.remaining))
        }


def simulate(service, calls, asking=None, **settings):
    """The simulated seconds that the calls took, and each one's answer or exception."""

    async def main():
        channel = Channel(Connection("sim", "compatible", **settings), str, lambda what, share: None)
        sizes, outcomes = random.Random(2), []
        estimates = iter([sizes.randint(50, 150) for _ in range(calls)])

        async def work():
            for tokens in estimates:
                try:
                    outcomes.append(
                        await channel.call("sim/m", lambda t=tokens: service.answer(t), tokens, asking or Asking())
                    )
                except Exception as error:
                    outcomes.append(error)

        await asyncio.gather(*(work() for _ in range(256)))
        return asyncio.get_running_loop().time(), outcomes

    with asyncio.Runner(loop_factory=SimulatedLoop) as runner:
        return runner.run(main())
