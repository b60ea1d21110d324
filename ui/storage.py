"""What takes up space in the workspace, and removing it."""

from contextlib import suppress
from dataclasses import dataclass

import streamlit as st
from rich.filesize import decimal

from proofboard.engine.errors import UserError
from proofboard.engine.models.cache import cache_size, clear_cache
from proofboard.engine.models.local.catalog import models_folder
from proofboard.engine.runs.store import DATABASE, Run, delete_run, run_ids
from proofboard.engine.stored import size_of
from proofboard.engine.wording import count
from proofboard.engine.workspace import Workspace
from proofboard.ui.navigation import link, link_to_flows, remember
from proofboard.ui.paging import chosen_page
from proofboard.ui.results.memory import forget_all
from proofboard.ui.results.picker import run_title
from proofboard.ui.text import plain

_RUNS_ON_A_PAGE = 15


@dataclass
class _Stored:
    id: str
    size: int
    title: str
    state: str = "Cannot be opened: damaged, or saved by a newer Proofboard"
    opens: bool = False
    going: bool = False


def cache_card(workspace: Workspace) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            st.markdown(f"**Cache** · {decimal(cache_size(workspace))}")
            st.caption("Answers that models have given. A run reuses them instead of paying for the same call again.")
        if st.button("Clear the cache", icon=":material/mop:"):
            _confirm_clearing(workspace)


def runs_card(workspace: Workspace) -> None:
    runs = [_read(workspace, run_id) for run_id in run_ids(workspace)]
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            st.markdown(f"**{count(len(runs), 'run')}** · {decimal(sum(run.size for run in runs))}")
            if not runs:
                link_to_flows()
                return
            if st.toggle("Largest first"):
                runs.sort(key=lambda run: -run.size)
        lines, page = st.container(gap="xsmall"), chosen_page(len(runs), _RUNS_ON_A_PAGE, width="stretch")
        with lines:
            for run in runs[page]:
                _line(workspace, run)


def models_note() -> None:
    if size := size_of(models_folder()):
        st.caption(
            plain(
                f"The built-in models take {decimal(size)} more, in {models_folder()}. "
                "If you delete that folder, they are downloaded again when a flow needs them."
            )
        )


def _read(workspace: Workspace, run_id: str) -> _Stored:
    stored = _Stored(run_id, (workspace.runs / run_id / DATABASE).stat().st_size, run_id)
    with suppress(UserError), Run(workspace.runs / run_id) as run:
        progress = run.progress
        stored.title, stored.state = run_title(run), f"{progress.status.title()}, {count(progress.rows, 'row')}"
        stored.size, stored.opens, stored.going = run.size, True, progress.going
    return stored


def _line(workspace: Workspace, run: _Stored) -> None:
    title, state, size, action = st.columns([6.4, 3, 1.2, 1.1], vertical_alignment="center")
    with title:
        if run.opens:
            link("results", plain(run.title), icon=":material/bar_chart:", run=run.id)
        else:
            st.text(run.title)
    state.caption(run.state)
    size.text(decimal(run.size), width="stretch", text_alignment="right")
    why_not = "Stop this run before you delete it." if run.going else None
    if action.button("Delete", f"delete-{run.id}", why_not, icon=":material/delete:", disabled=run.going, size="small"):
        _confirm_deleting(workspace, run)


@st.dialog("Delete this run?")
def _confirm_deleting(workspace: Workspace, run: _Stored) -> None:
    st.text(run.title)
    st.write(
        f"Its rows and answers ({decimal(run.size)}) are removed for good. Its flow, your labels and the cache stay."
    )
    if st.button("Delete for good", type="primary"):
        delete_run(workspace, run.id)
        remember(run=None)
        forget_all()
        st.rerun()


@st.dialog("Clear the cache?")
def _confirm_clearing(workspace: Workspace) -> None:
    st.write("Your runs keep all their answers. New runs will ask the models again, and pay for it.")
    if st.button("Clear for good", type="primary"):
        clear_cache(workspace)
        st.rerun()
