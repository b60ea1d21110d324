import re
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from proofboard.engine.models.calls import Asking
from proofboard.engine.models.local.agreement import Agreement, Claim
from proofboard.engine.models.local.catalog import MEANING_MODELS
from proofboard.engine.nodes.base import FIRST_PROMPT, Choice
from proofboard.engine.nodes.evaluator import AnswerEvaluator, Verdict
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting

if TYPE_CHECKING:
    from proofboard.engine.flow.placed import PlacedNode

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
        return "the answer says what is expected, in any words"

    def columns(self) -> Sequence[str]:
        return (*super().columns(), "reused")

    def waits(self) -> bool:
        return True

    def planned_calls(self, choice: Choice, placed: "PlacedNode") -> Sequence[str]:
        return [f"local/{_MODELS[self.size]}"]

    async def evaluate(self, row: Row) -> Verdict:
        answer, expected = self.answer(row).strip(), row.fill(self.expected).strip()
        if not expected:
            return Verdict(None, "Nothing is expected for this row.")
        if not answer:
            return Verdict(False, "The answer is empty.")
        if answer.removesuffix(".").casefold() == expected.removesuffix(".").casefold():
            return Verdict(True, "The answer is the expected text.")
        if missed := _missed_figure(answer, expected):
            return Verdict(False, f"The answer has other figures than the expected {missed}.")
        claim = Claim(str(row.value(FIRST_PROMPT) or ""), answer, expected)
        found = Agreement.of(await row.ask(claim.request(_MODELS[self.size]), Asking()))
        passage = textwrap.shorten(answer[found.start : found.end], 200, placeholder=" …")
        if found.supports >= self.pass_mark:
            return Verdict(True, f"Supported by: “{passage}”", found.supports)
        # In a passage about something else, the model sees contradictions that are not there.
        is_whole = found.end - found.start == len(answer)
        verb = "contradicts" if is_whole and found.contradicts > 0.5 else "does not clearly say"
        return Verdict(False, f"The answer {verb} what is expected.", found.supports)


def _missed_figure(answer: str, expected: str) -> str | None:
    """The model takes 12,354 for 12,345. Long figures are seldom reworded, so their digits are compared."""
    given, wanted = _long_figures(answer), _long_figures(expected)
    missed = [figure for digits, figure in wanted.items() if digits not in given]
    return missed[0] if missed and given.keys() - wanted.keys() else None


def _long_figures(text: str) -> dict[str, str]:
    figures = {re.sub(r"[.,]0{1,2}$|[.,]", "", figure): figure for figure in re.findall(r"\d+(?:[.,]\d+)*", text)}
    return {digits: figure for digits, figure in figures.items() if len(digits) >= 3}
