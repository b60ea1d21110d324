"""Having a model draft a flow from a description. The draft is checked like any flow, and is never run."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_jsonable_python

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.flow.defaults import app_names, starting_settings
from proofboard.engine.flow.file import parse_flow
from proofboard.engine.flow.graph import Flow
from proofboard.engine.flow.plan import make_plan
from proofboard.engine.models.calls import Asking, Message, Reply, Request, Unfit, UnfitReply
from proofboard.engine.models.connection import is_built_in
from proofboard.engine.models.connections import Connections
from proofboard.engine.models.gateway import Gateway
from proofboard.engine.nodes.base import Node
from proofboard.engine.nodes.registry import node_types
from proofboard.engine.nodes.settings import settings_of
from proofboard.engine.workspace import Workspace

_MODELS_OFFERED = 30
_INSTRUCTIONS = """\
You design tests of AI systems as flows for Proofboard. Reply with one JSON object and nothing else, in this form:

{"name": "A short title", "description": "One sentence on what is tested.",
 "nodes": [
  {"id": "n1", "type": "dataset", "name": "Cases", "settings": {"rows": [{"prompt": "...", "expected": "..."}]}},
  {"id": "n2", "type": "chat_model", "name": "Bot", "settings": {"models": ["connection/model"]}},
  {"id": "n3", "type": "contains", "name": "Correct", "settings": {}}],
 "edges": [{"from": "n1", "to": "n2"}, {"from": "n2", "to": "n3"}]}

Rows go from a source, through any augmentors, to a target, and on to each evaluator. Augmentors side by side add up;
in a chain they multiply. Keep the flow small. Write about 10 realistic cases into a dataset's "rows"; never name a
file. Give only the settings that need another value than their default. In a template, {{prompt}}, {{response}},
{{expected}}, {{a column of the data}} and {{Node name.field}} are filled in."""


def drafting_models(connections: Connections) -> list[str]:
    """The built-in model is too small to write a flow."""
    return [model for model in connections.usable_models() if not is_built_in(model)]


async def draft_flow(description: str, model: str, workspace: Workspace) -> Flow:
    """The model is asked again with the problems of its draft. Any that its last draft still has are left in it."""
    if not description.strip():
        raise UserError("Describe what you want to test first, in a sentence or two.")
    if len(description) > limits.DESCRIPTION_CHARACTERS:
        raise UserError(f"The description is longer than {limits.DESCRIPTION_CHARACTERS:,} characters. Shorten it.")

    def check(reply: Reply) -> None:
        if problems := make_plan(_read(reply, workspace), workspace.flows, workspace).problems:
            raise Unfit("The flow has these problems:\n" + "\n".join(map(str, problems[:20])))

    declarations = map(_declared, node_types().values())
    brief = "\n\n".join([_INSTRUCTIONS, _at_hand(model, Connections(workspace)), *declarations])
    request = Request(model, [Message(role="system", content=brief), Message(role="user", content=description)])
    async with Gateway(workspace, use_cache=False) as gateway:
        try:
            reply = await gateway.ask(request, Asking(check=check))
        except UnfitReply as error:
            reply = error.reply
    try:
        return _read(reply, workspace)
    except Unfit as error:
        raise UserError(f"{model} did not write a flow. {error} Reword it, or choose a larger model.") from error


def _read(reply: Reply, workspace: Workspace) -> Flow:
    import json_repair

    if reply.cut_off:
        raise Unfit("The reply was cut off.")
    try:
        document = json_repair.loads(reply.text[max(0, reply.text.find("{")) :])
        flow = parse_flow(json.dumps(document[0] if isinstance(document, list) else document).encode(), "The reply")
    except (UserError, ValueError, IndexError, RecursionError) as error:
        raise Unfit("The reply is not a JSON object with valid “nodes” and “edges”.") from error
    if not flow.nodes:
        raise Unfit("The flow has no nodes.")
    for spec in flow.nodes:
        spec.position = None
        spec.settings.pop("file", None)  # Which of the user's files is sent anywhere is for the user to choose.
        spec.settings = starting_settings(spec.type, flow, workspace) | spec.settings
    return flow


def _at_hand(model: str, connections: Connections) -> str:
    models = list(dict.fromkeys([model, *drafting_models(connections)]))[:_MODELS_OFFERED]
    apps = ", ".join(app_names(connections)) or "none, so use no node that needs one"
    return f"Models: {', '.join(models)}. Unless another is asked for, use the first.\nApps: {apps}.\n\nNode types:"


def _declared(node_class: type[Node]) -> str:
    head = f"{node_class.type_name} ({node_class.group}): {' '.join(node_class.help().split())}"
    return "\n".join([head, *_settings(node_class)])


def _settings(node_class: type[Node]) -> Iterator[str]:
    schema = node_class.model_json_schema()
    for name, declared in settings_of(node_class).items():
        if (declared.advanced and not declared.required) or (declared.widget == "data" and name != "rows"):
            continue
        facts: dict[str, Any] = schema["properties"][name]
        facts = {key: value for key, value in facts.items() if key not in ("title", "description")}
        if reference := facts.get("items", {}).get("$ref"):
            facts["items"] = schema["$defs"][reference.rpartition("/")[2]]
        more = {"required": declared.required, "examples": declared.options[:6], "only if": declared.shown_when}
        facts |= {key: value for key, value in more.items() if value}
        kind = f" ({declared.widget})" if declared.widget in ("template", "model", "app", "column") else ""
        described = json.dumps(to_jsonable_python(facts), ensure_ascii=False)
        yield f"- {name}{kind}: {declared.title}. {declared.help} {described}"
