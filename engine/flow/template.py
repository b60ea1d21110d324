"""Templates: `{{name}}` and nothing else. Every other brace is text, and filled-in text is never read again."""

import re
from collections.abc import Callable
from functools import lru_cache

# A name cannot start with a quotation mark, so that JSON such as {{"k": 1}} stays text.
_VARIABLE = re.compile(r"""\{\{[^\S\n]*+([^{}\s"'][^{}\n]*+)\}\}""")


@lru_cache(maxsize=1024)
def _parts(template: str) -> tuple[str, ...]:
    """Text and names in turn, starting and ending with text."""
    return tuple(part.strip() if place % 2 else part for place, part in enumerate(_VARIABLE.split(template)))


def variables(template: str) -> tuple[str, ...]:
    return _parts(template)[1::2]


def fill(template: str, look_up: Callable[[str], str]) -> str:
    parts = _parts(template)
    filled = parts[0]
    for place in range(1, len(parts), 2):
        filled += look_up(parts[place]) + parts[place + 1]
    return filled


def rename_variables(template: str, rename: Callable[[str], str]) -> str:
    return _VARIABLE.sub(lambda found: found[0].replace(name := found[1].strip(), rename(name), 1), template)
