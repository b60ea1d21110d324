"""What all evaluators share: a verdict, and the choice of what is scored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from proofboard.engine.errors import CellError
from proofboard.engine.names import fold
from proofboard.engine.nodes.base import ANSWER, EXPECTED, EXTRACTED, RESPONSE, WRITTEN, Fields, Node, RowMaker
from proofboard.engine.nodes.phrases import shorten
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting

if TYPE_CHECKING:
    from proofboard.engine.flow.placed import PlacedNode

Outcome = Literal["pass", "fail", "error", "unscored"]

NO_ANSWER = "There is no answer: the response is blank, or nothing could be extracted from it."
NO_EXPECTED_COLUMN = (
    "It needs the expected answer, and the data has none. Choose an expected column in the Dataset, "
    "or type the expected text here."
)
NOTHING_EXPECTED = "Nothing is expected for this row."


@dataclass(slots=True)
class Verdict:
    passed: bool | None
    """None where there was nothing to check."""
    reason: str = ""
    score: float | None = None
    """Left out, it is 1 for a pass and 0 for a fail."""
    more: Fields = field(default_factory=dict)

    def fields(self) -> Fields:
        if self.passed is None:
            return {"outcome": "unscored", "score": self.score, "reason": self.reason, **self.more}
        score = int(self.passed) if self.score is None else self.score
        return {"outcome": "pass" if self.passed else "fail", "score": score, "reason": self.reason, **self.more}


class Evaluator(Node):
    group = "evaluator"

    def pass_rule(self) -> str:
        """What counts as a pass, to follow the words "Passes when"."""
        raise NotImplementedError

    def pass_rule_in(self, placed: "PlacedNode") -> str:
        """The pass rule, which also names the step whose output is scored in place of the response."""
        if ANSWER not in self.needs():
            return self.pass_rule()
        passed = {node for maker in placed.ancestors if isinstance(maker.node, RowMaker) for node in maker.ancestors}
        near = [node for node in placed.ancestors if node not in passed]
        roles = [EXTRACTED] if any(RESPONSE in node.roles for node in near) else [EXTRACTED, WRITTEN]
        steps = [f"{node.name}.{node.roles[role]}" for node in near for role in roles if role in node.roles]
        return f"{self.pass_rule()} (scoring {steps[-1]})" if steps else self.pass_rule()

    def score_range(self) -> tuple[float, float]:
        """The worst score and the best."""
        return (0, 1)

    def columns(self) -> Sequence[str]:
        return ("outcome", "score", "reason")

    def problems(self, placed: "PlacedNode") -> Iterable[str]:
        # Swap and Equals have a column of this name even where the data has no expected answers.
        holders = {
            earlier.node.group
            for earlier in placed.ancestors
            if EXPECTED in (*earlier.roles, *map(fold, earlier.columns))
        }
        if holders and holders <= {"augmentor", "evaluator"} and EXPECTED in map(fold, self.needs()):
            yield NO_EXPECTED_COLUMN

    async def evaluate(self, row: Row) -> Verdict:
        raise NotImplementedError

    async def run(self, row: Row) -> Fields:
        return (await self.evaluate(row)).fields()


class AnswerEvaluator(Evaluator):
    """Scores one text of a row."""

    value: str = setting(
        "",
        "What to score",
        "Left blank, it is the response, or the value of an Extract that comes after the target.",
        widget="template",
        advanced=True,
    )

    def needs(self) -> Iterable[str]:
        return [*super().needs(), *([] if self.value.strip() else [ANSWER])]

    @property
    def subject(self) -> str:
        """What it scores, for a pass rule."""
        return shorten(self.value, 40) or "the answer"

    def answer(self, row: Row) -> str:
        return row.fill(self.value) if self.value.strip() else row.text(ANSWER)


class Contest(Evaluator):
    """Scores rows against each other: those of one case, variant and repeat that differ in the target.

    A win is a pass, a loss is a fail, and a tie is unscored with a score. `planned_calls` is asked once for each set
    of rivals, with their number as the choice's value.
    """

    async def compare(self, rivals: Sequence[Row]) -> Sequence[Verdict | CellError]:
        """One result for each rival. There may be only one, where a filter dropped the others."""
        raise NotImplementedError
