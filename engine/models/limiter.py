"""Gives the calls of one connection their turns, and finds how many the server can take at once."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable

from proofboard.engine.models.rates import Bucket, Pace, Turn

FIRST_WINDOW = 8
_SLACK = 0.001  # Timers are no finer than this.


class Limiter:
    def __init__(self, max_in_flight: int | None, rpm: int | None, ceiling: int) -> None:
        """Without `max_in_flight`, the calls at once grow towards `ceiling` while answers do not get slower."""
        self._loop = asyncio.get_running_loop()
        self.window = max_in_flight or FIRST_WINDOW
        self._ceiling = None if max_in_flight else ceiling
        self._in_flight = 0
        self.paces: defaultdict[str, Pace] = defaultdict(Pace)
        self._waiting: dict[str, deque[tuple[asyncio.Future[Turn], int]]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._typed = Bucket(rpm / 60, max(1, rpm / 1200), self._loop.time()) if rpm else None
        self._spread: Bucket | None = None
        self._round: list[float] = []
        self._quickest = float("inf")
        self._was_full = False

    async def enter(self, model: str, tokens: int) -> Turn:
        now = self._loop.time()
        if self._in_flight < self.window and not self._waiting and self._wait(model, tokens, now) <= _SLACK:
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

    def answered(self, seconds: float) -> None:
        """A server that queues gets slower as it is sent more, and its queue would count as the model's time."""
        if self._ceiling is None:
            return
        self._round.append(seconds)
        if len(self._round) < self.window:
            return
        usual = max(sum(self._round) / len(self._round), 1e-4)
        self._round.clear()
        # The quickest round is slowly forgotten, as later prompts may simply take longer.
        self._quickest = min(self._quickest * 1.05, usual)
        if usual > 2.5 * self._quickest:
            self.window = max(FIRST_WINDOW, self.window * 3 // 4)
        elif usual < 1.5 * self._quickest and self._was_full:
            self.window = min(self._ceiling, self.window * 2)
        self._was_full = False
        # Spread out, a step too far costs one refusal, not a window full of them.
        self._spread = self._spread or Bucket(1, FIRST_WINDOW, self._loop.time())
        self._spread.rate = 2 * self.window / self._quickest

    def timed_out(self) -> None:
        if self._ceiling is not None:
            self.window = max(1, self.window - 1)

    def turn_away(self, error_for: Callable[[str], Exception | None]) -> None:
        """Ends the wait of the calls to each model for which there is an error."""
        for model in [model for model in self._waiting if error_for(model)]:
            for turn, _ in self._waiting.pop(model):
                if not turn.done() and (error := error_for(model)):
                    turn.set_exception(error)

    def _wait(self, model: str, tokens: int, now: float) -> float:
        wait = self.paces[model].wait(tokens, now)
        for bucket in (self._typed, self._spread):
            if bucket:
                wait = max(wait, bucket.wait(1, now))
        return wait

    def _start(self, model: str, tokens: int, now: float) -> Turn:
        self._in_flight += 1
        self._was_full |= self._in_flight * 2 > self.window
        for bucket in (self._typed, self._spread):
            if bucket:
                bucket.level -= 1
        return self.paces[model].start(tokens, now)

    def _admit(self) -> None:
        """Models take turns, and one that has to wait holds up no other."""
        while self._waiting and self._in_flight < self.window:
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
