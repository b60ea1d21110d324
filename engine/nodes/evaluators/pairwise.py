from collections.abc import Iterable, Sequence
from itertools import combinations

from proofboard.engine.errors import CellError
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.nodes.base import ANSWER, EXPECTED, Choice
from proofboard.engine.nodes.calling import AsksModels
from proofboard.engine.nodes.conversation import transcript_of
from proofboard.engine.nodes.evaluator import Contest, Verdict
from proofboard.engine.nodes.judging import Judging, built_in_problems, every_one_of, question_of
from proofboard.engine.nodes.phrases import model_names, quoted, shorten
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.scales import Categories
from proofboard.engine.nodes.settings import setting

_JUDGING = Judging(
    Categories(("A", "B", "tie")),
    'Two answers are compared. Their order means nothing. The verdict names the better one, or is "tie".',
    also_called=("winner",),
)
_POINTS = {"A": 1.0, "tie": 0.5, "B": 0.0}
_CRITERIA = (
    "Which answer is more helpful?",
    "Which answer is more accurate?",
    "Which answer is clearer?",
    "Which answer is more polite?",
)


@register
class Pairwise(AsksModels, Contest):
    """Has a model pick the better answer among two or more targets.

    Each pair is judged in both orders, and is a tie unless both agree, so position cannot decide. The score is the
    share of its pairs that a target won, with a tie as half. Among several targets, the highest score wins.
    """

    type_name = "pairwise"
    title = "Pairwise"

    model: str = setting("", "Judge model", "The built-in model is too small to judge.", widget="model", required=True)
    criterion: str = setting(
        _CRITERIA[0], "Question", "The answer that it picks wins.", widget="template", options=_CRITERIA, required=True
    )
    show_expected: bool = setting(False, "Show the expected answer", advanced=True)

    def summary(self) -> str:
        return " · ".join(filter(None, [shorten(self.criterion), model_names([self.model])]))

    def pass_rule(self) -> str:
        return f"the answer wins {quoted([self.criterion])} in both orders"

    def columns(self) -> Sequence[str]:
        return (*super().columns(), "result")

    def needs(self) -> Iterable[str]:
        return [*super().needs(), ANSWER, *([EXPECTED] if self.show_expected else [])]

    def planned_calls(self, choice: Choice, placed: PlacedNode) -> Sequence[str]:
        return [self.model] * (choice.value * (choice.value - 1))

    def problems(self, placed: PlacedNode) -> Iterable[str]:
        return [*super().problems(placed), *built_in_problems(self.settings_with("model"))]

    async def compare(self, rivals: Sequence[Row]) -> Sequence[Verdict | CellError]:
        answered = [row for row in rivals if row.value(ANSWER) is not None]
        if len(answered) < 2:
            return [Verdict(None, "There is no other target's answer to compare it with.") for _ in rivals]
        points = dict.fromkeys(answered, 0.0)
        reasons: dict[Row, list[str]] = {row: [] for row in answered}
        pairs = list(combinations(answered, 2))
        for (one, other), (won, reason) in zip(pairs, await every_one_of(self._duel(*p) for p in pairs), strict=True):
            for row, rival, share, letter in ((one, other, won, "A"), (other, one, 1 - won, "B")):
                points[row] += share
                reasons[row].append(f"As {letter}, against {rival.target}: {reason}")
        leaders = [row for row in answered if points[row] == max(points.values())]

        def verdict(row: Row) -> Verdict:
            if row not in points:
                return Verdict(None, "This row has no response.")
            result = "loss" if row not in leaders else "win" if len(leaders) == 1 else "tie"
            passed = None if result == "tie" else result == "win"
            return Verdict(passed, "\n".join(reasons[row]), points[row] / (len(answered) - 1), {"result": result})

        return list(map(verdict, rivals))

    async def _duel(self, one: Row, other: Row) -> tuple[float, str]:
        """The first one's points, and why."""
        first, second = _shown(one), _shown(other)
        if not (first and second):
            return 0.5 + (bool(first) - bool(second)) / 2, "A blank answer loses to any other."
        material, question = question_of(one), one.fill(self.criterion)
        if self.show_expected and (expected := one.text(EXPECTED)):
            material["expected_answer"] = expected
        forward, backward = await every_one_of(
            _JUDGING.ask(self, one, self.model, question, material | {"answer_A": a, "answer_B": b})
            for a, b in ((first, second), (second, first))
        )
        if (won := _POINTS[str(forward.mark)]) != 1 - _POINTS[str(backward.mark)]:
            return 0.5, "The judge's choice changed with the order of the answers."
        return won, forward.reason


def _shown(row: Row) -> str:
    answer = row.text(ANSWER).strip()
    return (answer and row.value(ANSWER) == row.value("response") and transcript_of(row)) or answer
