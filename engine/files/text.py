"""Bytes to text."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from proofboard.engine import limits
from proofboard.engine.errors import UserError

TextLines = Callable[[], Iterator[str]]

_EXAMINED_BYTES = 32 * limits.MB
_FENCE = re.compile(r"```\w*\s*")


def detect_encoding(path: Path) -> str:
    import chardet

    with path.open("rb") as file:
        start = file.read(_EXAMINED_BYTES)
    encoding = chardet.detect(start, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=_EXAMINED_BYTES)["encoding"]
    if encoding is None:
        raise UserError("It does not look like text. Save it again as “CSV UTF-8” or XLSX, or choose its encoding.")
    return "utf-8" if encoding == "ascii" else encoding


def without_wrapping(lines: Iterator[str]) -> Iterator[str]:
    """Drops a byte-order mark, and the code fence that comes with a table copied from a chatbot."""
    first = next(lines, "").removeprefix("\ufeff")
    if _FENCE.fullmatch(first):
        inside = list(lines)
        while inside and inside[-1].strip() in ("", "```"):
            inside.pop()
        return iter(["\n", *inside])
    return chain([first], lines)


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    """Each line with its own line ending."""
    try:
        with path.open(encoding=encoding, newline="") as file:
            yield from without_wrapping(file)
    except UnicodeError as error:
        raise UserError(
            f"Some of its text is not {encoding}. Choose another encoding, or save the file as “CSV UTF-8”."
        ) from error
    except LookupError as error:
        raise UserError(f"“{encoding}” is not an encoding. Try utf-8 or cp1252.") from error
