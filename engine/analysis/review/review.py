"""A review of one evaluator's verdicts on one target in one run."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from proofboard.engine import limits
from proofboard.engine.analysis.groups import evaluator_named, text_sql
from proofboard.engine.analysis.intervals import Estimate
from proofboard.engine.analysis.review.agreement import Agreement, Judgement, agreement_of, corrected_rate
from proofboard.engine.analysis.review.columns import read_labels
from proofboard.engine.analysis.review.examples import examples_in, examples_now
from proofboard.engine.analysis.review.items import Item, Items
from proofboard.engine.analysis.review.labels import Label, Labels
from proofboard.engine.analysis.summary import summarize
from proofboard.engine.nodes.scales import usual_pass_mark
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count
from proofboard.engine.workspace import Workspace

_MOST_KEYS = 9


@dataclass(frozen=True)
class Assessment:
    agreement: Agreement | None
    """None until there is a label."""
    disagreements: list[Judgement]
    examples: int
    """Labelled rows that are left out of both, because the judge has them as examples."""
    rate: Estimate | None
    """The evaluator's own."""
    corrected: Estimate | None
    sampled: int
    """The labels that `corrected` rests on."""
    pass_mark: float | None
    """The score from which a label passes. None where the labels are passes and fails."""

    def notes(self) -> list[str]:
        notes = []
        if self.examples:
            notes.append(
                f"Left out of the agreement: {count(self.examples, 'row')} that the judge has as an example. "
                "Leaving out its mistakes flatters the figure, so run the flow again and label new rows."
            )
        if self.agreement and self.sampled < self.agreement.rows:
            notes.append(
                f"The corrected rate rests on {count(self.sampled, 'label')}, because the others are no longer a "
                "random sample of this run. Label more rows to narrow it."
            )
        return notes


def sample_of(run: Run, evaluator: str, target: str) -> list[Item]:
    """The rows to label, in order. It changes only with the run, so it can be remembered."""
    return Items(run, evaluator_named(run, evaluator), target).sample(limits.REVIEW_SAMPLE)


class Review:
    def __init__(self, workspace: Workspace, run: Run, evaluator: str, target: str) -> None:
        self.run, self.evaluator, self.target = run, evaluator_named(run, evaluator), target
        self.items = Items(run, self.evaluator, target)
        self.labels = Labels(workspace, run, self.evaluator)

    @property
    def scale(self) -> list[int]:
        """The scores to label with, lowest first. Empty where a label is a pass or a fail."""
        low, high = sorted(self.evaluator.score_range)
        fits_the_keys = 0 <= low < high - 1 < _MOST_KEYS and low % 1 == high % 1 == 0
        return list(range(int(low), int(high) + 1)) if fits_the_keys else []

    @cached_property
    def pass_mark(self) -> float:
        """Where the evaluator starts to pass: its setting, else the best quarter as far as the run bears that out."""
        spec, (worst, best) = self.run.flow.node(self.evaluator.id), self.evaluator.score_range
        if spec and isinstance(mark := spec.settings.get("pass_mark"), int | float):
            return mark
        sign = 1 if best > worst else -1
        query = f"""SELECT max(iif(outcome = 'fail', score * ?1, NULL)), min(iif(outcome = 'pass', score * ?1, NULL))
                    FROM scores WHERE {self.items.condition}"""
        failing, passing = self.run.db.execute(query, (sign,)).fetchone()
        mark = sign * usual_pass_mark(worst, best)
        if passing is not None and (mark > passing or (failing is not None and mark <= failing)):
            mark = passing
        return float(sign * mark)

    def give(self, item: Item, value: bool | float | None) -> None:
        """None skips the row."""
        with self.labels.changing() as labels:
            labels.pop(item.key, None)
            labels[item.key] = Label(case=item.case, value=value, rule=self.evaluator.pass_rule)

    def take_back(self, sample: list[Item]) -> None:
        """The label last given to a row of the sample."""
        keys = {item.key for item in sample}
        with self.labels.changing() as labels:
            labels.pop(next((key for key in reversed(labels) if key in keys), ""), None)

    def right_verdict(self, row: Judgement) -> bool | float:
        """The label as the judge is shown it: a score where it is on the judge's scale and means the same there."""
        score = row.label_score
        if score is None or score not in self.scale or self._passes(score, self.pass_mark) != row.label_passed:
            return row.label_passed
        return score

    def earlier_rules(self) -> list[str]:
        """What counted as a pass when labels were given, where that is not what counts now."""
        return sorted({label.rule for label in self.labels.read().values()} - {self.evaluator.pass_rule})

    def assess_labels(self, sample: list[Item]) -> Assessment:
        """Against the labels given here, in this run or in any other with the same answers."""
        labels, mark = self.labels.read(), self.pass_mark

        def judged(items: list[Item]) -> list[Judgement]:
            given = ((item, labels[item.key].value) for item in items if item.key in labels)
            return [
                self._judged(i.row, i.case, i.passed, i.score, value, mark) for i, value in given if value is not None
            ]

        # Labels further on are those of answers that happened not to change, which is no random sample.
        unbroken = list(takewhile(lambda item: item.key in labels, sample))
        # Nor are the rows from which the judge was taught: it would look better than it is.
        taught = examples_in(self.run.flow, self.evaluator)
        start = max((place for place, item in enumerate(unbroken, 1) if item.example in taught), default=0)
        labelled = self.items.of_cases({label.case for label in labels.values()})
        # Repeats with the same answer share a label, which counts once.
        once = {(item.key, item.passed): item for item in reversed(labelled)}
        return self._assess(judged(list(once.values())[::-1]), judged(unbroken[start:]), mark)

    def assess_column(self, column: str, pass_mark: float | None = None) -> Assessment:
        labels = read_labels(self.run, column)
        mark = self._mark_for(labels.values()) if pass_mark is None else pass_mark
        query = f"""SELECT row, c0, outcome = 'pass', score, {text_sql(self.run, column)}
                    FROM scores JOIN rows ON rows.id = row WHERE {self.items.condition}"""
        judgements = [
            self._judged(row, case, bool(passed), score, labels[text], mark)
            for row, case, passed, score, text in self.run.db.execute(query)
            if text in labels
        ]
        return self._assess(judgements, judgements, mark)

    def _mark_for(self, labels: Collection[bool | float]) -> float:
        """The evaluator's own, unless the labels are on another scale: then their best quarter passes."""
        worst, best = self.evaluator.score_range
        low, high = min(labels, default=best), max(labels, default=best)
        if min(worst, best) <= low and high <= max(worst, best):
            return self.pass_mark
        return usual_pass_mark(low, high) if best > worst else usual_pass_mark(high, low)

    def _judged(
        self, row: int, case: str, passed: bool, score: float | None, label: bool | float, mark: float
    ) -> Judgement:
        if isinstance(label, bool):
            return Judgement(row, case, passed, score, label)
        return Judgement(row, case, passed, score, self._passes(label, mark), label)

    def _passes(self, score: float, mark: float) -> bool:
        worst, best = self.evaluator.score_range
        return score >= mark if best > worst else score <= mark

    def _assess(self, judgements: list[Judgement], sample: list[Judgement], mark: float) -> Assessment:
        examples = self.items.rows_of_examples(examples_now(self.run, self.evaluator))
        counted = [one for one in judgements if one.row not in examples]
        figure = summarize(self.run).evaluators[self.evaluator.name].targets.get(self.target)
        rate = figure.rate if figure else None
        return Assessment(
            agreement_of(counted),
            disagreements=[one for one in counted if one.passed != one.label_passed],
            examples=len(judgements) - len(counted),
            rate=rate,
            corrected=rate and corrected_rate(rate, sample),
            sampled=len(sample),
            pass_mark=mark if any(one.label_score is not None for one in judgements) else None,
        )
