"""An allowance that refills with time."""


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
