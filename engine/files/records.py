"""From nested records, as JSON, YAML and a flow's typed rows hold them, to a table."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.files.parts import Found, Table, check_width
from proofboard.engine.files.roles import EXPECTED_NAMES
from proofboard.engine.names import fold

Records = Callable[[], Iterator[tuple[int, Any]]]  # Each record with its number.

TOO_DEEP = f"It is nested more than {limits.NESTING} levels deep. Flatten the data."
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_KEPT_WHOLE = frozenset({"context"}).union(*EXPECTED_NAMES)


class Bare(str):
    """A number or truth value in its own spelling, which JSON text shows without quotes."""

    __slots__ = ()


def storable(text: str) -> str:
    """Half of an emoji, which no database or provider accepts, becomes the replacement character."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)


def check_nesting(prefix: str, depth: int) -> None:
    """`prefix` is the dotted name so far, which every key below it repeats."""
    if depth > limits.NESTING:
        raise UserError(TOO_DEEP)
    if len(prefix) > limits.NESTED_NAME_CHARACTERS:
        raise UserError(
            f"A nested column's name is longer than {limits.NESTED_NAME_CHARACTERS:,} characters. Shorten it."
        )


def read_records(records: Records, found: Found, *, unit: str = "Record") -> Table:
    """Reads all the records once, to learn their columns and to report any fault now."""
    flattener = _Flattener(unit)
    total = 0
    for number, record in records():
        if "".join(flattener.row(number, record).values()).strip():
            total += 1
        else:
            found.empty_rows += 1
    blank = dict.fromkeys(flattener.columns.values(), "")

    def rows() -> Iterator[dict[str, str]]:
        flat = (flattener.row(number, record) for number, record in records())
        return (blank | row for row in flat if "".join(row.values()).strip())

    return Table(list(blank), total, found, rows)


class _Flattener:
    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.columns: dict[str, str] = {}  # From each spelling of a key to its column.
        self._by_fold: dict[str, str] = {}

    def row(self, number: int, record: Any) -> dict[str, str]:
        cells: list[tuple[str, str]] = []
        if record is not None:
            _flatten(record if isinstance(record, dict) else {"prompt": record}, "", cells, 1)
        try:
            row = {self.columns[key]: text for key, text in cells}
        except KeyError:
            self._learn([key for key, _ in cells])
            row = {self.columns[key]: text for key, text in cells}
        if len(row) < len(cells):
            names = [self.columns[key] for key, _ in cells]
            twice = next(name for name in row if names.count(name) > 1)
            raise UserError(f"{self.unit} {number} has two values for “{twice}”. Remove or rename one.")
        return row

    def _learn(self, keys: list[str]) -> None:
        """“Question” in one record and “question” in another are one column. In the same record they are two."""
        in_use = {self.columns.get(key) for key in keys}
        for key in keys:
            if key not in self.columns:
                name = storable(key).strip() or "Column"
                earlier = self._by_fold.setdefault(fold(name), name)
                self.columns[key] = name if earlier in in_use else earlier
                in_use.add(self.columns[key])
                check_width(len(self.columns))


def _flatten(record: dict[Any, Any], prefix: str, cells: list[tuple[str, str]], depth: int) -> None:
    check_nesting(prefix, depth)
    check_width(len(cells) + len(record))
    for key, value in record.items():
        name = f"{prefix}{key}"
        if isinstance(value, str):
            cells.append((name, storable(str(value))))
        elif value is None:
            cells.append((name, ""))
        elif isinstance(value, dict):
            if fold(name) in _KEPT_WHOLE:
                cells.append((name, storable(_json_text(value, depth + 1))))
            _flatten(value, f"{name}.", cells, depth + 1)
        else:
            cells.append((name, storable(_json_text(value, depth + 1))))


def _json_text(value: Any, depth: int) -> str:
    if isinstance(value, Bare):
        return value
    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    if depth > limits.NESTING:
        raise UserError(TOO_DEEP)
    if isinstance(value, list):
        return f"[{', '.join(_json_text(item, depth + 1) for item in value)}]"
    pairs = (f"{_json_text(str(key), depth)}: {_json_text(item, depth + 1)}" for key, item in value.items())
    return f"{{{', '.join(pairs)}}}"
