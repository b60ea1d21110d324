"""One connection during a run: its calls wait their turn, are tried again, and stop when it cannot be used."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from proofboard.engine.errors import CellError, Halt
from proofboard.engine.models.calls import Asking, Notify, Unavailable
from proofboard.engine.models.connections import Connection
from proofboard.engine.models.dialects import Answer
from proofboard.engine.models.failures import Cause, Failure
from proofboard.engine.models.limiter import Limiter
from proofboard.engine.models.window import window_for
from proofboard.engine.wording import duration

ATTEMPTS = 7
FIRST_BACKOFF = 0.2
TIMEOUT = 300
LONGEST_WAIT = 300
"""A rate limit that lasts longer stops the run."""

_FAILURES_WHEN_DOWN = 8
_OUTAGE_SECONDS = 30

T = TypeVar("T")
Send = Callable[[], Awaitable[tuple[Answer, Mapping[str, str]]]]


@dataclass(slots=True)
class _Silence:
    """The calls to one model that began since it last answered. A few bad prompts do not make an outage."""

    begun: int = 0
    failed: int = 0
    since: float | None = None


class Channel:
    def __init__(self, connection: Connection, redact: Callable[[str], str], notify: Notify) -> None:
        self.connection = connection
        self._redact, self._notify = redact, notify
        self._is_local = connection.kind == "local"
        self.limiter = Limiter(window_for(connection), connection.rpm)
        self._loop = asyncio.get_running_loop()
        self._halted: str | None = None
        self._verdicts: dict[str | None, str] = {}
        self._silences: defaultdict[str, _Silence] = defaultdict(_Silence)
        self._sleepers: dict[asyncio.Future[None], str] = {}
        self._has_answered = self._told_of_wait = False

    async def call(self, model: str, send: Send, tokens: int, asking: Asking) -> Answer:
        """`model` is the full name, or an app's connection."""
        timeout = None if self._is_local else asking.timeout or TIMEOUT
        silence, failures = None, 0
        while True:
            self.check(model)
            turn = await self.limiter.enter(model, tokens)
            pace = self.limiter.paces[model]
            try:
                self.check(model)
                if silence is None:
                    silence = self._silences[model]
                    silence.begun += 1
                started, precisely = self._loop.time(), time.perf_counter()  # On Windows the first ticks in 16 ms.
                answer, headers = await _in_time(send, timeout)
                now = self._loop.time()
                pace.read_headers(turn, headers, now)
                pace.count_tokens(turn, answer.tokens_in, answer.tokens_out)
                # The built-in model gives its own time, without its queue.
                answer.seconds = answer.seconds or time.perf_counter() - precisely
                self.limiter.window.answered(started, now)
                self._answered(model)
                return answer
            except Failure as failure:
                pace.read_headers(turn, failure.headers, self._loop.time())
                if failure.cause is Cause.BUSY:
                    pace.unannounced.refused(turn.number, failure.wait, self._loop.time())
                    wait = self._after_refusal(model, failure)
                else:
                    failures += 1
                    if silence and failures == 1:
                        silence.failed += 1
                    wait = self._after_failure(model, failure, failures, asking.attempts)
            finally:
                self.limiter.leave()
            await self._sleep(model, wait)

    def check(self, model: str) -> None:
        if error := self._error_for(model):
            raise error

    def halt(self, reason: str) -> None:
        self._halted = reason
        self._wake_the_stopped()

    def explain(self, model: str, failure: Failure) -> str:
        return explain(model, failure, self._redact)

    def _answered(self, model: str) -> None:
        self._has_answered = True
        self._silences.pop(model, None)
        if self._told_of_wait:
            self._told_of_wait = False
            self._notify("", None)

    def _after_refusal(self, model: str, failure: Failure) -> float:
        wait = failure.wait or 0
        if self._silent_for(model) + wait > LONGEST_WAIT:
            hint = f" It asks for a wait of {duration(wait)}." if wait else ""
            raise self._give_up(model, self.explain(model, failure) + hint)
        if self.limiter.paces[model].unannounced.paused_until - self._loop.time() > 3 and not self._told_of_wait:
            self._told_of_wait = True
            self._notify(f"Waiting for the rate limit of {model}", None)
        return wait or FIRST_BACKOFF * random.uniform(0.5, 1)

    def _after_failure(self, model: str, failure: Failure, failures: int, attempts: int | None) -> float:
        """The wait before the next attempt, if there is to be one."""
        message, cause = self.explain(model, failure), failure.cause
        if cause in (Cause.CONNECTION, Cause.MODEL):
            raise self._give_up(model if cause is Cause.MODEL else None, message)
        if cause is Cause.SETTING:
            raise Unavailable(message)
        if cause in (Cause.CELL, Cause.REJECTED):
            self._silences.pop(model, None)
            raise CellError(message)
        if cause is Cause.SLOW:
            self.limiter.window.timed_out()
        # A server that was never there is not restarting, and a call that timed out may be paid for each time.
        is_hopeless = cause is Cause.SLOW or (cause is Cause.UNREACHABLE and not self._has_answered)
        is_last = failures >= (attempts or (3 if is_hopeless else ATTEMPTS))
        silent_for, silence = self._silent_for(model), self._silences[model]
        if is_last and cause is Cause.UNREACHABLE and (silent_for > _OUTAGE_SECONDS / 10 or not self._has_answered):
            raise self._give_up(None, message)
        is_down = silence.failed >= max(_FAILURES_WHEN_DOWN, 0.9 * silence.begun)
        if is_down and (is_last or cause is Cause.SLOW or silent_for > _OUTAGE_SECONDS):
            raise self._give_up(model, f"Every call is failing. {message}")
        if is_last:
            raise CellError(f"{message} Tried {failures} times." if failures > 1 else message)
        backoff = FIRST_BACKOFF * 2.0 ** min(failures - 1, 6) * random.uniform(0.5, 1)
        return max(backoff, min(failure.wait or 0, 60))

    def _silent_for(self, model: str) -> float:
        silence, now = self._silences[model], self._loop.time()
        if silence.since is None:
            silence.since = now
        return now - silence.since

    def _give_up(self, model: str | None, reason: str) -> Unavailable:
        """With no model, on the whole connection."""
        self._verdicts.setdefault(model, reason)
        self._wake_the_stopped()
        return Unavailable(reason)

    def _error_for(self, model: str) -> Halt | None:
        if self._halted is not None:
            return Halt(self._halted)
        reason = self._verdicts.get(None) or self._verdicts.get(model)
        return Unavailable(reason) if reason else None

    def _wake_the_stopped(self) -> None:
        self.limiter.turn_away(self._error_for)
        for sleeper, model in self._sleepers.items():
            if self._error_for(model) and not sleeper.done():
                sleeper.set_result(None)

    async def _sleep(self, model: str, seconds: float) -> None:
        self.check(model)
        self._sleepers[sleeper := self._loop.create_future()] = model
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(sleeper, seconds)
        finally:
            del self._sleepers[sleeper]


def explain(who: str, failure: Failure, redact: Callable[[str], str]) -> str:
    """The failure in the user's words. Keys are hidden before the server's text is cut, so that no half is left."""
    detail = " ".join(redact(failure.detail)[:2000].split())[:300].encode(errors="replace").decode()
    return f"{who} {failure}" + (f" (Details: {detail})" if detail else "")


async def _in_time(send: Callable[[], Awaitable[T]], seconds: float | None) -> T:
    try:
        async with asyncio.timeout(seconds):
            return await send()
    except TimeoutError:
        raise Failure(Cause.SLOW, f"did not answer within {seconds:g} seconds. Allow more time in the node.") from None
