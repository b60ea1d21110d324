"""Making one cell: whatever goes wrong in it becomes its error, and only a `Halt` gets out."""

import logging
from collections.abc import Iterable, Sequence
from typing import cast

from proofboard.engine.errors import CellError, Halt, UserError
from proofboard.engine.flow.slots import Slot
from proofboard.engine.nodes.base import Fields
from proofboard.engine.nodes.calling import read_meters
from proofboard.engine.nodes.cell import Cell, State
from proofboard.engine.nodes.evaluator import Contest, Verdict
from proofboard.engine.nodes.phrases import shorten
from proofboard.engine.nodes.row import Context, NothingToRead, Row, UpstreamError

_SHOWN_OF_REPLY = 1000


def is_reached(slot: Slot, cells: Sequence[Cell]) -> bool:
    """Whether its row got this far on any wire."""
    ends = slot.after if slot.rivals else slot.route.ends
    for end in ends:
        if cells[end.index].carries_on:
            return True
    return not ends


async def make_cell(slot: Slot, case: str, cells: Sequence[Cell], context: Context) -> Cell:
    if slot.rivals:
        return await _hold_contest(slot, case, cells, context)
    if slot.contest:
        held = cells[slot.contest.index]
        fields = held.fields["results"][slot.contest.rivals.index(slot)]
        return Cell(fields, State.ERROR if "error" in fields else State.DONE, held.retry)
    row = Row(slot, case, cells, context)
    try:
        if context.estimating and slot.placed.node.waits() and not slot.planned_calls():
            raise CellError("Left out of the estimate.")
        for gate in slot.gates:
            if cells[gate.index].state is State.ERROR:
                raise UpstreamError.of(gate.placed, cells[gate.index])
        cell = Cell(await slot.placed.node.run(row), State.DROPPED if row.dropped else State.DONE, row.retry, row.calls)
    except NothingToRead:
        fields = Verdict(None, "This row has no response.").fields() if slot.placed.node.group == "evaluator" else {}
        cell = Cell(fields, retry=row.retry)
    except Halt:
        raise
    except Exception as error:
        cell = Cell(_error_fields(slot, error, [row]), State.ERROR, True, row.calls)
    if row.replies or row.fallback:
        cell.fields |= read_meters(row)
    return cell


async def _hold_contest(slot: Slot, case: str, cells: Sequence[Cell], context: Context) -> Cell:
    rows = {rival: Row(rival, case, cells, context) for rival in slot.rivals if is_reached(rival, cells)}
    try:
        verdicts = await cast(Contest, slot.placed.node).compare(list(rows.values()))
        results = [v.fields() if isinstance(v, Verdict) else _error_fields(slot, v, []) for v in verdicts]
    except Halt:
        raise
    except Exception as error:
        results = [_error_fields(slot, error, rows.values()) for _ in rows]
    if replies := [reply for row in rows.values() for reply in row.replies]:
        together = Row(slot, case, cells, context)
        together.replies, together.fallback = replies, max(row.fallback for row in rows.values())
        results = [result | read_meters(together) for result in results]
    by_rival = dict(zip(rows, results, strict=True))
    retry = any(row.retry for row in rows.values()) or any("error" in result for result in results)
    retry |= any(cells[end.index].retry for end in slot.after if not cells[end.index].carries_on)
    calls = [call for row in rows.values() for call in row.calls]
    return Cell({"results": [by_rival.get(rival) for rival in slot.rivals]}, retry=retry, calls=calls)


def _error_fields(slot: Slot, error: Exception, rows: Iterable[Row]) -> Fields:
    fields: Fields = {}
    if slot.placed.node.group == "evaluator":
        fields["outcome"] = "error"
        if unfit := [call["reply"] for row in rows for call in row.calls if "error" in call and call["reply"]]:
            fields["reason"] = f"The reply that could not be used: {shorten(unfit[-1].text, _SHOWN_OF_REPLY)}"
    if isinstance(error, UpstreamError):
        return fields | {"error": f"Not done, because of an error in {error}", "cause": str(error)}
    if isinstance(error, CellError | UserError):
        return fields | {"error": str(error)}
    logging.getLogger(__name__).debug("A node failed", exc_info=error)
    message = f"The node failed unexpectedly ({type(error).__name__}: {error}). Please report this to its makers."
    return fields | {"error": message}
