"""The panel beside the canvas: the selected node's settings, a trial of it, and what it made in the last run."""

import streamlit as st

from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.edits import RenameNode
from proofboard.engine.flow.graph import NodeSpec
from proofboard.engine.flow.plan import Plan
from proofboard.engine.nodes.base import Node
from proofboard.engine.nodes.registry import node_type
from proofboard.engine.runs.latest import Latest
from proofboard.ui.build import problems
from proofboard.ui.build.bound import name_box, save_changes
from proofboard.ui.build.form import settings_form
from proofboard.ui.build.outputs import node_outputs
from proofboard.ui.build.try_it import try_it
from proofboard.ui.text import plain


def settings_panel(editor: FlowEditor, plan: Plan, node_id: str, latest: Latest | None) -> None:
    if save_changes():
        st.rerun()
    if (spec := editor.flow.node(node_id)) is None:  # Another tab has just deleted it.
        return
    node_class = node_type(spec.type)
    with st.container(key="settings-panel", gap="xsmall"):
        _header(editor, spec, node_class)
        with st.container(gap="xxsmall", key="node-problems"):
            for problem in problems.of_node(plan, spec.id):
                problems.problem_line(problem)
        if node_class is None:
            st.json(spec.settings, expanded=1)
            return
        _tabs(editor, plan, spec, node_class, latest)


def _tabs(editor: FlowEditor, plan: Plan, spec: NodeSpec, node_class: type[Node], latest: Latest | None) -> None:
    key, has_outputs = f"panel-tab-{editor.path.stem}-{spec.id}", latest and not latest.running and not latest.changed
    st.session_state.setdefault(key, "Outputs" if has_outputs else "Settings")
    settings, trial, outputs = st.tabs(["Settings", "Try it", "Outputs"], key=key, on_change="rerun")
    was_trying, st.session_state["was_trying"] = st.session_state.get("was_trying"), trial.open
    if settings.open:
        with settings:
            settings_form(editor, plan, spec, node_class)
    elif trial.open:
        with trial:
            try_it(editor, plan, spec.id, just_opened=not was_trying)
    else:
        with outputs:
            node_outputs(editor, plan, spec.id, latest)


def _header(editor: FlowEditor, spec: NodeSpec, node_class: type[Node] | None) -> None:
    def name() -> str:
        return (editor.flow.node(spec.id) or spec).name

    with st.container(gap="xxsmall"):
        with st.container(key="node-name"):
            name_box("Node name", (editor.path, spec.id), name, lambda new: editor.apply(RenameNode(spec.id, new)))
        if node_class:
            first_line, _, more = node_class.help().partition("\n")
            kind = "" if spec.name.startswith(node_class.title) else f"**{plain(node_class.title)}** · "
            st.caption(kind + plain(first_line), help=plain(" ".join(more.split())) or None)
