"""CSV, TSV, plain lists and text pasted from a spreadsheet."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.files.grid import read_grid, with_text
from proofboard.engine.files.header import SAMPLE_ROWS, Line, filled, find_header, has_known_name, looks_like_names
from proofboard.engine.files.parts import NO_SEPARATOR, Found, ReadOptions, Table
from proofboard.engine.files.text import TextLines

_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?\s*', re.IGNORECASE)
_MARKDOWN_RULE = re.compile(r"\|( *:?-+:? *\|)+\s*")
_SAMPLED_LINES = 5_000  # Excel can save a million empty rows below a small table.
_NEVER_IN_TEXT = "\udfff"

csv.field_size_limit(limits.DATA_CELL_CHARACTERS)


def read_delimited(text: TextLines, options: ReadOptions, found: Found, *, plain_list: bool = False) -> Table:
    hint = _EXCEL_HINT.fullmatch(next(text(), ""))
    separator = options.separator or (hint[1] if hint else _find_separator(text, options.header_row, plain_list))
    if separator != NO_SEPARATOR and (len(separator) != 1 or separator in '"\r\n'):
        raise UserError(f"“{separator}” cannot be a separator. Use one character, such as a comma, or “none”.")
    found.separator = separator
    if separator == "|" and any(map(_MARKDOWN_RULE.fullmatch, islice(text(), SAMPLE_ROWS))):
        return read_grid(lambda: _markdown_rows(text()), options, found)
    table = _sample(text, separator, options.header_row)
    names = table[find_header(table) if options.header_row is None else 0][1][1:] if table else []
    padded = separator != " " and any(names) and all(name.startswith(" ") for name in names if name)
    return read_grid(lambda: _split(text(), separator, padded), options, found, plain_list=plain_list)


def _split(text: Iterator[str], separator: str, padded: bool) -> Iterator[Line]:
    delimiter = _NEVER_IN_TEXT if separator == NO_SEPARATOR else separator
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for latest in text:  # noqa: UP028
            yield latest

    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=padded, strict=True)
    number = 1
    while True:
        try:
            for cells in reader:
                if number > 1 or not _EXCEL_HINT.fullmatch(latest):
                    yield number, cells
                number = reader.line_num + 1
            return
        except csv.Error as error:
            if "limit" in str(error):
                raise UserError(
                    f"A cell on line {number} is longer than {limits.DATA_CELL_CHARACTERS:,} characters. "
                    "Shorten it, or close its quotation mark."
                ) from error
            # Lists and tab-separated text often leave quotation marks as they were typed.
            if separator not in ("\t", NO_SEPARATOR) or reader.line_num != number:
                raise UserError(
                    f"On line {number}, a cell starts with a quotation mark but does not end with one. "
                    'Put quotes around the whole cell and double those inside it: "She said ""hi"" twice".'
                ) from error
            yield number, latest.rstrip("\r\n").split(delimiter)
            number += 1


def _markdown_rows(text: Iterator[str]) -> Iterator[Line]:
    """A table as chatbots write it."""
    for number, line in enumerate(text, start=1):
        if not _MARKDOWN_RULE.fullmatch(line):
            cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
            yield number, [cell.strip().replace("\\|", "|") for cell in cells]


def _sample(text: TextLines, separator: str, header_row: int | None, padded: bool = False) -> list[Line]:
    """The first rows, as far as this separator can read them."""
    sample: list[Line] = []
    with suppress(UserError):
        lines = (line for line in _split(text(), separator, padded) if line[0] >= (header_row or 0))
        sample.extend(islice(with_text(islice(lines, _SAMPLED_LINES)), SAMPLE_ROWS))
    return sample


def _find_separator(text: TextLines, header_row: int | None, plain_list: bool) -> str:
    fits = {
        separator: fit
        for separator in ("\t", ";", ",", "|")  # The rarer in prose, the more a tie means.
        if (fit := _fit(text, separator, header_row, plain_list))
    }
    return max(fits, key=fits.__getitem__, default=NO_SEPARATOR)


def _fit(text: TextLines, separator: str, header_row: int | None, plain_list: bool) -> tuple[bool, float, int] | None:
    """How well the separator divides the text into a table, or None if it is only punctuation."""
    sample = _sample(text, separator, header_row, padded=True)
    if not sample:
        return None
    position = find_header(sample) if header_row is None else 0
    number, header = sample[position]
    if len(header) < 2:
        return None
    rows = [cells for _, cells in sample[position:]]
    regular = sum(len(cells) == len(header) for cells in rows) / len(rows)
    known = has_known_name(header) and looks_like_names(header)
    if separator != "\t" and not known:
        # In prose a space follows the mark. One such line above lines without it is a title.
        as_typed = [line for line in islice(text(), number - 1, number + 2) if separator in line]
        spaced = [line.count(separator) == line.count(f"{separator} ") for line in as_typed]
        under_title = position > 0 and len(filled(sample[0][1])) == 1
        doubtful = plain_list or under_title or not looks_like_names(header)
        prose = any(spaced[:1]) and (doubtful or (regular < 1 and spaced != [True, False, False]))
        if prose or (doubtful and regular < 0.8):
            return None
    return known, regular, len(header) if separator != "\t" else limits.DATA_COLUMNS
