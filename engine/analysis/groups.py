"""Finding one's way in a stored run: its evaluators, its columns and its groups of scores."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from proofboard.engine.errors import UserError
from proofboard.engine.flow.route import ORIGINAL
from proofboard.engine.names import find_name, suggest
from proofboard.engine.runs.schema import StoredNode
from proofboard.engine.runs.store import Run

PASS, FAIL, ERROR, UNSCORED, TIE = range(5)
SCORED = "outcome IN ('pass', 'fail')"
OUTCOME_CODE = f"""CASE outcome WHEN 'pass' THEN {PASS} WHEN 'fail' THEN {FAIL} WHEN 'error' THEN {ERROR}
                   ELSE iif(score IS NULL, {UNSCORED}, {TIE}) END"""
"""SQL on `scores`. Outside a contest, a tie is just another unscored row."""


class Group(NamedTuple):
    """One evaluator's scores for one variant and one target."""

    id: int
    evaluator: str
    """Its name."""
    variant: str
    target: str


def evaluators_of(run: Run) -> list[StoredNode]:
    return [node for node in run.layout.nodes if node.group == "evaluator"]


def evaluator_named(run: Run, name: str) -> StoredNode:
    known = {node.name: node for node in evaluators_of(run)}
    if (found := find_name(name, known)) is None:
        raise UserError(f"This run has no evaluator “{name}”. {suggest(name, known)}")
    return known[found]


def groups_of(run: Run, evaluator: str | None = None) -> list[Group]:
    """In the flow's order, by evaluator, target and variant, whichever was scored first."""
    layout = run.layout
    names = {node.id: node.name for node in evaluators_of(run)}
    known = [*names.values(), ORIGINAL, *(name for slot in layout.slots for name in (slot.variant, slot.label))]
    place = {name: index for index, name in enumerate(dict.fromkeys(known))}
    groups = [Group(group, names[node], *rest) for group, node, *rest in run.db.execute("SELECT * FROM groups")]
    groups.sort(key=lambda g: (place[g.evaluator], place.get(g.target, len(place)), g.target, place[g.variant]))
    return [group for group in groups if evaluator in (None, group.evaluator)]


def ids_sql(groups: list[Group]) -> str:
    return f"({', '.join(str(group.id) for group in groups)})"


def column_sql(run: Run, column: str) -> str:
    """The name in `rows` of a column of the results."""
    columns = run.layout.columns
    if (found := find_name(column, columns)) is None:
        raise UserError(f"This run has no column “{column}”. {suggest(column, columns)}")
    return f"c{columns.index(found)}"


def text_sql(run: Run, column: str) -> str:
    """A column's value as text, which is how a selection holds it."""
    return f"ifnull(CAST({column_sql(run, column)} AS TEXT), '')"


@contextmanager
def snapshot(run: Run) -> Iterator[None]:
    """Queries inside it see the same rows, though the run goes on."""
    run.db.execute("SAVEPOINT reading")
    try:
        yield
    finally:
        run.db.execute("RELEASE reading")
