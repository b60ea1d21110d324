"""The data picker in the settings panel."""

from pathlib import Path
from typing import Any

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.files.library import store_upload, uploads
from proofboard.engine.files.table import ENDINGS, Table
from proofboard.engine.flow.graph import NodeSpec
from proofboard.ui.data_input.dialogs import open_grid, paste_dialog
from proofboard.ui.data_input.editing import Editing
from proofboard.ui.data_input.preview import choose_sheet, corrections, describe, show_rows, view_dialog
from proofboard.ui.text import plain, show_error

_PREVIEW_ROWS = 4


def data_input(node: NodeSpec, flow_folder: Path, key: str) -> dict[str, Any] | None:
    """Draws a dataset's data. Returns the settings that the user has just changed, to be laid over the node's own."""
    editing = Editing.of(node.settings, flow_folder, key)
    changes = editing.take_changes()
    dataset = editing.dataset
    if dataset.file or dataset.rows:
        _current_data(editing)
        with st.expander("Use other data"):
            _other_data(editing)
    else:
        _other_data(editing)
    return changes


def _current_data(editing: Editing) -> None:
    dataset = editing.dataset
    st.markdown(f"**{plain(dataset.file.strip() or 'Typed cases')}**")
    table: Table | None = None
    try:
        table, _ = dataset.read(editing.place)
    except UserError as error:
        show_error(error)
    else:
        choose_sheet(editing, table.found)
        st.caption(plain(f"{describe(table)}. {table.found.summary}"))
        show_rows(table, _PREVIEW_ROWS)
        if dataset.rows and st.button("Edit cases", icon=":material/edit:", key=f"{editing.key}-edit"):
            open_grid(editing, table)
        if dataset.file and st.button("View cases", icon=":material/table:", key=f"{editing.key}-view"):
            view_dialog(table)
    if dataset.file:
        corrections(editing, table.found if table else None)


def _other_data(editing: Editing) -> None:
    place, upload_key, earlier_key = editing.place, editing.widget_key("upload"), editing.widget_key("earlier")

    def uploaded() -> None:
        if file := st.session_state[upload_key]:
            editing.use(file=store_upload(file.name, file.getvalue(), place.folder, place.workspace))

    st.file_uploader("Upload a CSV, Excel, JSON or YAML file", list(ENDINGS), key=upload_key, on_change=uploaded)
    paste, type_in = st.columns(2, gap="small")
    if paste.button("Paste cases", icon=":material/content_paste:", width="stretch", key=f"{editing.key}-paste"):
        paste_dialog(editing)
    if type_in.button("Type cases", icon=":material/keyboard:", width="stretch", key=f"{editing.key}-type"):
        open_grid(editing, None)
    if earlier := uploads(place.workspace):
        st.selectbox(
            "Or use an earlier upload",
            earlier,
            index=None,
            placeholder="Choose a file",
            key=earlier_key,
            on_change=lambda: editing.use(file=st.session_state[earlier_key]),
        )
