"""Telling the row of column names from titles above it and from data."""

import re
from collections.abc import Sequence
from statistics import multimode

from proofboard.engine.files.roles import is_known_name

Line = tuple[int, list[str]]  # A row's number in its file, and its cells.

SAMPLE_ROWS = 60
_TITLE_ROWS = 20
NUMBER = re.compile(r"[-+$€£]?\d[\d.,\s]*%?")
_YEAR = re.compile(r"(19|20)\d\d")


def filled(cells: Sequence[str]) -> list[str]:
    return [text for cell in cells if (text := cell.strip())]


def has_known_name(cells: Sequence[str]) -> bool:
    return any(map(is_known_name, filled(cells)))


def looks_like_names(cells: Sequence[str]) -> bool:
    names = filled(cells)
    return not any(len(name) > 80 or _is_number(name) for name in names) and (
        has_known_name(names) or not any(map(_is_sentence, names))
    )


def find_header(sample: list[Line]) -> int:
    """The position of the table's first row among the first rows that are not empty."""
    usual = max(multimode(len(filled(cells)) for _, cells in sample))
    best = 0
    for position, (number, cells) in enumerate(sample[1 : min(_TITLE_ROWS, len(sample) - 1)], start=1):
        above = filled(sample[best][1])
        if has_known_name(above):
            break
        width = len(filled(cells))
        previous_number, previous = sample[position - 1]
        set_apart = number > previous_number + 1 or filled(previous)[0].startswith("# ")
        narrow = len(above) < usual or set_apart
        if has_known_name(cells):
            better = (narrow and width > len(above)) or (set_apart and width >= len(above)) or width > len(above) == 1
        else:
            better = narrow and width >= 2 * len(above)
        if better and looks_like_names(cells):
            best = position
        elif position > 2 and width >= usual > 1 and len(filled(previous)) >= usual and not narrow:
            break  # We are among the data.
    return best


def is_data(first: list[str], below: list[list[str]], *, plain_list: bool) -> bool:
    """Whether a table's first row is a case like the others. In a `plain_list`, a lone column seldom has a name."""
    if has_known_name(first):
        return False
    if all(len(filled(cells)) == 1 for cells in (first, *below)):
        text = filled(first)[0]
        return plain_list or len(text.split()) > 4 or text.endswith(("?", "!", ".", "。", "？"))
    for position, cell in enumerate(first):
        column = filled([cells[position] for cells in below if position < len(cells)])
        for kind in (_is_sentence, _is_number):
            alike = kind(cell.strip()) and 2 * sum(map(kind, column)) > len(column)
            if alike and (position == 0 or kind is _is_sentence):
                return True
    return False


def _is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text)) and not _YEAR.fullmatch(text)


def _is_sentence(text: str) -> bool:
    return text.endswith(("?", "!", ".")) and len(text.split()) > 2
