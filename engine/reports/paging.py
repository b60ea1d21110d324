"""The table on the page. A view's rows are found in one pass over the run; counting and paging then need no other."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import get_args

import numpy as np
import orjson
from numpy.typing import NDArray

from proofboard.engine.analysis.groups import column_sql, evaluator_named
from proofboard.engine.nodes.evaluator import Outcome
from proofboard.engine.reports.query import order, where
from proofboard.engine.reports.side_by_side import SideBySide
from proofboard.engine.reports.table import Values, read_rows
from proofboard.engine.reports.view import View
from proofboard.engine.runs.store import Run

PAGE_ROWS = 50
_ROWS_WORTH_A_THREAD, _MOST_THREADS = 20_000, 4


@dataclass(frozen=True, eq=False, repr=False)
class Found:
    rows: int
    cases: int
    lines: int
    """Of the table: rows, or with targets side by side, sets of rows."""
    outcomes: dict[Outcome, int]
    """Those of the evaluator that the view selects, if it selects one."""
    bits: NDArray[np.uint8]
    """One for each row of the run, which makes a view of a million rows small enough to remember."""

    @property
    def ids(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.unpackbits(self.bits))

    @property
    def pages(self) -> int:
        return -(-self.lines // PAGE_ROWS)


@dataclass(frozen=True)
class Page:
    headings: list[str]
    columns: list[str]
    """The run's column under each heading. The two differ only where targets are side by side."""
    ids: list[list[int]]
    """For each line, the row that each of its cells opens."""
    rows: list[Values]


def find(run: Run, view: View) -> Found:
    """Over the whole run, also while it goes on. SQLite lets go of Python's lock, so threads share the pass."""
    [end] = run.db.execute("SELECT ifnull(max(id), 0) + 1 FROM rows").fetchone()
    threads = min(os.cpu_count() or 1, _MOST_THREADS, 1 + end // _ROWS_WORTH_A_THREAD)
    spans = [range(end * number // threads, end * (number + 1) // threads) for number in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        parts = list(pool.map(lambda span: _find_in(run, view, span), spans))
    chosen = np.zeros(end, dtype=bool)
    for ids, _ in parts:
        chosen[ids] = True
    ids = np.flatnonzero(chosen)
    totals = map(sum, zip(*(counts for _, counts in parts), strict=True))
    return Found(
        rows=len(ids),
        cases=int(np.count_nonzero(np.diff(ids // max(1, len(run.layout.lines)), prepend=-1))),
        lines=sum(1 for _ in SideBySide(run.layout).one_of_each(ids.tolist())) if view.side_by_side else len(ids),
        outcomes=dict(zip(get_args(Outcome), totals, strict=False)),
        bits=np.packbits(chosen),
    )


def page(run: Run, view: View, found: Found) -> Page:
    first, names = (max(view.page, 1) - 1) * PAGE_ROWS, list(view.columns) or run.layout.columns
    if view.side_by_side:
        sides = SideBySide(run.layout)
        leading = _in_order(run, view, found, 0, (first + PAGE_ROWS) * sides.width)
        ids = list(islice(sides.one_of_each(leading), first, first + PAGE_ROWS))
        opened = [sides.rows_under(names, row) for row in ids]
        return Page(sides.headings(names), sides.columns(names), opened, list(sides.lines(run, names, ids)))
    by_id = read_rows(run, names, _in_order(run, view, found, first, first + PAGE_ROWS))
    return Page(names, names, [[row] * len(names) for row in by_id], list(by_id.values()))


def _find_in(run: Run, view: View, span: range) -> tuple[NDArray[np.int64], list[int]]:
    """One long text crosses into Python far faster than a million rows do."""
    with Run(run.folder) as own:
        wanted, condition = ["group_concat(id)"], where(own, view)
        if view.selection.evaluator is not None:
            column = column_sql(own, f"{evaluator_named(own, view.selection.evaluator).name}.outcome")
            wanted += [f"count(*) FILTER (WHERE {column} = '{outcome}')" for outcome in get_args(Outcome)]
        query = f"SELECT {', '.join(wanted)} FROM rows WHERE id >= ? AND id < ? AND {condition.sql}"
        ids, *counts = own.db.execute(query, (span.start, span.stop, *condition.values)).fetchone()
    return np.fromstring(ids or "", dtype=np.int64, sep=","), counts


def _in_order(run: Run, view: View, found: Found, start: int, stop: int) -> list[int]:
    """The sorter holds all that comes before a page, so a late page is counted from the end."""
    stop = min(stop, found.rows)
    if not view.sort or start >= stop:
        return list(map(int, found.ids[start:stop]))
    among, values = "", []
    if view.narrows:
        among, values = "WHERE id IN (SELECT value FROM json_each(?))", [orjson.dumps(found.ids.tolist()).decode()]
    late = start > found.rows - stop
    query = f"SELECT id FROM rows {among} ORDER BY {order(run, view, backwards=late)} LIMIT ? OFFSET ?"
    ids = [row for [row] in run.db.execute(query, (*values, stop - start, found.rows - stop if late else start))]
    return ids[::-1] if late else ids
