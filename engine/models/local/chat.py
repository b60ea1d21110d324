"""The connection `local`: chat requests answered on this computer."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from proofboard.engine.errors import Halt
from proofboard.engine.models.calls import Notify, Reply, Request
from proofboard.engine.models.local.batching import Batcher, Work
from proofboard.engine.models.local.catalog import CHAT
from proofboard.engine.names import find_name, suggest


@dataclass(slots=True)
class Turn:
    model: str
    request: Request
    on_text: Callable[[str], None] | None
    tokens: list[str] | None = None
    """The prompt, once the model's thread has read it."""


class LocalChat:
    """Requests sent at the same time share a batch. `notify` and `on_text` are called on the event loop."""

    def __init__(self, notify: Notify) -> None:
        self._batchers = {name: Batcher(model, _load, notify) for name, model in CHAT.items()}

    async def send(self, model: str, request: Request, on_text: Callable[[str], None] | None) -> Reply:
        """The first request may wait minutes for a download. `Reply.seconds` leaves out all waiting."""
        name = find_name(model, CHAT)
        if name is None:
            raise Halt(f"There is no built-in model called “{model}”. {suggest(model, CHAT)}")
        return await self._batchers[name].ask(Turn(f"local/{name}", request, on_text))

    async def close(self) -> None:
        await asyncio.gather(*(batcher.close() for batcher in self._batchers.values()))


def _load(folder: Path) -> Work[Turn, Reply]:
    from proofboard.engine.models.local.generation import Generator

    return Generator(folder).answer
