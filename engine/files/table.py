"""The one reader of users' data. Each function checks all its input first, and raises UserError for any fault."""

import io
import stat
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.files.delimited import read_delimited
from proofboard.engine.files.documents import holds_json_lines, parse_json, read_document, read_json_lines
from proofboard.engine.files.parts import Found, ReadOptions, Table
from proofboard.engine.files.records import read_records, storable
from proofboard.engine.files.text import detect_encoding, text_lines, without_wrapping

__all__ = ["ENDINGS", "Found", "ReadOptions", "Table", "read_pasted", "read_rows", "read_table"]

_DELIMITED = (".csv", ".tsv", ".txt")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON_LINES = (".jsonl", ".ndjson")
_YAML = (".yaml", ".yml")
ENDINGS = (*_DELIMITED, *_WORKBOOKS, ".json", *_JSON_LINES, *_YAML)
_AS_FOUND = ReadOptions()


def read_table(path: Path, options: ReadOptions = _AS_FOUND) -> Table:
    try:
        return _read_file(path, options)
    except UserError as error:
        raise UserError(f"{storable(path.name)}: {error}") from error
    except FileNotFoundError as error:
        raise UserError(f"{storable(path.name)} was not found. Upload it again, or correct its name.") from error
    except OSError as error:
        raise UserError(
            f"{storable(path.name)} could not be opened ({error.strerror}). Close it in other programs and try again."
        ) from error


def read_pasted(text: str, options: ReadOptions = _AS_FOUND) -> Table:
    """Cells copied from a spreadsheet, the text of a CSV file, or one prompt a line."""
    clean = storable(text)

    def lines() -> Iterator[str]:
        return without_wrapping(io.StringIO(clean, newline=""))

    return read_delimited(lines, options, Found(), plain_list=True)


def read_rows(rows: Sequence[Any]) -> Table:
    """Rows typed into a flow: each a mapping from column to value, or just a prompt."""
    return read_records(lambda: enumerate(rows, start=1), Found(), unit="Row")


def _read_file(path: Path, options: ReadOptions) -> Table:
    ending = path.suffix.lower()
    if ending not in ENDINGS:
        raise UserError("This kind of file cannot be read. Save the table as CSV, XLSX, JSON, JSONL or YAML.")
    _check_size(path, limits.DATA_FILE_BYTES, "Split it into smaller files.")
    if ending in _WORKBOOKS:
        from proofboard.engine.files.workbook import read_workbook

        return read_workbook(path, options)
    encoding = options.encoding or detect_encoding(path)
    found = Found(encoding=encoding)
    if not (options.encoding or encoding.lower().startswith("utf")):
        found.notes.append(
            f"The file does not say how its letters are stored, and was read as {encoding}. "
            "If any look wrong, choose its encoding or save it as “CSV UTF-8”."
        )
    text = partial(text_lines, path, encoding)
    if ending in _DELIMITED:
        return read_delimited(text, options, found, plain_list=ending == ".txt")
    if ending not in _YAML and holds_json_lines(text, by_name=ending in _JSON_LINES):
        return read_json_lines(text, found)
    _check_size(path, limits.DOCUMENT_BYTES, "Save it as CSV or JSONL, which can be far larger.")
    if ending in _YAML:
        from proofboard.engine.files.yaml_text import parse_yaml

        return read_document(parse_yaml("".join(text()), found), options, found)
    return read_document(parse_json("".join(text())), options, found)


def _check_size(path: Path, limit: int, remedy: str) -> None:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UserError("It is not a file. Choose the file that holds the cases.")
    if status.st_size > limit:
        raise UserError(f"It is larger than {limit // limits.MB:,} MB. {remedy}")
