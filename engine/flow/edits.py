"""The changes that can be made to a flow.

An edit says what the user did, not what the flow then looked like, so it can be applied to a flow that another tab
has changed meanwhile. One that cannot be made raises `UserError`. An edit that adds something is given its id.
"""

from dataclasses import dataclass, field
from typing import Any, Protocol

from pydantic import FiniteFloat

from proofboard.engine.errors import UserError
from proofboard.engine.flow import layout, wiring
from proofboard.engine.flow.graph import Edge, Flow, NodeSpec, Note
from proofboard.engine.flow.naming import check_name, follow_renames, unused_name
from proofboard.engine.flow.wiring import Ends
from proofboard.engine.nodes.registry import node_type

Point = tuple[FiniteFloat, FiniteFloat]


class Edit(Protocol):
    def apply(self, flow: Flow) -> None:
        """Change the flow in place."""


def _node(flow: Flow, node_id: str) -> NodeSpec:
    if node := flow.node(node_id):
        return node
    raise UserError("That node is no longer in the flow. If it was deleted by mistake, press Undo.")


@dataclass(frozen=True)
class AddNode:
    """A node dropped at `position`, perhaps `onto` a wire, or else clicked while `after` was selected."""

    id: str
    type: str
    position: Point | None = None
    after: str | None = None
    onto: Ends | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    def apply(self, flow: Flow) -> None:
        if flow.node(self.id):
            return
        if (node_class := node_type(self.type)) is None:
            raise UserError(f"There is no node of the type “{self.type}”. Reload the page to see those there are.")
        name = unused_name(flow, node_class.title)
        new = NodeSpec(id=self.id, type=self.type, name=name, position=self.position, settings=self.settings)
        flow.nodes.append(new)
        if self.onto:
            wiring.wire_onto(flow, new, self.onto)
        elif self.position:
            wiring.wire_to_neighbour(flow, new)
        else:
            wiring.wire_after(flow, new, flow.node(self.after or ""))


@dataclass(frozen=True)
class Connect:
    source: str
    target: str
    replacing: Ends | None = None

    def apply(self, flow: Flow) -> None:
        wiring.cut(flow, [self.replacing] if self.replacing else [])
        wiring.connect(flow, _node(flow, self.source), _node(flow, self.target))


@dataclass(frozen=True)
class Move:
    positions: dict[str, Point]

    def apply(self, flow: Flow) -> None:
        for node in flow.nodes:
            node.position = self.positions.get(node.id, node.position)
        for note in flow.notes:
            note.position = self.positions.get(note.id, note.position)


@dataclass(frozen=True)
class Delete:
    ids: list[str]
    wires: list[Ends] = field(default_factory=list)

    def apply(self, flow: Flow) -> None:
        wiring.cut(flow, self.wires)
        wiring.take_out(flow, set(self.ids))
        flow.notes = [note for note in flow.notes if note.id not in self.ids]


@dataclass(frozen=True)
class ChangeSettings:
    """Sets only these keys, so that two tabs do not overwrite each other. None puts a setting back to its default."""

    node_id: str
    changes: dict[str, Any]

    def apply(self, flow: Flow) -> None:
        node = _node(flow, self.node_id)
        removed = {key for key, value in self.changes.items() if value is None}
        node.settings = {key: value for key, value in (node.settings | self.changes).items() if key not in removed}


@dataclass(frozen=True)
class RenameNode:
    """Templates that name the node follow it."""

    node_id: str
    name: str

    def apply(self, flow: Flow) -> None:
        node, name = _node(flow, self.node_id), " ".join(self.name.split())
        check_name(flow, node, name)
        follow_renames(flow.nodes, {other.name: other.name for other in flow.nodes} | {node.name: name})
        node.name = name


@dataclass(frozen=True)
class RenameFlow:
    name: str

    def apply(self, flow: Flow) -> None:
        flow.name = " ".join(self.name.split())


@dataclass(frozen=True)
class AddNote:
    id: str
    position: Point

    def apply(self, flow: Flow) -> None:
        if all(note.id != self.id for note in flow.notes):
            flow.notes.append(Note(id=self.id, position=self.position))


@dataclass(frozen=True)
class ChangeNote:
    id: str
    text: str | None = None
    position: Point | None = None
    size: Point | None = None

    def apply(self, flow: Flow) -> None:
        changes = {name: value for name, value in vars(self).items() if value is not None}
        flow.notes = [note.model_copy(update=changes) if note.id == self.id else note for note in flow.notes]


@dataclass(frozen=True)
class Tidy:
    def apply(self, flow: Flow) -> None:
        layout.tidy(flow)


def excerpt(flow: Flow, ids: list[str]) -> Flow:
    """These nodes and notes, and the wires between them: what Copy takes."""
    return flow.keeping(set(ids)).model_copy(update={"notes": [note for note in flow.notes if note.id in ids]})


@dataclass(frozen=True)
class Paste:
    """The copies get names of their own, and ids that start with `id`."""

    id: str
    part: Flow

    def apply(self, flow: Flow) -> None:
        part = self.part.model_copy(deep=True)
        new_ids = self.new_ids()
        if any(map(flow.node, new_ids.values())):
            return
        drop = layout.drop_to_clear(flow, part)
        renames = {}
        for node in part.nodes:
            x, y = layout.position_of(node)
            renames[node.name] = name = unused_name(flow, node.name)
            node.id, node.name, node.position = new_ids[node.id], name, (x, y + drop)
            flow.nodes.append(node)
        follow_renames(part.nodes, renames)
        wires = [edge for edge in part.edges if edge.source in new_ids and edge.target in new_ids]
        flow.edges += [Edge(source=new_ids[edge.source], target=new_ids[edge.target]) for edge in wires]
        for number, note in enumerate(part.notes):
            note.id, note.position = f"{self.id}-note-{number}", (note.position[0], note.position[1] + drop)
            flow.notes.append(note)

    def new_ids(self) -> dict[str, str]:
        return {node.id: f"{self.id}-{number}" for number, node in enumerate(self.part.nodes)}


@dataclass(frozen=True)
class Duplicate:
    """Like copy and paste, but the copies also get the inputs of their originals."""

    id: str
    ids: list[str]

    def apply(self, flow: Flow) -> None:
        paste = Paste(self.id, excerpt(flow, self.ids))
        copies = paste.new_ids()
        inputs = [edge for edge in flow.edges if edge.target in copies and edge.source not in copies]
        paste.apply(flow)
        wires = (Edge(source=edge.source, target=copies[edge.target]) for edge in inputs)
        flow.edges += [wire for wire in wires if wire not in flow.edges]
