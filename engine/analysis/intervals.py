"""A mean over cases with its 95% interval. docs/statistics.md has the method and its coverage."""

import math
from dataclasses import dataclass
from statistics import NormalDist

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(slots=True)
class Sums:
    """All that an interval needs to know of the cases' own values."""

    cases: int = 0
    total: float = 0
    squares: float = 0

    @classmethod
    def of_share(cls, hits: int, rows: int, cases: int) -> "Sums":
        """A share of rows, taken to be no surer than if all the rows of a case came out alike."""
        return cls(cases, cases * hits / rows, cases * hits / rows) if rows else cls()

    def add(self, value: float, times: int = 1) -> None:
        self.cases += times
        self.total += times * value
        self.squares += times * value * value

    def steadied(self, ends: tuple[float, float], added: float) -> tuple[float, float]:
        """The mean and its standard error, with `added` imagined cases at each end of the scale.

        They keep a few cases that happen to agree from looking like certainty.
        """
        cases = self.cases + 2 * added
        mean = (self.total + added * sum(ends)) / cases
        squares = (self.squares + added * sum(end * end for end in ends)) / cases
        return mean, math.sqrt(max(0, squares - mean * mean) / cases)

    def estimate(self, ends: tuple[float, float] = (0, 1), added: float = Z * Z / 2) -> Estimate | None:
        """For cases that each pass or fail, this is the Agresti-Coull interval."""
        if not self.cases:
            return None
        value, (middle, error) = self.total / self.cases, self.steadied(ends, added)
        low, high = max(min(ends), middle - Z * error), min(max(ends), middle + Z * error)
        return Estimate(value, min(value, low), max(value, high))


def bounds_json(name: str, estimate: Estimate | None, prefix: str = "") -> dict[str, float | None]:
    values = (estimate.value, estimate.low, estimate.high) if estimate else (None, None, None)
    return dict(zip((name, f"{prefix}low", f"{prefix}high"), values, strict=True))
