"""Running a sample of a flow's cases in memory, with nothing stored but the cache."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from proofboard.engine.errors import Halt
from proofboard.engine.flow.plan import Plan
from proofboard.engine.flow.slots import Line, Slot
from proofboard.engine.nodes.cell import Cell
from proofboard.engine.nodes.row import Context
from proofboard.engine.runs import schema
from proofboard.engine.runs.cases import Case, copy_cases, unfinished_cases
from proofboard.engine.runs.scheduler import Scheduler


@dataclass
class TriedCase:
    case: Case
    cells: Sequence[Cell]
    """By slot."""


class _Collector:
    def __init__(self) -> None:
        self.tried: list[TriedCase] = []

    def cell(self, case: Case, slot: Slot, cells: Sequence[Cell]) -> None:
        pass

    def line(self, case: Case, line: Line, cells: Sequence[Cell]) -> None:
        pass

    def case(self, case: Case, cells: Sequence[Cell]) -> None:
        self.tried.append(TriedCase(case, cells))


async def try_cases(plan: Plan, context: Context, count: int) -> list[TriedCase]:
    """The same cases that a run limited to `count` would take."""
    collector = _Collector()
    scheduler = Scheduler(plan.layout, context, collector)
    with closing(sqlite3.connect("")) as db:
        db.executescript(schema.TABLES.format(columns="c0"))
        await copy_cases(plan, context, db, count)
        await scheduler.run(unfinished_cases(db))
    if scheduler.halted:
        raise Halt(scheduler.halted)
    return sorted(collector.tried, key=lambda tried: tried.case.n)
