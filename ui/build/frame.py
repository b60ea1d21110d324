"""The parts of the Build page around the canvas."""

from pathlib import Path

import streamlit as st

from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.edits import RenameFlow
from proofboard.engine.flow.library import list_flows
from proofboard.engine.workspace import Workspace
from proofboard.ui.build.bound import name_box
from proofboard.ui.navigation import nothing_here, remember
from proofboard.ui.text import plain


class Frame:
    """Containers that fill the window, sized by static/app.css. All exist on every run, or the canvas would remount."""

    def __init__(self, *, panel_open: bool) -> None:
        st.html(Path(__file__).with_name("build.css"))
        page = st.container(key="build", gap=None)
        top = page.container(key="build-top", horizontal=True)
        self.name = top.container(key="build-name", width=310)
        self.bar = top.container(key="build-bar")
        body = page.container(key="build-body", horizontal=True, gap=None)
        self.canvas = body.container(key="build-canvas")
        self.panel = body.container(key="build-panel" if panel_open else "build-no-panel")
        self.unseen = page.container(key="build-unseen")


def requested_flow(workspace: Workspace) -> Path:
    """The flow that the address names, or else the last edited. Without one, the page says so and ends."""
    wanted = st.query_params.get("flow")
    if wanted is None and (last := next((flow for flow in list_flows(workspace) if not flow.problem), None)):
        wanted = st.query_params["flow"] = last.path.stem
        remember(flow=wanted)
    paths = {path.stem: path for path in workspace.flows.glob("*.json")}
    if wanted is None or wanted not in paths:
        remember(flow=None)
        title = f"There is no flow “{wanted}”" if wanted else "No flow yet"
        advice = "It may have been deleted." if wanted else "Start from a sample, or make a new one."
        nothing_here(plain(title), advice)
        st.stop()
    return paths[wanted]


def flow_name(editor: FlowEditor) -> None:
    def rename(name: str) -> None:
        editor.apply(RenameFlow(name))

    name_box("Flow name", editor.path, lambda: editor.flow.name, rename, placeholder=editor.path.stem)
