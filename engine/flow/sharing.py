"""Handing a flow to someone else: one file with its data inside, and their models in place of those they lack."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.files.library import store_cases
from proofboard.engine.files.table import Table, read_rows
from proofboard.engine.flow.defaults import accepted, model_settings
from proofboard.engine.flow.file import dump_flow, parse_flow
from proofboard.engine.flow.graph import Flow, NodeSpec
from proofboard.engine.flow.plan import name_nodes, read_node
from proofboard.engine.models.connections import Connections
from proofboard.engine.models.redaction import redactor
from proofboard.engine.nodes.base import Place
from proofboard.engine.nodes.registry import node_type
from proofboard.engine.nodes.sources.dataset import DATA_SETTINGS, Dataset
from proofboard.engine.workspace import Workspace

_TOO_LARGE = (
    f"With its data, the flow is larger than the {limits.FLOW_FILE_BYTES // limits.MB} MB that a flow may be. "
    "Download it without its data, and send the data file along with it."
)


def with_its_data(flow: Flow, folder: Path, workspace: Workspace) -> Flow:
    """A copy in which each dataset holds its file's rows. It gives the same cases, with the same ids."""
    flow, names = flow.model_copy(deep=True), name_nodes(flow)
    for spec in _datasets(flow, "file"):
        try:
            node = read_node(spec)
            assert isinstance(node, Dataset)
            table, _ = node.read(Place(folder, workspace))
        except UserError as error:
            raise UserError(f"{names[spec.id]}: {' '.join(error.args)}") from error
        _give_data(spec, {"rows": _all_rows(table)})
    return flow


def pack(flow: Flow, workspace: Workspace) -> bytes:
    """The file to hand over. It is an ordinary flow file."""
    content = dump_flow(flow)
    if len(content) > limits.FLOW_FILE_BYTES:
        raise UserError(_TOO_LARGE)
    if redactor(Connections(workspace))(text := content.decode()) != text:
        raise UserError(
            "The key of one of your connections is typed into this flow or its data. Take it out, then share the flow."
        )
    return content


def unpack(content: bytes, file_name: str, workspace: Workspace) -> Flow:
    """Many rows move out to an upload of their own, which keeps the flow quick to edit."""
    flow = parse_flow(content, file_name)
    flow.name = flow.name or Path(file_name).stem
    for spec in _datasets(flow, "rows"):
        try:
            stored = store_cases(read_rows(spec.settings["rows"]), workspace.flows, workspace)
        except (UserError, TypeError):  # It opens as it is, and its checks say what is wrong.
            continue
        if "file" in stored and not spec.settings.get("file"):
            _give_data(spec, stored)
    return flow


def missing_models(flow: Flow, connections: Connections) -> dict[str, list[str]]:
    """Each model that cannot be used here, with those that every node which names it would take instead."""
    missing: dict[str, list[str]] = {}
    usable = connections.usable_models()
    for spec in flow.nodes:
        for setting, models in model_settings(spec).items():
            for model in filter(connections.model_problem, models):
                if node_class := node_type(spec.type):
                    missing[model] = list(accepted(node_class, setting, missing.get(model, usable)))
    return missing


def with_models(flow: Flow, stand_ins: Mapping[str, str]) -> Flow:
    flow = flow.model_copy(deep=True)
    for spec in flow.nodes:
        for setting, models in model_settings(spec).items():
            if stand_ins.keys() & models:
                swapped = list(dict.fromkeys(stand_ins.get(model, model) for model in models))
                spec.settings[setting] = swapped if isinstance(spec.settings[setting], list) else swapped[0]
    return flow


def _datasets(flow: Flow, having: str) -> list[NodeSpec]:
    return [spec for spec in flow.nodes if spec.type == Dataset.type_name and spec.settings.get(having)]


def _give_data(spec: NodeSpec, data: dict[str, Any]) -> None:
    """What said how to read the old data goes with it."""
    spec.settings = {name: value for name, value in spec.settings.items() if name not in DATA_SETTINGS} | data


def _all_rows(table: Table) -> list[dict[str, str]]:
    rows, size = [], 0
    for row in table.rows():
        rows.append(row)
        size += sum(len(column) + len(value) + 16 for column, value in row.items())
        if size > limits.FLOW_FILE_BYTES:
            raise UserError(_TOO_LARGE)
    return rows
