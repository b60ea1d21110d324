"""A few rows to read in full, because a number alone does not show what went wrong."""

from dataclasses import dataclass

from proofboard.engine.analysis.effects import example_pairs
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.reports import paging, table
from proofboard.engine.reports.diff import Piece, word_diff
from proofboard.engine.reports.view import View
from proofboard.engine.runs.schema import MAIN_COLUMNS
from proofboard.engine.runs.store import Run

_SHOWN_CHARACTERS = 2000


@dataclass(frozen=True)
class Example:
    row: int
    case: str
    variant: str
    target: str
    prompt: str
    response: str
    expected: str
    reason: str


@dataclass(frozen=True)
class Change:
    """One case, before and after an augmentor changed its prompt."""

    before: Example
    after: Example

    @property
    def prompt(self) -> list[Piece]:
        return word_diff(self.before.prompt, self.after.prompt)


def changed_cases(run: Run, rows: Selection, most: int) -> list[Change]:
    """`rows` are those that an effect broke or improved."""
    pairs = example_pairs(run, rows, most)
    found = read_examples(run, rows.evaluator or "", [row for pair in pairs for row in pair])
    return [Change(found[before], found[after]) for before, after in pairs if before in found and after in found]


def failures(run: Run, evaluator: str, target: str, most: int) -> list[Example]:
    """Each from another case, and from all over the run, whose data may be sorted by kind."""
    ids = paging.find(run, View(Selection(evaluator, target=target, outcome="fail"))).ids.tolist()
    one_of_each_case = list({row // len(run.layout.lines): row for row in reversed(ids)}.values())[::-1]
    spread = one_of_each_case[:: max(1, len(one_of_each_case) // most)][:most]
    return list(read_examples(run, evaluator, spread).values())


def read_examples(run: Run, evaluator: str, ids: list[int]) -> dict[int, Example]:
    names = [*MAIN_COLUMNS, f"{evaluator}.reason"]
    return {row: Example(row, *map(_shortened, values)) for row, values in table.read_rows(run, names, ids).items()}


def _shortened(value: object) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]} […cut]"
