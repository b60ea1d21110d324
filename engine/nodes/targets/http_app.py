import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from proofboard.engine.errors import CellError
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.flow.template import variables
from proofboard.engine.models.calls import AppRequest, Message, Reply
from proofboard.engine.names import fold
from proofboard.engine.nodes.base import PROMPT, Choice, Fields
from proofboard.engine.nodes.calling import MakesCalls
from proofboard.engine.nodes.conversation import Converses, has_turns
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting, texts_in
from proofboard.engine.nodes.structured import at_path, fill_json, path_problems

_HISTORY, _MESSAGES, _CONVERSATION = map(fold, ("history", "messages", "conversation id"))
_OF_CONVERSATION = {_HISTORY, _MESSAGES, _CONVERSATION}
_NO_MEMORY = (
    "The request sends only the latest turn, so the app could not follow a conversation. "
    'Add "{{history}}", "{{messages}}" or "{{conversation id}}" to its body.'
)


@register
class HttpApp(MakesCalls, Converses):
    """Sends each prompt to your own chatbot or app.

    Its address and secrets stay in a connection, never in the flow. Every run asks it again. For a conversation, the
    body can hold `"{{history}}"` (the earlier turns, as a list of `role` and `content`), `"{{messages}}"` (those and
    the new one) or `"{{conversation id}}"`.
    """

    type_name = "http_app"
    title = "My app"

    connection: str = setting("", "App", "Add yours on the Connections page.", widget="app", required=True)
    body: str = setting(
        "",
        "Request body",
        "JSON with each {{name}} inside quotation marks. Left blank, the connection's own.",
        widget="template",
        options=(
            '{"message": "{{prompt}}"}',
            '{"message": "{{prompt}}", "history": "{{history}}"}',
            '{"message": "{{prompt}}", "conversation_id": "{{conversation id}}"}',
            '{"messages": "{{messages}}"}',
        ),
        advanced=True,
    )
    answer_path: str = setting(
        "",
        "Path of the answer",
        "Where it is in the reply, such as reply.text. Left blank, the connection's own.",
        advanced=True,
    )
    conversation_id_path: str = setting(
        "",
        "Path of the conversation id",
        "Where the app's reply gives the id for later turns. Left blank, each conversation gets a new random id.",
        advanced=True,
    )
    repeats: int = setting(1, "Repeats", "Ask each prompt several times.", advanced=True, ge=1, le=100)

    def summary(self) -> str:
        return self.connection + (f" · {self.repeats} repeats" if self.repeats > 1 else "")

    def columns(self) -> Sequence[str]:
        return (*super().columns(), *(["repeat"] if self.repeats > 1 else []))

    def choices(self) -> Sequence[Choice]:
        return [Choice(f"{self.connection}#{n}", self.connection, None, n) for n in range(self.repeats)]

    def needs(self) -> Iterable[str]:
        names = variables(self.body) if self.body.strip() else [PROMPT]
        return [
            PROMPT if fold(name) == _MESSAGES else name for name in names if fold(name) not in (_HISTORY, _CONVERSATION)
        ]

    def planned_calls(self, choice: Choice, placed: PlacedNode) -> Sequence[str]:
        return self.calls_in_conversation(self.connection, placed)

    def problems(self, placed: PlacedNode) -> Iterator[str]:
        yield from super().problems(placed)
        yield from path_problems(self.conversation_id_path)
        if self.body.strip():
            try:
                _parse(self.body)
            except CellError as error:
                yield str(error)
            if has_turns(placed.ancestors) and not _remembers(self.body):
                yield _NO_MEMORY

    async def run(self, row: Row) -> Fields:
        connection = row.connections.get(self.connection)
        template = self.body.strip() or (connection.body if connection else "")
        path = self.answer_path.strip() or (connection.answer_path if connection else "")
        body = _parse(template)
        if not _remembers(template) and has_turns(row.makers()):
            raise CellError(_NO_MEMORY)
        conversation: Any = None if self.conversation_id_path else str(uuid.uuid4())

        async def answer(turns: list[Message]) -> Reply:
            nonlocal conversation
            if len(turns) > 1 and conversation is None:
                raise CellError(f"The app's reply has no conversation id at “{self.conversation_id_path}”. Check it.")
            talk = {_HISTORY: turns[:-1], _MESSAGES: turns[:], _CONVERSATION: conversation}
            # A column of the data keeps its name.
            own = {name: value for name, value in talk.items() if not row.has(name)} | {PROMPT: turns[-1]["content"]}
            filled = fill_json(body, lambda name: own[fold(name)] if fold(name) in own else _column(row, name))
            reply = await row.ask(AppRequest(self.connection, filled, path), self.asking())
            if self.conversation_id_path and (given := at_path(reply.document, self.conversation_id_path)) is not None:
                conversation = given
            return reply

        _, fields = await self.converse(row, row.text(PROMPT), answer)
        return fields | {"repeat": row.choice.repeat + 1} if self.repeats > 1 else fields


@lru_cache(maxsize=64)
def _parse(template: str) -> Any:
    """Before anything is filled in, so that no prompt can change the body's structure."""
    try:
        body = json.loads(template)
    except (ValueError, RecursionError) as error:
        raise CellError(
            f"The request body is {'not valid JSON' if template else 'blank, here and in the connection'}. "
            'Write it like {"message": "{{prompt}}"}, with each name inside quotation marks.'
        ) from error
    if not any(map(variables, texts_in(body))):
        raise CellError('The request body would be the same for every row. Put "{{prompt}}" where the message goes.')
    return body


@lru_cache(maxsize=64)
def _remembers(template: str) -> bool:
    return any(fold(name) in _OF_CONVERSATION for name in variables(template))


def _column(row: Row, name: str) -> str:
    if not row.has(name):
        raise CellError(f"The request body names {{{{{name}}}}}, and no such column reaches this node. Correct it.")
    return row.text(name)
