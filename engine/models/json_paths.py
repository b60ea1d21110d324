"""Finding the question in a sample request, and the answer in a sample reply."""

import copy
import json
import re
from collections.abc import Iterator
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
        name = next((step for step in reversed(path) if isinstance(step, str)), "")
        is_likely = bool(_LIKELY.search(name)) and not re.search(r"(_id|Id|type|mode)$", name, re.ASCII)
        return is_likely, [step for step in path if isinstance(step, int)], len(text)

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


def answers_in(document: Any) -> dict[str, str]:
    """Each answer path that could be meant, with what it gives. The pieces of a streamed reply are offered joined."""
    found = {written(path): text for path, text in texts(document).items() if text.strip()}
    found |= {written(path): json.dumps(leaf) for path, leaf in leaves(document) if isinstance(leaf, int | float)}
    pieces: dict[Path, list[str]] = {}
    for path, leaf in leaves(document) if isinstance(document, list) else ():
        if isinstance(leaf, str):
            pieces.setdefault(path[1:], []).append(leaf)
    joined = {
        f"join('', {written((0, *path)).replace('[0]', '[*]', 1)})": "".join(parts)
        for path, parts in sorted(pieces.items(), key=lambda item: not _LIKELY.search(written(item[0])))
        if len(set(parts)) > 1
    }
    return joined | found
