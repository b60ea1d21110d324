"""How fast a model may be called: what its headers say, and what its refusals show. Time is passed in."""

import math
import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class Bucket:
    """Refills at `rate` a second, up to `size`."""

    def __init__(self, rate: float, size: float, now: float) -> None:
        self.rate, self.size = rate, size
        self.level, self._at = size, now

    def wait(self, cost: float, now: float) -> float:
        self.level, self._at = min(self.size, self.level + (now - self._at) * self.rate), now
        return (min(cost, self.size) - self.level) / self.rate

    def set(self, level: float, now: float) -> None:
        self.level, self._at = min(self.size, level), now


@dataclass(slots=True)
class Turn:
    """One attempt, with the totals of what had been sent up to and including it."""

    at: float
    number: int
    tokens: int
    tokens_sent: int


class Pace:
    """The rate limits of one model, as providers set them for each model apart."""

    def __init__(self) -> None:
        self._sent = self._tokens_sent = self._newest = 0
        self._announced: dict[str, Bucket] = {}
        self._scale: dict[str, float] = {}
        self._found: Bucket | None = None
        self._recent: deque[float] = deque(maxlen=10_000)
        self.paused_until = self._refused_at = self._since = -math.inf
        self._taken = self._clean = self._streak = 0
        self._estimate = self._floor = 0.0
        self._sample = 0

    def wait(self, tokens: int, now: float) -> float:
        wait = self.paused_until - now
        for what, bucket in self._announced.items():
            # Calls reach the server a little out of order, so some of the allowance is left.
            spare = min(bucket.size / 5, bucket.rate / 4)
            wait = max(wait, bucket.wait(self._cost(what, 1, tokens) + spare, now))
        return max(wait, self._found.wait(1, now)) if self._found else wait

    def start(self, tokens: int, now: float) -> Turn:
        self._sent += 1
        self._tokens_sent += tokens
        self._recent.append(now)
        for what, bucket in self._announced.items():
            bucket.level -= self._cost(what, 1, tokens)
        if self._found:
            self._taken += 1
            self._clean += 1
            self._found.level -= 1
            self._found.rate = self._estimate * min(0.9 + 0.1 * (self._clean / self._sample) ** 2, 1e6)
        return Turn(now, self._sent, tokens, self._tokens_sent)

    def read_headers(self, turn: Turn, headers: Mapping[str, str], now: float) -> None:
        if turn.number < self._newest:
            return
        self._newest = turn.number
        for what, names in _HEADERS.items():
            if names[0] not in headers:
                continue
            limit, remaining = _number(headers[names[0]]), _number(headers.get(names[1], ""))
            if not limit or remaining is None:
                continue
            # Groq's limit on requests is for a day, which only the time until it is whole again shows.
            reset = _seconds(headers.get(names[2], ""))
            rate = max(limit - remaining, 1) / reset if reset > 90 else limit / 60
            bucket = self._announced.setdefault(what, Bucket(rate, 0, now))
            bucket.rate, bucket.size = rate, max(bucket.size, remaining + self._cost(what, 1, turn.tokens))
            since = self._cost(what, self._sent - turn.number, self._tokens_sent - turn.tokens_sent)
            bucket.set(remaining + rate * (now - turn.at) - since, now)

    def count_tokens(self, turn: Turn, tokens_in: int, tokens_out: int) -> None:
        """Corrects the estimate from characters with what the provider counted."""
        for what in self._announced:
            if (used := _counted(what, tokens_in, tokens_out)) and turn.tokens:
                ratio = used / turn.tokens
                self._scale[what] = 0.8 * self._scale.get(what, ratio) + 0.2 * ratio

    def refused(self, turn: Turn, hint: float | None, now: float) -> None:
        self._taken = max(0, self._taken - 1)
        if turn.at <= self._refused_at:
            return  # Sent before we knew.
        self._refused_at = now
        if self._found is None or now - self._since > 180:
            times = [at for at in self._recent if at > now - 60]
            self._since, self._taken, self._floor = now, 0, len(times) / 60
            self._estimate = max(len(times), 8) / max(now - times[0], 0.1) if times else 1
        else:
            self._estimate = min(self._found.rate, (self._taken + 1) / (now - self._since + 1e-3))
            if self._taken < 10:
                self._estimate = max(self._estimate, self._floor)
        self._streak = self._streak + 1 if self._clean <= 2 else 0
        self._clean, self._sample = 0, min(max(self._taken, 3), 100)
        self._found = Bucket(0.9 * self._estimate, 2, now)
        self._found.level = 0
        pause = min(2 ** min(self._streak, 20) / self._estimate, hint or 30)
        self.paused_until = now + (hint if hint and hint > 1 else pause)

    def _cost(self, what: str, calls: int, tokens: int) -> float:
        return calls if what.endswith("requests") else tokens * self._scale.get(what, 1)


_HEADERS = {
    **{
        f"openai {what}": tuple(f"x-ratelimit-{part}-{what}" for part in ("limit", "remaining", "reset"))
        for what in ("requests", "tokens")
    },
    **{
        f"anthropic {what}": tuple(f"anthropic-ratelimit-{what}-{part}" for part in ("limit", "remaining", "reset"))
        for what in ("requests", "tokens", "input-tokens", "output-tokens")
    },
}


def _counted(what: str, tokens_in: int, tokens_out: int) -> int:
    if what.endswith("requests"):
        return 0
    return (0 if "output" in what else tokens_in) + (0 if "input" in what else tokens_out)


def _number(text: str) -> float | None:
    return float(text) if text.isascii() and text.isdigit() and len(text) < 16 else None


def _seconds(text: str) -> float:
    """Reads durations such as 6m0s."""
    return sum(float(count) * _UNITS[unit] for count, unit in re.findall(r"(\d{1,9}(?:\.\d+)?)(ms|s|m|h)", text))
