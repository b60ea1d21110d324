"""Finding a rate limit that shows only in refusals. Time is passed in.

The server's allowance is empty at each refusal, so the calls that it took between two of them give its rate. We go on
just under that, and speed up, the sooner the less sure we are, until the next refusal corrects us. Some servers also
refuse a share of calls at any speed. Where slowing down has brought no relief, we stop doing it.
"""

import math
import random
from collections import deque
from dataclasses import dataclass

from proofboard.engine.models.bucket import Bucket

_LONGEST_SAMPLE = 120
_FAIR_SAMPLE = 10
_COUNT_SECONDS = 180
_SURPRISES_WHEN_RANDOM = 6


@dataclass(slots=True)
class _Count:
    """The calls that the server has taken since a moment when its allowance was empty."""

    since: float
    sent: int
    """How many had been sent by then."""
    refused: int = 0

    def taken(self, number: int) -> int:
        return max(0, number - self.sent - self.refused)

    def rate(self, number: int, now: float) -> float:
        return (self.taken(number) + 1) / (now - self.since + 0.001)


class Unannounced:
    def __init__(self) -> None:
        self.paused_until = -math.inf
        self._starts: deque[float] = deque(maxlen=10_000)
        self._bucket: Bucket | None = None
        self._whole = self._stretch = _Count(-math.inf, 0)
        """From the first refusal, and from the last that we acted on."""
        self._sent = self._sample = self._in_a_row = self._surprises = 0
        self._rate = self._last_minute = self._share_refused = self._share_put_up_with = 0.0

    def wait(self, now: float) -> float:
        return max(self.paused_until - now, self._bucket.wait(1, now) if self._bucket else 0)

    def start(self, now: float) -> None:
        self._starts.append(now)
        self._sent += 1
        self._share_refused *= 0.97
        if self._bucket:
            self._bucket.level -= 1
            self._bucket.rate = self._rate * (0.9 + 0.1 * ((self._sent - self._stretch.sent) / self._sample) ** 3)

    def refused(self, number: int, hint: float | None, now: float) -> None:
        """`number` is the refused call's place among all that were started."""
        if hint and hint > 1:  # A hint of 1 is only the least that whole seconds can say.
            self.paused_until = max(self.paused_until, now + hint)
        self._share_refused += 0.03
        self._whole.refused += number > self._whole.sent
        if number <= self._stretch.sent or self._share_refused < self._share_put_up_with:
            return
        self._stretch.refused += 1
        if self._bucket is None or now - self._whole.since > _COUNT_SECONDS:
            self._start_counting(now)
        else:
            self._correct(self._bucket.rate, number, now)
        self._stretch, self._bucket = _Count(now, self._sent), None
        if self._surprises >= _SURPRISES_WHEN_RANDOM:
            self._share_put_up_with = min(0.8, 0.3 + self._whole.refused / (self._sent - self._whole.sent))
            self._share_refused = self._surprises = 0
            return
        pause = min(0.05 * (3 ** min(self._in_a_row, 10) + self._surprises), hint or random.uniform(10, 20))
        self.paused_until = max(self.paused_until, now + pause)
        self._bucket = Bucket(0.9 * self._rate, 1 + self._rate / 50, now)
        self._bucket.level = min(0, 1 - (self.paused_until - now) * self._bucket.rate)  # No burst after the pause.

    def _start_counting(self, now: float) -> None:
        starts = [at for at in self._starts if at > now - 60] or [now]
        self._rate, self._last_minute = max(len(starts), 8) / max(now - starts[0], 0.1) / 2, len(starts) / 60
        self._whole, self._sample = _Count(now, self._sent), 5
        self._in_a_row = self._share_put_up_with = 0

    def _correct(self, speed: float, number: int, now: float) -> None:
        taken, lately = self._whole.taken(number), self._stretch.taken(number)
        self._in_a_row = 0 if lately else self._in_a_row + 1
        rate = self._whole.rate(number, now)
        if lately >= _FAIR_SAMPLE:  # The server may have had room to spare that it did not save up for us.
            recent = self._stretch.rate(number, now)
            rate = (recent + speed) / 2 if recent > 1.03 * self._rate else max(rate, recent)
        if lately >= max(self._sample, _FAIR_SAMPLE):
            self._surprises = 0
        elif lately or (self._in_a_row == 2 and taken >= _FAIR_SAMPLE):
            # We were slower than it had shown that it could take.
            self._surprises += 1
        self._rate = min(speed, rate)
        if taken < _FAIR_SAMPLE:  # An allowance that comes back all at once would look like none at all.
            self._rate = max(self._rate, self._last_minute)
        self._sample = min(max(taken, 3), _LONGEST_SAMPLE)
