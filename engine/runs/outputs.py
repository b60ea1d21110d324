"""What one node made in a stored run."""

from dataclasses import dataclass

import orjson

from proofboard.engine.nodes.cell import Cell, State
from proofboard.engine.reports.table import read_rows
from proofboard.engine.runs.store import Run, read_cell


@dataclass(frozen=True)
class Output:
    label: str
    """The row's variant and target as it left the node."""
    inputs: dict[str, str]
    """The prompt and the response that the node was given, where the results show the same ones."""
    cell: Cell
    row: int | None
    """A row of the results that has this cell; None if each was dropped or is still to come."""


def outputs_of(run: Run, node_id: str, skip: int, size: int, *, only_trouble: bool = False) -> list[Output]:
    """In the order of the results. `only_trouble` keeps fails and errors."""
    slots = run.layout.slots
    own = [index for index, slot in enumerate(slots) if slot.node == node_id and not slot.rivals]
    if run.layout.node(node_id).shape:
        query = "SELECT n, fields FROM cases WHERE source = ? ORDER BY n LIMIT ? OFFSET ?"
        cases = run.db.execute(query, (node_id, size, skip)).fetchall()
        return [_output(run, case, own[0], Cell(orjson.loads(fields))) for case, fields in cases]
    kept = f"(state = {State.ERROR} OR outcome = 'fail')" if only_trouble else f"state != {State.ABSENT}"
    query = f"""SELECT id, fields, state, retry FROM cells
                WHERE id % ? IN (SELECT value FROM json_each(?)) AND {kept} ORDER BY id LIMIT ? OFFSET ?"""
    found = run.db.execute(query, (len(slots), orjson.dumps(own).decode(), size, skip)).fetchall()
    return [
        _output(run, cell_id // len(slots), cell_id % len(slots), read_cell(fields, state, retry, None))
        for cell_id, fields, state, retry in found
    ]


def _output(run: Run, case: int, slot: int, cell: Cell) -> Output:
    layout, first_row = run.layout, case * len(run.layout.lines)
    node = layout.node(layout.slots[slot].node)
    lines = {first_row + number: line for number, line in enumerate(layout.lines) if slot in line}
    shown = ("prompt",) if node.group == "target" else ("prompt", "response")
    texts = read_rows(run, shown, lines)
    # An augmentor or target further on gives the row another prompt or response than this node saw.
    unchanged = [row for row in texts if not any(layout.slots[later].label for later in lines[row] if later > slot)]
    inputs = {}
    if unchanged and node.group not in ("source", "augmentor"):
        inputs = {name: str(text) for name, text in zip(shown, texts[unchanged[0]], strict=True) if text}

    before = [layout.slots[index] for index in next(iter(lines.values()), [slot]) if index <= slot]
    targets = [earlier.label for earlier in before if layout.node(earlier.node).group == "target"]
    label = f"Case {case}" if node.shape else " · ".join([layout.slots[slot].variant, *targets])
    return Output(label, inputs, cell, min(unchanged or texts, default=None))
