"""JSON and JSONL, and finding the cases in a parsed JSON or YAML document."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from proofboard.engine.errors import UserError
from proofboard.engine.files.grid import read_grid
from proofboard.engine.files.header import has_known_name
from proofboard.engine.files.parts import Found, ReadOptions, Table
from proofboard.engine.files.records import TOO_DEEP, Bare, check_nesting, read_records, storable
from proofboard.engine.files.text import TextLines
from proofboard.engine.names import find_name, suggest

_USUAL_KEYS = ("test_cases", "cases", "tests", "examples", "data", "rows", "records")


class _RepeatedKey(Exception):
    pass


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise _RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return mapping


_DECODER = json.JSONDecoder(
    parse_int=Bare, parse_float=Bare, parse_constant=Bare, object_pairs_hook=_mapping, strict=False
)


def read_json_lines(text: TextLines, found: Found) -> Table:
    def records() -> Iterator[tuple[int, Any]]:
        return ((number, _parse(line, number)) for number, line in enumerate(text(), start=1) if line.strip())

    return read_records(records, found, unit="Line")


def holds_json_lines(text: TextLines, *, by_name: bool) -> bool:
    """Files of either kind turn up under the other's ending, so the first line decides."""
    lines = (stripped for line in text() if (stripped := line.strip()))
    first = next(lines, "")
    if by_name:
        return not first.startswith("[") and first != "{"
    return first.startswith("{") and first.endswith("}") and next(lines, "").startswith("{")


def parse_json(text: str) -> Any:
    return _parse(text, None) if text.strip() else []


def _parse(text: str, line: int | None) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise UserError(
            f"Line {line or error.lineno} is not valid JSON near character {error.colno} ({error.msg}). "
            "Look there for a comment, or for a missing or extra comma, quote or bracket."
        ) from error
    except _RepeatedKey as error:
        where = f"Line {line}" if line else "A record"
        raise UserError(f"{where} has two values for “{storable(str(error))}”. Remove or rename one.") from error
    except RecursionError as error:
        raise UserError(TOO_DEEP) from error


def read_document(document: Any, options: ReadOptions, found: Found) -> Table:
    if isinstance(document, dict):
        document = _cases_in(document, options, found)
    if not isinstance(document, list):
        raise UserError("It holds a single value. Write a list with one record for each case.")
    if document and all(isinstance(row, list) and not any(map(_is_nested, row)) for row in document):
        lines = [(number, [storable(str(cell or "")) for cell in row]) for number, row in enumerate(document, start=1)]
        return read_grid(lambda: iter(lines), options, found)
    return read_records(lambda: enumerate(document, start=1), found)


def _cases_in(document: dict[str, Any], options: ReadOptions, found: Found) -> list[Any]:
    lists = dict(_lists(document, "", 1))
    is_case = has_known_name([key for key, value in document.items() if not _is_nested(value)])
    if is_case and not options.sheet and not any(any(_rank(*entry)[:2]) for entry in lists.items()):
        return [document]
    has_list = options.sheet or any(isinstance(items[0], dict) for items in lists.values())
    if not has_list and (records := _other_layout(document)) is not None:
        return records
    found.sheets = list(lists)
    found.sheet = (
        find_name(options.sheet, lists) if options.sheet else max(lists, key=lambda key: _rank(key, lists[key]))
    )
    if found.sheet is None:
        raise UserError(f"It has no list called “{options.sheet}”. {suggest(options.sheet or '', lists)}")
    if len(lists) > 1 and not options.sheet:
        found.notes.append(f"Only the list “{found.sheet}” was read. The file has {len(lists)} lists.")
    return lists[found.sheet]


def _lists(mapping: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    check_nesting(prefix, depth)
    for key, value in mapping.items():
        if isinstance(value, list) and (value or key in _USUAL_KEYS):
            yield storable(prefix + key), value or [{}]
        elif isinstance(value, dict):
            yield from _lists(value, f"{prefix}{key}.", depth + 1)


def _rank(key: str, items: list[Any]) -> tuple[bool, bool, bool, int]:
    is_record = isinstance(items[0], dict)
    usual = find_name(key.rpartition(".")[2], _USUAL_KEYS) is not None
    return usual, is_record and has_known_name(list(items[0])), is_record, len(items)


def _other_layout(document: dict[str, Any]) -> list[Any] | None:
    """The records of a document that has no list of them: pandas' layouts, cases by their ids, or a single case."""
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    if values and all(isinstance(value, dict) for value in values):
        if all(value.keys() == values[0].keys() for value in values) and all(map(str.isdigit, values[0])):
            return [{name: column[index] for name, column in document.items()} for index in values[0]]
        if len(values) > 1 and all(value.keys() & values[0].keys() for value in values):
            return [{"key" if "id" in record else "id": key} | record for key, record in document.items()]
    if len(values) > 1 and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    return None if any(_lists(document, "", 1)) else [document]


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list)
