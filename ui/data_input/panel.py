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
from proofboard.ui.data_input.editing import Editing
from proofboard.ui.data_input.entering import open_grid, paste_cases
from proofboard.ui.data_input.preview import choose_sheet, describe, show_rows, view_file
from proofboard.ui.text import plain

_PREVIEW_ROWS = 3


def data_input(dataset: Dataset, flow_folder: Path, key: str) -> dict[str, Any] | None:
    """Draws a dataset's data. If the user has just changed settings, returns those instead, to be saved first."""
    editing = Editing(dataset, Place(flow_folder, Workspace()), key)
    if changes := editing.take_changes():
        return changes
    with st.container(gap="xsmall"):
        if not (dataset.file or dataset.rows) or _current_data(editing):
            _other_data(editing)
    editing.show_dialog()
    return None


def _current_data(editing: Editing) -> bool:
    """Whether the user wants to replace it."""
    dataset = editing.dataset
    table: Table | None = None
    with suppress(UserError):  # It is among the node's problems, which the panel shows above.
        table, _ = dataset.read(editing.place)
    size = f" · {describe(table)}" if table else ""
    st.markdown(f"**{plain(dataset.file.strip() or 'Typed')}**{size}")
    if table:
        choose_sheet(editing, table.found)
        show_rows(table, _PREVIEW_ROWS, row_height=28)
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        if dataset.file:
            st.button("View and correct", icon=":material/table:", on_click=editing.open, args=["Cases", view_file])
        else:
            st.button("Edit cases", icon=":material/edit:", on_click=open_grid, args=[editing, table])
        return st.toggle("Use other data", table is None, key=editing.widget_key("replace"))


def _other_data(editing: Editing) -> None:
    place, upload_key, earlier_key = editing.place, editing.widget_key("upload"), editing.widget_key("earlier")

    def uploaded() -> None:
        if file := st.session_state[upload_key]:
            editing.use(file=store_upload(file.name, file.getvalue(), place.folder, place.workspace))

    st.file_uploader("Drop a CSV, Excel, JSON or YAML file", list(ENDINGS), key=upload_key, on_change=uploaded)
    with st.container(horizontal=True, wrap=False):
        pasting = ["Paste cases", paste_cases]
        st.button("Paste cases", icon=":material/content_paste:", width="stretch", on_click=editing.open, args=pasting)
        st.button("Type cases", icon=":material/keyboard:", width="stretch", on_click=open_grid, args=[editing, None])
    if earlier := uploads(place.workspace):
        st.selectbox(
            "Or use an earlier upload",
            earlier,
            index=None,
            placeholder="Choose a file",
            key=earlier_key,
            on_change=lambda: editing.use(file=st.session_state[earlier_key]),
        )
