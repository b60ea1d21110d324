"""Turning what a model sent into a reply that is fit to be scored and stored."""

import re
import string
from collections.abc import Callable
from typing import Any

from proofboard.engine import limits
from proofboard.engine.models.secrecy import SHORTEST_SECRET

_OPENING = re.compile(r"\s*<think>")
# Some chat templates write the opening tag themselves, and the reply holds only the closing one.
_LONE_CLOSING = re.compile(r"</think>\n")
_IN_KEYS = string.ascii_letters + string.digits + "+/=._%-"


class GrowingText:
    """Passes on a streamed answer, without its thinking and without what may turn out to be a key."""

    def __init__(self, on_text: Callable[[str], None], redact: Callable[[str], str]) -> None:
        self._on_text, self._redact, self._shown = on_text, redact, ""

    def show(self, so_far: str) -> None:
        text = split_thinking(storable(so_far, self._redact))[0]
        if len(text) - len(text.rstrip(_IN_KEYS)) < SHORTEST_SECRET and not "<think>".startswith(text.lstrip()):
            self.finish(text)

    def finish(self, text: str) -> None:
        if text != self._shown:
            self._shown = text
            self._on_text(text)


def split_thinking(text: str) -> tuple[str, str]:
    """The answer and the thinking before it. A tag in the middle of an answer is part of the answer."""
    if "think>" not in text:
        return text, ""
    if opening := _OPENING.match(text):
        thinking, _, answer = text[opening.end() :].partition("</think>")
        return answer.lstrip(), thinking.strip()
    if (closing := _LONE_CLOSING.search(text)) and "<think>" not in text[: closing.start()]:
        return text[closing.end() :].lstrip(), text[: closing.start()].strip()
    return text, ""


def storable(text: str, redact: Callable[[str], str]) -> str:
    """Without keys, and without the half emoji that JSON can spell and UTF-8 cannot."""
    return redact(text if text.isascii() else text.encode(errors="replace").decode())


def storable_document(value: Any, redact: Callable[[str], str], depth: int = limits.NESTING) -> Any:
    if isinstance(value, str):
        return storable(value, redact)
    if isinstance(value, list):
        return [storable_document(item, redact, depth - 1) for item in value] if depth else None
    if isinstance(value, dict):
        return (
            {storable(k, redact): storable_document(v, redact, depth - 1) for k, v in value.items()} if depth else None
        )
    return value
