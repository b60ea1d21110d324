"""Writing and reading data files in tests."""

from pathlib import Path

import pytest
import xlsxwriter

from proofboard.engine.files.table import ReadOptions, read_table

REAL_FILES = Path(__file__).parents[3] / "shared" / "data"
needs_real_files = pytest.mark.skipif(not REAL_FILES.is_dir(), reason="The public data sets are not here.")


def read(folder, name, content, **corrections):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(folder / name, ReadOptions(**corrections))


def cells(table):
    """The column names, then each row's values."""
    rows = list(table.rows())
    assert len(rows) == table.count
    assert all(list(row) == table.columns for row in rows)
    return [table.columns, *(list(row.values()) for row in rows)]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path
