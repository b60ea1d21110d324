"""Nodes' names, which templates and the columns of the results rely on."""

import re
from collections.abc import Iterable
from itertools import count
from typing import Any

from proofboard.engine.errors import UserError
from proofboard.engine.flow.graph import Flow, NodeSpec
from proofboard.engine.flow.template import rename_variables, variables
from proofboard.engine.names import find_name, fold
from proofboard.engine.nodes.registry import node_type
from proofboard.engine.nodes.settings import settings_of


def unused_name(flow: Flow, wanted: str) -> str:
    """`Judge`, else `Judge 2`, else `Judge 3`."""
    taken = {fold(node.name) for node in flow.nodes}
    if fold(wanted) not in taken:
        return wanted
    stem = re.sub(r" \d+$", "", wanted)
    return next(name for number in count(2) if fold(name := f"{stem} {number}") not in taken)


def check_name(flow: Flow, node: NodeSpec, name: str) -> None:
    if not name:
        raise UserError("A node needs a name, which heads its columns in the results. Type one.")
    if variables(f"{{{{{name}}}}}") != (name,):
        raise UserError("A node's name cannot hold { or }, or start with a quotation mark. Choose another.")
    if taken := find_name(name, [other.name for other in flow.nodes if other is not node]):
        raise UserError(f"Another node is already called “{taken}”. Choose another name.")


def follow_renames(nodes: Iterable[NodeSpec], new_names: dict[str, str]) -> None:
    """Rewrite `{{Old name.field}}` in these nodes' templates. Where names hold dots, the longest that fits is meant."""

    def rename(variable: str) -> str:
        for dot in reversed([place for place, letter in enumerate(variable) if letter == "."]):
            if old := find_name(variable[:dot], new_names):
                return variable if new_names[old] == old else new_names[old] + variable[dot:]
        return variable

    def rewritten(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rewritten(part) for key, part in value.items()}
        if isinstance(value, list):
            return [rewritten(part) for part in value]
        return rename_variables(value, rename) if isinstance(value, str) else value

    for node in nodes:
        declared = settings_of(node_class) if (node_class := node_type(node.type)) else {}
        templates = {name for name, setting in declared.items() if setting.widget == "template"}
        node.settings = {key: rewritten(value) if key in templates else value for key, value in node.settings.items()}
