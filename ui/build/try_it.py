"""Try it: the exact prompt and the real output for three rows, as they come."""

import asyncio
import json
from concurrent.futures import Future
from dataclasses import dataclass

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.plan import Plan
from proofboard.engine.models.calls import AppRequest, Request, estimate_tokens
from proofboard.engine.runs.preview import Preview, TriedRow
from proofboard.engine.wording import count
from proofboard.ui.build.cell_view import cell_fields, heading, labelled
from proofboard.ui.jobs import start_job
from proofboard.ui.text import plain, show_info

_REFRESH_SECONDS = 0.25


@dataclass(frozen=True)
class _Trial:
    preview: Preview
    job: Future[None]


def start_trial(plan: Plan, editor: FlowEditor, node_id: str) -> None:
    """Ask for a trial. It starts when the page is next drawn, with the settings as they are then."""
    st.session_state["trial_wanted"] = (editor.path, node_id)


def try_it(editor: FlowEditor, plan: Plan, node_id: str) -> None:
    """Calls are made only when the tab is opened or the button is pressed, never because a setting changed."""
    identity = (editor.path, node_id)
    trials: dict[object, _Trial] = st.session_state.setdefault("trials", {})
    wanted = st.session_state.pop("trial_wanted", None) == identity
    try:
        preview = Preview(plan, node_id)
    except UserError as error:
        show_info(f"It can be tried once this is fixed:\n{error}")
        return
    trial = trials.get(identity)
    is_current = trial is not None and trial.preview.placed.fingerprint == preview.placed.fingerprint
    if wanted and not (trial and is_current and not trial.job.done()):
        trial = trials[identity] = _Trial(preview, start_job(lambda: asyncio.run(preview.run())))
        is_current = True
    if trial and is_current and not trial.job.done():
        _while_it_runs(trial)
        return
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.caption("A run reuses these answers." if is_current else "See what it makes of three rows.")
        label = "Try again" if is_current else "Try it now"
        st.button(label, icon=":material/science:", size="medium", on_click=start_trial, args=[plan, editor, node_id])
    if trial and is_current:
        trial.job.result()
        _rows(trial.preview)


@st.fragment(run_every=_REFRESH_SECONDS)
def _while_it_runs(trial: _Trial) -> None:
    if trial.job.done():
        st.rerun()
    preview = trial.preview
    share = sum(row.cell is not None for row in preview.rows) / max(1, len(preview.rows))
    st.progress(min(1.0, preview.waiting_share or share), plain(preview.waiting_for or "Trying three rows"))
    _rows(preview)


def _rows(preview: Preview) -> None:
    placed = preview.placed
    for number, row in enumerate(preview.rows):
        with st.container(border=True, gap="xsmall", key=f"tried-row-{number}"):
            heading(f"Case {row.case.n}" if placed.shape else row.label, row.cell)
            for role, text in row.inputs.items():
                labelled(f"{role} before" if role in placed.node.columns() else role, text)
            if row.cell:
                cell_fields(row.cell, placed.columns, of_data=placed.shape is not None)
            elif row.text:
                labelled("writing…", row.text)
            _requests(row, unfolded=number == 0)


def _requests(row: TriedRow, *, unfolded: bool) -> None:
    for number, request in enumerate(row.requests):
        with st.expander(_title(request), expanded=unfolded and number == 0, type="compact"):
            if isinstance(request, AppRequest):
                st.code(json.dumps(request.body, indent=2, ensure_ascii=False), language=None, wrap_lines=True)
            else:
                text = "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in request.messages)
                st.caption(plain(f"To {request.model}"))
                st.code(text, language=None, wrap_lines=True)


def _title(request: Request | AppRequest) -> str:
    if isinstance(request, AppRequest):
        return "Exact request"
    return f"Exact prompt, about {count(estimate_tokens(request.messages), 'token')}"
