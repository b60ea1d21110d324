from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.nodes.evaluator import NO_ANSWER, AnswerEvaluator, Verdict
from proofboard.engine.nodes.matching import translation_warnings
from proofboard.engine.nodes.patterns import READY_MADE, TimedPattern
from proofboard.engine.nodes.phrases import quoted, shorten
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting


@register
class Pattern(AnswerEvaluator):
    """Looks for a pattern, such as an email address or an order number.

    Pick a ready-made one or write a regular expression. A search that takes more than a second is an error, and each
    such error leaves later rows less time.
    """

    type_name = "pattern"
    title = "Pattern"

    pattern: str = setting(
        "",
        "Pattern",
        r"Ready-made, or a regular expression such as ORD-\d{6}.",
        options=list(READY_MADE),
        required=True,
    )
    pass_when: Literal["found", "not_found", "whole_answer"] = setting("found", "Passes when it is")
    match_case: bool = setting(True, "Letter case matters", advanced=True)

    def summary(self) -> str:
        return shorten(self.pattern)

    def pass_rule(self) -> str:
        verb = {"found": "holds", "not_found": "does not hold", "whole_answer": "is"}[self.pass_when]
        return f"{self.subject} {verb} {self.pattern if self.pattern in READY_MADE else 'a match for the pattern'}"

    def problems(self, placed: PlacedNode) -> Iterable[str]:
        return [*super().problems(placed), *self._pattern.problems()]

    def warnings(self, placed: PlacedNode) -> Iterable[str]:
        return () if self.pattern in READY_MADE else translation_warnings(placed)

    async def evaluate(self, row: Row) -> Verdict:
        if not (answer := self.answer(row).strip()):
            return Verdict(False, NO_ANSWER)
        found = self._pattern.search(answer, whole=self.pass_when == "whole_answer")
        reason = f"Found {quoted([found[0]])}." if found else "It does not match the pattern."
        return Verdict(bool(found) != (self.pass_when == "not_found"), reason)

    @cached_property
    def _pattern(self) -> TimedPattern:
        return TimedPattern(self.pattern, self.match_case)
