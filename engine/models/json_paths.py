"""Finding the question in a sample request, and the answer in a sample reply."""

import copy
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from proofboard.engine import limits
from proofboard.engine.errors import UserError

Path = tuple[str | int, ...]

_LIKELY = re.compile(
    r"answer|reply|response|output|message|text|content|delta|question|query|prompt|input|^q$", re.IGNORECASE
)


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if len(path) > limits.NESTING:
        raise UserError(f"The JSON is nested more than {limits.NESTING} levels deep. Use a simpler request.")
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, step))
    else:
        yield path, value


def texts(value: Any) -> dict[Path, str]:
    """The likeliest to be the question or the answer comes first. In a history, that is the last."""
    found = [(path, leaf) for path, leaf in leaves(value) if isinstance(leaf, str)]

    def likelihood(item: tuple[Path, str]) -> tuple[bool, list[int], int]:
        path, text = item
        return _is_likely(path), [step for step in path if isinstance(step, int)], len(text)

    return dict(sorted(found, key=likelihood, reverse=True))


def replaced(value: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    value = copy.copy(value)
    value[path[0]] = replaced(value[path[0]], path[1:], new) if path[1:] else new
    return value


def written(path: Path) -> str:
    """As JMESPath spells it."""
    steps = (
        f"[{step}]"
        if isinstance(step, int)
        else "." + (step if step.isascii() and step.isidentifier() else json.dumps(step))
        for step in path
    )
    return "".join(steps).removeprefix(".")


@dataclass(frozen=True)
class Offer:
    """Something in a sample reply that could be the answer."""

    path: str
    text: str
    place: str
    """Where it is, for people."""


def answers_in(document: Any, *, is_stream: bool) -> list[Offer]:
    """The likeliest first. A stream has more or fewer events each time, so none is offered by its number."""
    offers = list(_across(document, is_stream)) if isinstance(document, list) else []
    if not is_stream:
        numbers = {path: json.dumps(leaf) for path, leaf in leaves(document) if isinstance(leaf, int | float)}
        for path, text in (texts(document) | numbers).items():
            offers.append(Offer(spelling := written(_from_the_end(document, path)), text, spelling))
    return [offer for offer in offers if offer.text.strip()]


def _across(items: list[Any], is_stream: bool) -> Iterator[Offer]:
    """One field of all the items: the pieces of a stream, or the bubbles of a chatbot that sends several."""
    fields: dict[Path, list[str]] = {}
    for path, leaf in leaves(items):
        if isinstance(leaf, str):
            fields.setdefault(path[1:], []).append(leaf)
    likely = {path: parts for path, parts in fields.items() if _is_likely(path)}
    glue = "" if is_stream else " "
    for path, parts in ((likely | fields) if is_stream else likely).items():
        each, name = written((0, *path)).replace("[0]", "[*]", 1), written(path) or "piece"
        yield Offer(f"join('{glue}', {each})", glue.join(parts), f"every {name}, joined")
        if is_stream and len(parts) > 1 and (path in likely or not likely):
            yield Offer(f"{each} | [-1]", parts[-1], f"the last {name}")


def _from_the_end(document: Any, path: Path) -> Path:
    """The last of several stays the last as a history grows."""
    steps: list[str | int] = []
    for step in path:
        steps.append(-1 if isinstance(step, int) and 0 < step == len(document) - 1 else step)
        document = document[step]
    return tuple(steps)


def _is_likely(path: Path) -> bool:
    name = next((step for step in reversed(path) if isinstance(step, str)), "")
    return bool(_LIKELY.search(name)) and not re.search(r"(_id|Id|type|mode)$", name, re.ASCII)
