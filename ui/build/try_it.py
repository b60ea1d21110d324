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
_CASES_WRITTEN_UNASKED = 25


@dataclass(frozen=True)
class _Trial:
    preview: Preview
    job: Future[None]


def try_it(editor: FlowEditor, plan: Plan, node_id: str, *, just_opened: bool) -> None:
    """Calls are made only when the tab is opened or the button is pressed, never because a setting changed."""
    try:
        preview = Preview(plan, node_id)
    except UserError as error:
        show_info(f"It can be tried once this is fixed:\n{error}")
        return
    trials: dict[object, _Trial] = st.session_state.setdefault("trials", {})
    trial = trials.get((editor.path, node_id))
    if trial and trial.preview.placed.fingerprint != preview.placed.fingerprint:
        trial = None
    if trial is None or trial.job.done():
        starts = just_opened and not trial and preview.cases_to_write <= _CASES_WRITTEN_UNASKED
        if starts or _offer(preview, again=trial is not None):
            trials[editor.path, node_id] = _Trial(preview, start_job(lambda: asyncio.run(preview.run())))
            st.rerun()
        if trial:
            trial.job.result()
            _rows(trial.preview)
    else:
        _while_it_runs(trial)


def finished_trials() -> list[Future[None]]:
    return [trial.job for trial in st.session_state.get("trials", {}).values() if trial.job.done()]


def _offer(preview: Preview, *, again: bool) -> bool:
    note = "A run reuses what the cache keeps of this." if again else "See what it makes of three rows."
    if preview.cases_to_write and not again:
        note = f"This first writes {count(preview.cases_to_write, 'case')}, which a run then reuses."
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.caption(note)
        return st.button("Try again" if again else "Try it now", icon=":material/science:", size="medium")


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
