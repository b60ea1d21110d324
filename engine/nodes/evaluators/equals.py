from collections.abc import Sequence

from proofboard.engine.nodes.evaluator import NO_ANSWER, NOTHING_EXPECTED, Verdict
from proofboard.engine.nodes.matching import MatchesExpected, comparable, split_values
from proofboard.engine.nodes.phrases import quoted
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting

BETWEEN_EXPECTED = " | "


@register
class Equals(MatchesExpected):
    """Checks that the whole answer is the expected text.

    It suits labels and one-word answers. Letter case, spacing, bold type and a final full stop are forgiven. Of several
    expected values, “any” accepts each one, and “all” wants an answer that lists them in the same order.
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
        shown = {"compared": answer, "expected": BETWEEN_EXPECTED.join(values)}
        if not answer:
            return Verdict(False, NO_ANSWER, more=shown)
        if self.match == "all":
            passed = values == [answer] or self._lists(row, text, values)
        else:
            passed = (answer in values) == (self.match == "any")
        if passed and self.match != "none":
            return Verdict(True, more=shown | {"expected": answer})
        return Verdict(passed, "" if passed else self._why_not(answer, values), more=shown)

    def _lists(self, row: Row, text: str, values: list[str]) -> bool:
        """Whether the answer is a list of the values, or the expected list as it was typed."""
        if len(values) == 1 and "[" not in text and not self.separator:
            return False
        items = [item for item in split_values(text, self.separator or "\n") if item.strip()]
        typed, answer, *listed = (comparable(t, self.match_case) for t in (row.fill(self.expected), text, *items))
        return listed == values or answer == typed

    def _why_not(self, answer: str, values: list[str]) -> str:
        if self.match == "none":
            return f"It is {quoted([answer])}, which is forbidden."
        hint = " To accept one value alone, set “How many must match” to any." if answer in values else ""
        return f"It is {quoted([answer])}, not {quoted(values)}.{hint}"
