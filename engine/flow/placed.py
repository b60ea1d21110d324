"""A node in its place in a flow, and what can be wrong there."""

from dataclasses import dataclass, field
from functools import cached_property

from proofboard.engine.nodes.base import Node, Shape
from proofboard.engine.nodes.calling import MakesCalls
from proofboard.engine.nodes.evaluator import Contest


@dataclass(frozen=True)
class Problem:
    message: str
    node: str | None = None
    """The node's id, where the problem is one node's."""
    name: str = ""
    wire: tuple[str, str] | None = None
    warning: bool = False
    """The flow can run all the same."""

    def __str__(self) -> str:
        return f"{self.name}: {self.message}" if self.name else self.message


@dataclass(eq=False, repr=False)
class PlacedNode:
    id: str
    name: str
    node: Node
    parents: list["PlacedNode"]
    rank: int
    """How many nodes before it have the same settings. Each such node gets answers of its own."""
    shape: Shape | None = None
    fingerprint: str = ""
    """Changes with its settings, its data and everything upstream."""
    ancestors: list["PlacedNode"] = field(init=False)
    """Every node upstream, each after those that lead to it."""

    def __post_init__(self) -> None:
        self.ancestors = list(dict.fromkeys(node for parent in self.parents for node in (*parent.ancestors, parent)))

    @property
    def is_contest(self) -> bool:
        return isinstance(self.node, Contest)

    @cached_property
    def meters(self) -> tuple[str, ...]:
        return tuple(self.node.meter_columns()) if isinstance(self.node, MakesCalls) else ()

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Its columns in the results."""
        return tuple(self.shape.columns) if self.shape else (*self.node.columns(), *self.meters, "error")

    @cached_property
    def roles(self) -> dict[str, str]:
        return self.shape.roles if self.shape else self.node.roles()

    def visible_names(self) -> list[str]:
        """What its templates can name: the roles, the data's columns, then other nodes' fields."""
        roles = [role for node in self.ancestors for role in node.roles if not role.startswith("{")]
        data = [column for node in self.ancestors if node.shape for column in node.columns]
        fields = [f"{node.name}.{column}" for node in self.ancestors if not node.shape for column in node.columns]
        return list(dict.fromkeys([*roles, *data, *fields]))

    def problem(self, message: str, *, warning: bool = False) -> Problem:
        return Problem(message, self.id, self.name, warning=warning)
