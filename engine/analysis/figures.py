"""Counts, rates and mean scores for any set of an evaluator's cells. It needs no heavy library."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from proofboard.engine.analysis.groups import ERROR, FAIL, OUTCOME_CODE, PASS, TIE, UNSCORED
from proofboard.engine.analysis.intervals import Estimate, Sums, bounds_json
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.runs.schema import StoredNode

_SCORE_STEPS = 10**9
_CASES_AT_ONCE = 20_000

# Whole numbers turn into text several times faster than fractions do.
CASE_TEXT = f"""group_concat(grp || ' ' || ({OUTCOME_CODE}) || ifnull(CAST(score * {_SCORE_STEPS} AS INTEGER), ''))"""
"""SQL on the scores of one case. Most cases come out like many others, so each such text is worked out once."""


@dataclass(frozen=True, slots=True)
class Figure:
    """Counts are of rows. A rate is the mean of the cases' own rates, and None where nothing is scored."""

    selection: Selection
    passed: int
    failed: int
    errors: int
    unscored: int
    cases: int
    """Those with a scored row."""
    rate: Estimate | None
    score: Estimate | None
    ties: int | None
    """Only in a contest, where they are part of `unscored`, and wins and losses are `passed` and `failed`."""
    win_rate: Estimate | None
    """Only in a contest. A tie counts as half a win."""

    @property
    def scored(self) -> int:
        return self.passed + self.failed

    @property
    def headline(self) -> Estimate | None:
        """The win rate in a contest, else the pass rate."""
        return self.rate if self.ties is None else self.win_rate

    def as_json(self) -> dict[str, Any]:
        counts = {"passed": self.passed, "failed": self.failed, "errors": self.errors, "unscored": self.unscored}
        found = counts | bounds_json("rate", self.rate) | {"cases": self.cases}
        found |= bounds_json("score", self.score, "score_")
        if self.ties is not None:
            found |= {"wins": self.passed, "ties": self.ties, "losses": self.failed}
            found |= bounds_json("win_rate", self.win_rate, "win_")
        return found


@dataclass(slots=True)
class Tally:
    outcomes: list[int] = field(default_factory=lambda: [0] * 5)
    rates: Sums = field(default_factory=Sums)
    points: Sums = field(default_factory=Sums)
    scores: Sums = field(default_factory=Sums)

    def add_case(self, cells: Sequence[str], times: int) -> None:
        """Each cell is its outcome's code, followed by its score."""
        counts = [0] * 5
        for cell in cells:
            counts[code := int(cell[0])] += 1
            self.outcomes[code] += times
        if scored := counts[PASS] + counts[FAIL]:
            self.rates.add(counts[PASS] / scored, times)
        if contested := scored + counts[TIE]:
            self.points.add((counts[PASS] + counts[TIE] / 2) / contested, times)
        if scores := [int(cell[1:]) for cell in cells if cell[1:]]:
            self.scores.add(sum(scores) / len(scores) / _SCORE_STEPS, times)

    def figure(self, selection: Selection, evaluator: StoredNode) -> Figure:
        counts, contest = self.outcomes, evaluator.contest
        return Figure(
            selection,
            passed=counts[PASS],
            failed=counts[FAIL],
            errors=counts[ERROR],
            unscored=counts[UNSCORED] + counts[TIE],
            cases=(self.points if contest else self.rates).cases,
            rate=self.rates.estimate(),
            score=self.scores.estimate(evaluator.score_range),
            ties=counts[TIE] if contest else None,
            win_rate=self.points.estimate() if contest else None,
        )


def tally_cases(
    cases: Iterable[tuple[str, str]], figures_of: Mapping[int, Sequence[int]]
) -> dict[tuple[str, int], Tally]:
    """From each case's heading and `CASE_TEXT`, a tally for every heading and figure.

    `figures_of` numbers the figures that each group of scores counts towards.
    """
    by_text = {str(group): figures for group, figures in figures_of.items()}
    tallies: dict[tuple[str, int], Tally] = defaultdict(Tally)
    for batch in _counted(iter(cases)):
        patterns: dict[tuple[str, int, tuple[str, ...]], int] = defaultdict(int)
        for (heading, text), times in batch.items():
            by_figure = defaultdict(list)
            for score in text.split(","):
                group, _, cell = score.partition(" ")
                for figure in by_text[group]:
                    by_figure[figure].append(cell)
            for figure, cells in by_figure.items():
                cells.sort()
                patterns[heading, figure, tuple(cells)] += times
        for (heading, figure, pattern), times in patterns.items():
            tallies[heading, figure].add_case(pattern, times)
    return dict(tallies)


def _counted(cases: Iterator[tuple[str, str]]) -> Iterator[Counter[tuple[str, str]]]:
    while batch := Counter(islice(cases, _CASES_AT_ONCE)):
        yield batch
