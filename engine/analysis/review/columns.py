"""Labels that are already in a column of the results."""

import math

from proofboard.engine.analysis.groups import text_sql
from proofboard.engine.errors import UserError
from proofboard.engine.runs.schema import StoredNode
from proofboard.engine.runs.store import Run

_PASSES = ("true", "yes", "y", "pass", "passed", "correct")
_FAILS = ("false", "no", "n", "fail", "failed", "incorrect")
_WORDS = dict.fromkeys(_PASSES, True) | dict.fromkeys(_FAILS, False)
_ROWS_LOOKED_AT = 2000


def label_columns(run: Run, evaluator: StoredNode) -> list[str]:
    """The data's columns, those that look like labels first, and then the other evaluators' outcomes."""
    nodes = run.layout.nodes
    data = [f"{node.name}.{column}" for node in nodes if node.shape for column in node.columns]
    others = [f"{node.name}.outcome" for node in nodes if node.group == "evaluator" and node.id != evaluator.id]

    def unlike_labels(column: str) -> tuple[bool, bool, bool]:
        query = f"SELECT DISTINCT * FROM (SELECT {text_sql(run, column)} FROM rows LIMIT {_ROWS_LOOKED_AT})"
        values = {_value(text) for [text] in run.db.execute(query) if text.strip()}
        return not values or None in values, len(values) < 2, not values <= {0, 1}

    return [*sorted(data, key=unlike_labels), *others]


def read_labels(run: Run, column: str) -> dict[str, bool | float]:
    """What each of a column's texts means. Blank ones are no labels."""
    no_labels = ("", "error", "unscored")
    labels = {}
    for [text] in run.db.execute(f"SELECT DISTINCT {text_sql(run, column)} FROM rows"):
        if text.strip() not in no_labels:
            if (value := _value(text)) is None:
                raise UserError(
                    f"“{column}” holds “{text[:60]}”, which is not a label. Choose a column of true and false, yes and "
                    "no, pass and fail, 1 and 0, or scores; leave a cell blank where there is no label."
                )
            labels[text] = value
    if {*labels.values()} <= {0, 1}:
        return {text: bool(value) for text, value in labels.items()}
    if words := [text for text, value in labels.items() if isinstance(value, bool)]:
        raise UserError(f"“{column}” mixes scores with words such as “{words[0]}”. Use only one kind of label.")
    return labels


def _value(text: str) -> bool | float | None:
    if (word := text.strip().casefold()) in _WORDS:
        return _WORDS[word]
    try:
        return number if math.isfinite(number := float(word.replace(",", "."))) else None
    except ValueError:
        return None
