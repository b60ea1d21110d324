"""Pasting and typing cases."""

from typing import TYPE_CHECKING

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.files.library import store_cases
from proofboard.engine.files.table import ReadOptions, Table, read_pasted, read_rows
from proofboard.ui.data_input.editing import Editing
from proofboard.ui.data_input.preview import SEPARATOR_CHOICES, show_table
from proofboard.ui.text import show_error

if TYPE_CHECKING:
    import pandas as pd

_FIRST_ROW = {"Automatic": None, "Column names": 1, "A case": 0}
_STARTING_COLUMNS = ["prompt", "expected"]
_STARTING_ROWS = 5


def paste_cases(editing: Editing) -> None:
    text = st.text_area(
        "Copy cells from Excel or Google Sheets and paste them here, or write one prompt a line",
        height=160,
        placeholder="question\texpected\nWhat time do you open?\t9 am",
    )
    with st.container(horizontal=True):
        first_row = st.selectbox("The first row is", _FIRST_ROW, width=200)
        separators = {"": "Automatic"} | SEPARATOR_CHOICES
        separator = st.selectbox("Separator", separators, format_func=separators.__getitem__, width=200)
    # The buttons stand above the preview, so that they do not move from under the pointer as it appears.
    with st.container(horizontal=True):
        use = st.button("Use these cases", type="primary")
        st.button("Preview")  # Leaving the text box is what sends its text.
    if not text.strip():
        if use:
            show_error("Paste or write some cases first.")
        return
    try:
        table = read_pasted(text, ReadOptions(header_row=_FIRST_ROW[first_row], separator=separator or None))
    except UserError as error:
        show_error(error)
        return
    if use:
        _use(editing, table)
    show_table(table)


def open_grid(editing: Editing, table: Table | None) -> None:
    import pandas as pd

    columns = table.columns if table and table.columns else _STARTING_COLUMNS
    rows = list(table.rows()) if table else []
    rows += [dict.fromkeys(columns, "")] * max(1, _STARTING_ROWS - len(rows))
    st.session_state[f"{editing.key}-grid"] = pd.DataFrame(rows, columns=columns, dtype=str)
    editing.open("Type cases", _type_cases, dismissible=False)  # A stray click must not discard what was typed.


def _type_cases(editing: Editing) -> None:
    frame: pd.DataFrame = st.session_state[f"{editing.key}-grid"]
    st.caption("One case a row. Click a cell and type, or paste a block of cells. Empty rows are left out.")
    columns = {
        name: st.column_config.TextColumn(width="medium" if place else "large")
        for place, name in enumerate(frame.columns)
    }
    edited = st.data_editor(frame, num_rows="dynamic", hide_index=True, column_config=columns, placeholder="")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"{editing.key}-new-column"

        def add_column() -> None:
            name, st.session_state[key] = st.session_state[key].strip(), ""
            if name and name not in edited:
                st.session_state[f"{editing.key}-grid"] = edited.reset_index(drop=True).assign(**{name: ""})

        st.text_input("Add a column", key=key, placeholder="Its name, then Enter", on_change=add_column, width=260)
        st.space("stretch")
        if st.button("Cancel"):
            editing.close()
            st.rerun()
        save = st.button("Save cases", type="primary")
    if save:
        # A column left empty is dropped: a blank “expected” would only give unscored rows.
        typed = edited.fillna("")
        _use(editing, read_rows(typed.loc[:, typed.ne("").any()].to_dict("records")))


def _use(editing: Editing, table: Table) -> None:
    if table.count:
        editing.use(**store_cases(table, editing.place.folder, editing.place.workspace))
        editing.close()
        st.rerun()
    show_error("There is no case yet. Add at least one row below the column names.")
