"""All that a run holds on one row: its texts, and each step that made it."""

from dataclasses import dataclass
from typing import Any

from proofboard.engine.errors import UserError
from proofboard.engine.nodes.calling import METERS
from proofboard.engine.nodes.cell import Cell
from proofboard.engine.runs.schema import MAIN_COLUMNS, StoredNode
from proofboard.engine.runs.store import Run

_NOT_WRITTEN_BY_THE_NODE = (*METERS, "fallback", "error")


@dataclass(frozen=True)
class Step:
    slot: int
    node: StoredNode
    choice: str
    """The variant or the target that it gave the row."""
    cell: Cell
    after: list[int]
    """The slots of the steps that lead to it."""

    @property
    def outcome(self) -> str:
        """An evaluator's outcome, or `error`, or blank."""
        own = self.cell.fields.get("outcome", "") if self.node.group == "evaluator" else ""
        return "error" if self.cell.error else str(own)

    @property
    def editable(self) -> list[str]:
        if self.node.group == "evaluator":
            return []
        return [name for name in self.node.columns if self.node.shape or name not in _NOT_WRITTEN_BY_THE_NODE]


@dataclass(frozen=True)
class RowDetail:
    id: int
    main: dict[str, Any]
    """By main column."""
    error: str | None
    steps: list[Step]

    @property
    def verdicts(self) -> list[Step]:
        return [step for step in self.steps if step.node.group == "evaluator"]

    @property
    def transcript(self) -> str:
        targets = [step for step in self.steps if step.node.group == "target"]
        return str(targets[-1].cell.fields.get("transcript") or "") if targets else ""


def read_row(run: Run, row: int) -> RowDetail:
    stored = run.db.execute("SELECT * FROM rows WHERE id = ?", (row,)).fetchone() if 0 <= row < 2**63 else None
    if stored is None:
        raise UserError(f"This run has no row {row}. Choose one from its table.")
    layout, cells = run.layout, run.cells_of_row(row)

    def leading_to(index: int) -> list[int]:
        # A contest's own slot belongs to no row, so the way goes through it.
        before = layout.slots[index].after
        held = [earlier for slot in before if layout.slots[slot].rivals for earlier in layout.slots[slot].after]
        return [slot for slot in (*before, *held) if slot in cells]

    steps = [
        Step(index, layout.node(layout.slots[index].node), layout.slots[index].label, cell, leading_to(index))
        for index, cell in cells.items()
    ]
    return RowDetail(row, dict(zip(MAIN_COLUMNS, stored[2:], strict=False)), stored[1], steps)
