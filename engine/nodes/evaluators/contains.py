import operator
from itertools import compress

from proofboard.engine.nodes.evaluator import NO_ANSWER, NOTHING_EXPECTED, Verdict
from proofboard.engine.nodes.matching import MatchesExpected, has_words, normalise, without_markdown
from proofboard.engine.nodes.phrases import quoted
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting


@register
class Contains(MatchesExpected):
    """Checks that the answer mentions the expected words, or avoids them.

    It matches whole words in any letter case: “art” is not found in “start”, nor “5” in “2.5”. It does not read
    for sense, so “no refund” contains “refund”. To compare numbers by value, use Number.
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
        holds, shown = has_words if self.whole_words else operator.contains, without_markdown(answer)
        found = [holds(answer, words) or (shown != answer and holds(shown, words)) for words in values]
        passed = self.passes(found)
        present = passed != (self.match == "none")
        named = quoted(compress(values.values(), found if present else map(operator.not_, found)))
        return Verdict(passed, f"It {'contains' if present else 'does not contain'} {named}.")
