"""An evaluator's results cut by a column of the data, by score, by cost and by run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import orjson

from proofboard.engine import limits
from proofboard.engine.analysis.figures import CASE_TEXT, Figure, tally_cases
from proofboard.engine.analysis.grid import Integers, read_integers
from proofboard.engine.analysis.groups import column_sql, evaluator_named, groups_of, ids_sql, text_sql
from proofboard.engine.analysis.intervals import Estimate
from proofboard.engine.analysis.paired import sums_of
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.analysis.summary import Summary, summarize
from proofboard.engine.errors import UserError
from proofboard.engine.runs.store import Run, each_run
from proofboard.engine.workspace import Workspace

_CASES_LOOKED_AT = 2000
_BINS = 10
_METER_STEPS = 10**9


def data_columns(run: Run) -> list[str]:
    """The data's columns that sort the cases into a few kinds, as the results name them."""
    found = []
    [last] = run.db.execute("SELECT ifnull(max(n), 0) FROM cases").fetchone()
    for node in run.layout.nodes:
        # Spread over the whole file, which may be sorted by the very column.
        query = "SELECT fields FROM cases WHERE source = ? AND n % ? = 0"
        cases = [orjson.loads(text) for [text] in run.db.execute(query, (node.id, last // _CASES_LOOKED_AT + 1))]
        for column in node.shape.columns if node.shape else ():
            if 1 < len({case.get(column, "") for case in cases}) <= min(limits.BREAKDOWN_VALUES, len(cases) / 2):
                found.append(f"{node.name}.{column}")
    return found


def rates_by(run: Run, evaluator: str, column: str, variant: str | None = None) -> list[Figure]:
    """A figure for each value of any column of the results and each target. Its selection names both."""
    node, value = evaluator_named(run, evaluator), text_sql(run, column)
    groups = [group for group in groups_of(run, node.name) if variant in (None, group.variant)]
    targets = list(dict.fromkeys(group.target for group in groups))
    source = f"scores JOIN rows ON rows.id = row WHERE grp IN {ids_sql(groups)}"
    cases = _of_few_kinds(run.db.execute(f"SELECT {value}, {CASE_TEXT} FROM {source} GROUP BY unit, 1"), column)
    tallies = tally_cases(cases, {group.id: [targets.index(group.target)] for group in groups})
    return [
        tallies[text, target].figure(Selection(node.name, variant, targets[target], column=column, value=text), node)
        for text, target in sorted(tallies)
    ]


def _of_few_kinds(cases: Iterable[tuple[str, str]], column: str) -> Iterator[tuple[str, str]]:
    values = set()
    for case in cases:
        values.add(case[0])
        if len(values) > limits.BREAKDOWN_VALUES:
            raise UserError(
                f"“{column}” has more than {limits.BREAKDOWN_VALUES} different values, too many to chart. "
                "Choose a column that sorts the cases into a few kinds."
            )
        yield case


@dataclass(frozen=True)
class ScoreBin:
    label: str
    """The score, or its range. Every target has the same labels."""
    rows: int
    selection: Selection


def score_distribution(run: Run, evaluator: str, variant: str | None = None) -> list[ScoreBin]:
    """By target, then from the lowest score up. A scale with few steps gets a bin for each."""
    node = evaluator_named(run, evaluator)
    groups = [group for group in groups_of(run, node.name) if variant in (None, group.variant)]
    source = f"scores JOIN groups ON groups.id = grp WHERE grp IN {ids_sql(groups)} AND score IS NOT NULL"
    scores = sorted(score for [score] in run.db.execute(f"SELECT DISTINCT score FROM {source} LIMIT {_BINS + 2}"))
    if len(scores) <= _BINS + 1:
        key, labels = "score", {score: f"{score:.3g}" for score in scores}
    else:
        ends = [*run.db.execute(f"SELECT min(score), max(score) FROM {source}").fetchone(), *node.score_range]
        low, width = min(ends), (max(ends) - min(ends)) / _BINS
        key = f"min({_BINS - 1}, CAST((score - ({low!r})) / {width!r} + 1e-9 AS INTEGER))"
        labels = {n: f"{low + n * width:.3g} to {low + (n + 1) * width:.3g}" for n in range(_BINS)}
    query = f"SELECT target, {key}, count(*), min(score), max(score) FROM {source} GROUP BY 1, 2"
    found = {(target, place): rest for target, place, *rest in run.db.execute(query)}
    bins = []
    for target in dict.fromkeys(group.target for group in groups):
        for place, label in labels.items():
            # An empty bin's range runs backwards, and so selects nothing.
            rows, least, most = found.get((target, place), (0, 1, 0))
            bins.append(ScoreBin(label, rows, Selection(node.name, variant, target, min_score=least, max_score=most)))
    return bins


@dataclass(frozen=True)
class Cost:
    """What one target's answers took. Each is the mean for one answer, and None where it is not known."""

    quality: Figure
    seconds: Estimate | None
    tokens: Estimate | None
    price: Estimate | None
    """In dollars, as paid when the answer was first given."""


def costs(run: Run, summary: Summary, evaluator: str) -> list[Cost]:
    """One for each target that made calls."""
    node = evaluator_named(run, evaluator)
    groups, upstream = groups_of(run, node.name), run.flow.upstream([node.id])
    meters = [_meter_sql(run, meter, upstream) for meter in ("seconds", "tokens", "price")]
    source = f"scores JOIN rows ON rows.id = row WHERE grp IN {ids_sql(groups)}"
    group_ids, units, *readings = read_integers(run, ["grp", "unit", *meters], source)
    found = []
    for target, figure in summary.evaluators[node.name].targets.items():
        own = np.isin(group_ids, [group.id for group in groups if group.target == target])
        means = [
            _mean_over_cases(units[known], values[known]) for values in readings for known in [own & (values >= 0)]
        ]
        if any(means):
            found.append(Cost(figure, *means))
    return found


def _meter_sql(run: Run, meter: str, among: set[str]) -> str:
    """The sum over these of a row's targets, as a whole number. It is -1 where none of them has a reading."""
    targets = [n for n in run.layout.nodes if n.group == "target" and n.id in among and meter in n.columns]
    if not (columns := [column_sql(run, f"{node.name}.{meter}") for node in targets]):
        return "-1"
    total = " + ".join(f"ifnull({column}, 0)" for column in columns)
    return f"iif(coalesce({', '.join(columns)}, NULL) ISNULL, -1, CAST(({total}) * {_METER_STEPS} + 0.5 AS INTEGER))"


def _mean_over_cases(units: Integers, values: Integers) -> Estimate | None:
    if not len(units):
        return None
    cases = np.unique(units, return_inverse=True)[1]
    means = np.bincount(cases, values / _METER_STEPS) / np.bincount(cases)
    return sums_of(means).estimate((means.min(), means.max()))


def trend(workspace: Workspace, run: Run, most: int = 30) -> list[Summary]:
    """This run and the finished runs of its flow before it, oldest first."""
    earlier = (
        summarize(other)
        for other in each_run(workspace)
        if other.id < run.id and other.about.flow_path == run.about.flow_path and other.progress.status == "finished"
    )
    return [*reversed(list(islice(earlier, most - 1))), summarize(run)]
