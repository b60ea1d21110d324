"""A view as SQL over `rows`. Users' text reaches SQLite only as parameters."""

import re
from dataclasses import dataclass
from functools import lru_cache

from proofboard.engine import limits
from proofboard.engine.analysis.groups import column_sql, evaluator_named, evaluators_of
from proofboard.engine.errors import UserError
from proofboard.engine.nodes.calling import METERS
from proofboard.engine.reports.view import Filter, View
from proofboard.engine.runs.schema import MAIN_COLUMNS, StoredLayout
from proofboard.engine.runs.store import Run

_PARTICULARS = re.compile(
    r"(?<=“)[^”]{25,}(?=”)|(?<![\w/.-])(?=[\w-]*\d)\w[\w-]{19,}|\b\d+\.\d+(?=\s?m?s)|(?<!-)\d[\d,]{3,}"
)
_SAME_LETTER = {"σ": "ς"}


@dataclass(frozen=True)
class Condition:
    sql: str
    values: tuple[object, ...] = ()


@lru_cache(maxsize=1024)
def cause_of(error: str) -> str:
    """An error without what differs from call to call: request ids, waits, sizes and long quotations."""
    return _PARTICULARS.sub("…", error)[:300]


def where(run: Run, view: View) -> Condition:
    selected, values = view.selection.condition(run)
    conditions = [Condition(selected, tuple(values)), *(_filter(run, one) for one in view.filters)]
    if view.only == "failures":
        named = view.selection.evaluator
        evaluators = [evaluator_named(run, named)] if named else evaluators_of(run)
        # Losing to a better answer is no failure, unless the run checks nothing else.
        checks = [node for node in evaluators if not node.contest] or evaluators
        conditions.append(_any([Condition(f"{column_sql(run, f'{node.name}.outcome')} = 'fail'") for node in checks]))
    if view.only == "errors" or view.cause:
        conditions.append(Condition("error IS NOT NULL"))
    if view.cause:
        run.db.create_function("cause_of", 1, lambda error: error and cause_of(error), deterministic=True)
        conditions.append(Condition("cause_of(error) = ?", (view.cause,)))
    if text := view.search.strip():
        conditions.append(_search(run.layout, text))
    return _joined(" AND ", conditions)


def order(run: Run, view: View, *, backwards: bool = False) -> str:
    """Numbers by value, also those held as text; then text; blanks last in both directions."""
    if not view.sort:
        return "id"
    name = column_sql(run, view.sort)
    value = f"CASE WHEN {_is_number(name)} THEN CAST({name} AS NUMERIC) ELSE nullif({name}, '') END"
    rest = "NULLS FIRST, id DESC" if backwards else "NULLS LAST, id"
    return f"{value} COLLATE NOCASE {'DESC' if view.descending != backwards else 'ASC'} {rest}"


def _is_number(name: str) -> str:
    # In this comparison SQLite reads text as a number only if all of it is one.
    return f"CAST({name} AS NUMERIC) = {name}"


def _search(layout: StoredLayout, text: str) -> Condition:
    """Not in the columns that we fill, or a search for "pass" or "no" would find nearly every row."""
    found = [_contains(f"c{position}", text) for position in range(len(MAIN_COLUMNS))]
    columns = ((node, field) for node in layout.nodes for field in node.columns)
    for position, (node, field) in enumerate(columns, len(MAIN_COLUMNS)):
        if node.shape or field not in (*METERS, "outcome", "score"):
            # Seeing that a long text is the one in a main column is far quicker than searching it again.
            roles = node.shape.roles if node.shape else {field: field}
            copies = [MAIN_COLUMNS.index(role) for role in MAIN_COLUMNS if roles.get(role) == field]
            new = [Condition(f"c{position} IS NOT c{main}") for main in copies] or [Condition(f"c{position} NOTNULL")]
            found.append(_joined(" AND ", [*new, _contains(f"c{position}", text)]))
    return _any(found)


def _filter(run: Run, one: Filter) -> Condition:
    name, text = column_sql(run, one.column), one.value.strip()
    match one.test:
        case "contains":
            return _contains(name, text)
        case "is" | "is not":
            same = _any([_matches(name, text, anywhere=False), Condition(f"{name} = ?", (_number(text),))])
            return same if one.test == "is" else Condition(f"({same.sql}) IS NOT 1", same.values)
        case "is at least" | "is at most":
            if (number := _number(text)) is None:
                raise UserError(f"“{one.value}” is not a number. Type one such as 0.5, or filter with “contains”.")
            sign = ">=" if one.test == "is at least" else "<="
            return Condition(f"{_is_number(name)} AND CAST({name} AS NUMERIC) {sign} ?", (number,))
        case "is blank" | "is not blank":
            return Condition(f"trim(coalesce({name}, '')) {'=' if one.test == 'is blank' else '!='} ''")


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _contains(name: str, text: str) -> Condition:
    return _matches(name, text, anywhere=True)


def _matches(name: str, text: str, *, anywhere: bool) -> Condition:
    """Whatever the letter case. LIKE is quick but knows only ASCII's cases, so GLOB checks the other letters."""
    if len(text) > limits.SEARCH_CHARACTERS:
        raise UserError(f"Search for a shorter piece of text: at most {limits.SEARCH_CHARACTERS:,} characters.")
    like, glob = "", ""
    for letter in text:
        forms = {letter, letter.lower(), letter.upper(), letter.casefold(), letter.upper().lower()}
        cases = "".join(sorted(form for form in forms if len(form) == 1))
        cases += "" if letter.isascii() else _SAME_LETTER.get(letter.casefold(), "")
        like += "_" if len(cases) > 1 and not letter.isascii() else f"\\{letter}" if letter in "%_\\" else letter
        glob += f"[{cases}]" if len(cases) > 1 or letter in "*?[" else letter
    if anywhere:
        like, glob = f"%{like}%", f"*{glob}*"
    rough = Condition(f"{name} LIKE ? ESCAPE '\\'", (like,))
    return rough if text.isascii() else _joined(" AND ", [rough, Condition(f"{name} GLOB ?", (glob,))])


def _any(conditions: list[Condition]) -> Condition:
    return _joined(" OR ", conditions) if conditions else Condition("0")


def _joined(word: str, conditions: list[Condition]) -> Condition:
    if len(conditions) > 100:  # SQLite nests a chain, and only 1,000 deep.
        conditions = [_joined(word, conditions[start : start + 100]) for start in range(0, len(conditions), 100)]
    values = tuple(value for condition in conditions for value in condition.values)
    return Condition(word.join(f"({condition.sql})" for condition in conditions), values)
