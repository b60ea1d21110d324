from collections.abc import Sequence

from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.models.calls import Message, Request
from proofboard.engine.nodes.base import RESPONSE, Choice, Fields, Target
from proofboard.engine.nodes.calling import AsksModels
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import Texts, setting


@register
class ChatModel(AsksModels, Target):
    """Sends each prompt to one or more models."""

    type_name = "chat_model"
    title = "Chat model"

    models: Texts = setting([], "Models", widget="model", required=True)
    system_prompt: str = setting("", "System prompt", widget="template")
    message: str = setting("{{prompt}}", "Message", widget="template", required=True, advanced=True)
    repeats: int = setting(1, "Repeats", ge=1, le=100)

    def columns(self) -> Sequence[str]:
        return ("response",)

    def roles(self) -> dict[str, str]:
        return {RESPONSE: "response"}

    def choices(self) -> Sequence[Choice]:
        return [Choice(f"{model}#{n}", model, model, n) for model in self.models for n in range(self.repeats)]

    def planned_calls(self, choice: Choice, placed: PlacedNode) -> Sequence[str]:
        return [choice.value]

    async def run(self, row: Row) -> Fields:
        messages = [Message(role="system", content=row.fill(self.system_prompt))] if self.system_prompt else []
        messages.append(Message(role="user", content=row.fill(self.message)))
        return {"response": (await self.ask(row, Request(row.choice.value, messages))).text}
