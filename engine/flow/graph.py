"""A flow as it is saved. Settings stay unchecked here, so that a flow with a broken part still opens whole."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

FORMAT = 1


class Saved(BaseModel):
    model_config = ConfigDict(
        extra="allow", validate_by_name=True, serialize_by_alias=True, coerce_numbers_to_str=True, defer_build=True
    )


class NodeSpec(Saved):
    id: str = Field(min_length=1)
    type: str
    name: str = ""
    position: tuple[FiniteFloat, FiniteFloat] | None = None
    settings: dict[str, Any] = Field(default_factory=dict)


class Edge(Saved):
    """A wire."""

    source: str = Field(validation_alias="from", serialization_alias="from")
    target: str = Field(validation_alias="to", serialization_alias="to")


class Note(Saved):
    id: str
    text: str = ""
    position: tuple[FiniteFloat, FiniteFloat] = (0, 0)
    size: tuple[FiniteFloat, FiniteFloat] | None = None


class Flow(Saved):
    format: int = FORMAT
    name: str = ""
    description: str = ""
    nodes: list[NodeSpec] = Field(default_factory=list)
    edges: list[Edge] = Field(default_factory=list)
    notes: list[Note] = Field(default_factory=list)

    def node(self, node_id: str) -> NodeSpec | None:
        return next((node for node in self.nodes if node.id == node_id), None)

    def upstream(self, node_ids: Iterable[str]) -> set[str]:
        """These nodes and all that lead to them."""
        return _reach(node_ids, ((edge.target, edge.source) for edge in self.edges))

    def downstream(self, node_ids: Iterable[str]) -> set[str]:
        """These nodes and all that they lead to."""
        return _reach(node_ids, ((edge.source, edge.target) for edge in self.edges))

    def keeping(self, node_ids: set[str]) -> "Flow":
        """A copy with only these nodes and the wires between them."""
        nodes = [node for node in self.nodes if node.id in node_ids]
        edges = [edge for edge in self.edges if edge.source in node_ids and edge.target in node_ids]
        return self.model_copy(update={"nodes": nodes, "edges": edges})


def _reach(starts: Iterable[str], links: Iterable[tuple[str, str]]) -> set[str]:
    leads_to: dict[str, list[str]] = {}
    for start, end in links:
        leads_to.setdefault(start, []).append(end)
    reached: set[str] = set()
    pending = list(starts)
    while pending:
        if (node_id := pending.pop()) not in reached:
            reached.add(node_id)
            pending += leads_to.get(node_id, ())
    return reached
