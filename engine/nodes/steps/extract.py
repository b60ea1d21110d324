import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.nodes.base import ANSWER, EXTRACTED, Fields, Step
from proofboard.engine.nodes.matching import is_whole
from proofboard.engine.nodes.patterns import READY_MADE, TimedPattern
from proofboard.engine.nodes.phrases import quoted, shorten
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting
from proofboard.engine.nodes.structured import NOT_JSON, as_text, at_path, json_in, path_problems

_BOLD = re.compile(r"(?<![\w\s])\*\*|(?<!\w)\*\*(?!\s)|(?<!\s)\*\*(?!\w)")


@register
class Extract(Step):
    """Takes one part out of a response, for the evaluators after it to score.

    Fill in one of the three ways; if several are filled in, they apply in turn. Where nothing is found, `value` is
    blank, which fails every check: the target gave no answer in the form asked for.
    """

    type_name = "extract"
    title = "Extract"

    after: str = setting(
        "",
        "Text after a phrase",
        "Takes what follows its last occurrence, in any letter case.",
        options=("the answer is", "Answer:", "####"),
    )
    json_path: str = setting("", "Field of a JSON answer", "Such as intent or items[0].name.")
    pattern: str = setting(
        "",
        "Pattern",
        r"Ready-made, or a regular expression such as ORD-\d+. Takes its first match, or the first group in brackets.",
        options=list(READY_MADE),
    )
    first_line: bool = setting(False, "Only the first line", "Leaves out any explanation below it.", advanced=True)
    source: str = setting("", "Take it from", "Left blank, the response.", widget="template", advanced=True)

    def summary(self) -> str:
        ways = [self.after and f"after {quoted([self.after])}", self.json_path, self.pattern]
        return shorten(", then ".join(filter(None, [*ways, "the first line" if self.first_line else ""])))

    def columns(self) -> Sequence[str]:
        return ("value",)

    def roles(self) -> dict[str, str]:
        return {EXTRACTED: "value"}

    def needs(self) -> Iterable[str]:
        return super().needs() if self.source.strip() else [ANSWER]

    def problems(self, placed: PlacedNode) -> Iterator[str]:
        if not (self.after.strip() or self.json_path.strip() or self.pattern or self.first_line):
            yield "It does not say what to take. Fill in a phrase, a field or a pattern."
        yield from path_problems(self.json_path)
        yield from self._pattern.problems() if self.pattern else ()

    async def run(self, row: Row) -> Fields:
        text = row.fill(self.source) if self.source.strip() else row.text(ANSWER)
        if self.after.strip():
            text = self._after_phrase(text)
        if self.json_path.strip():
            field = None if (document := json_in(text)) is NOT_JSON else at_path(document, self.json_path)
            text = "" if field is None else as_text(field)
        if self.pattern:
            found = self._pattern.search(text)
            text = next((group for group in found.groups() if group is not None), found[0]) if found else ""
        return {"value": text.strip().partition("\n")[0].strip() if self.first_line else text.strip()}

    def _after_phrase(self, text: str) -> str:
        ends = (found.end() for found in self._phrase.finditer(text) if is_whole(text, *found.span()))
        # A colon after the phrase, and bold type around it or the answer, are not part of the answer.
        return _BOLD.sub("", text[max(ends, default=len(text)) :]).strip().lstrip(":：")

    @cached_property
    def _phrase(self) -> re.Pattern[str]:
        words = (re.escape(word).replace(":", r"(?:\*\*)?:") for word in self.after.split())
        return re.compile(r"\s+".join(words), re.IGNORECASE)

    @cached_property
    def _pattern(self) -> TimedPattern:
        return TimedPattern(self.pattern, match_case=True)
