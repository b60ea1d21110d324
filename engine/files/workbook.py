"""Excel and OpenDocument workbooks."""

import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.files.grid import read_grid, with_text
from proofboard.engine.files.header import SAMPLE_ROWS, Line, filled, find_header
from proofboard.engine.files.number_formats import format_notes
from proofboard.engine.files.parts import Found, ReadOptions, Table
from proofboard.engine.files.roles import EXPECTED_NAMES, PROMPT_NAMES, likely_columns
from proofboard.engine.files.workbook_size import TOO_MANY_CELLS, check_workbook_size
from proofboard.engine.names import find_name, suggest


def read_workbook(path: Path, options: ReadOptions) -> Table:
    try:
        check_workbook_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in sheets]
            visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            name = find_name(options.sheet, names) if options.sheet else _likely_sheet(book, visible or names)
            if name is None:
                raise UserError(f"It has no sheet called “{options.sheet}”. {suggest(options.sheet or '', names)}")
            lines = _with_merged_cells(book, name)
        notes = format_notes(path, name)
    except PasswordError as error:
        raise UserError("It is protected by a password. Save a copy without one.") from error
    except (CalamineError, BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        if "Cell limit" in str(error):
            raise UserError(TOO_MANY_CELLS) from error
        raise UserError("It is damaged, too large or not a workbook. Open it and save it again as XLSX.") from error
    found = Found(sheet=name, sheets=names, notes=notes)
    if len(names) > 1 and not options.sheet:
        found.notes.append(f"Only the sheet “{name}” was read. The workbook has {len(names)} sheets.")
    return read_grid(lambda: iter(lines), options, found)


def _likely_sheet(book: CalamineWorkbook, names: list[str]) -> str:
    """The first sheet that names a prompt or an answer, else the first that holds a table, else any with text."""
    if not names:
        raise UserError("It has no sheet of cells. Put the cases on a sheet.")
    if len(names) == 1:
        return names[0]
    ranks = {}
    for name in names:
        sample = list(islice(with_text(_lines(book.get_sheet_by_name(name, load_merged_cells=False))), SAMPLE_ROWS))
        header = sample[find_header(sample)][1] if len(sample) > 1 else []
        ranks[name] = (bool(likely_columns(header, (*PROMPT_NAMES[:2], *EXPECTED_NAMES))), min(len(filled(header)), 2))
        if ranks[name] == (True, 2):
            break
    return max(ranks, key=ranks.__getitem__)


def _lines(sheet: CalamineSheet) -> Iterator[Line]:
    if sheet.start and sheet.end:
        if sheet.height * (sheet.end[1] + 1) > limits.SHEET_CELLS:
            raise UserError(TOO_MANY_CELLS)
        margin = [""] * sheet.start[1]
        rows: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
        for number, cells in enumerate(rows, start=sheet.start[0] + 1):
            yield number, margin + [cell if type(cell) is str else _text(cell) for cell in cells]


def _with_merged_cells(book: CalamineWorkbook, name: str) -> list[Line]:
    """A cell that is merged over several rows belongs to each of them."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    lines = list(_lines(sheet))
    offset = lines[0][0] - 1 if lines else 0
    done: dict[int, int] = {}  # For each column, the last row filled: overlapping ranges cost nothing more.
    for (top, left), (bottom, _) in sorted(merged):
        if 0 <= top - offset < len(lines) and left < len(lines[0][1]) and top > done.get(left, -1):
            done[left] = bottom
            for _, cells in lines[top - offset + 1 : bottom - offset + 1]:
                if any(cells):
                    cells[left] = lines[top - offset][1][left]
    return lines


def _text(cell: object) -> str:
    match cell:
        case bool():
            return "TRUE" if cell else "FALSE"
        case float() if cell.is_integer() and abs(cell) < 2**53:
            return str(int(cell))
        case float():
            shown = f"{cell:.15g}"  # Excel shows 15 digits, which hides the noise in 0.1 + 0.2.
            return f"{Decimal(shown):f}" if 1e-20 < abs(cell) < 1e21 else shown
        case datetime():
            return cell.isoformat(" ").removesuffix(" 00:00:00")
        case timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return cell.value
    return str(cell)
