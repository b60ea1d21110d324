from proofboard.engine.nodes.evaluator import NO_ANSWER, NOTHING_EXPECTED, Verdict
from proofboard.engine.nodes.matching import MatchesExpected, has_words, normalise
from proofboard.engine.nodes.phrases import quoted
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting


@register
class Contains(MatchesExpected):
    """Checks that the answer mentions the expected words, or avoids them.

    It matches whole words in any letter case: “art” is not found in “start”, nor “5” in “2.5”.
    """

    type_name = "contains"
    title = "Contains"

    whole_words: bool = setting(True, "Whole words only", "Off, “refund” is also found in “refunded”.", advanced=True)
    match_case: bool = setting(False, "Letter case matters", advanced=True)

    def pass_rule(self) -> str:
        return f"{self.subject} contains {self.wanted()}"

    async def evaluate(self, row: Row) -> Verdict:
        answer = normalise(self.answer(row), self.match_case)
        values = {words: value for value in self.expected_values(row) if (words := normalise(value, self.match_case))}
        if not values:
            return Verdict(None, NOTHING_EXPECTED)
        if not answer:
            return Verdict(False, NO_ANSWER)
        found = [has_words(answer, words) if self.whole_words else words in answer for words in values]
        passed = self.passes(found)
        present = passed != (self.match == "none")
        named = quoted(value for value, is_there in zip(values.values(), found, strict=True) if is_there == present)
        return Verdict(passed, f"It {'contains' if present else 'does not contain'} {named}.")
