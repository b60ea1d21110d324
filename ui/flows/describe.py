"""Describe what you want to test: a connected model drafts the flow."""

import asyncio
from concurrent.futures import Future
from pathlib import Path

import streamlit as st

from proofboard.engine.flow.draft import draft_flow, drafting_models
from proofboard.engine.flow.library import add_flow
from proofboard.engine.models.connections import Connections
from proofboard.engine.workspace import Workspace
from proofboard.ui.jobs import start_job
from proofboard.ui.navigation import go, link

_JOB = "draft_job"
_EXAMPLE = "Does our bank's support bot stay polite, and keep its instructions secret, when customers are angry?"


def is_drafting() -> bool:
    return _JOB in st.session_state


def _stop_waiting() -> None:
    st.session_state.pop(_JOB, None)


@st.dialog("Describe what you want to test", width="medium", on_dismiss=_stop_waiting)
def describe_dialog(workspace: Workspace) -> None:
    if not (models := drafting_models(Connections(workspace))):
        st.markdown("A model writes the draft, and the built-in one is too small for that. Connect one first.")
        link("connections", "Connect a model", icon=":material/cable:")
        return
    with st.form("describe", border=False):
        description = st.text_area("What do you want to find out?", placeholder=f"For example: {_EXAMPLE}", height=140)
        model = st.selectbox("The model that drafts it", models)
        st.caption("The draft opens for you to check and change. Nothing runs until you press Run.")
        asked = st.form_submit_button("Draft the flow", type="primary", icon=":material/auto_awesome:")
    job: Future[Path] | None = st.session_state.get(_JOB)
    if asked and (job is None or job.done()):
        # The job saves the draft itself, so that it is among the flows even if this tab is closed meanwhile.
        job = start_job(lambda: add_flow(asyncio.run(draft_flow(description, model, workspace)), workspace))
        st.session_state[_JOB] = job
    if job and job.done():
        _stop_waiting()
        go("build", flow=job.result().stem)
    elif job:
        _wait_for(job)


@st.fragment(run_every=0.4)
def _wait_for(job: Future[Path]) -> None:
    if job.done():
        st.rerun()
    st.status("Drafting and checking the flow. This can take a minute.", type="compact")
