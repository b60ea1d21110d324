"""Downloading a flow, as a file or as Mermaid text."""

from pathlib import Path

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.flow.file import load_flow
from proofboard.engine.flow.graph import Flow
from proofboard.engine.flow.library import file_stem
from proofboard.engine.flow.mermaid import to_mermaid
from proofboard.engine.flow.sharing import pack, with_its_data
from proofboard.engine.models.connections import Connections
from proofboard.engine.nodes.targets.http_app import HttpApp
from proofboard.engine.workspace import Workspace
from proofboard.ui.text import show_error


@st.dialog("Download the flow", width="medium")
def share_dialog(path: Path, workspace: Workspace) -> None:
    flow = load_flow(path)
    as_file, as_text = st.tabs(["One file", "Mermaid text"])
    with as_text:
        st.caption("Paste this where Mermaid diagrams are drawn, such as GitHub, GitLab or Notion.")
        st.code(to_mermaid(flow), language=None)
    with as_file:
        st.markdown("A colleague can upload this file, or run it with `proofboard run`. It holds none of your keys.")
        has_files = any(spec.settings.get("file") for spec in flow.nodes)
        whole = not has_files or st.toggle("Include every row of its data files", value=True)
        if with_requests := _with_requests(flow, Connections(workspace)):
            st.caption(
                "It says how to ask your chatbot, but not its address or sign-in. A colleague connects the chatbot "
                "on their Connections page. In CI, use `proofboard connect NAME --kind app --url URL --key-env VAR`."
            )
            flow = with_requests
        try:
            with st.spinner("Packing"):
                content = pack(with_its_data(flow, path.parent, workspace) if whole else flow, workspace)
        except UserError as error:
            show_error(error)
        else:
            name = f"{file_stem(flow.name or path.stem)}.json"
            st.download_button(
                f"Download {name}", content, name, "application/json", type="primary", icon=":material/download:"
            )


def _with_requests(flow: Flow, connections: Connections) -> Flow | None:
    """A copy whose apps need only an address and a key elsewhere. None if the flow asks no connected app."""
    flow, found = flow.model_copy(deep=True), False
    for spec in flow.nodes:
        if spec.type == HttpApp.type_name and (app := connections.get(str(spec.settings.get("connection")))):
            for setting, value in (("body", app.body), ("answer_path", app.answer_path)):
                spec.settings[setting] = str(spec.settings.get(setting) or "").strip() or value
            found = True
    return flow if found else None
