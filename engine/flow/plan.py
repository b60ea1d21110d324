"""Turning a saved flow into something that can run, or into the list of what keeps it from running."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from pydantic import ValidationError

from proofboard.engine.errors import UserError
from proofboard.engine.flow import checks
from proofboard.engine.flow.graph import Flow, NodeSpec
from proofboard.engine.flow.placed import PlacedNode, Problem
from proofboard.engine.flow.slots import Layout
from proofboard.engine.names import fold, suggest
from proofboard.engine.nodes.base import Node, Place, Shape, Source
from proofboard.engine.nodes.registry import node_type, node_types
from proofboard.engine.nodes.settings import settings_of
from proofboard.engine.workspace import Workspace


@dataclass
class Plan:
    flow: Flow
    place: Place
    names: dict[str, str]
    """Every node's name, by id."""
    nodes: dict[str, PlacedNode]
    """The nodes whose settings could be read, each after those that lead to it."""
    layout: Layout
    problems: list[Problem]
    warnings: list[Problem]

    @property
    def cases(self) -> dict[str, int]:
        """How many cases each source gives. A flow with no source runs one empty case."""
        return {placed.id: placed.shape.count for placed in self.nodes.values() if placed.shape} or {"": 1}

    def rows_leaving(self, node_id: str) -> int | None:
        """How many rows a node passes on, before any are dropped; None where that cannot be told yet."""
        cases = self.cases
        return sum(cases.get(route.source, 0) for route in self.layout.leaving.get(node_id, ())) or None

    @property
    def rows(self) -> int:
        cases = self.cases
        return sum(cases.get(line.route.source, 0) for line in self.layout.lines if line.shown_by)

    def require_runnable(self) -> None:
        if self.problems:
            raise UserError("\n".join(map(str, self.problems)))


def make_plan(
    flow: Flow, folder: Path, workspace: Workspace, *, data: Path | None = None, shapes: Mapping[str, Shape] = {}
) -> Plan:
    """Makes no call. `shapes` stand in for the sources' files, where a run already has its own copy of the data."""
    place, names = Place(folder, workspace, data), name_nodes(flow)
    problems = list(checks.of_wiring(flow, names))
    parents: dict[str, list[str]] = {spec.id: [] for spec in flow.nodes}
    for source, target in dict.fromkeys((edge.source, edge.target) for edge in flow.edges):
        if source in parents and target in parents:
            parents[target].append(source)

    read: dict[str, tuple[Node, Shape | None]] = {}
    for spec in flow.nodes:
        try:
            node = read_node(spec)
            shape = (shapes.get(spec.id) or node.shape(place)) if isinstance(node, Source) else None
            read[spec.id] = node, shape
        except UserError as error:
            problems += [Problem(message, spec.id, names[spec.id]) for message in error.args]

    nodes = _place(read, parents, names, list(_in_order(parents, names, problems)))
    layout = Layout([])
    try:
        layout = Layout(_reached(nodes, parents, has_source=checks.has_source(flow)))
    except UserError as error:
        problems.append(Problem(str(error)))

    plan = Plan(flow, place, names, nodes, layout, problems, [])
    for problem in dict.fromkeys(checks.of_plan(plan)):
        (plan.warnings if problem.warning else plan.problems).append(problem)
    return plan


def name_nodes(flow: Flow) -> dict[str, str]:
    """A node without a name goes by its type's title, numbered where that is taken."""
    names = {spec.id: spec.name.strip() for spec in flow.nodes}
    taken = set(map(fold, names.values()))
    for spec in flow.nodes:
        node_class, number = node_type(spec.type), 1
        title = node_class.title if node_class else spec.id
        while not names[spec.id]:
            if fold(name := title if number == 1 else f"{title} {number}") not in taken:
                names[spec.id] = name
                taken.add(fold(name))
            number += 1
    return names


def read_node(spec: NodeSpec) -> Node:
    """Raises a `UserError` with one argument for each thing that is wrong."""
    if (node_class := node_type(spec.type)) is None:
        raise UserError(
            f"There is no node of the type “{spec.type}”. {suggest(spec.type, node_types())} "
            "If it comes from an add-on package, install that."
        )
    if stray := list(spec.model_extra or ()):
        raise UserError(f"“{stray[0]}” is not part of a node. A node's own choices belong under “settings”.")
    try:
        return node_class.model_validate(spec.settings)
    except ValidationError as error:
        raise UserError(*dict.fromkeys(_explain(node_class, error))) from error


def _explain(node_class: type[Node], error: ValidationError) -> Iterator[str]:
    known = settings_of(node_class)
    for detail in error.errors():
        name, message = str(next(iter(detail["loc"]), "")), detail["msg"].removeprefix("Value error, ")
        if name in known:
            yield f"The setting “{known[name].title}” ({name}) cannot be used: {message.replace('Input', 'it', 1)}."
        else:
            yield f"There is no setting “{name}”. {suggest(name, known)}" if name else message


def _in_order(parents: dict[str, list[str]], names: dict[str, str], problems: list[Problem]) -> Iterator[str]:
    """Every node that no loop leads to, each after its parents."""
    sorter = TopologicalSorter(parents)
    try:
        sorter.prepare()
    except CycleError as error:
        loop = error.args[1]
        message = f"The wires {' > '.join(names[node] for node in loop)} form a loop. Remove one of them."
        problems.append(Problem(message, loop[0], names[loop[0]], wire=(loop[-2], loop[-1])))
    in_file = {node_id: place for place, node_id in enumerate(parents)}
    while ready := sorter.get_ready():
        yield from sorted(ready, key=in_file.__getitem__)
        sorter.done(*ready)


def _place(
    read: dict[str, tuple[Node, Shape | None]], parents: dict[str, list[str]], names: dict[str, str], order: list[str]
) -> dict[str, PlacedNode]:
    settings = {node_id: node.type_name + node.model_dump_json() for node_id, (node, _) in read.items()}
    seen: Counter[str] = Counter()
    ranks = {}
    for node_id, text in settings.items():
        ranks[node_id] = seen[text]
        seen[text] += 1

    nodes: dict[str, PlacedNode] = {}
    for node_id in filter(read.__contains__, order):
        node, shape = read[node_id]
        wired = [] if shape else [nodes[parent] for parent in parents[node_id] if parent in nodes]
        parts = [node_id, settings[node_id], shape.version if shape else "", *sorted(p.fingerprint for p in wired)]
        fingerprint = hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
        nodes[node_id] = PlacedNode(node_id, names[node_id], node, wired, ranks[node_id], shape, fingerprint)
    return nodes


def _reached(nodes: dict[str, PlacedNode], parents: dict[str, list[str]], *, has_source: bool) -> list[PlacedNode]:
    """The nodes that rows can reach by all their wires. The others would only repeat a problem further up."""
    reached: dict[str, PlacedNode] = {}
    for placed in nodes.values():
        wires = parents[placed.id]
        if placed.shape or (all(parent in reached for parent in wires) and (wires or not has_source)):
            reached[placed.id] = placed
    return list(reached.values())
