"""Printing: results go to standard output, everything else to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum

# A model's or a file's text must not be able to steer the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Exit(IntEnum):
    FINISHED = 0
    GATE_MISSED = 1
    WRONG_INPUT = 2
    UNFINISHED = 3


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def show(*lines: str) -> None:
    for line in lines:
        print(printable(line), flush=True)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


def show_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def in_columns(rows: Iterable[Sequence[object]], indent: str = "") -> list[str]:
    texts = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return [indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in texts]
