"""What every reader takes and gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.wording import count

NO_SEPARATOR = "none"
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars"}


@dataclass(frozen=True)
class ReadOptions:
    """The user's corrections. Whatever is None is worked out from the file."""

    sheet: str | None = None  # In JSON and YAML, the key that holds the list of records.
    header_row: int | None = None  # Counted from 1; 0 when the columns have no names.
    separator: str | None = None  # One character, or NO_SEPARATOR for a single column.
    encoding: str | None = None
    keep_footer: bool = False  # Read rows that look like notes or totals below the table.


@dataclass
class Found:
    """How a file was read. A field is None where the format has no such thing."""

    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    header_row: int | None = None
    separator: str | None = None
    encoding: str | None = None
    empty_rows: int = 0
    footer_rows: int = 0
    notes: list[str] = field(default_factory=list)  # What else was skipped or changed, in sentences.

    @property
    def summary(self) -> str:
        parts = []
        if self.sheet:
            parts.append(f"from “{self.sheet}”")
        if self.header_row is not None:
            parts.append(f"column names in row {self.header_row}" if self.header_row else "no column names")
        if self.separator:
            shown = SEPARATORS.get(self.separator, f"“{self.separator}”")
            parts.append("one column" if self.separator == NO_SEPARATOR else f"separated by {shown}")
        if self.encoding:
            parts.append(f"{self.encoding} text")
        if self.empty_rows:
            parts.append(f"{count(self.empty_rows, 'empty row')} skipped")
        text = ", ".join(parts)
        return text and f"{text[0].upper()}{text[1:]}."


@dataclass(frozen=True)
class Table:
    """Every row has every column, as text. `rows()` starts afresh each time, and streams where the format allows."""

    columns: list[str]
    count: int
    found: Found
    rows: Callable[[], Iterator[dict[str, str]]]
    _blanks: dict[str, int] = field(default_factory=dict, repr=False)

    def head(self, limit: int) -> list[dict[str, str]]:
        return list(islice(self.rows(), limit))

    def blanks(self, column: str) -> int:
        if column not in self._blanks:
            self._blanks[column] = sum(not row[column].strip() for row in self.rows())
        return self._blanks[column]


def check_width(columns: int) -> None:
    if columns > limits.DATA_COLUMNS:
        raise UserError(
            f"There are more than {limits.DATA_COLUMNS:,} columns. Remove those that the test does not need."
        )
