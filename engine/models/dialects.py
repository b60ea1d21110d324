"""The three ways in which providers spell a request and a reply. Only what the user set is sent."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from proofboard.engine.models.calls import Request
from proofboard.engine.models.failures import Cause, Failure, filtered, from_error_in_reply, unreadable

Json = dict[str, Any]

ANTHROPIC_MAX_TOKENS = 8192
"""Anthropic requires a cap, and thinking counts against it."""


@dataclass(slots=True)
class Answer:
    text: str
    thinking: str = ""
    cut_off: bool = False
    tokens_in: int = 0
    tokens_out: int = 0
    cache_read: int = 0
    cache_write: int = 0
    seconds: float = 0.0
    document: Any = None
    failure: Failure | None = None
    """Why an answer that was paid for cannot be used."""


class Dialect(Protocol):
    path: str
    streaming: Json

    def body(self, model: str, request: Request) -> Json: ...

    def read(self, reply: Json) -> Answer: ...

    def gather(self, reply: Json, event: Json) -> str:
        """Builds up in `reply` what a call without streaming would have given, and returns the event's new text."""


class Chat:
    """Chat Completions, for compatible servers."""

    path = "/chat/completions"

    def __init__(self) -> None:
        self.streaming: Json = {"stream": True, "stream_options": {"include_usage": True}}

    def body(self, model: str, request: Request) -> Json:
        # Ollama ignores max_completion_tokens, so the older name goes first.
        return _given(
            model=model,
            messages=request.messages,
            temperature=request.temperature,
            top_p=request.top_p,
            max_tokens=request.max_tokens,
            reasoning_effort=request.effort,
            response_format=request.schema and {"type": "json_schema", "json_schema": _named(request.schema)},
        )

    def read(self, reply: Json) -> Answer:
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        message, reason = choice.get("message"), choice.get("finish_reason")
        if choice.get("error") or reason == "error":
            raise from_error_in_reply(choice.get("error"))
        if reason == "content_filter":
            message = {}
        content = message.get("content") or message.get("refusal") or ""
        tokens_in, details = usage.get("prompt_tokens") or 0, usage.get("prompt_tokens_details") or {}
        return Answer(
            "".join(_texts(content, "text")) if isinstance(content, list) else content,
            message.get("reasoning_content") or message.get("reasoning") or "",
            reason == "length",
            tokens_in,
            # Gemini counts thinking only in the total.
            max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - tokens_in),
            details.get("cached_tokens") or 0,
            details.get("cache_write_tokens") or 0,
            failure=filtered() if reason == "content_filter" else None,
        )

    def gather(self, reply: Json, event: Json) -> str:
        reply["usage"] = event.get("usage") or reply.get("usage")
        choice = (event.get("choices") or [{}])[0]
        delta, message = choice.get("delta") or {}, reply.setdefault("message", {})
        for part in ("content", "refusal", "reasoning", "reasoning_content"):
            if delta.get(part):
                message[part] = message.get(part, "") + delta[part]
        if choice.get("finish_reason"):
            reply["choices"] = [choice | {"message": message}]
        return delta.get("content") or ""


class Responses:
    """OpenAI's own API."""

    path = "/responses"

    def __init__(self) -> None:
        self.streaming: Json = {"stream": True}

    def body(self, model: str, request: Request) -> Json:
        return _given(
            model=model,
            input=[{"type": "message", **turn} for turn in request.messages],  # llama.cpp needs the type.
            store=False,  # Otherwise OpenAI keeps the user's data for 30 days.
            temperature=request.temperature,
            top_p=request.top_p,
            max_output_tokens=request.max_tokens,
            reasoning=request.effort and {"effort": request.effort},
            text=request.schema and {"format": {"type": "json_schema", **_named(request.schema)}},
        )

    def read(self, reply: Json) -> Answer:
        if reply.get("status") not in (None, "completed", "incomplete"):
            raise unreadable(f"status: {reply['status']}")
        output, usage = reply["output"], reply.get("usage") or {}
        parts = [part for item in output for part in (*(item.get("content") or ()), *(item.get("summary") or ()))]
        reason, details = (reply.get("incomplete_details") or {}).get("reason"), usage.get("input_tokens_details") or {}
        failure = None
        if reason == "content_filter":
            failure = filtered()
        elif reason not in (None, "max_output_tokens"):
            failure = Failure(Cause.CELL, "stopped before its answer was whole. Retry, or ask for less.", str(reason))
        return Answer(
            "".join(_texts(parts, "output_text")) or "".join(_texts(parts, "refusal", "refusal")),
            "\n".join((*_texts(parts, "reasoning_text"), *_texts(parts, "summary_text"))),
            reply.get("status") == "incomplete",
            usage.get("input_tokens") or 0,
            usage.get("output_tokens") or 0,
            details.get("cached_tokens") or 0,
            details.get("cache_write_tokens") or 0,
            failure=failure,
        )

    def gather(self, reply: Json, event: Json) -> str:
        kind = event.get("type")
        if kind == "error":
            raise from_error_in_reply(event)
        if kind in ("response.completed", "response.incomplete", "response.failed"):
            reply.update(event["response"])
        return event["delta"] if kind == "response.output_text.delta" else ""


class Messages:
    """Anthropic's API."""

    path = "/v1/messages"

    def __init__(self) -> None:
        self.streaming: Json = {"stream": True}

    def body(self, model: str, request: Request) -> Json:
        from anthropic import transform_schema

        form = request.schema and {"type": "json_schema", "schema": transform_schema(request.schema)}
        return _given(
            model=model,
            system="\n\n".join(turn["content"] for turn in request.messages if turn["role"] == "system") or None,
            messages=[turn for turn in request.messages if turn["role"] != "system"],
            max_tokens=request.max_tokens or ANTHROPIC_MAX_TOKENS,
            temperature=request.temperature,
            top_p=request.top_p,
            output_config=_given(effort=request.effort, format=form) or None,
        )

    def read(self, reply: Json) -> Answer:
        blocks, reason, usage = reply["content"], reply["stop_reason"], reply.get("usage") or {}
        read, written = usage.get("cache_read_input_tokens") or 0, usage.get("cache_creation_input_tokens") or 0
        failure = None
        if reason == "refusal":
            failure = filtered((reply.get("stop_details") or {}).get("explanation") or "")
        elif reason == "schema_enforcement_failed":
            failure = Failure(Cause.CELL, "could not keep to the form that was asked for. Retry, or ask for less.")
        return Answer(
            "".join(_texts(blocks, "text")),
            "\n".join(_texts(blocks, "thinking", "thinking")),
            reason in ("max_tokens", "model_context_window_exceeded"),
            (usage.get("input_tokens") or 0) + read + written,
            usage.get("output_tokens") or 0,
            read,
            written,
            failure=failure,
        )

    def gather(self, reply: Json, event: Json) -> str:
        match event.get("type"):
            case "message_start":
                blocks = [{"type": "thinking", "thinking": ""}, {"type": "text", "text": ""}]
                reply.update(content=blocks, usage=event["message"].get("usage") or {})
            case "content_block_delta":
                thinking, text = reply["content"]
                thinking["thinking"] += event["delta"].get("thinking", "")
                text["text"] += (new := event["delta"].get("text", ""))
                return str(new)
            case "message_delta":
                reply.update(event["delta"], usage=reply["usage"] | _given(**event.get("usage") or {}))
        return ""


def _given(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _texts(parts: list[Json], kind: str, field: str = "text") -> Iterator[str]:
    return (part[field] for part in parts if part.get("type") == kind)


def _named(schema: Json) -> Json:
    return {"name": "reply", "schema": schema, "strict": _is_strict(schema)}


def _is_strict(schema: Json) -> bool:
    """Strict mode rejects a schema with an optional field or an open object."""
    fields = schema.get("properties", {})
    is_closed = schema.get("additionalProperties") is False and len(schema.get("required", ())) == len(fields)
    if schema.get("type") == "object" and not is_closed:
        return False
    inner = (*fields.values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", ()), schema.get("items"))
    return all(_is_strict(part) for part in inner if part)
