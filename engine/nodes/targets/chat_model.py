import hashlib
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Annotated

from pydantic import Field

from proofboard.engine import limits
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.models.calls import Message, Reply
from proofboard.engine.nodes.base import CUT_OFF, Choice, Fields
from proofboard.engine.nodes.calling import Samples
from proofboard.engine.nodes.conversation import Converses
from proofboard.engine.nodes.phrases import model_names
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import Texts, setting, texts_in

_Compared = Annotated[Texts, Field(max_length=limits.COMPARED_IN_TARGET)]


@register
class ChatModel(Samples, Converses):
    """Sends each prompt to one or more models.

    Every model is tried with every system prompt, and each pair is a target of its own in the results. The column
    `cut off` marks a response that the token cap ended early.
    """

    type_name = "chat_model"
    title = "Chat model"

    models: _Compared = setting([], "Models", "Pick several to compare them.", widget="model", required=True)
    system_prompt: str = setting(
        "", "System prompt", "The model's instructions: who it is and what it knows.", widget="template"
    )
    more_system_prompts: _Compared = setting(
        [], "System prompts to compare", "Results call them prompt 2, prompt 3 and so on.", widget="template"
    )
    repeats: int = setting(
        1, "Repeats", "Ask each prompt several times to see how steady the answers are.", ge=1, le=100
    )
    message: str = setting(
        "{{prompt}}", "Message", "What is sent as the user's turn.", widget="template", required=True, advanced=True
    )

    def summary(self) -> str:
        counts = {"system prompts": len(self._system_prompts), "repeats": self.repeats}
        parts = [model_names(self.models), *(f"{count} {what}" for what, count in counts.items() if count > 1)]
        return " · ".join(filter(None, parts))

    def columns(self) -> Sequence[str]:
        return (*super().columns(), "thinking", CUT_OFF, *(["repeat"] if self.repeats > 1 else []))

    def choices(self) -> Sequence[Choice]:
        several = len(self._system_prompts) > 1
        return [
            Choice(f"{model}{key}#{repeat}", f"{model}, prompt {number}" if several else model, (model, text), repeat)
            for model in texts_in(self.models)
            for number, (key, text) in enumerate(self._system_prompts.items(), 1)
            for repeat in range(self.repeats)
        ]

    def planned_calls(self, choice: Choice, placed: PlacedNode) -> Sequence[str]:
        return self.calls_in_conversation(choice.value[0], placed)

    def instructions(self, row: Row, placed: PlacedNode) -> str:
        return row.fill(row.choice_of(placed).value[1])

    async def run(self, row: Row) -> Fields:
        model, system_prompt = row.choice.value
        told = row.fill(system_prompt)
        system = [Message(role="system", content=told)] if told.strip() else []
        # A fallback holds the whole conversation anew, so that no transcript mixes two models.
        fields = await self.with_fallbacks(row, model, partial(self._talk, row, system, row.fill(self.message)))
        return fields | {"repeat": row.choice.repeat + 1} if self.repeats > 1 else fields

    async def _talk(self, row: Row, system: list[Message], opening: str, model: str) -> Fields:
        async def answer(turns: list[Message]) -> Reply:
            return await row.ask(self.request(model, system + turns), self.asking())

        row.replies.clear()
        reply, fields = await self.converse(row, opening, answer)
        if reply.thinking:
            fields["thinking"] = reply.thinking
        if any(turn.cut_off for turn in row.replies):
            fields[CUT_OFF] = "yes"
        return fields

    @cached_property
    def _system_prompts(self) -> dict[str, str]:
        """By what each adds to a row's identity."""
        more = [text for text in texts_in(self.more_system_prompts) if text != self.system_prompt]
        return {"": self.system_prompt} | {f"|{hashlib.sha256(text.encode()).hexdigest()[:12]}": text for text in more}
