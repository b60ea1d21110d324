"""The user's own flows."""

from datetime import datetime
from pathlib import Path

import streamlit as st

from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.edits import RenameFlow
from proofboard.engine.flow.library import Listed, delete_flow, duplicate_flow, list_flows, restore_flow
from proofboard.engine.names import fold
from proofboard.engine.runs.latest import latest_ids
from proofboard.engine.workspace import Workspace
from proofboard.ui.flows.chain import node_chips
from proofboard.ui.flows.share import share_dialog
from proofboard.ui.navigation import link, remember
from proofboard.ui.paging import chosen_page
from proofboard.ui.text import plain

_ON_A_PAGE = 6
_DELETED = "deleted_flows"
_ACTIONS = {"Rename": "edit", "Duplicate": "content_copy", "Download": "download", "Delete": "delete"}


def own_flows(workspace: Workspace) -> None:
    flows, deleted = list_flows(workspace), st.session_state.get(_DELETED, [])
    with st.container(gap="xsmall", key="own-flows"):
        if not flows and not deleted:
            return
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.subheader("Your flows")
            if len(flows) > _ON_A_PAGE:
                wanted = st.text_input(
                    "Find a flow",
                    type="search",
                    live=True,
                    placeholder="Find a flow",
                    label_visibility="collapsed",
                    width=260,
                )
                flows = [flow for flow in flows if fold(wanted) in fold(flow.name)]
        with st.container(key="deleted-flow"):
            if deleted:
                _undo_line(deleted[-1][0], deleted[-1][1], workspace)
        lines, page = st.container(gap=None, key="flow-lines"), chosen_page(len(flows), _ON_A_PAGE)
        runs = latest_ids(workspace)
        with lines:
            for flow in flows[page]:
                _line(flow, runs.get(flow.path.resolve()), workspace)


def _line(flow: Listed, run_id: str | None, workspace: Workspace) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key=f"flow-line-{flow.path.stem}"):
        with st.container(width=330):
            if flow.problem:
                st.markdown(f":red[:material/error:] **{plain(flow.name)}**")
            else:
                link("build", f"**{plain(flow.name)}**", icon=":material/account_tree:", flow=flow.path.stem)
        with st.container():
            if flow.problem:
                st.caption(plain(flow.problem))
            else:
                node_chips(flow.types)
        st.caption(_when(flow.edited), width=150, text_alignment="right")
        with st.container(width=105):
            if run_id:
                link("results", "Results", icon=":material/bar_chart:", run=run_id)
            else:
                st.caption("Not run yet", text_alignment="center")
        action = st.menu_button(
            "More",
            ["Delete"] if flow.problem else list(_ACTIONS),
            format_func=lambda name: f":material/{_ACTIONS[name]}: {name}",
            type="tertiary",
            key=f"more-{flow.path.stem}",
        )
    if action:
        _act(action, flow, workspace)


def _act(action: str, flow: Listed, workspace: Workspace) -> None:
    if action == "Rename":
        _rename_dialog(flow)
    elif action == "Download":
        share_dialog(flow.path, workspace)
    elif action == "Duplicate":
        duplicate_flow(flow.path, workspace)
        st.rerun()
    else:
        st.session_state.setdefault(_DELETED, []).append((flow, delete_flow(flow.path, workspace)))
        remember(flow=None)
        st.rerun()


def _undo_line(flow: Listed, trashed: Path, workspace: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/delete: **{plain(flow.name)}** was deleted. Its runs are kept.", width="content")
        if st.button("Undo", icon=":material/undo:", size="medium", key=f"undo-{trashed.stem}"):
            st.session_state[_DELETED].pop()
            restore_flow(trashed, flow.path, workspace)
            st.rerun()


@st.dialog("Rename the flow")
def _rename_dialog(flow: Listed) -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", flow.name, required=True)
        if st.form_submit_button("Rename", type="primary"):
            FlowEditor(flow.path).apply(RenameFlow(name))
            st.rerun()


def _when(moment: datetime) -> str:
    local = moment.astimezone()
    return f"Edited today, {local:%H:%M}" if local.date() == datetime.now().date() else f"Edited {local:%d %b %Y}"
