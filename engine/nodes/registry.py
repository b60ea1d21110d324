"""Finding node types. Built-in ones and those of installed packages register in the same way."""

import importlib
import logging
import pkgutil
from functools import cache
from pathlib import Path
from typing import TypeVar, get_args

from proofboard.engine.nodes.base import Group, Node

ENTRY_POINTS = "proofboard.nodes"
NodeClass = TypeVar("NodeClass", bound=type[Node])

_registered: dict[str, type[Node]] = {}


def register(node_class: NodeClass) -> NodeClass:
    taken = _registered.setdefault(node_class.type_name, node_class)
    if taken.__module__ != node_class.__module__:
        raise ValueError(f"The node type “{node_class.type_name}” is taken by {taken.__module__}. Choose another name.")
    _registered[node_class.type_name] = node_class
    return node_class


def node_type(type_name: str) -> type[Node] | None:
    # A built-in type lives in the module of its name, which spares a run the import of all the others.
    if type_name not in _registered and type_name in _built_in_modules():
        importlib.import_module(_built_in_modules()[type_name])
    return _registered.get(type_name) or node_types().get(type_name)


def node_types() -> dict[str, type[Node]]:
    """Every type, in the order of the groups and then by title."""
    _import_all()
    groups = get_args(Group)
    return dict(sorted(_registered.items(), key=lambda entry: (groups.index(entry[1].group), entry[1].title)))


@cache
def _built_in_modules() -> dict[str, str]:
    return {
        module.name: f"{__package__}.{group}s.{module.name}"
        for group in get_args(Group)
        for module in pkgutil.iter_modules([Path(__file__).with_name(f"{group}s")])
    }


@cache
def _import_all() -> None:
    from importlib.metadata import entry_points

    for module in _built_in_modules().values():
        importlib.import_module(module)
    for entry_point in entry_points(group=ENTRY_POINTS):
        try:
            entry_point.load()
        except Exception as error:  # One broken package must not take the other nodes with it.
            logging.getLogger(__name__).warning("The nodes of %s could not be loaded: %s", entry_point.value, error)
