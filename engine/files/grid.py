"""From rows of cells, as a sheet or a CSV file holds them, to a table."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from statistics import multimode

from proofboard.engine.errors import UserError
from proofboard.engine.files.header import NUMBER, SAMPLE_ROWS, Line, could_be_data, filled, find_header, is_data
from proofboard.engine.files.parts import Found, ReadOptions, Table, check_width
from proofboard.engine.wording import count

Lines = Callable[[], Iterator[Line]]

_FOOTER_ROWS = 10
_NOTE = re.compile(r"(notes?|sources?|exported|generated)\s*:|(exported|generated) (on|by|from|at) |# ", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


@dataclass
class _Body:
    """What one pass over the rows below the header saw."""

    count: int = 0
    empty: int = 0
    header_again: int = 0
    short: list[int] = field(default_factory=list)
    unnamed_in_use: set[int] = field(default_factory=set)
    # The last rows, each with the number of empty rows before it.
    last: deque[tuple[Line, int]] = field(default_factory=lambda: deque(maxlen=SAMPLE_ROWS))


def with_text(lines: Iterator[Line]) -> Iterator[Line]:
    return (line for line in lines if "".join(line[1]).strip())


def read_grid(lines: Lines, options: ReadOptions, found: Found, *, plain_list: bool = False) -> Table:
    """Reads all the lines once, so that any fault is reported now and not halfway through a run."""
    start, header, width = _locate(lines, options, found, plain_list)
    check_width(len(filled(header)))
    body = _survey(lines(), start, header, width)
    positions = [at for at in range(width) if at in body.unnamed_in_use or (at < len(header) and header[at].strip())]
    check_width(len(positions))
    columns = _name_columns(header, positions, found)
    footer = [] if options.keep_footer else _footer(body, len(columns))
    _describe(body, footer, found)
    total = body.count - len(footer)

    def rows() -> Iterator[dict[str, str]]:
        contiguous = positions[-1] == len(positions) - 1
        for _, cells in islice((line for line in with_text(lines()) if line[0] >= start), total):
            padded = cells if len(cells) >= width else cells + [""] * (width - len(cells))
            yield dict(zip(columns, padded if contiguous else [padded[at] for at in positions], strict=False))

    return Table(columns, total, found, rows)


def _locate(lines: Lines, options: ReadOptions, found: Found, plain_list: bool) -> tuple[int, list[str], int]:
    """The number at which the data starts, the header's cells, and how many cells a row may have."""
    wanted = options.header_row
    sample = list(islice((line for line in with_text(lines()) if line[0] >= (wanted or 0)), SAMPLE_ROWS))
    if wanted and (not sample or sample[0][0] != wanted):
        raise UserError(f"Row {wanted} is empty. Choose the row that holds the column names.")
    if not sample:
        raise UserError("There is nothing in it. Add a row of column names and a row for each case.")
    position = find_header(sample) if wanted is None else 0
    if position:
        found.notes.append(f"Skipped {count(position, 'row')} above the table: {_quote(sample[0][1])}.")
    number, first = sample[position]
    below = [cells for _, cells in sample[position + 1 :]]
    if wanted == 0 or (wanted is None and is_data(first, below, plain_list=plain_list)):
        found.header_row = 0
        if wanted is None:
            found.notes.append("The first row looks like a case, not like column names, so it was kept as a case.")
        return number, [], len(first)
    found.header_row = number
    if wanted is None and could_be_data(first, below):
        found.notes.append(
            f"Row {number} was taken for the column names: {_quote(first)}. "
            f"Set the header row to 0 if it is a case, or to {number} to confirm."
        )
    # Some programs end every row but the header with a separator.
    usual = min(multimode(len(cells) for cells in below if not filled(cells[len(first) :])), default=0)
    return number + 1, first, max(len(first), usual)


def _survey(lines: Iterator[Line], start: int, header: list[str], width: int) -> _Body:
    body = _Body()
    named = len(header) or width
    unnamed = {at for at in range(named) if not header or not header[at].strip()}
    gap = 0
    for line in lines:
        number, cells = line
        if number < start:
            continue
        if not "".join(cells).strip():
            gap += 1
            continue
        if len(cells) > width or (len(cells) > named and filled(cells[named:])):
            raise UserError(
                f"Line {number} has {len(cells)} cells, but the table has {count(named, 'column')}: {_quote(cells)}. "
                "Put double quotes around text that holds the separator, or choose another separator or header row."
            )
        if len(cells) < named and len(body.short) <= _FOOTER_ROWS and filled(header[len(cells) :]):
            body.short.append(number)
        if unnamed and (used := {at for at in unnamed if at < len(cells) and cells[at].strip()}):
            body.unnamed_in_use |= used
            unnamed -= used
        if cells == header:
            body.header_again = number
        body.count += 1
        body.empty += gap
        body.last.append((line, gap))
        gap = 0
    return body


def _name_columns(header: list[str], positions: list[int], found: Found) -> list[str]:
    if not header and len(positions) == 1:
        return ["prompt"]
    typed = [" ".join(header[at].split()) if header else "" for at in positions]
    taken = set(typed)
    seen: Counter[str] = Counter()
    columns = []
    for at, given in zip(positions, typed, strict=True):
        name = stem = given or f"Column {at + 1}"
        seen[stem] += 1
        if not given or seen[stem] > 1:
            while name in taken:
                name = f"{stem} ({max(seen[stem], 2)})"
                seen[stem] += name in taken
            taken.add(name)
            if header:
                cause = f"repeats the name “{given}”" if given else "has no name"
                found.notes.append(f"Column {_letters(at)} {cause}, so it is called “{name}”.")
        columns.append(name)
    return columns


def _letters(position: int) -> str:
    """As a spreadsheet heads the column."""
    from xlsxwriter.utility import xl_col_to_name

    return str(xl_col_to_name(position))


def _footer(body: _Body, columns: int) -> list[Line]:
    """The last rows, if they are notes or totals. In doubt a row is a case, as a lost case is the worse mistake."""
    last = list(body.last)
    if columns < 2:
        return []
    lone = [len(filled(cells)) == 1 for (_, cells), _ in last]
    start = len(last)
    for position in range(len(last) - 1, max(0, len(last) - 1 - _FOOTER_ROWS), -1):
        (_, cells), gap = last[position]
        first, *others = filled(cells)
        is_total = bool(others and _TOTAL.fullmatch(first)) and all(map(NUMBER.fullmatch, others))
        if not is_total and (others or first.endswith("?")):
            break
        only_gap = 0 < sum(later for _, later in last[position:]) == body.empty
        labelled = position == start - 1 and (is_total or _NOTE.match(first))
        if labelled or (gap and only_gap and not any(lone[:position])):
            start = position
    return [line for line, _ in last[start:]]


def _describe(body: _Body, footer: list[Line], found: Found) -> None:
    found.empty_rows = body.empty
    if footer:
        found.footer_rows = len(footer)
        found.notes.append(f"Skipped {count(len(footer), 'row')} of notes below the table: {_quote(footer[0][1])}.")
    if body.header_again:
        found.notes.append(
            f"Row {body.header_again} repeats the column names, and counts as a case until you delete it."
        )
    if body.short and not (footer and body.short[0] >= footer[0][0]):
        found.notes.append(f"Some lines have too few cells, first line {body.short[0]}. The missing ones are blank.")


def _quote(cells: list[str]) -> str:
    text = " | ".join(" ".join(cell[:80].split()) for cell in filled(cells[:20]))
    return f"“{text[:60]}{'…' if len(text) > 60 else ''}”"
