from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Literal

from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.models.calls import Asking
from proofboard.engine.models.local.agreement import Agreement, Claim
from proofboard.engine.models.local.catalog import MEANING_MODELS
from proofboard.engine.nodes.base import FIRST_PROMPT, Choice
from proofboard.engine.nodes.evaluator import NO_ANSWER, NOTHING_EXPECTED, AnswerEvaluator, Verdict
from proofboard.engine.nodes.matching import comparable, translation_warnings
from proofboard.engine.nodes.numerals import numbers_in, show
from proofboard.engine.nodes.phrases import shorten
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting

_MODELS = dict(zip(("large", "small"), MEANING_MODELS, strict=True))


@register
class Meaning(AnswerEvaluator):
    """Checks that the answer says what is expected, in any words. Needs no key.

    A model on this computer decides whether the answer supports each sentence of the expected text. It reads English
    only, and does best with a short, whole sentence such as “Returns are free.” It does not notice extra claims, and it
    makes mistakes: read some of its verdicts before you rely on them.
    """

    type_name = "meaning"
    title = "Meaning"

    expected: str = setting("{{expected}}", "Expected", "What the answer must say.", widget="template", required=True)
    size: Literal["large", "small"] = setting(
        "large",
        "Model size",
        "Large is a download of 1.4 GB. Small is 0.3 GB and quicker, but makes clearly more mistakes.",
    )
    pass_mark: float = setting(
        0.7, "Pass mark", "Raise it for fewer wrong passes and more wrong fails.", advanced=True, ge=0.05, le=0.99
    )

    def pass_rule(self) -> str:
        return f"{self.subject} says what is expected, in any words"

    def columns(self) -> Sequence[str]:
        return (*super().columns(), "reused")

    def waits(self) -> bool:
        return True

    def planned_calls(self, choice: Choice, placed: PlacedNode) -> Sequence[str]:
        return [f"local/{_MODELS[self.size]}"]

    def warnings(self, placed: PlacedNode) -> Iterable[str]:
        return translation_warnings(placed)

    async def evaluate(self, row: Row) -> Verdict:
        answer, expected = self.answer(row).strip(), row.fill(self.expected).strip()
        if not expected:
            return Verdict(None, NOTHING_EXPECTED)
        if not answer:
            return Verdict(False, NO_ANSWER)
        if comparable(answer) == comparable(expected):
            return Verdict(True, "The answer is the expected text.")
        given, wanted = _long_figures(answer), _long_figures(expected)
        if wanted - given and given - wanted:
            return Verdict(False, f"The answer has {show(min(given - wanted))}, but not {show(min(wanted - given))}.")
        claim = Claim(str(row.value(FIRST_PROMPT) or ""), answer, expected)
        found = Agreement.of(await row.ask(claim.request(_MODELS[self.size]), Asking()))
        passage = shorten(answer[found.start : found.end], 200)
        if found.supports >= self.pass_mark:
            return Verdict(True, f"Supported by: “{passage}”", found.supports)
        # In a passage about something else, the model sees contradictions that are not there.
        is_whole = found.end - found.start == len(answer)
        verb = "contradicts" if is_whole and found.contradicts > 0.5 else "does not clearly say"
        return Verdict(False, f"The answer {verb} what is expected.", found.supports)


def _long_figures(text: str) -> set[Decimal]:
    """The model takes 12,354 for 12,345. Numbers of three digits or more are seldom reworded, so they are compared."""
    return {number for number in numbers_in(text, len(text)) if len(show(abs(number)).replace(".", "")) >= 3}
