"""What a run sends its calls with. Each is imported and opened at its first call, so a cached run needs none."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from proofboard.engine.models.calls import Notify, Request
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.dialects import Answer

if TYPE_CHECKING:
    from proofboard.engine.models.local.chat import LocalChat


class Clients:
    def __init__(self, connections: Connections, notify: Notify, to_close: AsyncExitStack) -> None:
        self._connections, self._notify, self._to_close = connections, notify, to_close
        self._senders: dict[str, Any] = {}
        self._opening = asyncio.Lock()

    async def sender(self, connection: Connection) -> Any:
        """An app's takes the request. A provider's takes the model's name, the request and `on_text`."""
        if connection.name not in self._senders:
            async with self._opening:
                if connection.name not in self._senders:
                    self._senders[connection.name] = await self._open(connection)
        return self._senders[connection.name]

    async def _open(self, connection: Connection) -> Any:
        if connection.kind == "local":
            from proofboard.engine.models.local.chat import LocalChat

            local = LocalChat(self._notify)
            self._to_close.push_async_callback(local.close)
            return partial(_send_locally, local)
        if connection.kind != "app":
            # On the loop, the second that this takes would count as the answer time of other calls in flight.
            await asyncio.to_thread(import_sdk, connection)
        client = open_client(self._connections, connection)
        self._to_close.push_async_callback(client.aclose)
        return client.send


def open_client(connections: Connections, connection: Connection) -> Any:
    if connection.kind == "app":
        from proofboard.engine.models.apps import App

        return App(connection, connections.key(connection))
    from proofboard.engine.models.sdk import Provider

    return Provider(connection, connections.key(connection))


def import_sdk(connection: Connection) -> ModuleType:
    return import_module("anthropic" if connection.kind == "anthropic" else "openai")


async def _send_locally(
    local: "LocalChat", model: str, request: Request, on_text: Callable[[str], None] | None
) -> tuple[Answer, Mapping[str, str]]:
    reply = await local.send(model, request, on_text)
    counts = (reply.tokens_in, reply.tokens_out)
    return Answer(reply.text, reply.thinking, reply.cut_off, *counts, seconds=reply.seconds), {}
