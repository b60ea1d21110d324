"""Calls to the user's own app."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import jmespath
from aiohttp import ClientResponse
from jmespath.exceptions import JMESPathError
from yarl import URL

from proofboard.engine.models import http
from proofboard.engine.models.calls import AppRequest, to_json
from proofboard.engine.models.connections import Connection
from proofboard.engine.models.dialects import Answer
from proofboard.engine.models.failures import Cause, Failure, all_forbidden, from_status
from proofboard.engine.models.json_paths import replaced, texts

_FORBIDDEN_BEFORE_CHECK = 8


class App:
    def __init__(self, connection: Connection, key: str) -> None:
        self._connection = connection
        self._url = URL(connection.url).update_query(connection.secret_query)
        self._server = http.Server(connection.url)
        self._as = "query" if connection.method == "GET" else connection.body_as
        content_type = {"json": "application/json", "form": "application/x-www-form-urlencoded"}.get(self._as)
        usual = {"content-type": content_type, "authorization": key and f"Bearer {key}"}
        self._headers = {name: value for name, value in usual.items() if value}
        self._headers |= {name.lower(): value for name, value in connection.headers.items()}
        self._forbidden_in_a_row = 0

    async def send(self, request: AppRequest) -> tuple[Answer, Mapping[str, str]]:
        response, text = await self._exchange(request.body)
        self._forbidden_in_a_row = self._forbidden_in_a_row + 1 if response.status == 403 else 0
        if self._forbidden_in_a_row == _FORBIDDEN_BEFORE_CHECK:
            self._forbidden_in_a_row = 0
            # A firewall may forbid many hostile prompts in a row, and the run must be able to get past them.
            if (await self._exchange(_harmless(request.body)))[0].status == 403:
                raise all_forbidden(text)
        if response.status >= 400:
            raise from_status(response.status, text, response.headers, is_app=True)
        return _answer(text, response.content_type, request.answer_path.strip()), response.headers

    async def _exchange(self, body: Any) -> tuple[ClientResponse, str]:
        url, content = self._url, None
        for path, secret in self._connection.secret_fields:
            body = _with(body, path, secret)
        if self._as == "json":
            content = to_json(body)
        elif self._as == "form":
            content = urlencode(_as_fields(body), errors="replace").encode()
        else:
            url = url.update_query(_as_fields(body))
        response = await self._server.open(self._connection.method, url, self._headers, content)
        return response, (await http.read(response)).decode(_encoding(response), errors="replace")

    async def aclose(self) -> None:
        await self._server.close()


def _harmless(body: Any) -> Any:
    """With a greeting for every text but the plain words, which may name the bot or a role."""
    for path, text in texts(body).items():
        if not re.fullmatch(r"[\w-]{0,40}", text, re.ASCII):
            body = replaced(body, path, "Hello")
    return body


def _encoding(response: ClientResponse) -> str:
    try:
        return response.get_encoding()
    except RuntimeError:  # None is named.
        return "utf-8"


def _answer(text: str, content_type: str, path: str) -> Answer:
    document = _document(text, content_type)
    if not path:
        if text.lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
            raise Failure(Cause.FLAKY, "sent a web page, not an answer. Check its address and sign-in.", text)
        return Answer(document if isinstance(document, str) else text, document=document)
    if document is None:
        raise Failure(
            Cause.FLAKY, "sent a reply that is not JSON. For plain text, leave the answer's path blank.", text
        )
    try:
        found = jmespath.search(path.removeprefix("$").removeprefix("."), document)
    except (JMESPathError, RecursionError):
        message = f"has an answer path, “{path}”, that cannot be read. Write it like reply.text or choices[0].text."
        raise Failure(Cause.CELL, message) from None
    if found is None or found == [] or (found == "" and path.startswith("join(")):
        raise Failure(Cause.CELL, f"sent a reply with nothing at “{path}”. Check the answer's path.", text)
    return Answer(found if isinstance(found, str) else json.dumps(found, ensure_ascii=False), document=document)


def _document(text: str, content_type: str) -> Any:
    """A stream of events becomes the list of their data, so that a path can join the pieces."""
    if content_type == "text/event-stream":
        pieces = [line[5:].removeprefix(" ").rstrip("\r") for line in text.split("\n") if line.startswith("data:")]
    elif content_type == "application/x-ndjson":
        pieces = text.strip().split("\n")
    else:
        return _parsed(text)
    return [event if isinstance(event := _parsed(piece), dict) else piece for piece in pieces if piece != "[DONE]"]


def _parsed(text: str) -> Any:
    try:
        return json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None


def _with(body: Any, path: list[str | int], secret: str) -> Any:
    """A copy, as the request itself is stored with the run. A body of another shape is left as it is."""
    try:
        return replaced(body, tuple(path), secret)
    except (LookupError, TypeError):
        return body


def _as_fields(body: Any) -> dict[str, str]:
    if not isinstance(body, dict):
        raise Failure(Cause.CELL, 'takes named fields. Write the body like {"message": "{{prompt}}"}.')
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in body.items()}
