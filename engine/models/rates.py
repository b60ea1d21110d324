"""How fast a model may be called: what its headers say, and what its refusals show. Time is passed in."""

from collections.abc import Mapping
from dataclasses import dataclass

from proofboard.engine.models.bucket import Bucket
from proofboard.engine.models.failures import seconds_in
from proofboard.engine.models.unannounced import Unannounced

_SPELLINGS = {
    "x-ratelimit-{part}-{what}": ("requests", "tokens"),
    "anthropic-ratelimit-{what}-{part}": ("requests", "tokens", "input-tokens", "output-tokens"),
}
_HEADERS = [
    (what, *(spelling.format(part=part, what=what) for part in ("limit", "remaining", "reset")))
    for spelling, limited in _SPELLINGS.items()
    for what in limited
]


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
        self.unannounced = Unannounced()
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
        self.unannounced.start(now)
        return Turn(now, self._sent, tokens, self._tokens_sent)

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
            reset = seconds_in(headers.get(reset_name, ""))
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


def _number(text: str) -> float | None:
    return float(text) if text.isascii() and text.isdigit() and len(text) < 16 else None
