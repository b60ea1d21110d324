from collections.abc import Sequence

from proofboard.engine.nodes.evaluator import NO_ANSWER, NOTHING_EXPECTED, Verdict
from proofboard.engine.nodes.matching import MatchesExpected, comparable, split_values
from proofboard.engine.nodes.phrases import quoted
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting


@register
class Equals(MatchesExpected):
    """Checks that the whole answer is the expected text.

    It suits labels and one-word answers. Letter case, spacing and a final full stop are forgiven. Of several expected
    values, “any” accepts each one, and “all” wants an answer that lists them in the same order.
    """

    type_name = "equals"
    title = "Equals"

    match_case: bool = setting(False, "Letter case matters", advanced=True)

    def pass_rule(self) -> str:
        return f"{self.subject} is {self.wanted()}"

    def columns(self) -> Sequence[str]:
        return (*super().columns(), "compared", "expected")

    async def evaluate(self, row: Row) -> Verdict:
        text = self.answer(row)
        answer = comparable(text, self.match_case)
        values = [comparable(value, self.match_case) for value in self.expected_values(row)]
        if not values:
            return Verdict(None, NOTHING_EXPECTED)
        shown = {"compared": answer, "expected": " | ".join(values)}
        if not answer:
            return Verdict(False, NO_ANSWER, more=shown)
        if self.match == "all":
            passed = values == [answer] or values == self._listed(text)
            passed = passed or answer == comparable(row.fill(self.expected), self.match_case)
        else:
            passed = (answer in values) == (self.match == "any")
        if passed and self.match != "none":
            return Verdict(True, more=shown | {"expected": answer})
        return Verdict(passed, "" if passed else self._why_not(answer, values), more=shown)

    def _listed(self, text: str) -> list[str]:
        return [
            comparable(item, self.match_case) for item in split_values(text, self.separator or "\n") if item.strip()
        ]

    def _why_not(self, answer: str, values: list[str]) -> str:
        if self.match == "none":
            return f"It is {quoted([answer])}, which is forbidden."
        hint = " To accept one value alone, set “How many must match” to any." if answer in values else ""
        return f"It is {quoted([answer])}, not {quoted(values)}.{hint}"
