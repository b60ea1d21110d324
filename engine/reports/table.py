"""A run's rows under a view: streamed, read by id, or as a frame."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from proofboard.engine.analysis.groups import column_sql, evaluators_of
from proofboard.engine.reports.query import cause_of, order, where
from proofboard.engine.reports.side_by_side import SideBySide
from proofboard.engine.reports.view import View
from proofboard.engine.runs.schema import MAIN_COLUMNS
from proofboard.engine.runs.store import Run

if TYPE_CHECKING:
    import pandas as pd

Values = Sequence[Any]


def stream(run: Run, view: View) -> tuple[list[str], Iterable[Values]]:
    """The columns, and every page's lines."""
    layout, names = run.layout, list(view.columns) or run.layout.columns
    if view.side_by_side:
        sides = SideBySide(layout)
        return sides.headings(names), sides.lines(run, names, sides.one_of_each(_ids(run, view)))
    condition = where(run, view)
    query = f"SELECT {_selected(run, names)} FROM rows WHERE {condition.sql} ORDER BY {order(run, view)}"
    return names, run.db.execute(query, condition.values)


def read_rows(run: Run, names: Sequence[str], ids: Iterable[int]) -> dict[int, Values]:
    """Those of the rows that exist, in the order asked for."""
    query = f"SELECT {_selected(run, names)} FROM rows WHERE id = ?"
    return {row: values for row in ids if (values := run.db.execute(query, (row,)).fetchone())}


def usual_columns(run: Run, view: View) -> tuple[str, ...]:
    """What the page shows until the user chooses: what tells rows apart, the verdicts, and what the view is about."""
    layout, evaluators = run.layout, evaluators_of(run)
    evaluators = [node for node in evaluators if node.name == view.selection.evaluator] or evaluators
    roles = {role for node in layout.nodes if node.shape for role in node.shape.roles}
    applies = {
        "variant": any(node.group == "augmentor" for node in layout.nodes),
        "target": SideBySide(layout).width > 1,
        "response": "response" in roles or any(node.group == "target" for node in layout.nodes),
        "expected": "expected" in roles,
    }
    names = [name for name in MAIN_COLUMNS if applies.get(name, True)]
    names += [f"{node.name}.{node.columns[0]}" for node in layout.nodes if node.group == "step"]
    names += [f"{node.name}.error" for node in layout.nodes if view.shows_errors and _has_errors(run, node.id)]
    for node in evaluators:
        names.append(f"{node.name}.outcome")
        names += [f"{node.name}.score"] if node.score_range != (0, 1) else []
        names += [f"{node.name}.result"] if node.contest else []
    if len(evaluators) == 1 and not (view.side_by_side or view.shows_errors):
        names.append(f"{evaluators[0].name}.reason")
    names += [view.selection.column or "", *(one.column for one in view.filters), view.sort]
    return tuple(name for name in dict.fromkeys(names) if name in layout.columns)


def error_causes(run: Run) -> list[tuple[str, int]]:
    """Each cause with its number of rows, the commonest first."""
    causes = Counter(cause_of(error) for (error,) in run.db.execute("SELECT error FROM rows WHERE error IS NOT NULL"))
    return causes.most_common()


def frame(run: Run) -> "pd.DataFrame":
    """Indexed by row id, with the column levels node and field. The main columns are under the node "row"."""
    import pandas as pd

    names = [("row", name) for name in MAIN_COLUMNS]
    names += [(node.name, field) for node in run.layout.nodes for field in node.columns]
    table = pd.DataFrame(run.db.execute("SELECT * FROM rows ORDER BY id").fetchall(), columns=range(len(names) + 2))
    table = table.set_index(0).rename_axis("row").drop(columns=1)
    return table.set_axis(pd.MultiIndex.from_tuples(names, names=["node", "field"]), axis="columns")


def _has_errors(run: Run, node: str) -> bool:
    """Of its own. An evaluator's outcome already shows where it only inherits one."""
    nodes = run.saved_progress.nodes
    counts = [nodes[one].errors if one in nodes else 0 for one in (node, *run.layout.node(node).parents)]
    return counts[0] > sum(counts[1:])


def _selected(run: Run, names: Sequence[str]) -> str:
    if names == run.layout.columns:
        return ", ".join(f"c{position}" for position in range(len(names)))
    return ", ".join(column_sql(run, name) for name in names)


def _ids(run: Run, view: View) -> Iterator[int]:
    """Sorting ids alone keeps long texts out of the sorter."""
    condition = where(run, view)
    query = f"SELECT id FROM rows WHERE {condition.sql} ORDER BY {order(run, view)}"
    return (row for (row,) in run.db.execute(query, condition.values))
