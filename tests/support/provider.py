"""A scriptable provider on loopback: OpenAI chat and Responses, Anthropic messages, and a plain chatbot.

    provider.reply = lambda body: "Paris"                       # what it answers; None leaves it to the default
    provider.reply = lambda body: Say("Par", finish="length")   # ... cut off, filtered or with thinking
    provider.reply = lambda body: error(500)                    # ... or any aiohttp response; it may be async
    provider.script = [error(429), DROP, "Paris"]               # used up first, one for each request
    provider.latency = 0.05                                     # seconds, or a function of the body
    provider.requests                                           # the bodies, in order of arrival

The chatbot at `provider.app_url` takes {"message": ...} and gives {"reply": {"text": ...}, "conversation_id": ...}.
"""

import asyncio
import hashlib
import inspect
import json
import threading
import time
from dataclasses import dataclass

from aiohttp import web

DROP, HANG, HALF = object(), object(), object()
"""Close the connection, never answer, or close it halfway through the reply."""


@dataclass
class Say:
    text: str
    finish: str = "stop"
    """stop, length or content_filter; each API gets its own spelling."""
    thinking: str = ""


@dataclass
class Seen:
    method: str
    path: str
    query: dict
    headers: dict
    body: object


def error(status, code="server_error", message=None, headers=None):
    detail = {"message": message or code.replace("_", " "), "type": code, "code": code}
    return web.json_response({"type": "error", "error": detail}, status=status, headers=headers)


def prompt_of(body):
    """The last message of a request to any route."""
    turns = body.get("messages") or body.get("input")
    return turns[-1]["content"] if isinstance(turns, list) else body.get("message", "")


def schema_of(body):
    form = body.get("response_format", {}).get("json_schema")
    for holder in ("text", "output_config"):
        form = form or (body[holder].get("format") if isinstance(body.get(holder), dict) else None)
    return form and form["schema"]


def instance(schema, seed=0, root=None):
    root = root or schema
    if "$ref" in schema:
        return instance(root["$defs"][schema["$ref"].rpartition("/")[2]], seed, root)
    if "anyOf" in schema:
        return instance(schema["anyOf"][0], seed, root)
    if "enum" in schema:
        return schema["enum"][seed % len(schema["enum"])]
    kind = schema.get("type", "object")
    kind = kind[0] if isinstance(kind, list) else kind
    if kind == "object":
        return {name: instance(part, seed, root) for name, part in schema.get("properties", {}).items()}
    if kind == "array":
        return [instance(schema.get("items", {}), seed + i, root) for i in range(schema.get("minItems") or 2)]
    if kind in ("integer", "number"):
        low = int(schema.get("minimum", 1))
        return low + seed % (int(schema.get("maximum", low + 4)) - low + 1)
    return {"boolean": seed % 4 > 0, "string": f"text {seed:x}"}.get(kind)


def default_reply(body):
    """The same request always gets the same reply."""
    identity = json.dumps({name: part for name, part in body.items() if not name.startswith("stream")}, sort_keys=True)
    seed = int.from_bytes(hashlib.blake2b(identity.encode(), digest_size=6).digest())
    schema = schema_of(body)
    return json.dumps(instance(schema, seed)) if schema else f"Reply {seed:x}."


def _pieces(text):
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def _chat(say, tokens_in, tokens_out):
    usage = {"prompt_tokens": tokens_in, "completion_tokens": tokens_out, "total_tokens": tokens_in + tokens_out}
    message = {"role": "assistant", "content": say.text, "reasoning_content": say.thinking}
    deltas = [{"reasoning_content": say.thinking}, *({"content": piece} for piece in _pieces(say.text))]
    events = [{"choices": [{"delta": delta}]} for delta in deltas]
    events += [{"choices": [{"delta": {}, "finish_reason": say.finish}]}, {"choices": [], "usage": usage}]
    return {"choices": [{"message": message, "finish_reason": say.finish}], "usage": usage}, events


def _responses(say, tokens_in, tokens_out):
    reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(say.finish)
    whole = {
        "status": "incomplete" if reason else "completed",
        "error": None,
        "incomplete_details": reason and {"reason": reason},
        "output": [
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": say.thinking}]},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": say.text}]},
        ],
        "usage": {"input_tokens": tokens_in, "output_tokens": tokens_out},
    }
    events = [{"type": "response.output_text.delta", "delta": piece} for piece in _pieces(say.text)]
    return whole, [*events, {"type": f"response.{whole['status']}", "response": whole}]


def _messages(say, tokens_in, tokens_out):
    reason = {"length": "max_tokens", "content_filter": "refusal"}.get(say.finish, "end_turn")
    blocks = [{"type": "thinking", "thinking": say.thinking}, {"type": "text", "text": say.text}]
    deltas = [{"type": "thinking_delta", "thinking": say.thinking}]
    deltas += [{"type": "text_delta", "text": piece} for piece in _pieces(say.text)]
    events = [
        {"type": "message_start", "message": {"content": [], "usage": {"input_tokens": tokens_in}}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": tokens_out}},
        {"type": "message_stop"},
    ]
    usage = {"input_tokens": tokens_in, "output_tokens": tokens_out}
    return {"type": "message", "content": blocks, "stop_reason": reason, "usage": usage}, events


_APIS = {"/v1/chat/completions": _chat, "/v1/responses": _responses, "/v1/messages": _messages}


def event_stream(events):
    lines = ((f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events)
    return web.Response(text="".join(lines), content_type="text/event-stream")


class Provider:
    def __init__(self, tls=None):
        self._tls = tls
        self.reply = default_reply
        self.script = []
        self.latency = 0
        self.models = ["small", "large"]
        self.key = None
        """When set, any other key gets a 401 that echoes it."""
        self.rpm, self.burst = None, 5
        self.seen = []
        self.in_flight = self.max_in_flight = self.refused = 0
        self._allowance, self._refilled = None, 0

    @property
    def requests(self):
        return [seen.body for seen in self.seen]

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024, ssl_context=self._tls).start()
        self.root = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url, self.app_url = f"{self.root}/v1", f"{self.root}/chat"

    async def _handle(self, request):
        key = request.headers.get("authorization", "").removeprefix("Bearer ")
        wrong_key = self.key is not None and key != self.key
        if request.path == "/v1/models" and not wrong_key:
            return web.json_response({"data": [{"id": name} for name in self.models], "has_more": False})
        raw = await request.read()
        body = (
            json.loads(raw) if raw and "json" in request.content_type else dict(await request.post() or request.query)
        )
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.seen.append(Seen(request.method, request.path, dict(request.query), headers, body))
        if wrong_key:
            return error(401, "invalid_api_key", f"Incorrect API key provided: {key}")
        limits = self._admit()
        if "retry-after-ms" in limits:
            return error(429, "rate_limit_exceeded", headers=limits)
        self.in_flight += 1
        self.max_in_flight = max(self.max_in_flight, self.in_flight)
        try:
            said = self.script.pop(0) if self.script else self.reply(body)
            said = await said if inspect.isawaitable(said) else said
            await asyncio.sleep(self.latency(body) if callable(self.latency) else self.latency)
            response = await self._respond(request, body, default_reply(body) if said is None else said)
        finally:
            self.in_flight -= 1
        response.headers.update(limits)
        return response

    def _admit(self):
        if not self.rpm:
            return {}
        now, rate = time.monotonic(), self.rpm / 60
        self._allowance = min(self.burst, (self._allowance or 0) + (now - self._refilled) * rate)
        self._refilled = now
        headers = {"x-ratelimit-limit-requests": str(self.rpm)}
        if self._allowance >= 1:
            self._allowance -= 1
        else:
            self.refused += 1
            headers["retry-after-ms"] = f"{(1 - self._allowance) / rate * 1000:.0f}"
        return headers | {"x-ratelimit-remaining-requests": str(int(self._allowance))}

    async def _respond(self, request, body, said):
        if said is HANG:
            await asyncio.Event().wait()
        if said is HALF:
            request.transport.write(b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"choices": [')
        if said is DROP or said is HALF:
            request.transport.close()
            return web.Response()
        if isinstance(said, web.StreamResponse):
            return said
        if isinstance(said, dict | list):
            return web.json_response(said)
        say = said if isinstance(said, Say) else Say(said)
        if request.path == "/chat":
            conversation = body.get("conversation_id") or f"chat-{len(self.seen)}"
            return web.json_response({"reply": {"text": say.text}, "conversation_id": conversation})
        if request.path not in _APIS:
            return error(404, "not_found")
        tokens_in = len(json.dumps(body.get("messages") or body.get("input"))) // 4
        whole, events = _APIS[request.path](say, tokens_in, len(say.text + say.thinking) // 4 + 1)
        return event_stream(events) if body.get("stream") else web.json_response(whole)
