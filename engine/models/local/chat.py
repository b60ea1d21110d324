"""The connection `local`: requests answered on this computer."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from proofboard.engine.errors import Halt
from proofboard.engine.models.calls import Notify, Reply, Request
from proofboard.engine.models.local.batching import Batcher, Job, Work
from proofboard.engine.models.local.catalog import CHAT, MEANING
from proofboard.engine.names import find_name, suggest


class LocalChat:
    """Requests sent at the same time share a batch. `notify` and `on_text` are called on the event loop."""

    def __init__(self, notify: Notify) -> None:
        self._batchers = {
            name: Batcher(model, load, notify)
            for models, load in ((CHAT, _load_generator), (MEANING, _load_classifier))
            for name, model in models.items()
        }

    async def send(self, model: str, request: Request, on_text: Callable[[str], None] | None) -> Reply:
        """The first request may wait minutes for a download. `Reply.seconds` leaves out all waiting."""
        name = find_name(model, self._batchers)
        if name is None:
            raise Halt(f"There is no built-in model called “{model}”. {suggest(model, CHAT)}")
        return await self._batchers[name].ask(Job(f"local/{name}", request, on_text))

    async def close(self) -> None:
        await asyncio.gather(*(batcher.close() for batcher in self._batchers.values()))


def _load_generator(folder: Path) -> Work:
    from proofboard.engine.models.local.generation import Generator

    return Generator(folder).answer


def _load_classifier(folder: Path) -> Work:
    from proofboard.engine.models.local.entailment import Classifier

    return Classifier(folder).answer
