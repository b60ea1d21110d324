"""Trying a connection once, for the Connections page. Each function blocks, and raises `UserError` with the reason."""

import asyncio
import json
import re
import uuid
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import replace
from typing import Any, TypeVar

from proofboard.engine.errors import UserError
from proofboard.engine.models.calls import AppRequest, Request
from proofboard.engine.models.channel import explain
from proofboard.engine.models.clients import open_client
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.dialects import Answer
from proofboard.engine.models.failures import Failure
from proofboard.engine.models.json_paths import Offer, answers_in
from proofboard.engine.models.presets import GEMINI, is_retired, preset_at
from proofboard.engine.models.redaction import redactor
from proofboard.engine.models.replies import storable, storable_document
from proofboard.engine.names import fold
from proofboard.engine.nodes.structured import fill_json

_SECONDS = 60
_NO_CHAT = re.compile(r"embed|rerank|whisper|transcribe|\btts\b|dall-e|gpt-image|moderation|realtime", re.IGNORECASE)
T = TypeVar("T")


def list_models(connections: Connections, connection: Connection) -> list[str]:
    names = _once(connections, connection, connection.name, lambda provider: provider.models())
    # Gemini lists models/NAME, but takes NAME, which is also what the price list knows.
    prefix = "models/" if preset_at(connection.url) is GEMINI else ""
    chatting = {name.removeprefix(prefix) for name in names if isinstance(name, str) and not _NO_CHAT.search(name)}
    return sorted(name for name in chatting if not is_retired(connection.url, name))


def try_model(connections: Connections, connection: Connection, model: str) -> None:
    """Some services list their models for anyone, so only a call shows that the key and the credit are good."""
    request = Request(model, [{"role": "user", "content": "Reply with OK."}], max_tokens=16)
    _once(connections, connection, f"{connection.name}/{model}", lambda provider: provider.send(model, request, None))


def try_app(connections: Connections, connection: Connection, message: str) -> str:
    return _ask_app(connections, connection, message).text


def sample_answers(connections: Connections, connection: Connection, message: str) -> list[Offer]:
    answer = _ask_app(connections, replace(connection, answer_path=""), message)
    is_stream = isinstance(answer.document, list) and not answer.text.lstrip("\ufeff \r\n").startswith("[")
    return answers_in(answer.document, is_stream=is_stream) or [Offer("", answer.text, "")]


def _ask_app(connections: Connections, connection: Connection, message: str) -> Answer:
    try:
        template = json.loads(connection.body)
    except (ValueError, RecursionError):
        raise UserError('What is sent must be JSON, such as {"message": "{{prompt}}"}.') from None
    turn = {"role": "user", "content": message}
    values = {"prompt": message, "conversationid": str(uuid.uuid4()), "history": [], "messages": [turn]}
    body = fill_json(template, lambda name: values.get(fold(name), ""))
    request = AppRequest(connection.name, body, connection.answer_path)
    answer, _ = _once(connections, connection, "The app", lambda app: app.send(request))
    redact = redactor(connections, connection)
    return Answer(storable(answer.text, redact), document=storable_document(answer.document, redact))


def _once(connections: Connections, connection: Connection, who: str, ask: Callable[[Any], Awaitable[T]]) -> T:
    if problem := connections.problem(connection):
        raise UserError(problem)

    async def attempt() -> T:
        async with aclosing(open_client(connections, connection)) as client:
            return await asyncio.wait_for(ask(client), _SECONDS)

    try:
        return asyncio.run(attempt())
    except TimeoutError:
        raise UserError(f"{who} did not answer within {_SECONDS} seconds. Check the address, and try again.") from None
    except Failure as failure:
        message = explain(who, failure, redactor(connections, connection))
        raise UserError(message.replace(" on the Connections page", "")) from None
