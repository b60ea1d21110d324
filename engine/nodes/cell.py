"""What one node made of one row."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from proofboard.engine.nodes.base import Fields


class State(IntEnum):
    DONE = 0
    ERROR = 1
    DROPPED = 2
    """The node ended the row here."""
    ABSENT = 3
    """The row ended before it got here."""


@dataclass(slots=True)
class Cell:
    fields: Fields
    state: State = State.DONE
    retry: bool = False
    """It is an error or was made in spite of one, so resuming makes it again."""
    calls: list[dict[str, Any]] = field(default_factory=list)
    """Each call's request and reply."""

    @property
    def error(self) -> str | None:
        return str(self.fields["error"]) if self.state is State.ERROR else None

    @property
    def carries_on(self) -> bool:
        return self.state <= State.ERROR
