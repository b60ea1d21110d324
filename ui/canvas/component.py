"""The canvas as a Streamlit component. Python owns the flow: the browser sends operations and gets a view back."""

import hashlib
import uuid
from dataclasses import asdict
from typing import Any

import streamlit as st

from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.file import dump_flow
from proofboard.engine.flow.operations import apply_once
from proofboard.engine.flow.plan import Plan
from proofboard.engine.workspace import Workspace
from proofboard.ui.canvas.bundled import bundled
from proofboard.ui.canvas.view import picture

_NODE_TO_SHOW = "canvas_node_to_show"


def select_node(node_id: str) -> None:
    """Select a node and bring it into sight when the canvas is next drawn."""
    st.session_state[_NODE_TO_SHOW] = {"node": node_id, "request": uuid.uuid4().hex}


class Canvas:
    """Making one applies the edits that the browser has sent, so make it before reading the flow."""

    def __init__(self, editor: FlowEditor, workspace: Workspace) -> None:
        self._editor = editor
        self._flow_id = _digest(bytes(editor.path))
        self._key = f"canvas-{self._flow_id}"
        self._message: dict[str, Any] = (st.session_state.get(self._key) or {}).get("message") or {}
        self._receipts = apply_once(editor, self._message.get("operations", []), workspace)

    @property
    def selected(self) -> str | None:
        """The id of the one selected node."""
        node = self._editor.flow.node(self._message.get("selected") or "")
        return node.id if node else None

    def draw(self, plan: Plan) -> None:
        view = {
            **picture(plan),
            "flow": self._flow_id,
            "revision": _digest(dump_flow(plan.flow)),
            "canUndo": self._editor.can_undo,
            "canRedo": self._editor.can_redo,
            "receipts": {sender: asdict(receipt) for sender, receipt in self._receipts.items()},
            "show": st.session_state.get(_NODE_TO_SHOW),
        }
        state = bundled("showCanvas")(key=self._key, data=view, height="stretch", on_message_change=lambda: None)
        # After a server restart, the browser's message can be read only once the component has been drawn.
        if (state.get("message") or {}) != self._message:
            st.rerun()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
