"""Taking in a sample or someone else's flow, which may name models that are missing here."""

import streamlit as st

from proofboard.engine import limits
from proofboard.engine.flow.defaults import model_settings
from proofboard.engine.flow.graph import Flow
from proofboard.engine.flow.library import add_unless_there
from proofboard.engine.flow.plan import name_nodes
from proofboard.engine.flow.sharing import missing_models, unpack, with_models
from proofboard.engine.models.connections import Connections
from proofboard.engine.wording import listed
from proofboard.engine.workspace import Workspace
from proofboard.ui.navigation import go, link
from proofboard.ui.text import plain


def open_sample(flow: Flow, workspace: Workspace) -> None:
    if missing_models(flow, Connections(workspace)):
        st.dialog("Which of your models should it use?")(_take_in)(flow, workspace)
    else:
        _take_in(flow, workspace)


@st.dialog("Upload a flow")
def upload_dialog(workspace: Workspace) -> None:
    most = limits.FLOW_FILE_BYTES // limits.MB
    if file := st.file_uploader("A flow that was downloaded from Proofboard", "json", max_upload_size=most):
        _take_in(unpack(file.getvalue(), file.name, workspace), workspace)


def _take_in(flow: Flow, workspace: Workspace) -> None:
    if missing := missing_models(flow, Connections(workspace)):
        st.markdown(f"**{plain(flow.name)}** names models that are not set up here.")
        stand_ins = _choose_stand_ins(flow, missing)
        with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
            link("connections", "Connect a model", icon=":material/cable:")
            if not st.button("Open the flow", type="primary"):
                return
        flow = with_models(flow, stand_ins)
    go("build", flow=add_unless_there(flow, workspace).stem)


def _choose_stand_ins(flow: Flow, missing: dict[str, list[str]]) -> dict[str, str]:
    names, chosen = name_nodes(flow), dict[str, str]()
    for number, (model, options) in enumerate(missing.items()):
        users = [names[spec.id] for spec in flow.nodes if any(model in one for one in model_settings(spec).values())]
        if choice := st.selectbox(
            f"In place of **{plain(model)}**, in {plain(listed(users))}",
            [*options, ""] if options else [],
            # Models that were different stay different, where there are enough to choose from.
            index=number % len(options) if options else None,
            format_func=lambda option: option or "Leave it as it is",
            key=f"stand-in-{model}",
            disabled=not options,
            placeholder="The built-in model cannot do this. Connect one.",
        ):
            chosen[model] = choice
    return chosen
