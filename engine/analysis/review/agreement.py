"""How far an evaluator agrees with labels, and its pass rate once its mistakes are allowed for."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from proofboard.engine.analysis.intervals import Estimate, Sums, Z
from proofboard.engine.analysis.paired import Floats
from proofboard.engine.wording import count

_ADDED = 1
_LABELS_FOR_WORDS = 20
_KAPPA_WORDS = (
    (0.8, "very good"),
    (0.6, "good"),
    (0.4, "moderate"),
    (0.2, "weak"),
    (-math.inf, "about chance or worse"),
)


class Judgement(NamedTuple):
    """One row as the evaluator saw it and as it was labelled."""

    row: int
    case: str
    passed: bool
    score: float | None
    label_passed: bool
    label_score: float | None = None


@dataclass(frozen=True)
class Agreement:
    table: Counter[tuple[bool, bool]]
    """Rows by whether the evaluator passed them and whether the label does."""
    share: Estimate
    kappa: float | None
    """Cohen's. None where both sides gave every row the same outcome, so that chance alone would agree."""
    rank_correlation: float | None
    """Spearman's, where the labels are scores and both sides vary."""

    @property
    def rows(self) -> int:
        return self.table.total()

    def sentence(self, evaluator: str) -> str:
        lenient, strict = self.table[True, False], self.table[False, True]
        text = f"{evaluator} agrees with {self.rows - lenient - strict:,} of {count(self.rows, 'label')}."
        if lenient or strict:
            text += f" It passed {count(lenient, 'row')} labelled as a fail, and failed {strict:,} labelled as a pass."
        if self.kappa is None:
            text += " All have the same outcome, so label more to see whether it can tell good answers from bad."
        return text

    @property
    def kappa_in_words(self) -> str:
        if self.kappa is None:
            return "needs both outcomes"
        if self.rows < _LABELS_FOR_WORDS:
            return "too few labels to say"
        return next(words for least, words in _KAPPA_WORDS if round(self.kappa, 2) >= least)


def agreement_of(judgements: Sequence[Judgement]) -> Agreement | None:
    if not (rows := len(judgements)):
        return None
    table = Counter((one.passed, one.label_passed) for one in judgements)
    agreed = table[True, True] + table[False, False]
    passes, labelled_passes = table[True, True] + table[True, False], table[True, True] + table[False, True]
    by_chance = (passes * labelled_passes + (rows - passes) * (rows - labelled_passes)) / rows
    kappa = (agreed - by_chance) / (rows - by_chance) if by_chance < rows else None
    share = Sums.of_share(agreed, rows, len({one.case for one in judgements})).estimate()
    assert share
    scores = [(one.score, one.label_score) for one in judgements if None not in (one.score, one.label_score)]
    return Agreement(table, share, kappa, _rank_correlation(np.array(scores, dtype=np.float64).reshape(-1, 2)))


def corrected_rate(rate: Estimate, sample: Sequence[Judgement]) -> Estimate | None:
    """The evaluator's passes and its fails each count by the share of them that a random sample's labels pass."""
    if not sample:
        return None
    value = middle = variance = 0.0
    shares = []
    for passed, weight in ((True, rate.value), (False, 1 - rate.value)):
        part = [one for one in sample if one.passed == passed]
        passes = sum(one.label_passed for one in part)
        share, error = Sums.of_share(passes, len(part), len({one.case for one in part})).steadied((0, 1), _ADDED)
        value += weight * (passes / len(part) if part else passed)
        middle += weight * share
        variance += (weight * error) ** 2
        shares.append(share)
    # The evaluator's own rate is uncertain too, and that matters as far as its verdict tells anything.
    slope, spread = shares[0] - shares[1], Z * Z * variance
    below, above = (slope * (end - rate.value) for end in (rate.low, rate.high)[:: 1 if slope > 0 else -1])
    low, high = middle - math.sqrt(spread + below**2), middle + math.sqrt(spread + above**2)
    return Estimate(value, max(0, min(value, low)), min(1, max(value, high)))


def _rank_correlation(pairs: Floats) -> float | None:
    if len(pairs) < 3 or not np.ptp(pairs, axis=0).all():
        return None
    from scipy.stats import spearmanr

    return float(spearmanr(pairs).statistic)
