"""A node's form, which follows from its declaration alone."""

import json

import streamlit as st

from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.edits import ChangeSettings
from proofboard.engine.flow.graph import NodeSpec
from proofboard.engine.flow.plan import Plan
from proofboard.engine.nodes.base import Node
from proofboard.engine.nodes.settings import applies, settings_of
from proofboard.engine.nodes.sources.dataset import Dataset
from proofboard.ui.build.entry import Entry, read_leniently
from proofboard.ui.build.fields import field
from proofboard.ui.data_input import data_input
from proofboard.ui.text import plain


def settings_form(editor: FlowEditor, plan: Plan, spec: NodeSpec, node_class: type[Node]) -> None:
    node, wrong = read_leniently(node_class, spec.settings)
    declared = settings_of(node_class)
    entries = [
        Entry(editor, plan, spec.id, node_class, name)
        for name, setting in declared.items()
        if name in wrong or (applies(node, setting) and setting.widget != "data")
    ]
    folded = [entry for entry in entries if entry.declared.advanced and entry.name not in wrong]
    folded.sort(key=lambda entry: entry.generality)

    with st.container():
        for name in sorted(wrong):
            _flag(editor, spec, name, declared[name].title if name in declared else name)
    if isinstance(node, Dataset):
        _data(editor, spec, node)
        if not (node.file or node.rows or wrong):  # There are no columns to choose from yet.
            return
    for entry in entries:
        if entry not in folded and entry.declared.widget != "data":
            field(entry)
    if folded:
        in_use = sum(entry.read() != entry.default for entry in folded)
        label = f"More settings ({in_use} in use)" if in_use else "More settings"
        with st.expander(label, type="compact", key=f"more-{spec.id}", on_change="rerun") as more:
            for entry in folded if more.open else ():
                field(entry)


def _data(editor: FlowEditor, spec: NodeSpec, node: Dataset) -> None:
    if changes := data_input(node, editor.path.parent, f"data-{editor.path.stem}-{spec.id}"):
        editor.apply(ChangeSettings(spec.id, changes))
        st.rerun()


def _flag(editor: FlowEditor, spec: NodeSpec, name: str, title: str) -> None:
    """A wrong value stays in the file, and in sight, until it is corrected or removed."""
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.markdown(f":red[:material/error:] **{plain(title)}** is saved as:", width="stretch")
            removal = ChangeSettings(spec.id, {name: None})
            st.button("Remove", size="small", key=f"remove-{spec.id}-{name}", on_click=editor.apply, args=[removal])
        st.code(json.dumps(spec.settings[name], ensure_ascii=False)[:2000], language=None, wrap_lines=True)
