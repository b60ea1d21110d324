"""Choosing models for the user: for a node that was just added, and in place of models that are missing here."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from proofboard.engine.errors import UserError
from proofboard.engine.flow.graph import Flow, NodeSpec
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.models.connection import is_built_in
from proofboard.engine.models.connections import Connections
from proofboard.engine.nodes.base import Node
from proofboard.engine.nodes.registry import node_type
from proofboard.engine.nodes.settings import settings_of, texts_in
from proofboard.engine.runs.store import each_run
from proofboard.engine.workspace import Workspace

_ANY_MODEL = "some/model"


def starting_settings(type_name: str, flow: Flow, workspace: Workspace) -> dict[str, Any]:
    """Each model that the node requires is the last one used, else the first usable one. So is a lone app."""
    if (node_class := node_type(type_name)) is None:
        return {}
    connections, settings = Connections(workspace), {}
    with suppress(UserError):  # A damaged connections file is reported by the flow's checks.
        for name, declared in settings_of(node_class).items():
            if not declared.required or node_class.model_fields[name].default:
                continue
            if declared.widget == "model":
                usable = (model for model in _preferred(flow, workspace) if not connections.model_problem(model))
                if model := next(accepted(node_class, name, usable), None):
                    settings[name] = _as_value(node_class, name, model)
            elif declared.widget == "app" and len(apps := app_names(connections)) == 1:
                settings[name] = _as_value(node_class, name, apps[0])
    return settings


def app_names(connections: Connections) -> list[str]:
    return [connection.name for connection in connections.all() if connection.kind == "app"]


def accepted(node_class: type[Node], setting: str, models: Iterable[str]) -> Iterator[str]:
    """The models to which the node has no objection in this setting, as Judge has to the built-in one."""

    def objections(model: str) -> set[str]:
        node = node_class.model_construct(None, **{setting: _as_value(node_class, setting, model)})
        return set(node.problems(PlacedNode("", node_class.title, node, [], 0)))

    usual = objections(_ANY_MODEL)
    return (model for model in models if objections(model) <= usual)


def model_settings(spec: NodeSpec) -> dict[str, list[str]]:
    """The models that a saved node names, by setting."""
    declared = settings_of(node_class) if (node_class := node_type(spec.type)) else {}
    return {name: list(texts_in(spec.settings.get(name))) for name in declared if declared[name].widget == "model"}


def _as_value(node_class: type[Node], setting: str, choice: str) -> Any:
    return [choice] if isinstance(node_class.model_fields[setting].default, list) else choice


def _preferred(flow: Flow, workspace: Workspace) -> Iterator[str]:
    yield from _models_in(flow)
    # The first sample's built-in model must not outrank a provider that was connected since.
    last_run = next((_models_in(run.flow) for run in each_run(workspace)), [])
    yield from (model for model in last_run if not is_built_in(model))
    yield from Connections(workspace).usable_models()


def _models_in(flow: Flow) -> list[str]:
    """Those of the newest node first."""
    return [model for spec in reversed(flow.nodes) for models in model_settings(spec).values() for model in models]
