"""What is asked of a model or an app, and what comes back, whatever the provider."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

import orjson

from proofboard.engine.errors import CellError, Halt


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass  # Like a reply, it is stored with its cell, which orjson does far quicker without slots.
class Request:
    """A chat request. Whatever is None is not sent."""

    model: str
    """`connection/model-name`."""
    messages: list[Message]
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    effort: str | None = None
    schema: dict[str, Any] | None = None
    """The JSON schema that the reply should follow. Servers may ignore it, so the asker still checks."""


@dataclass(slots=True)
class AppRequest:
    """A request to the user's own app. Its address, method and secrets come from the connection."""

    connection: str
    body: Any
    answer_path: str
    """Where the answer is in a JSON reply. Blank takes the whole reply as text."""


@dataclass
class Reply:
    text: str
    model: str
    """Who answered: `connection/model-name`, or the connection of an app."""
    thinking: str = ""
    seconds: float = 0.0
    """How long the answer took when it was first given, without time spent waiting for a turn."""
    tokens_in: int = 0
    tokens_out: int = 0
    price: float | None = None
    """US dollars when it was first given; None where the price is unknown."""
    cut_off: bool = False
    """The token cap ended the text early."""
    reused: bool = False
    document: Any = None
    """An app's whole JSON reply, which may hold a conversation id."""


class Unfit(Exception):
    """Raised by a reply's check. The message tells the model what was wrong."""


class UnfitReply(CellError):
    """No reply passed its check. `reply` is the last one."""

    def __init__(self, message: str, reply: Reply) -> None:
        super().__init__(message)
        self.reply = reply


@dataclass(slots=True)
class Asking:
    """How one request is to be asked."""

    sample: str = ""
    """Tells equal requests apart in the cache: repeats, and nodes with the same settings."""
    fresh: bool = False
    """Ask even if the cache holds an answer. The new answer replaces it."""
    attempts: int | None = None
    timeout: float | None = None
    check: Callable[[Reply], object] | None = None
    """Raises `Unfit` to have the model asked again with the reason. Only a reply that passes is cached."""
    on_text: Callable[[str], None] | None = None
    """Gets the reply's text so far, each time it grows."""


Notify = Callable[[str, float | None], None]
"""Tells the user of a long wait: what it is for (blank once it is over), and the share done if that is known."""


class Unavailable(Halt):
    """A model or a connection cannot be used for now. Others still can, so a fallback may take over."""


class NotCached(CellError):
    """An estimate met a request whose answer the cache does not hold."""

    def __init__(self, request: Request | AppRequest) -> None:
        super().__init__("This has not been asked yet.")
        self.request = request


def to_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:  # Half an emoji, or a very large number.
        return json.dumps(value).encode()


def estimate_tokens(messages: list[Message]) -> int:
    """A rough count for estimates, at four characters a token."""
    return sum(len(message["content"]) // 4 + 4 for message in messages)
