"""The names that people give to the columns that matter."""

import re
from collections.abc import Iterable, Mapping, Sequence

from proofboard.engine.names import fold


def _names(*groups: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(fold(name + end) for name in group.split() for end in ("", "s")) for group in groups)


# In falling order of certainty. Names in one group are equally likely.
PROMPT_NAMES = _names(
    "prompt",
    "question input query instruction utterance user_input user_message user_prompt user_query customer_message",
    "text message request problem sentence",
)
EXPECTED_NAMES = _names(
    "expected expected_answer expected_output expected_response expected_result expected_value",
    "ground_truth correct_answer best_answer reference_answer gold_answer ideal_answer ideal gold",
    "answer target label expected_label expected_intent",
)
_KNOWN = frozenset().union(*PROMPT_NAMES, *EXPECTED_NAMES)
_USUAL_WORDS = _KNOWN.union(*_names("id topic category intent response reply context persona goal"))


def is_known_name(text: str) -> bool:
    return len(text) < 40 and fold(text) in _KNOWN


def is_usual_name(text: str) -> bool:
    """Also names such as “Customer question” and “topic”, which hardly any case has as a value."""
    words = re.findall(r"[^\W_]+", text[:60])
    return is_known_name(text) or (len(words) <= 3 and any(fold(word) in _USUAL_WORDS for word in words))


def likely_columns(columns: Iterable[str], names: tuple[frozenset[str], ...]) -> list[str]:
    """The columns that bear the most certain of the names. More than one means doubt."""
    folded = {column: fold(column) for column in columns}
    matches = ([column for column, name in folded.items() if name in group] for group in names)
    return next(filter(None, matches), [])


def wordiest_column(rows: Sequence[Mapping[str, str]], columns: Iterable[str]) -> str:
    """Where no name helps: the column with the most questions, else the first with sentences. Blank if none has."""
    texts = {column: [row[column].strip() for row in rows] for column in columns}
    wordy = [column for column, cells in texts.items() if 2 * sum(" " in cell for cell in cells) > len(cells)]
    return max(wordy, key=lambda column: sum(cell.endswith("?") for cell in texts[column]), default="")
