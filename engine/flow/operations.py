"""Edits as a browser sends them: numbered by each sender, repeated until confirmed, and applied once."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import orjson
from pydantic import TypeAdapter, ValidationError

from proofboard.engine.errors import UserError
from proofboard.engine.flow import edits
from proofboard.engine.flow.defaults import starting_settings
from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.graph import Flow
from proofboard.engine.stored import write_atomically
from proofboard.engine.workspace import Workspace

_EDITS: dict[str, type[edits.Edit]] = {
    "add": edits.AddNode,
    "connect": edits.Connect,
    "move": edits.Move,
    "delete": edits.Delete,
    "add_note": edits.AddNote,
    "change_note": edits.ChangeNote,
    "duplicate": edits.Duplicate,
    "tidy": edits.Tidy,
}
_SENDERS_REMEMBERED = 100
_clipboards: dict[Workspace, Flow] = {}


@dataclass(frozen=True)
class Receipt:
    """The number of a sender's last operation, and of its last refused one with the reason."""

    number: int = 0
    refused: int = 0
    reason: str = ""


def apply_once(editor: FlowEditor, operations: list[dict[str, Any]], workspace: Workspace) -> dict[str, Receipt]:
    """Apply those not applied before, and return each sender's receipt.

    Receipts are on disk, so they outlast the server. An operation that could not be saved gets none, and comes again.
    """
    with editor.lock:
        receipts = _read_receipts(editor)
        for operation in operations:
            sender, number = operation["sender"], operation["number"]
            if number <= receipts.get(sender, Receipt()).number:
                continue
            try:
                _perform(editor, operation["edit"], workspace)
            except UserError as refusal:
                if isinstance(refusal.__cause__, OSError):
                    raise
                _confirm(editor, receipts, sender, Receipt(number, number, str(refusal)))
            except Exception:  # Unconfirmed, it would come again and break the page each time.
                _confirm(editor, receipts, sender, Receipt(number, number, "That edit could not be made."))
                raise
            else:
                _confirm(editor, receipts, sender, replace(receipts.get(sender, Receipt()), number=number))
        return receipts


def _perform(editor: FlowEditor, request: dict[str, Any], workspace: Workspace) -> None:
    match request:
        case {"kind": "undo"}:
            editor.undo()
        case {"kind": "redo"}:
            editor.redo()
        case {"kind": "copy", "ids": ids}:
            _clipboards[workspace] = edits.excerpt(editor.flow, ids)
        case {"kind": "paste", "id": paste_id}:
            if workspace not in _clipboards:
                raise UserError("There is nothing to paste. Select nodes and copy them first.")
            editor.apply(edits.Paste(paste_id, _clipboards[workspace]))
        case _:
            edit = _read_edit(request)
            if isinstance(edit, edits.AddNode):
                edit = replace(edit, settings=starting_settings(edit.type, editor.flow, workspace))
            editor.apply(edit)


def _read_edit(request: dict[str, Any]) -> edits.Edit:
    try:
        return _reader(request["kind"]).validate_python(request)
    except (KeyError, ValidationError) as error:
        raise UserError("That edit was not understood. Reload the page, then make it again.") from error


@cache
def _reader(kind: str) -> TypeAdapter[edits.Edit]:
    return TypeAdapter(_EDITS[kind])


def _confirm(editor: FlowEditor, receipts: dict[str, Receipt], sender: str, receipt: Receipt) -> None:
    receipts.pop(sender, None)
    receipts[sender] = receipt
    write_atomically(editor.companion("receipts"), orjson.dumps(dict(list(receipts.items())[-_SENDERS_REMEMBERED:])))


def _read_receipts(editor: FlowEditor) -> dict[str, Receipt]:
    with suppress(OSError, ValueError, TypeError):
        stored = orjson.loads(editor.companion("receipts").read_bytes())
        return {sender: Receipt(**receipt) for sender, receipt in stored.items()}
    return {}
