"""What a node made in the last run, and the ways to make it again."""

import streamlit as st

from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.plan import Plan
from proofboard.engine.runs.latest import Latest


def node_outputs(editor: FlowEditor, plan: Plan, node_id: str, latest: Latest | None) -> None:
    st.caption("Run the flow, and what this node makes of each row will show here.")
