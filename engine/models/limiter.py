"""Gives the calls of one connection their turns."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable

from proofboard.engine.models.bucket import Bucket
from proofboard.engine.models.rates import Pace, Turn
from proofboard.engine.models.window import Window

_SLACK = 0.001  # Timers are no finer than this.


class Limiter:
    def __init__(self, window: Window, rpm: int | None) -> None:
        self._loop = asyncio.get_running_loop()
        self.window = window
        self.paces: defaultdict[str, Pace] = defaultdict(Pace)
        self._in_flight = 0
        self._waiting: dict[str, deque[tuple[asyncio.Future[Turn], int]]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._typed = Bucket(rpm / 60, 1 + rpm / 3000, self._loop.time()) if rpm else None

    async def enter(self, model: str, tokens: int) -> Turn:
        now = self._loop.time()
        if self._in_flight < self.window.size and not self._waiting and self._wait(model, tokens, now) <= _SLACK:
            return self._start(model, tokens, now)
        turn: asyncio.Future[Turn] = self._loop.create_future()
        self._waiting.setdefault(model, deque()).append((turn, tokens))
        self._admit()
        try:
            return await turn
        except asyncio.CancelledError:
            if turn.done() and not turn.cancelled() and turn.exception() is None:
                self.leave()
            raise

    def leave(self) -> None:
        self._in_flight -= 1
        if self._waiting:
            self._admit()

    def turn_away(self, error_for: Callable[[str], Exception | None]) -> None:
        """Ends the wait of the calls to each model for which there is an error."""
        for model in [model for model in self._waiting if error_for(model)]:
            for turn, _ in self._waiting.pop(model):
                if not turn.done() and (error := error_for(model)):
                    turn.set_exception(error)

    def _wait(self, model: str, tokens: int, now: float) -> float:
        wait = self.paces[model].wait(tokens, now)
        for bucket in (self._typed, self.window.spread):
            if bucket:
                wait = max(wait, bucket.wait(1, now))
        return wait

    def _start(self, model: str, tokens: int, now: float) -> Turn:
        self._in_flight += 1
        self.window.note_in_flight(self._in_flight)
        for bucket in (self._typed, self.window.spread):
            if bucket:
                bucket.level -= 1
        return self.paces[model].start(tokens, now)

    def _admit(self) -> None:
        """Models take turns, and one that has to wait holds up no other."""
        while self._waiting and self._in_flight < self.window.size:
            now, soonest = self._loop.time(), float("inf")
            for model, queue in self._waiting.items():
                turn, tokens = queue[0]
                if turn.done() or (wait := self._wait(model, tokens, now)) <= _SLACK:
                    break
                soonest = min(soonest, wait)
            else:
                self._wake_in(soonest, now)
                return
            queue.popleft()
            del self._waiting[model]
            if queue:
                self._waiting[model] = queue
            if not turn.done():
                turn.set_result(self._start(model, tokens, now))

    def _wake_in(self, seconds: float, now: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_at(now + seconds, self._admit)
