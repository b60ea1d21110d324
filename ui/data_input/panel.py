"""The data picker in the settings panel."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.files.library import store_upload, uploads
from proofboard.engine.files.table import ENDINGS, Table
from proofboard.engine.nodes.base import Place
from proofboard.engine.nodes.sources.dataset import Dataset
from proofboard.engine.workspace import Workspace
from proofboard.ui.data_input.dialogs import open_grid, paste_dialog
from proofboard.ui.data_input.editing import Editing
from proofboard.ui.data_input.preview import choose_sheet, corrections, describe, show_rows, view_dialog
from proofboard.ui.text import plain

_PREVIEW_ROWS = 4


def data_input(dataset: Dataset, flow_folder: Path, key: str) -> dict[str, Any] | None:
    """Draws a dataset's data. If the user has just changed settings, returns those instead, to be saved first."""
    editing = Editing(dataset, Place(flow_folder, Workspace()), key)
    if changes := editing.take_changes():
        return changes
    if dataset.file or dataset.rows:
        _current_data(editing)
        with st.expander("Use other data"):
            _other_data(editing)
    else:
        _other_data(editing)
    return None


def _current_data(editing: Editing) -> None:
    dataset = editing.dataset
    st.markdown(f"**{plain(dataset.file.strip() or 'Typed cases')}**")
    table: Table | None = None
    with suppress(UserError):  # It is among the node's problems, which the panel shows above.
        table, _ = dataset.read(editing.place)
    if table:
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
