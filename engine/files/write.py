"""Writing tables, a row at a time, to a binary file that stays open. Each writer returns notes for the user."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import IO, Any

import orjson

from proofboard.engine.wording import count

Value = str | int | float | bool | None
Rows = Iterable[Sequence[Value]]

EXCEL_CELL_CHARACTERS = 32_767
EXCEL_ROWS = 1_048_576
CUT_MARK = " […cut to fit Excel]"

_BATCH_ROWS = 500
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[-+][0-9]+([.,][0-9]+)*")
_HARMLESS_START = frozenset(chr(code) for code in range(33, 127)) - set("=+-@") | {""}


def write_jsonl(file: IO[bytes], columns: Sequence[str], rows: Rows) -> list[str]:
    """Exact: nothing is cut or marked."""
    file.writelines(
        orjson.dumps(dict(zip(columns, row, strict=True)), option=orjson.OPT_APPEND_NEWLINE) for row in rows
    )
    return []


def write_csv(file: IO[bytes], columns: Sequence[str], rows: Rows) -> list[str]:
    """UTF-8 with the mark that Excel looks for. Text that Excel would run as a formula gets a leading apostrophe."""
    cutter = _Cutter()
    guarded = written = 0

    def safe(text: str) -> str:
        nonlocal guarded
        if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text):
            guarded += 1
            text = f"'{text}"
        return cutter.fit(text)

    file.write(b"\xef\xbb\xbf")
    remaining = chain([columns], rows)
    short = EXCEL_CELL_CHARACTERS // 2
    while batch := list(islice(remaining, _BATCH_ROWS)):
        buffer = io.StringIO()
        csv.writer(buffer).writerows(
            [
                safe(cell) if isinstance(cell, str) and (cell[:1] not in _HARMLESS_START or len(cell) > short) else cell
                for cell in row
            ]
            for row in batch
        )
        file.write(buffer.getvalue().encode(errors="replace"))
        written += len(batch)
    notes = cutter.notes()
    if guarded:
        notes.append(f"An apostrophe was put before {count(guarded, 'cell')} that Excel would take for a formula.")
    if written > EXCEL_ROWS:
        notes.append(f"The file has {written:,} rows, and Excel shows only {EXCEL_ROWS:,}. Export XLSX to see all.")
    return notes


def write_xlsx(file: IO[bytes], sheets: Mapping[str, tuple[Sequence[str], Rows]]) -> list[str]:
    """`sheets` maps a name to its columns and rows. Rows that do not fit on a sheet go on in another."""
    import xlsxwriter

    cutter = _Cutter()
    notes = []
    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        for name, (columns, rows) in sheets.items():
            sheet, number = _add_sheet(book, name, columns, cutter), 0
            for row in rows:
                if number == EXCEL_ROWS - 1:
                    sheet.autofilter(0, 0, number, len(columns) - 1)
                    sheet, number = _add_sheet(book, name, columns, cutter), 0
                    notes.append(f"“{name}” has more rows than a sheet holds. They go on in “{sheet.name}”.")
                number += 1
                _write_row(sheet, number, row, cutter)
            if columns:
                sheet.autofilter(0, 0, number, len(columns) - 1)
    return notes + cutter.notes()


class _Cutter:
    def __init__(self) -> None:
        self._cut = 0

    def fit(self, text: str) -> str:
        """Excel counts in UTF-16, where an emoji is two characters."""
        if len(text) <= EXCEL_CELL_CHARACTERS // 2:
            return text
        units = text.encode("utf-16-le", errors="replace")
        if len(units) <= 2 * EXCEL_CELL_CHARACTERS:
            return text
        self._cut += 1
        return units[: 2 * (EXCEL_CELL_CHARACTERS - len(CUT_MARK))].decode("utf-16-le", errors="ignore") + CUT_MARK

    def notes(self) -> list[str]:
        note = (
            f"{count(self._cut, 'cell')} had to be cut to Excel's {EXCEL_CELL_CHARACTERS:,} characters, "
            "and the cut is marked. Export JSONL for the full text."
        )
        return [note] if self._cut else []


def _add_sheet(book: Any, name: str, columns: Sequence[str], cutter: _Cutter) -> Any:
    stem = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", name)[:31].strip("' ") or "Sheet"
    taken = {"history", *(sheet.name.lower() for sheet in book.worksheets())}  # Excel keeps “History” for itself.
    title, copy = stem, 1
    while title.lower() in taken:
        copy += 1
        title = f"{stem[:25]} ({copy})"
    sheet = book.add_worksheet(title)
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    for position, column in enumerate(columns):
        sheet.set_column(position, position, min(max(len(column) + 4, 16), 50))
        _write_text(sheet, 0, position, cutter.fit(column), bold)
    return sheet


def _write_row(sheet: Any, number: int, row: Sequence[Value], cutter: _Cutter) -> None:
    for position, cell in enumerate(row):
        if cell is None or cell == "":
            continue
        if isinstance(cell, bool):
            sheet.write_boolean(number, position, cell)
        elif (isinstance(cell, int) and abs(cell) < 10**15) or (isinstance(cell, float) and math.isfinite(cell)):
            sheet.write_number(number, position, cell)
        else:
            _write_text(sheet, number, position, cutter.fit(str(cell)))


def _write_text(sheet: Any, number: int, position: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such text into the workbook as markup. In pieces it is escaped.
        sheet.write_rich_string(number, position, text[:1], text[1:2], text[2:], *style)
    else:
        sheet.write_string(number, position, text, *style)
