"""What was read, and the controls that correct it."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.files.parts import NO_SEPARATOR, SEPARATORS
from proofboard.engine.files.table import Found, Table
from proofboard.engine.wording import count
from proofboard.ui.data_input.editing import Editing
from proofboard.ui.text import plain, show_error

SEPARATOR_CHOICES = {mark: name.capitalize() for mark, name in SEPARATORS.items()} | {NO_SEPARATOR: "None: one column"}
_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
}
_AUTOMATIC = "Automatic"
_CONTROL_WIDTH = 230
_SHOWN_ROWS = 1_000
_SHOWN_CHARACTERS = 2_000


def show_rows(table: Table, limit: int, row_height: int | None = None) -> None:
    rows = table.head(limit)
    cells = {name: [row[name][:_SHOWN_CHARACTERS] for row in rows] for name in table.columns}
    st.dataframe(cells, hide_index=True, row_height=row_height, alt="The first cases")


def describe(table: Table) -> str:
    return f"{count(table.count, 'case')}, {count(len(table.columns), 'column')}"


def show_table(table: Table) -> None:
    shown = [f"The first {_SHOWN_ROWS:,} cases are shown."] if table.count > _SHOWN_ROWS else []
    st.markdown(plain(" ".join([f"{describe(table)}.", table.found.summary, *table.found.notes, *shown])))
    show_rows(table, _SHOWN_ROWS)


def view_file(editing: Editing) -> None:
    try:
        table, _ = editing.dataset.read(editing.place)
    except UserError as error:
        _corrections(editing, None)
        show_error(error)
    else:
        _corrections(editing, table.found)
        show_table(table)


def choose_sheet(editing: Editing, found: Found) -> None:
    if len(found.sheets) > 1:
        key = editing.widget_key(f"sheet-{found.sheet}")
        st.selectbox(
            "Sheet",
            found.sheets,
            found.sheets.index(found.sheet or ""),
            key=key,
            on_change=lambda: editing.change(sheet=st.session_state[key], header_row=None),
        )


def _corrections(editing: Editing, found: Found | None) -> None:
    """`found` is None where the file could not be read, and any correction may help."""
    dataset = editing.dataset

    def bound(name: str) -> dict[str, Any]:
        key = editing.widget_key(f"{name}-{getattr(dataset, name)}")
        return {"key": key, "on_change": lambda: editing.change(**{name: st.session_state[key]})}

    def choose(label: str, name: str, choices: Mapping[str, str]) -> None:
        current = getattr(dataset, name)
        labels = {"": _AUTOMATIC, **choices}
        labels.setdefault(current, current)
        st.selectbox(
            label, labels, list(labels).index(current), labels.__getitem__, width=_CONTROL_WIDTH, **bound(name)
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if found is None or found.header_row is not None:
            st.number_input(
                "Header row",
                min_value=0,
                value=dataset.header_row,
                placeholder=_AUTOMATIC,
                help="Enter 0 if the columns have no names.",
                width=_CONTROL_WIDTH,
                **bound("header_row"),
            )
        if found is None or found.separator:
            choose("Separator", "separator", SEPARATOR_CHOICES)
        if found is None or found.encoding:
            choose("Encoding, if letters look wrong", "encoding", _ENCODINGS)
        if dataset.keep_footer or (found and found.footer_rows):
            st.checkbox("The last rows are cases, not notes", dataset.keep_footer, **bound("keep_footer"))
        if found is None and dataset.sheet:
            st.button("Find the sheet automatically", on_click=lambda: editing.change(sheet=None))
