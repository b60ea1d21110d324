"""Which rows stand behind a number."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, Self, get_args

from proofboard.engine.analysis.groups import SCORED, Group, column_sql, evaluator_named, groups_of, ids_sql, text_sql
from proofboard.engine.flow.route import ORIGINAL
from proofboard.engine.nodes.evaluator import Outcome
from proofboard.engine.runs.store import Run

Change = Literal["broke", "improved", "unstable", "stable"]
Condition = tuple[str, list[str | float]]

_REPEATS = {"stable": "repeats agree", "unstable": "repeats disagree"}
_REPEATED = f"""{SCORED} AND (unit, grp) IN (
    SELECT unit, grp FROM scores WHERE grp IN {{chosen}} AND {SCORED}
    GROUP BY unit, grp HAVING count(*) > 1 AND min(outcome) {{sign}} max(outcome))"""
_CHANGED = f"""outcome = '{{outcome}}' AND unit IN (
    SELECT unit FROM scores WHERE grp IN {{both}} AND {SCORED} GROUP BY unit
    HAVING avg(outcome = 'pass') FILTER (WHERE grp IN {{chosen}}) {{sign}}
           avg(outcome = 'pass') FILTER (WHERE grp NOT IN {{chosen}}))"""


@dataclass(frozen=True, slots=True)
class Selection:
    """None leaves a part open. With an evaluator, there is one row for each of its cells."""

    evaluator: str | None = None
    """Its name."""
    variant: str | None = None
    target: str | None = None
    outcome: Outcome | None = None
    """Without an evaluator: that of any evaluator, and `error` is an error in any node."""
    column: str | None = None
    """A column of the results, such as `Cases.topic`, that holds `value`."""
    value: str | None = None
    answer_column: str | None = None
    """For a confusion matrix: a second column, which holds `answer`, or else none of the values of `column`."""
    answer: str | None = None
    min_score: float | None = None
    max_score: float | None = None
    change: Change | None = None
    """`broke` is a variant's failing rows in the cases that do worse than under `baseline`, and `improved` its passing
    rows in those that do better. `stable` and `unstable` are the rows whose repeats agree and disagree."""
    baseline: str | None = None
    """The variant that `change` is measured against, where that is not the original."""

    def as_query(self) -> dict[str, str]:
        return {name: str(value) for name, value in asdict(self).items() if value is not None}

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        """Other parameters, and values that mean nothing here, are passed over."""
        words = {"outcome": get_args(Outcome), "change": get_args(Change)}
        given: dict[str, Any] = {}
        for name in (part.name for part in fields(cls) if part.name in query):
            if name.endswith("_score"):
                with suppress(ValueError):
                    given[name] = float(query[name])
            elif name not in words or query[name] in words[name]:
                given[name] = query[name]
        return cls(**given)

    def describe(self) -> str:
        """In a few words, to stand above the rows. Blank if it selects them all."""
        change = self.change and _REPEATS.get(self.change, f"{self.change} against {self.baseline or ORIGINAL}")
        parts = [": ".join(filter(None, (self.evaluator, change, self.outcome))), self.variant, self.target]
        if scores := [f"{score:g}" for score in dict.fromkeys((self.min_score, self.max_score)) if score is not None]:
            parts.append(f"score {' to '.join(scores)}")
        if self.column is not None:
            parts.append(f"{self.column} is “{self.value or ''}”")
        if self.answer_column is not None:
            parts.append(f"{self.answer_column} is {'something else' if self.answer is None else f'“{self.answer}”'}")
        return " · ".join(filter(None, parts))

    def condition(self, run: Run) -> Condition:
        """SQL for `SELECT ... FROM rows WHERE`, and its parameters. Raises `UserError` for a name the run lacks."""
        parts = self._on_rows(run) if self.evaluator is None else [self._on_scores(run, self.evaluator)]
        return _all_of([*parts, *self._on_columns(run)])

    def count(self, run: Run) -> int:
        condition, values = self.condition(run)
        return int(run.db.execute(f"SELECT count(*) FROM rows WHERE {condition}", values).fetchone()[0])

    def _on_columns(self, run: Run) -> list[Condition]:
        if self.column is None:
            return []
        column = text_sql(run, self.column)
        parts: list[Condition] = [(f"{column} = ?", [self.value or ""])]
        if self.answer_column is not None:
            answer, listed = text_sql(run, self.answer_column), f"SELECT {column} FROM rows WHERE {column} != ''"
            parts.append(
                (f"{answer} NOT IN ({listed})", []) if self.answer is None else (f"{answer} = ?", [self.answer])
            )
        return parts

    def _on_rows(self, run: Run) -> list[Condition]:
        named = (("variant", self.variant), ("target", self.target))
        parts: list[Condition] = [(f"{column_sql(run, name)} = ?", [v]) for name, v in named if v is not None]
        if self.outcome == "error":
            parts.append(("rows.error IS NOT NULL", []))
        elif self.outcome:
            parts.append(("rows.id IN (SELECT row FROM scores WHERE outcome = ?)", [self.outcome]))
        return parts

    def _on_scores(self, run: Run, evaluator: str) -> Condition:
        groups = [g for g in groups_of(run, evaluator_named(run, evaluator).name) if self.target in (None, g.target)]
        chosen = [group for group in groups if self.variant in (None, group.variant)]
        parts: list[Condition] = [(f"grp IN {ids_sql(chosen)}", [])]
        if self.change in _REPEATS:
            parts.append((_REPEATED.format(chosen=ids_sql(chosen), sign="=" if self.change == "stable" else "<"), []))
        elif self.change:
            parts.append((f"({' OR '.join(self._changed(group, groups) for group in chosen) or 0})", []))
        tests = (("outcome = ?", self.outcome), ("score >= ?", self.min_score), ("score <= ?", self.max_score))
        sql, values = _all_of(parts + [(test, [value]) for test, value in tests if value is not None])
        return f"rows.id IN (SELECT row FROM scores WHERE {sql})", values

    def _changed(self, group: Group, groups: list[Group]) -> str:
        baseline = [g for g in groups if (g.target, g.variant) == (group.target, self.baseline or ORIGINAL)]
        sign, outcome = ("<", "fail") if self.change == "broke" else (">", "pass")
        cases = _CHANGED.format(outcome=outcome, sign=sign, chosen=ids_sql([group]), both=ids_sql([group, *baseline]))
        return f"grp = {group.id} AND {cases}"


def _all_of(parts: list[Condition]) -> Condition:
    return " AND ".join(sql for sql, _ in parts) or "1", [value for _, values in parts for value in values]
