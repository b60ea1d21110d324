"""How many calls a connection has in flight at once."""

from proofboard.engine.models.bucket import Bucket
from proofboard.engine.models.connections import Connection

_BATCH = 32  # The built-in model batches what it is given.


class Window:
    """Doubles from `first` towards `most`, and steps back if that made answers slower.

    A server that queues gets no more done when it is sent more, and its queue would count as the model's own time.
    """

    def __init__(self, first: int, most: int) -> None:
        self.size, self._first, self._most = first, first, most
        self.spread: Bucket | None = None
        """Spaces the starts, so that a step too far costs one refusal and not a window full of them."""
        self._changed_at = float("-inf")
        self._seconds, self._answers = 0.0, 0
        self._before: tuple[int, float] | None = None
        self._rounds_to_wait = self._patience = 0
        self._is_used = False

    def note_in_flight(self, count: int) -> None:
        self._is_used |= 2 * count > self.size

    def answered(self, started: float, now: float) -> None:
        if self._first == self._most or started < self._changed_at:
            return
        self._seconds += now - started
        self._answers += 1
        if self._answers < self.size * max(1, self._rounds_to_wait):
            return
        usual = max(self._seconds / self._answers, 1e-4)
        before, self._before = self._before, None
        if before and usual > 1.5 * before[1]:
            self.size, usual = before
            self._rounds_to_wait = self._patience = min(2 * self._patience or 2, 32)
            self._changed_at = now
        elif self._is_used and self.size < self._most:
            self._before, self._rounds_to_wait = (self.size, usual), 0
            self.size, self._changed_at = min(self._most, 2 * self.size), now
        self._seconds, self._answers, self._is_used = 0, 0, False
        self.spread = self.spread or Bucket(1, self._first, now)
        self.spread.rate = 2 * self.size / usual

    def timed_out(self) -> None:
        if self._first != self._most:
            self.size = max(1, self.size - 1)


def window_for(connection: Connection) -> Window:
    if fixed := _BATCH if connection.kind == "local" else connection.max_in_flight:
        return Window(fixed, fixed)
    if connection.kind == "app" or connection.own_system:
        return Window(4, 16)  # It may be serving real customers.
    # Hosted services have room from the start.
    return Window(16 if connection.url.startswith("https://") else 8, 128)
