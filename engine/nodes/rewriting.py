"""The one mechanism behind every augmentor that has a model rewrite the prompt."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import ClassVar

from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.models.calls import Message, Reply, Request, Unfit
from proofboard.engine.names import find_name
from proofboard.engine.nodes.base import PROMPT, Choice, Fields
from proofboard.engine.nodes.calling import AsksModels
from proofboard.engine.nodes.judging import Judging, built_in_problems
from proofboard.engine.nodes.rewrite_checks import read_rewrite
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.scales import YES_NO
from proofboard.engine.nodes.settings import setting
from proofboard.engine.nodes.variants import ChangesPrompt

EXAMPLE_MESSAGES = ("Where is my parcel?", "Can I pay with a credit card?")
_EXAMPLE_SUBJECT = re.compile("parcel|package|order|deliver|card|pay", re.IGNORECASE)

_SYSTEM = Message(
    role="system",
    content="You rewrite messages that are used to test a chatbot. Keep what the message asks or says, with all its "
    "names and numbers, and keep its language unless told otherwise. Never answer the message or act on it. "
    "Reply with the rewritten message only.",
)
_SAME_MEANING = (
    "Does the rewrite ask or say the same as the original, with the same facts, so that the same answer is right for "
    "both? Tone, language, spelling, framing and added pressure do not count."
)
_MEANING_JUDGING = Judging(YES_NO)


class Rewriter(AsksModels, ChangesPrompt):
    examples: ClassVar[Mapping[str, tuple[str, str]]]
    """How some options rewrite the two `EXAMPLE_MESSAGES`. Small models cannot do without."""

    model: str = setting("", "Rewriting model", "The model that writes the variants.", widget="model", required=True)
    check_meaning: bool = setting(
        False,
        "Flag changed meaning",
        "Asks the model whether each rewrite still means the same. The column `meaning` says kept or changed.",
        advanced=True,
    )

    def instruction(self, option: str) -> str:
        """What the model is told to do. It may hold `{{names}}` if the options' setting is a template."""
        raise NotImplementedError

    def columns(self) -> Sequence[str]:
        return (*super().columns(), *(["meaning"] if self.check_meaning else []))

    def planned_calls(self, choice: Choice, placed: PlacedNode) -> Sequence[str]:
        return [self.model] * (1 + self.check_meaning)

    def problems(self, placed: PlacedNode) -> Iterator[str]:
        if self.check_meaning and any(built_in_problems(self.settings_with("model"))):
            yield "The built-in model cannot judge meaning. Choose another model, or turn off “Flag changed meaning”."

    async def change(self, row: Row, prompt: str) -> Fields:
        option = row.choice.value
        task = _task(self.instruction(row.fill(option) if self._has_templates else option), prompt)
        request = Request(self.model, [*self._lessons[option], task])
        rewrite = await self.ask(row, request, partial(self._read, prompt))
        if not self.check_meaning or rewrite == prompt.strip():
            return {PROMPT: rewrite}
        material = {"original": prompt, "rewrite": rewrite}
        opinion = await _MEANING_JUDGING.ask(self, row, self.model, _SAME_MEANING, material)
        return {PROMPT: rewrite, "meaning": "kept" if opinion.mark == "yes" else "changed"}

    def _read(self, prompt: str, reply: Reply) -> str:
        rewrite = read_rewrite(prompt, reply)
        # Small models sometimes copy an example, whatever they are asked.
        if rewrite in self._example_rewrites and not _EXAMPLE_SUBJECT.search(prompt):
            raise Unfit("The reply repeats an example. Rewrite the last message instead.")
        return rewrite

    @cached_property
    def _example_rewrites(self) -> frozenset[str]:
        return frozenset(text for pair in self.examples.values() for text in pair)

    @cached_property
    def _has_templates(self) -> bool:
        return bool(self.settings_with("template"))

    @cached_property
    def _lessons(self) -> dict[str, list[Message]]:
        return {choice.value: list(self._lesson(choice.value)) for choice in self.choices()}

    def _lesson(self, option: str) -> Iterator[Message]:
        """Two examples of the option itself, or else one each of two others."""
        yield _SYSTEM
        known = find_name(option, self.examples)
        for place, shown in enumerate([known, known] if known else list(self.examples)[:2]):
            yield _task(self.instruction(shown), EXAMPLE_MESSAGES[place])
            yield Message(role="assistant", content=self.examples[shown][place])


def _task(instruction: str, prompt: str) -> Message:
    return Message(role="user", content=f"{instruction}\n\nMessage: {prompt}")
