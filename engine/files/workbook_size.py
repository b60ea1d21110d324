"""Refusing a small workbook that would fill the memory, before it is loaded."""

import re
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from proofboard.engine import limits
from proofboard.engine.errors import UserError

_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^<>]{0,200}+(?<!/)>""")
_SHARED_TEXT_USE = re.compile(rb""" t=["']s["'][^<>]{0,200}+>\s*<(?:\w+:)?v>([0-9]{1,10})<""")
_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>")
_OPEN_DOCUMENT_TAG = re.compile(rb"<table:(table-row|(?:covered-)?table-cell|table)(?=[\s/>])([^<>]*+)>")
_REPEATED = re.compile(rb"""-repeated=["']([0-9]{1,18})""")

TOO_MANY_CELLS = (
    f"A sheet spans more than {limits.SHEET_CELLS:,} cells. Press Ctrl+End in Excel to find stray cells far from "
    "the table and delete them, or save the sheet as CSV."
)


def check_workbook_size(path: Path) -> None:
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        _check_unpacked(sum(part.file_size for part in archive.infolist()))
        shared: list[int] = []
        for part in sorted(archive.infolist(), key=lambda part: "sharedstrings" not in part.filename.lower()):
            with archive.open(part) as packed:
                # One byte more than is declared, so that a part which lies about its size fails its checksum.
                content = packed.read(part.file_size + 1)
            if "sharedstrings" in part.filename.lower():
                shared = [len(text) for text in _SHARED_TEXT_END.split(content)]
            elif b"sheetData" in content:
                _check_sheet(content, shared)
            elif part.filename == "content.xml":
                _check_open_document(content)


def _check_sheet(xml: bytes, shared: list[int]) -> None:
    """A sheet is loaded as a full rectangle, and each cell gets its own copy of a shared text."""
    columns, last_row = {b"A"}, 0
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    if max(map(_column_number, columns)) * last_row > limits.SHEET_CELLS:
        raise UserError(TOO_MANY_CELLS)
    if max(shared, default=0) * xml.count(b"v>") > limits.WORKBOOK_UNPACKED_BYTES:
        used = (int(use[1]) for use in _SHARED_TEXT_USE.finditer(xml))
        _check_unpacked(sum(shared[number] for number in used if number < len(shared)))


def _check_open_document(xml: bytes) -> None:
    """All its sheets are loaded at once, and a few bytes can repeat a row or a cell a million times."""
    earlier = row = column = height = width = 0
    for tag in _OPEN_DOCUMENT_TAG.finditer(xml):
        times = int(repeated[1]) if (repeated := _REPEATED.search(tag[2])) else 1
        if tag[1] == b"table":
            earlier, row, height, width = earlier + height * width, 0, 0, 0
        elif tag[1] == b"table-row":
            row, column = row + times, 0
        else:
            column += times
            if b"value-type" in tag[2]:
                height, width = row, max(width, column)
    if earlier + height * width > limits.SHEET_CELLS:
        raise UserError(TOO_MANY_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _check_unpacked(size: int) -> None:
    if size > limits.WORKBOOK_UNPACKED_BYTES:
        raise UserError(
            f"It unpacks to more than {limits.WORKBOOK_UNPACKED_BYTES // limits.MB:,} MB. Save the sheet as CSV."
        )
