"""Calls to a provider through its official SDK. Importing this takes a while, so it waits for the first call."""

import json
import os
import re
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

import aiohttp
import httpx2
from yarl import URL

from proofboard.engine import limits
from proofboard.engine.models import http
from proofboard.engine.models.calls import Request, to_json
from proofboard.engine.models.clients import import_sdk
from proofboard.engine.models.connections import Connection
from proofboard.engine.models.dialects import Answer, Chat, Dialect, Json, Messages, Responses
from proofboard.engine.models.failures import Cause, Failure, from_error_in_reply, from_status, unreadable
from proofboard.engine.models.presets import OPENAI, preset_at

_DIALECTS: dict[str, Callable[[], Dialect]] = {"openai": Responses, "anthropic": Messages, "compatible": Chat}
_NOT_A_REPLY = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_parsed = lru_cache(httpx2.URL)
_ABOUT_SCHEMA = re.compile(r"response_format|json_schema|text\.format|output_config\.format|structured output")


class Provider:
    def __init__(self, connection: Connection, key: str) -> None:
        self._dialect = _DIALECTS[connection.kind]()
        self._url = connection.url + self._dialect.path  # Joining it for each call would cost a tenth of the CPU.
        self._sdk: Any = import_sdk(connection)
        package = self._sdk.__name__
        self._server = http.Server(connection.url)
        # Anthropic's would report each call to any tracer in the process, and tell the provider of the trace.
        untraced = {"open_telemetry": {"traces": False, "propagation": False}} if package == "anthropic" else {}
        self._client = (self._sdk.AsyncAnthropic if package == "anthropic" else self._sdk.AsyncOpenAI)(
            api_key=key or "no-key",  # Given none, the SDKs send the environment's key to any address.
            base_url=connection.url,
            max_retries=0,
            timeout=None,
            default_headers=_without_ambient_headers(connection, key, package, self._sdk.omit),
            http_client=_Client(self._server),
            **untraced,
        )
        self._without_schema: set[str] = set()
        self._with_newer_cap: set[str] = set()

    async def send(
        self, model: str, request: Request, on_text: Callable[[str], None] | None
    ) -> tuple[Answer, Mapping[str, str]]:
        while True:
            body = self._body(model, request)
            try:
                return await (self._stream(body, on_text) if on_text else self._post(body))
            except Failure as failure:
                if failure.cause is not Cause.REJECTED:
                    raise
                self._learn(model, failure.detail.lower())
                if self._body(model, request) == body:
                    raise _blaming_setting(failure, request) from None

    async def models(self) -> list[str]:
        with self._as_failures():
            return [model.id async for model in self._client.models.list()]

    async def aclose(self) -> None:
        await self._server.close()

    def _body(self, model: str, request: Request) -> Json:
        if model in self._without_schema:
            request = replace(request, schema=None)
        body = self._dialect.body(model, request)
        if model in self._with_newer_cap and "max_tokens" in body:
            body["max_completion_tokens"] = body.pop("max_tokens")
        return body

    def _learn(self, model: str, complaint: str) -> None:
        """Servers differ in what they take, and say so only by rejecting it."""
        if _ABOUT_SCHEMA.search(complaint):
            self._without_schema.add(model)
        if "max_completion_tokens" in complaint and "not supported" in complaint:
            self._with_newer_cap.add(model)

    async def _post(self, body: Json) -> tuple[Answer, Mapping[str, str]]:
        with self._as_failures():
            response = await self._client.post(self._url, content=to_json(body), cast_to=httpx2.Response)
        try:
            return self._read(body, json.loads(response.content)), response.extensions["headers"]
        except _NOT_A_REPLY:
            raise unreadable(response.text) from None

    async def _stream(self, body: Json, on_text: Callable[[str], None]) -> tuple[Answer, Mapping[str, str]]:
        with self._as_failures():
            events = await self._client.post(
                self._url,
                content=to_json(body | self._dialect.streaming),
                cast_to=object,
                stream=True,
                stream_cls=self._sdk.AsyncStream[object],
            )
            async with events:
                headers, text = events.response.extensions["headers"], ""
                if "json" in headers.get("content-type", ""):  # The server does not stream.
                    return self._read(body, json.loads(await events.response.aread())), headers
                reply: Json = {}
                async for event in events:
                    if new := self._dialect.gather(reply, event):
                        on_text(text := text + new)
            return self._read(body, reply), headers

    def _read(self, body: Json, reply: Json) -> Answer:
        if reply.get("error"):
            raise from_error_in_reply(reply["error"])
        answer = self._dialect.read(reply)
        counts = (answer.tokens_in, answer.tokens_out, answer.cache_read, answer.cache_write)
        if not (
            isinstance(answer.text, str) and isinstance(answer.thinking, str) and 0 <= min(counts) <= sum(counts) < 1e12
        ):
            raise unreadable()
        if cap := body.get("max_output_tokens"):  # llama.cpp calls such a reply complete.
            answer.cut_off |= answer.tokens_out >= cap
        return answer

    @contextmanager
    def _as_failures(self) -> Iterator[None]:
        try:
            yield
        except self._sdk.APIError as error:
            if isinstance(error.__cause__, Failure):
                raise error.__cause__ from None
            response = getattr(error, "response", None)
            if response is None or response.is_success:
                raise from_error_in_reply(error.body or error.message) from None
            raise from_status(response.status_code, response.text, response.extensions["headers"]) from None
        except _NOT_A_REPLY as error:
            raise unreadable(type(error).__name__) from None


class _Client(httpx2.AsyncClient):
    """Hands the SDK's requests straight to aiohttp, without httpx2's own cookies, redirects and decoding."""

    def __init__(self, server: http.Server) -> None:
        super().__init__(transport=httpx2.AsyncBaseTransport(), trust_env=False)
        self._server = server

    def build_request(self, method: str, url: httpx2.URL | str, **parts: Any) -> httpx2.Request:
        given: Any = {name: parts.get(name) for name in ("params", "headers", "content")}
        return httpx2.Request(method, _parsed(str(url)), **given)

    async def send(self, request: httpx2.Request, *, stream: bool = False, **_: Any) -> httpx2.Response:
        headers = {name: value for name, value in request.headers.multi_items() if not name.startswith("x-stainless")}
        response = await self._server.open(request.method, URL(str(request.url)), headers, request.content or None)
        return httpx2.Response(
            response.status,
            headers={"content-type": response.content_type},
            content=None if stream else await http.read(response),
            stream=_Events(response) if stream else None,
            request=request,
            extensions={"headers": response.headers},
        )


class _Events(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    def __aiter__(self) -> AsyncIterator[bytes]:
        return http.chunks(self._response, limits.STREAM_BYTES)

    async def aclose(self) -> None:
        self._response.release()


def _blaming_setting(failure: Failure, request: Request) -> Failure:
    """A setting that the model rejects would fail every row alike."""
    for setting in ("temperature", "top_p", "effort"):
        if getattr(request, setting) is not None and setting in failure.detail[:200].lower():
            return Failure(
                Cause.SETTING, f"does not take this {setting}. Clear that setting in the node.", failure.detail
            )
    return failure


def _without_ambient_headers(connection: Connection, key: str, package: str, omit: Any) -> dict[str, Any]:
    """The SDKs add headers from the environment, which may hold secrets, whatever the address."""
    lines = os.environ.get(f"{package.upper()}_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in lines if ":" in line]
    if preset_at(connection.url) is not OPENAI:
        names += ["OpenAI-Organization", "OpenAI-Project"]
    own = f"Bearer {key or 'no-key'}"
    return {name: own if name.lower() == "authorization" else omit for name in names}
