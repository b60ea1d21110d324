"""Giving cases their identity, and keeping a run's own copy of them."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import orjson

from proofboard.engine.errors import UserError
from proofboard.engine.flow.plan import Plan
from proofboard.engine.nodes.base import PROMPT, RESPONSE, Shape, Source
from proofboard.engine.nodes.cell import Cell
from proofboard.engine.nodes.row import Context


@dataclass(slots=True)
class Case:
    n: int
    source: str
    id: str
    unit: int
    fields: dict[str, str]
    stored: dict[int, Cell] = field(default_factory=dict)
    """Cells that were made before, by slot."""


# Equal prompts are told apart by their other inputs, and so is one id that two sources use for different prompts.
_TELL_APART = """
UPDATE incoming SET id = id || '-' || detail WHERE id IN (
    SELECT id FROM incoming GROUP BY id, iif(given, '', source) HAVING min(detail) < max(detail))
"""
_NUMBER_REPEATS = """
UPDATE incoming SET id = id || '-' || occurrence FROM (
    SELECT n AS repeated, row_number() OVER (PARTITION BY source, id ORDER BY n) AS occurrence FROM incoming
    WHERE id IN (SELECT id FROM incoming GROUP BY source, id HAVING count(*) > 1)
) WHERE n = repeated AND occurrence > 1
"""
_KEEP_SAMPLE = "DELETE FROM incoming WHERE id NOT IN (SELECT DISTINCT id FROM incoming ORDER BY digest(id) LIMIT ?)"


async def copy_cases(plan: Plan, context: Context, db: sqlite3.Connection, limit: int | None = None) -> None:
    """Fill the `cases` table, in a transaction that the caller commits. `limit` keeps a seeded random sample."""
    sources = [
        (
            placed,
            placed.shape,
            await node.cases(plan.place, context.gateway, f"{placed.rank}", placed.id in context.fresh),
        )
        for placed in plan.nodes.values()
        if placed.shape and isinstance(node := placed.node, Source)
    ]
    if not sources:
        db.execute("INSERT INTO cases (n, source, id, unit, fields) VALUES (0, '', '1', 0, '{}')")
        return
    db.create_function("digest", 1, lambda text: _digest(text, 8), deterministic=True)
    db.execute("CREATE TEMP TABLE incoming (n INTEGER PRIMARY KEY, source, given, id, detail, fields)")
    for placed, shape, cases in sources:
        db.executemany("INSERT INTO incoming VALUES (NULL, ?, ?, ?, ?, ?)", _identified(placed.id, shape, cases))
        query = "SELECT id FROM incoming WHERE given AND source = ? GROUP BY id HAVING count(*) > 1"
        if repeated := db.execute(query, (placed.id,)).fetchone():
            raise UserError(
                f"{placed.name}: two cases have the id “{repeated[0]}” in the column “{shape.id_column}”. "
                "Give each an id of its own, or choose no id column."
            )
    db.execute(_TELL_APART)
    db.execute(_NUMBER_REPEATS)
    if limit is not None:
        db.execute(_KEEP_SAMPLE, (limit,))
    unit = "n" if len(sources) == 1 else "min(n) OVER (PARTITION BY id)"
    db.execute(f"INSERT INTO cases (n, source, id, unit, fields) SELECT n, source, id, {unit}, fields FROM incoming")
    db.execute("DROP TABLE incoming")


def unfinished_cases(db: sqlite3.Connection) -> Iterator[Case]:
    # A page at a time: a cursor left open would keep the write-ahead log from ever being emptied.
    query = "SELECT n, source, id, unit, fields FROM cases WHERE n > ? AND NOT done ORDER BY n LIMIT 200"
    last = -1
    while page := db.execute(query, (last,)).fetchall():
        for last, source, case_id, unit, fields in page:
            yield Case(last, source, case_id, unit, orjson.loads(fields))


def _identified(source: str, shape: Shape, cases: Iterable[dict[str, str]]) -> Iterator[tuple[object, ...]]:
    prompt_column = shape.roles.get(PROMPT, "")
    inputs = sorted(column for column in shape.columns if column != shape.roles.get(RESPONSE))
    for fields in cases:
        prompt = fields.get(prompt_column, "")
        if given := shape.id_column and fields.get(shape.id_column, "").strip():
            case_id, detail = given, _digest(prompt, 4)
        else:
            case_id = f"c-{_digest(prompt, 6)}"
            detail = _digest("\0".join([fields.get(column, "") for column in inputs]), 4)
        yield source, bool(given), case_id, detail, orjson.dumps(fields).decode()


def _digest(text: str, size: int) -> str:
    return hashlib.blake2b(text.encode(), digest_size=size).hexdigest()
