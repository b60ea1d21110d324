from proofboard.engine.nodes.evaluator import AnswerEvaluator, Verdict
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting


@register
class Equals(AnswerEvaluator):
    """Checks that the answer is the expected text."""

    type_name = "equals"
    title = "Equals"

    expected: str = setting("{{expected}}", "Expected", widget="template", required=True)

    def pass_rule(self) -> str:
        return "the answer is the expected text"

    async def evaluate(self, row: Row) -> Verdict:
        answer, expected = self.answer(row), row.fill(self.expected)
        if not expected.strip():
            return Verdict(None, "Nothing is expected for this row.")
        return Verdict(answer.strip().removesuffix(".").casefold() == expected.strip().removesuffix(".").casefold())
