from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

from proofboard.engine.errors import CellError
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.models.calls import Message, Reply, Unfit
from proofboard.engine.nodes.base import WRITTEN, Choice, Fields, Step
from proofboard.engine.nodes.calling import Samples
from proofboard.engine.nodes.judging import Judging, built_in_problems
from proofboard.engine.nodes.matching import count_words, has_words, normalise
from proofboard.engine.nodes.phrases import quoted, shorten
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.scales import YES_NO
from proofboard.engine.nodes.settings import setting
from proofboard.engine.nodes.structured import as_text
from proofboard.engine.nodes.typed_fields import TypedField, instructions_for, read_fields, schema_for
from proofboard.engine.wording import count

_JUDGING = Judging(YES_NO)
_REPEATING: dict[str, Sequence[object]] = {"until": ["contains", "short_enough", "judge_says_yes"]}


@register
class Prompt(Samples, Step):
    """Asks a model anything about a row, and adds its reply as a column.

    The template may use any earlier column, so Prompts can be chained. The reply is in `text`. If you list fields, each
    becomes a column too, and a reply that does not fit them is asked for again with the reason. With a check, the model
    is told what is wrong and tries again; a reply that never passes is an error.
    """

    type_name = "prompt"
    title = "Prompt"

    model: str = setting("", "Model", widget="model", required=True)
    template: str = setting(
        "", "Template", "Such as “Summarise this in one line: {{response}}”.", widget="template", required=True
    )
    fields: list[TypedField] = setting([], "Fields", "Left empty, the reply is plain text.")
    system_prompt: str = setting("", "System prompt", widget="template", advanced=True)
    until: Literal["no_check", "contains", "short_enough", "judge_says_yes"] = setting(
        "no_check", "Repeat until", advanced=True
    )
    check: str = setting(
        "",
        "The check",
        "The words that the reply must contain, or the question for the judge.",
        widget="template",
        required=True,
        advanced=True,
        shown_when={"until": ["contains", "judge_says_yes"]},
    )
    most_words: int = setting(50, "Most words", advanced=True, shown_when={"until": ["short_enough"]}, ge=1)
    judge_model: str = setting(
        "",
        "Judge model",
        "Left blank, the same model.",
        widget="model",
        advanced=True,
        shown_when={"until": ["judge_says_yes"]},
    )
    rounds: int = setting(3, "Most rounds", advanced=True, shown_when=_REPEATING, ge=1, le=10)

    def summary(self) -> str:
        return shorten(self.template)

    def columns(self) -> Sequence[str]:
        return ("text", *(field.name for field in self.fields), *(["rounds"] if self.until != "no_check" else []))

    def roles(self) -> dict[str, str]:
        return {WRITTEN: "text"}

    def planned_calls(self, choice: Choice, placed: PlacedNode) -> Sequence[str]:
        return [self.model, *([self.judge_model or self.model] if self.until == "judge_says_yes" else [])]

    def problems(self, placed: PlacedNode) -> Iterator[str]:
        if any(not field.name.strip() for field in self.fields):
            yield "One of its fields has no name. Name it, or remove its line."
        if self.until == "judge_says_yes":
            yield from built_in_problems([self.judge_model or self.model, *self.fallback_models])

    async def run(self, row: Row) -> Fields:
        task = row.fill(self.template)
        told = "\n\n".join(filter(None, [row.fill(self.system_prompt).strip(), self._form]))
        messages = [*([Message(role="system", content=told)] if told else []), Message(role="user", content=task)]
        for round_number in range(1, self.rounds + 1):
            request = self.request(self.model, messages)
            request.schema = schema_for(self.fields) if self.fields else None
            fields = await self.ask(row, request, self._read)
            if self.until == "no_check":
                return fields
            if not (fault := await self._fault(row, task, fields["text"])):
                return fields | {"rounds": round_number}
            again = Message(role="user", content=f"That does not pass the check. {fault}\nReply again, in full.")
            messages = [*messages, Message(role="assistant", content=fields["text"]), again]
        raise CellError(
            f"No reply passed the check in {count(self.rounds, 'round')}. {fault} Allow more rounds, or ease the check."
        )

    def _read(self, reply: Reply) -> Fields:
        if self.fields:
            values = read_fields(self.fields, reply)
            return {"text": as_text(values)} | {name: _as_cell(value) for name, value in values.items()}
        if reply.cut_off or not reply.text.strip():
            raise Unfit("The reply is empty or unfinished.")
        return {"text": reply.text.strip()}

    async def _fault(self, row: Row, task: str, text: str) -> str:
        """Why the text does not pass the check; blank if it does."""
        if self.until == "short_enough":
            words = count_words(text)
            return f"It has {words} words, and may have at most {self.most_words}." if words > self.most_words else ""
        check = row.fill(self.check)
        if self.until == "contains":
            is_met = not check.strip() or has_words(normalise(text), normalise(check))
            return "" if is_met else f"It must contain “{check}”."
        opinion = await _JUDGING.ask(self, row, self.judge_model or self.model, check, {"task": task, "answer": text})
        return "" if opinion.mark == "yes" else f"Asked {quoted([check])}, a judge said no: {opinion.reason}"

    @cached_property
    def _form(self) -> str:
        return instructions_for(self.fields) if self.fields else ""


def _as_cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return as_text(value) if isinstance(value, list) else value
