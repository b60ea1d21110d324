"""What a run's SQLite file holds.

Numbers follow from the layout, never from timing: a cell's id is `case * slots + slot`, and a row's is
`case * lines + line`, where `case` is `cases.n`.
"""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from proofboard.engine.flow.template import fill
from proofboard.engine.names import fold
from proofboard.engine.nodes.base import Group, Shape

FORMAT = 1
MAIN_COLUMNS = ("case", "variant", "target", "prompt", "response", "expected")
_ROLES = {"prompt": "the prompt", "response": "the response", "expected": "what is expected"}

# Each of `meta`'s values is the JSON of a model below, or of the flow.
# `cases.unit` is what statistics count: it equals `n`, except where two sources hold the same case.
# `cases.done` marks those that resuming has no need to visit.
# `rows` gets one more column for each of the results', named c0, c1, ... and `rows.error` is the row's first error.
# `scores` has each evaluator's cell once, however many rows inherit it; `row` is the first of those. `reused` means
# that the response it scored was not asked for in this run.
TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE cases (n INTEGER PRIMARY KEY, source TEXT NOT NULL, id TEXT NOT NULL, unit INTEGER NOT NULL,
                    done INTEGER NOT NULL DEFAULT 0, fields TEXT NOT NULL);
CREATE TABLE cells (id INTEGER PRIMARY KEY, state INTEGER NOT NULL, retry INTEGER NOT NULL, outcome TEXT,
                    fields TEXT NOT NULL, calls TEXT);
CREATE TABLE rows (id INTEGER PRIMARY KEY, error TEXT, {columns});
CREATE TABLE groups (id INTEGER PRIMARY KEY, evaluator TEXT NOT NULL, variant TEXT NOT NULL, target TEXT NOT NULL);
CREATE TABLE scores (cell INTEGER PRIMARY KEY, grp INTEGER NOT NULL, unit INTEGER NOT NULL, repeat INTEGER NOT NULL,
                     row INTEGER NOT NULL, outcome TEXT NOT NULL, score REAL, reused INTEGER NOT NULL);
"""


class Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Options(Stored):
    use_cache: bool = True
    fresh: list[str] = Field(default_factory=list)
    """The ids of the nodes that ask again whatever the cache holds."""
    budget: float | None = None
    limit: int | None = None
    """Run only a seeded random sample of this many cases."""
    data: str | None = None


class About(Stored):
    """Fixed when the run is made."""

    flow_name: str
    flow_path: str
    created: datetime
    replay_of: str | None = None


class Label(Stored):
    """What the user calls the run."""

    name: str = ""
    note: str = ""


class StoredNode(Stored):
    id: str
    name: str
    type: str
    group: Group
    columns: list[str]
    parents: list[str]
    fingerprint: str
    shape: Shape | None = None
    pass_rule: str = ""
    score_range: tuple[float, float] = (0, 1)
    contest: bool = False

    @property
    def passes_when(self) -> str:
        """The pass rule, for a reader who has never seen a template."""
        return "Passes when " + fill(self.pass_rule, lambda name: _ROLES.get(fold(name), f"its “{name}”"))


class StoredSlot(Stored):
    node: str
    key: str
    variant: str
    """The row's variant as it leaves the node."""
    label: str = ""
    """An augmentor's or a target's own part of the row's variant or target."""
    after: list[int]
    rivals: list[int] = Field(default_factory=list)
    """Only in the slot where a contest is held, which has the calls for all of these and belongs to no row."""


class StoredLayout(Stored):
    """All that is needed to read the run without the node types that made it."""

    nodes: list[StoredNode]
    slots: list[StoredSlot]
    lines: list[list[int]]
    """The slots of each of a case's rows."""

    @property
    def columns(self) -> list[str]:
        return [*MAIN_COLUMNS, *(f"{node.name}.{column}" for node in self.nodes for column in node.columns)]

    def node(self, node_id: str) -> StoredNode:
        return next(node for node in self.nodes if node.id == node_id)


class NodeProgress(Stored):
    total: int = 0
    done: int = 0
    errors: int = 0
    passed: int = 0
    failed: int = 0
    dropped: int = 0


Status = Literal["starting", "running", "stopped", "finished"]


class Progress(Stored):
    status: Status = "starting"
    reason: str = ""
    """Why it stopped."""
    updated: datetime
    seconds: float = 0
    seconds_left: float | None = None
    rows: int = 0
    calls: int = 0
    reused: int = 0
    spent: float = 0
    price_unknown: bool = False
    waiting_for: str = ""
    """A long wait, such as a model's download, and in `waiting_share` how much of it is over."""
    waiting_share: float | None = None
    nodes: dict[str, NodeProgress] = Field(default_factory=dict)
    latest: list[dict[str, Any]] = Field(default_factory=list)
    """The last few rows with a response: their variant, target, prompt and response, shortened."""

    @property
    def going(self) -> bool:
        return self.status in ("starting", "running")

    @property
    def cost(self) -> float | None:
        return None if self.price_unknown else self.spent

    @property
    def errors(self) -> int:
        return sum(node.errors for node in self.nodes.values())

    @property
    def share_done(self) -> float:
        total = sum(node.total for node in self.nodes.values())
        return min(1, sum(node.done for node in self.nodes.values()) / total) if total else 0
