"""A run's live progress, with Stop and Resume."""

import streamlit as st

from proofboard.engine.runs.background import request_stop
from proofboard.engine.runs.latest import resume_once
from proofboard.engine.runs.schema import Progress
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count, duration, money
from proofboard.engine.workspace import Workspace
from proofboard.ui.reruns import rerun_unless_held
from proofboard.ui.text import plain, show_info, show_warning

REFRESH_SECONDS = 0.4


def run_progress(run_id: str) -> None:
    """Draws nothing for a run that has finished. The whole page is drawn again when the run ends."""
    with _open(run_id) as run:
        progress = run.progress
    if progress.going:
        live_progress(run_id, one_line=False)
    elif progress.status == "stopped":
        with st.container(horizontal=True, vertical_alignment="center"):
            show_warning(progress.reason)
            resume_button(run_id)


def wait_for(run_id: str, what_follows: str) -> bool:
    """Whether the run is still going. If so, its progress is shown until it ends."""
    with _open(run_id) as run:
        going = run.progress.going
    if going:
        show_info(f"This run is still going. {what_follows} as soon as it ends.")
        live_progress(run_id, one_line=False)
    return going


@st.fragment(run_every=REFRESH_SECONDS)
def live_progress(run_id: str, *, one_line: bool) -> None:
    with _open(run_id) as run:
        progress, stopping = run.progress, run.stop_request.exists()
    if not progress.going:
        rerun_unless_held()
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="run-progress"):
        share = progress.waiting_share if progress.waiting_for else None
        st.progress(min(1.0, progress.share_done if share is None else share), plain(_in_words(progress)))
        if one_line:
            with st.popover("Latest answers", type="tertiary"), st.container(width=460):
                _latest_answers(progress)
        st.button("Stop", icon=":material/stop:", disabled=stopping, on_click=_stop, args=[run_id], key="stop-run")
    if not one_line:
        with st.expander("Latest answers", type="compact"):
            _latest_answers(progress)


def resume_button(run_id: str, place: str = "bar") -> None:
    """Resume, which first asks for a new budget where that stopped the run, or else Retry errors."""
    with _open(run_id) as run:
        progress, budget = run.progress, run.options.budget
    # A second click on a button that has done its work must not count.
    key, icon = f"resume-{place}-{run_id}-{progress.updated.timestamp()}", ":material/resume:"
    if budget is not None and "budget" in progress.reason:
        with st.popover("Resume", icon=icon), st.form(key, border=False, width=300):
            st.caption(plain(f"{money(progress.spent)} is spent so far. The budget is for the whole run."))
            new = st.number_input("New budget in US dollars", 0.0, value=None, placeholder="No limit", format="%g")
            if st.form_submit_button("Resume the run", type="primary"):
                resume_once(Workspace(), run_id, budget=new)
                st.rerun()
    else:
        label, icon = ("Resume", icon) if progress.status == "stopped" else ("Retry errors", ":material/replay:")
        st.button(label, icon=icon, key=key, on_click=resume_once, args=[Workspace(), run_id])


def spending(progress: Progress) -> str:
    if progress.price_unknown:
        return f"{money(progress.spent)} spent, plus calls of unknown price" if progress.spent else "cost unknown"
    return f"{money(progress.spent)} spent" if progress.spent else "nothing spent on models"


def _open(run_id: str) -> Run:
    return Run(Workspace().runs / run_id)


def _stop(run_id: str) -> None:
    with _open(run_id) as run:
        request_stop(run)


def _in_words(progress: Progress) -> str:
    if progress.waiting_for:
        share = progress.waiting_share
        return progress.waiting_for if share is None else f"{progress.waiting_for} · {int(share * 100)}%"
    if not progress.nodes:
        return "Starting"
    parts = [f"{int(progress.share_done * 100)}% done"]
    if progress.seconds_left is not None:
        parts.append(f"about {duration(progress.seconds_left)} left")
    parts.append(count(progress.calls, "call") + (f", {progress.reused:,} reused" if progress.reused else ""))
    if progress.errors:
        parts.append(f"errors in {count(progress.errors, 'cell')}")
    return " · ".join([*parts, spending(progress)])


def _latest_answers(progress: Progress) -> None:
    if not progress.latest:
        st.caption("The first answers will show here.")
    for row in progress.latest:
        with st.container(gap="xxsmall"):
            st.caption(plain(f"{row['target']} · {row['variant']} · {' '.join(row['prompt'].split())}"), wrap=False)
            st.text(row["response"])
