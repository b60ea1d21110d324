"""What Proofboard is, and the three ways to begin a flow of one's own."""

from pathlib import Path

import streamlit as st

from proofboard.engine.flow.graph import Flow
from proofboard.engine.flow.library import UNTITLED, add_unless_there
from proofboard.engine.workspace import Workspace
from proofboard.ui.flows.arrival import upload_dialog
from proofboard.ui.flows.describe import describe_dialog, is_drafting
from proofboard.ui.navigation import go

_STEPS = {
    "source": ("Load", "Cases from a spreadsheet"),
    "augmentor": ("Vary", "Angry, misspelt or hostile"),
    "target": ("Ask", "Any model, or your own app"),
    "evaluator": ("Score", "By rule, or by a judge"),
}


def welcome(workspace: Workspace) -> None:
    st.html(Path(__file__).with_name("flows.css"))
    with st.container(key="welcome", horizontal=True, vertical_alignment="center", gap="medium"):
        with st.container(gap="xsmall", key="welcome-words"):
            st.title("Find out where your AI fails")
            st.markdown("Draw a test, run it on any model or chatbot, and get pass rates you can trust. No code.")
            with st.container(horizontal=True, gap="xsmall", key="welcome-buttons"):
                new = st.button("New flow", type="primary", icon=":material/add:")
                describe = st.button("Describe what you want to test", icon=":material/auto_awesome:")
                upload = st.button("Upload a flow", icon=":material/upload:")
        steps = "".join(f'<li class="{group}"><b>{verb}</b>{line}</li>' for group, (verb, line) in _STEPS.items())
        st.html(f'<ol class="welcome-steps">{steps}</ol>', width="content")
    if new:
        go("build", flow=add_unless_there(Flow(name=UNTITLED), workspace).stem)
    elif upload:
        upload_dialog(workspace)
    elif describe or is_drafting():
        describe_dialog(workspace)
