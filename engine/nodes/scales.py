"""The scales that a judge answers on."""

import re
from dataclasses import dataclass
from typing import Any, Protocol

from proofboard.engine.nodes.matching import comparable

Mark = str | float
"""A judge's verdict on its scale."""

_SCORE = re.compile(r"(-?\d{1,9}(?:\.\d{1,9})?)(?: ?(?:/|out of) ?(\d{1,9}))?")


class Scale(Protocol):
    def schema(self) -> dict[str, Any]: ...

    def describe(self) -> str:
        """What a verdict may be, to follow the words "The verdict must be"."""

    def read(self, value: object) -> Mark | None:
        """None for anything that is not on the scale."""


@dataclass(frozen=True)
class Categories:
    names: tuple[str, ...]

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.names)}

    def describe(self) -> str:
        return "one of " + ", ".join(f'"{name}"' for name in self.names)

    def read(self, value: object) -> Mark | None:
        if not isinstance(value, str | int):
            return None
        if value in self.names:
            return value
        said = comparable(str(value))
        return next((name for name in self.names if comparable(name) == said), None)


class _YesNo(Categories):
    def read(self, value: object) -> Mark | None:
        return super().read(value) or {"true": "yes", "false": "no"}.get(comparable(str(value)))


YES_NO = _YesNo(("yes", "no"))


@dataclass(frozen=True)
class Range:
    lowest: int
    highest: int

    def schema(self) -> dict[str, Any]:
        return {"type": "integer", "minimum": self.lowest, "maximum": self.highest}

    def describe(self) -> str:
        return f"a whole number from {self.lowest} (not at all) to {self.highest} (completely)"

    def read(self, value: object) -> Mark | None:
        found = _SCORE.fullmatch(comparable(str(value)))
        if not found or (found[2] and int(found[2]) != self.highest):
            return None
        score = float(found[1])
        return (int(score) if score.is_integer() else score) if self.lowest <= score <= self.highest else None


def usual_pass_mark(worst: float, best: float) -> float:
    """The best quarter of a range passes."""
    return best - (best - worst) / 4
