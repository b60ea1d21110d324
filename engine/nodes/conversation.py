"""How any target holds a conversation with a simulated user."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import takewhile

from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.models.calls import Message, Reply
from proofboard.engine.names import fold
from proofboard.engine.nodes.base import PROMPT, RESPONSE, Augmentor, Fields, Target
from proofboard.engine.nodes.row import Row

Answer = Callable[[list[Message]], Awaitable[Reply]]
"""Gives the target's reply to the turns so far, of which the last is the user's."""


class PlaysUser(Augmentor):
    """An augmentor whose rows the next target talks with."""

    def turn_limit(self) -> int:
        raise NotImplementedError

    def later_calls(self) -> Sequence[str]:
        """The models that it asks during a whole conversation."""
        raise NotImplementedError

    async def next_turn(self, row: Row, own: Fields, turns: Sequence[Message]) -> str:
        """What the user says next; blank to end. `row` is the target's, and `own` is this node's cell in it."""
        raise NotImplementedError


class Converses(Target):
    def columns(self) -> Sequence[str]:
        return ("response", "transcript")

    def roles(self) -> dict[str, str]:
        return {RESPONSE: "response"}

    def problems(self, placed: PlacedNode) -> Iterator[str]:
        # The data's own column holds the prompt as first written, so every variant would look harmless.
        sources = [source for source in placed.ancestors if source.shape]
        data = {fold(name) for s in sources for column in s.columns for name in (column, f"{s.name}.{column}")}
        if set(map(fold, self.needs())) <= data - {PROMPT}:
            for changer in _since_last_target(placed.ancestors):
                if PROMPT in changer.roles and not changer.shape and not isinstance(changer.node, PlaysUser):
                    yield f"It would never send the prompts that “{changer.name}” changes. Use {{{{prompt}}}} in it."

    def instructions(self, row: Row, placed: PlacedNode) -> str:
        """What it was told in private for a row that it made, where that is known."""
        return ""

    def calls_in_conversation(self, model: str, placed: PlacedNode) -> list[str]:
        """The most calls that one row can take."""
        user = simulated_user(placed.ancestors)
        return [*[model] * user[1].turn_limit(), *user[1].later_calls()] if user else [model]

    async def converse(self, row: Row, opening: str, answer: Answer) -> tuple[Reply, Fields]:
        """The last reply, and the cell's fields. A row with no simulated user has one turn and no transcript."""
        turns = [Message(role="user", content=opening)]
        reply = await answer(turns)
        found = simulated_user(row.makers())
        if not found or not (own := row.cell_of(found[0])):
            return reply, {"response": reply.text}
        user = found[1]
        turns.append(Message(role="assistant", content=reply.text))
        while len(turns) < 2 * user.turn_limit() and (said := await user.next_turn(row, own.fields, turns)):
            turns.append(Message(role="user", content=said))
            reply = await answer(turns)
            turns.append(Message(role="assistant", content=reply.text))
        return reply, {"response": reply.text, "transcript": write_transcript(turns)}


def simulated_user(makers: Sequence[PlacedNode]) -> tuple[PlacedNode, PlaysUser] | None:
    """The one that no target has talked with yet."""
    for placed in _since_last_target(makers):
        if isinstance(placed.node, PlaysUser):
            return placed, placed.node
    return None


def _since_last_target(earlier: Sequence[PlacedNode]) -> Iterator[PlacedNode]:
    return takewhile(lambda placed: placed.node.group != "target", reversed(earlier))


def has_turns(makers: Sequence[PlacedNode]) -> bool:
    return (user := simulated_user(makers)) is not None and user[1].turn_limit() > 1


def write_transcript(turns: Sequence[Message]) -> str:
    """Further lines of a turn are indented, so that no turn can pass for another speaker's."""
    return "\n\n".join(f"{turn['role'].title()}: " + "\n  ".join(turn["content"].splitlines()) for turn in turns)


def transcript_of(row: Row) -> str:
    """The conversation that ended in the row's response; blank where there was none."""
    makers = row.makers()
    cell = row.cell_of(makers[-1]) if makers and makers[-1].node.group == "target" else None
    return str(cell.fields.get("transcript") or "") if cell else ""
