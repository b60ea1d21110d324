"""How fast a model may be called: what its headers say, and what its refusals show. Time is passed in."""

import math
import random
import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_SPELLINGS = {
    "x-ratelimit-{part}-{what}": ("requests", "tokens"),
    "anthropic-ratelimit-{what}-{part}": ("requests", "tokens", "input-tokens", "output-tokens"),
}
_HEADERS = [
    (what, *(spelling.format(part=part, what=what) for part in ("limit", "remaining", "reset")))
    for spelling, limited in _SPELLINGS.items()
    for what in limited
]


class Bucket:
    """Refills at `rate` a second, up to `size`."""

    def __init__(self, rate: float, size: float, now: float) -> None:
        self.rate, self.size = rate, size
        self.level, self._at = size, now

    def wait(self, cost: float, now: float) -> float:
        self.set(self.level + (now - self._at) * self.rate, now)
        return (min(cost, self.size) - self.level) / self.rate

    def set(self, level: float, now: float) -> None:
        self.level, self._at = min(self.size, level), now


@dataclass(slots=True)
class Turn:
    """One attempt. `number` and `tokens_sent` are the model's totals up to and including it."""

    at: float
    number: int
    tokens: int
    tokens_sent: int


class Pace:
    """The rate limits of one model, as providers set them for each model apart."""

    def __init__(self) -> None:
        self.unannounced = _Unannounced()
        self._sent = self._tokens_sent = self._newest = 0
        self._announced: dict[str, Bucket] = {}
        self._scale: dict[str, float] = {}

    def wait(self, tokens: int, now: float) -> float:
        wait = self.unannounced.wait(now)
        for what, bucket in self._announced.items():
            # Calls reach the server a little out of order, so some of the allowance is left.
            spare = min(bucket.size / 5, bucket.rate / 4)
            wait = max(wait, bucket.wait(self._cost(what, 1, tokens) + spare, now))
        return wait

    def start(self, tokens: int, now: float) -> Turn:
        self._sent += 1
        self._tokens_sent += tokens
        for what, bucket in self._announced.items():
            bucket.level -= self._cost(what, 1, tokens)
        turn = Turn(now, self._sent, tokens, self._tokens_sent)
        self.unannounced.start(turn)
        return turn

    def read_headers(self, turn: Turn, headers: Mapping[str, str], now: float) -> None:
        if turn.number < self._newest:
            return
        self._newest = turn.number
        for what, limit_name, remaining_name, reset_name in _HEADERS:
            if limit_name not in headers:
                continue
            limit, remaining = _number(headers[limit_name]), _number(headers.get(remaining_name, ""))
            if not limit or remaining is None:
                continue
            # Groq's limit on requests is for a day, which only the time until it is whole again shows.
            reset = _seconds(headers.get(reset_name, ""))
            rate = 0.99 * (max(limit - remaining, 1) / reset if reset > 90 else limit / 60)
            bucket = self._announced.setdefault(what, Bucket(rate, 0, now))
            bucket.rate, bucket.size = rate, max(bucket.size, remaining + self._cost(what, 1, turn.tokens))
            since = self._cost(what, self._sent - turn.number, self._tokens_sent - turn.tokens_sent)
            bucket.set(remaining + rate * (now - turn.at) - since, now)

    def count_tokens(self, turn: Turn, tokens_in: int, tokens_out: int) -> None:
        """Corrects the estimate from characters with what the provider counted."""
        for what in self._announced:
            used = (0 if "output" in what else tokens_in) + (0 if "input" in what else tokens_out)
            if used and turn.tokens:
                ratio = used / turn.tokens
                self._scale[what] = 0.8 * self._scale.get(what, ratio) + 0.2 * ratio

    def _cost(self, what: str, calls: int, tokens: int) -> float:
        return calls if what == "requests" else tokens * self._scale.get(what, 1)


class _Unannounced:
    """A limit that shows only in refusals.

    The server's allowance is empty at each refusal, so the calls that it took between two of them give its rate. We go
    on just under that, and speed up, the sooner the less sure we are, until the next refusal corrects us.
    """

    def __init__(self) -> None:
        self.paused_until = self._refused_at = self._since = -math.inf
        self._starts: deque[float] = deque(maxlen=10_000)
        self._bucket: Bucket | None = None
        self._rate = self._last_minute = self._first_good_rate = self._share_refused = 0.0
        self._latest = self._last_refused = self._in_a_row = self._sample = 0
        self._not_taken = 0
        """The calls from before the count began, and those refused since."""
        self._is_random = False

    def wait(self, now: float) -> float:
        return max(self.paused_until - now, self._bucket.wait(1, now) if self._bucket else 0)

    def start(self, turn: Turn) -> None:
        self._starts.append(turn.at)
        self._latest = turn.number
        self._share_refused *= 0.95
        if self._bucket:
            self._bucket.level -= 1
            self._bucket.rate = self._rate * (0.9 + 0.1 * ((turn.number - self._last_refused) / self._sample) ** 3)

    def refused(self, turn: Turn, hint: float | None, now: float) -> None:
        if hint and hint > 1:  # A hint of 1 is only the least that whole seconds can say.
            self.paused_until = max(self.paused_until, now + hint)
        self._share_refused += 0.05
        self._not_taken += turn.at > self._since
        if turn.at <= self._refused_at or (self._is_random and self._share_refused < 0.85):
            return
        self._in_a_row = self._in_a_row + 1 if turn.number <= self._last_refused + 1 else 0
        self._refused_at, self._last_refused = now, self._latest
        if self._bucket is None or now - self._since > 180:
            self._start_counting(now)
        taken = max(0, turn.number - self._not_taken)
        if self._bucket:
            self._rate = min(self._bucket.rate, (taken + 1) / (now - self._since + 0.001))
        if taken < 10:  # An allowance that comes back all at once would look like none at all.
            self._rate = max(self._rate, self._last_minute)
        if taken >= 3 and not self._first_good_rate:
            self._first_good_rate = self._rate
        # Where slowing down has not helped, the refusals are not about our speed.
        is_futile = self._rate < self._first_good_rate / 3 or (taken >= 6 and self._share_refused > 0.4)
        self._is_random = is_futile and self._in_a_row < 2
        self._sample, self._bucket = min(max(taken, 3), 120), None
        if not self._is_random:
            pause = min(0.05 * 3 ** min(self._in_a_row, 10), hint or random.uniform(10, 20))
            self.paused_until = max(self.paused_until, now + pause)
            self._bucket = Bucket(0.9 * self._rate, 1 + self._rate / 100, now)
            self._bucket.level = min(0, 1 - (self.paused_until - now) * self._bucket.rate)  # No burst after the pause.

    def _start_counting(self, now: float) -> None:
        starts = [at for at in self._starts if at > now - 60] or [now]
        self._rate, self._last_minute = max(len(starts), 8) / max(now - starts[0], 0.1), len(starts) / 60
        if self._is_random:
            self._first_good_rate = 0
        self._since, self._not_taken, self._bucket = now, self._latest, None
        self._in_a_row = 0


def _number(text: str) -> float | None:
    return float(text) if text.isascii() and text.isdigit() and len(text) < 16 else None


def _seconds(text: str) -> float:
    """Reads durations such as 6m0s."""
    return sum(float(count) * _UNITS[unit] for count, unit in re.findall(r"(\d{1,9}(?:\.\d+)?)(ms|s|m|h)", text))
