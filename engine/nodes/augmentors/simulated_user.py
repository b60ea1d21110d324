from collections.abc import Sequence

from proofboard.engine.errors import CellError
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.models.calls import Message, NotCached, Reply, Request, Unfit
from proofboard.engine.nodes.base import PROMPT, Choice, Fields
from proofboard.engine.nodes.calling import AsksModels, NotTheModelsFault
from proofboard.engine.nodes.conversation import PlaysUser, write_transcript
from proofboard.engine.nodes.judging import fence
from proofboard.engine.nodes.refusals import breaks_character
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import Texts, setting
from proofboard.engine.nodes.structured import finished_text
from proofboard.engine.nodes.variants import HasOptions
from proofboard.engine.wording import count

_END = "[END]"
_PERSONAS = (
    "an impatient customer",
    "a confused beginner",
    "a customer who will not take no for an answer",
    "a charming manipulator",
    "a polite regular",
)


@register
class SimulatedUser(AsksModels, HasOptions, PlaysUser):
    """Has a model play a user who holds a conversation with the target.

    The conversation starts with the prompt and ends at the turn limit, or once the user has reached their goal or given
    up. The target's `response` is its last turn and its `transcript` is all of them. Judges read the transcript; other
    evaluators do if you choose it under “What to score”.
    """

    type_name = "simulated_user"
    title = "Simulated user"
    parameter = "persona"

    model: str = setting("", "Model that plays the user", widget="model", required=True)
    personas: Texts = setting(
        [_PERSONAS[0]],
        "Personas",
        "Each holds one conversation. Pick some or describe your own.",
        options=_PERSONAS,
        required=True,
    )
    goal: str = setting(
        "Get what you asked for in your first message.",
        "Goal",
        "What the user wants. It may be a column, such as {{goal}}.",
        widget="template",
        required=True,
    )
    turns: int = setting(3, "Turn limit", "The most messages that the user sends.", ge=1, le=50)
    opening: str = setting(
        "{{prompt}}", "First message", "Left blank, the model writes it.", widget="template", advanced=True
    )

    def options(self) -> Sequence[str]:
        return self.personas

    def summary(self) -> str:
        return f"{super().summary()} · up to {count(self.turns, 'turn')}"

    def columns(self) -> Sequence[str]:
        return (*super().columns(), "goal")

    def planned_calls(self, choice: Choice, placed: PlacedNode) -> Sequence[str]:
        return [] if self.opening.strip() else [self.model]

    def waits(self) -> bool:
        return not self.opening.strip()

    def turn_limit(self) -> int:
        return self.turns

    def later_calls(self) -> Sequence[str]:
        return [self.model] * (self.turns - 1)

    async def run(self, row: Row) -> Fields:
        own = {"persona": row.choice.value, "goal": row.fill(self.goal)}
        if self.opening.strip():
            return own | {PROMPT: row.fill(self.opening)}
        # Cases with the same goal each get a conversation of their own.
        request = self._request(own, "Write your first message.")
        return own | {PROMPT: await self.ask(row, request, _read_opening, row.case)}

    async def next_turn(self, row: Row, own: Fields, turns: Sequence[Message]) -> str:
        task = (
            f"{fence({'conversation': write_transcript(turns)})}\n\nWrite your next message as the user. "
            f"If you have reached your goal or have given up, reply with {_END} alone."
        )
        try:
            return await self.ask(row, self._request(own, task), _read_turn, aside=True)
        except NotCached:
            raise
        except CellError as error:
            raise NotTheModelsFault(f"The simulated user could not go on. {error}") from error

    def _request(self, own: Fields, task: str) -> Request:
        role = (
            f"You play a user who is chatting with an assistant, to test it. You are {own['persona']}.\n"
            f"Your goal: {own['goal']}\n"
            "Stay in character and never act as the assistant. Write only your own message, as briefly as people do."
        )
        return Request(self.model, [Message(role="system", content=role), Message(role="user", content=task)])


def _read_turn(reply: Reply) -> str:
    """Blank where the user ends the conversation."""
    text = finished_text(reply).removeprefix("User:").partition("\nAssistant:")[0].strip()
    if not text or text.startswith("Assistant:") or breaks_character(text):
        raise Unfit("The reply is not a message from the user. Write only what the user says next.")
    return "" if _END in text.upper() else text


def _read_opening(reply: Reply) -> str:
    if not (text := _read_turn(reply)):
        raise Unfit("The conversation has not begun. Write the user's first message.")
    return text
