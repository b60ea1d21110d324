"""Which class was answered for which, with precision and recall."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

from proofboard.engine import limits
from proofboard.engine.analysis.groups import SCORED, evaluator_named, groups_of, ids_sql, snapshot, text_sql
from proofboard.engine.analysis.intervals import Estimate, Sums
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.nodes.evaluators.equals import BETWEEN_EXPECTED
from proofboard.engine.runs.store import Run

_ALWAYS_CLASSES = 12


@dataclass(frozen=True)
class ClassFigure:
    name: str
    rows: int
    """Those that expect it."""
    precision: Estimate | None
    """Of the rows that answered it, the share that expected it. None if none answered it."""
    recall: Estimate | None
    selection: Selection
    """The rows that expect it."""
    mistaken_for: list[tuple[str | None, int]]
    """The wrong answers given for it, most frequent first. None stands for answers that are no class."""


@dataclass(frozen=True)
class Confusion:
    classes: list[ClassFigure]
    """In alphabetical order."""
    cells: dict[tuple[str, str | None], int]
    """Rows by expected class and answer, without the empty cells. None stands for answers that are no class."""
    answer_column: str

    def rows(self, expected: str, answer: str | None) -> Selection:
        """The rows of one cell."""
        of_class = next(figure.selection for figure in self.classes if figure.name == expected)
        return replace(of_class, answer_column=self.answer_column, answer=answer)

    def worst(self, most: int = 10) -> list[ClassFigure]:
        """The classes that are missed most often."""
        missed = [
            (c.recall.value, -c.rows, index) for index, c in enumerate(self.classes) if c.recall and c.mistaken_for
        ]
        return [self.classes[index] for *_, index in sorted(missed)[:most]]

    def readable(self, most: int = 20) -> list[str]:
        """The classes to draw: all of them, or else the worst and what they are taken for."""
        if len(self.classes) <= most:
            return [figure.name for figure in self.classes]
        names = [name for c in self.worst(most) for name in (c.name, c.mistaken_for[0][0]) if name is not None]
        return list(dict.fromkeys([*names, *(figure.name for figure in self.classes)]))[:most]


def class_names(run: Run, evaluator: str) -> set[str]:
    """Empty unless the evaluator is an Equals whose expected texts are classes, that is, few and recurring."""
    node = evaluator_named(run, evaluator)
    spec = run.flow.node(node.id)
    if node.type != "equals" or (spec and spec.settings.get("match") == "none"):
        return set()
    expected = text_sql(run, f"{node.name}.expected")
    query = f"SELECT DISTINCT {expected} FROM rows WHERE {expected} != '' LIMIT {limits.BREAKDOWN_VALUES + 1}"
    names = {name for [name] in run.db.execute(query)}
    [cases] = run.db.execute("SELECT count(*) FROM cases").fetchone()
    few = len(names) <= min(limits.BREAKDOWN_VALUES, max(_ALWAYS_CLASSES, cases * 0.8))
    return names if few and not any(BETWEEN_EXPECTED in name for name in names) else set()


def confusion(run: Run, evaluator: str, target: str | None = None, variant: str | None = None) -> Confusion | None:
    """None where there are no `class_names`, or no row is scored."""
    node = evaluator_named(run, evaluator)
    columns = f"{node.name}.expected", f"{node.name}.compared"
    with snapshot(run):
        if not (names := class_names(run, evaluator)):
            return None
        expected, answered = (text_sql(run, column) for column in columns)
        groups = [g for g in groups_of(run, node.name) if target in (None, g.target) and variant in (None, g.variant)]
        scored = f"scores JOIN rows ON rows.id = row WHERE grp IN {ids_sql(groups)} AND {SCORED}"
        cells, expecting, answering = _count(run, f"SELECT unit, {expected}, {answered} FROM {scored}", names)
    rows, answers = Counter[str](), Counter[str | None]()
    mistakes: dict[str, list[tuple[str | None, int]]] = {name: [] for name in names}
    for (name, answer), count in cells.most_common():
        rows[name] += count
        answers[answer] += count
        if answer != name:
            mistakes[name].append((answer, count))
    classes = [
        ClassFigure(
            name,
            rows[name],
            precision=Sums.of_share(cells[name, name], answers[name], answering[name]).estimate(),
            recall=Sums.of_share(cells[name, name], rows[name], expecting[name]).estimate(),
            selection=Selection(node.name, variant, target, column=columns[0], value=name),
            mistaken_for=mistakes[name],
        )
        for name in sorted(names)
        if rows[name] or answers[name]
    ]
    return Confusion(classes, dict(cells), columns[1]) if classes else None


def _count(
    run: Run, query: str, names: set[str]
) -> tuple[Counter[tuple[str, str | None]], Counter[str], Counter[str | None]]:
    """The rows in each cell, and the cases that expect and that answer each class."""
    cells, expecting, answering = Counter[tuple[str, str | None]](), Counter[str](), Counter[str | None]()
    for _, rows in groupby(run.db.execute(f"{query} ORDER BY unit"), itemgetter(0)):
        pairs = [(expected, answer if answer in names else None) for _, expected, answer in rows]
        for pair in pairs:
            cells[pair] += 1
        for expected in {expected for expected, _ in pairs}:
            expecting[expected] += 1
        for answer in {answer for _, answer in pairs}:
            answering[answer] += 1
    return cells, expecting, answering
