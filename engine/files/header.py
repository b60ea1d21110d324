"""Telling the row of column names from titles above it and from data."""

import re
from collections.abc import Sequence
from statistics import multimode

from proofboard.engine.files.roles import is_known_name, is_usual_name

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
    rows = [filled(cells) for _, cells in sample]
    usual = max(multimode(map(len, rows)))
    best = 0
    for position, row in enumerate(rows[1 : min(_TITLE_ROWS, len(rows) - 1)], start=1):
        if has_known_name(rows[best]):
            break
        if not looks_like_names(row):
            continue
        set_apart = sample[position][0] > sample[position - 1][0] + 1 or rows[position - 1][0].startswith("# ")
        width, above = len(row), max(map(len, rows[best:position]))
        # A word such as “question” that comes again further down is a value, not a column's name.
        later = {cell for cells in rows[position + 1 :] for cell in cells}
        known = [is_known_name(cell) and cell not in later for cell in row]
        if not any(known):
            better = width >= 2 * above and (above < usual or set_apart)
        elif width == above:
            better = sum(known) > 1 or (set_apart and (known[0] or rows[best][0].startswith("# ")))
        else:
            better = width > above and (above < usual or set_apart or above == 1)
        if better:
            best = position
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
        if _is_sentence(text := cell.strip()):
            alike = sum(_is_sentence(other) and other[-1] == text[-1] for other in column)
        else:
            alike = sum(map(_is_number, column)) if position == 0 and _is_number(text) else 0
        if 2 * alike > len(column):
            return True
    return False


def could_be_data(names: list[str], below: list[list[str]]) -> bool:
    """Whether a row that is taken for the column names may be a case after all."""
    others = [cells for cells in below if cells != names]
    columns = [
        (name.strip(), filled([cells[at] for cells in others if at < len(cells)])) for at, name in enumerate(names)
    ]
    if any(name and cells and all(map(NUMBER.fullmatch, cells)) and not NUMBER.match(name) for name, cells in columns):
        return False  # A word above nothing but numbers.
    recurs = any(name in cells for name, cells in columns)
    return recurs or any(map(_is_sentence, filled(names))) or not any(map(is_usual_name, filled(names)))


def _is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text)) and not _YEAR.fullmatch(text)


def _is_sentence(text: str) -> bool:
    return text.endswith(("?", "!", ".")) and len(text.split()) > 2
