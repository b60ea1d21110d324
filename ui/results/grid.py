"""One page of the table. The browser sorts nothing: a click on a heading sorts the whole run."""

from typing import Any

import streamlit as st

from proofboard.engine.reports import palette
from proofboard.engine.reports.table import Page
from proofboard.engine.reports.view import View
from proofboard.ui.results.address import change_view

_KEY = "rows"
_SHOWN_CHARACTERS = 300
_ROW_PIXELS, _HEADING_PIXELS, _ROWS_IN_SIGHT = 54, 36, 9
_LETTER_PIXELS = 7


def grid(page: Page, view: View, outcome_columns: set[str]) -> None:
    import pyarrow

    values = list(zip(*page.rows, strict=True))
    cells: dict[str, list[Any]] = {}
    settings = {}
    for position, (heading, name, column) in enumerate(zip(page.headings, page.columns, values, strict=True)):
        label = heading + (("  ↓" if view.descending else "  ↑") if name == view.sort else "")
        key, least = f"column {position}", min(len(label), 34) * _LETTER_PIXELS + 20
        if name in outcome_columns:
            cells[key] = [[outcome] if outcome else [] for outcome in column]
            settings[key] = st.column_config.MultiselectColumn(
                label, options=list(palette.OUTCOMES), color=list(palette.OUTCOMES.values()), width=max(least, 90)
            )
        else:
            cells[key] = [_shown(value) for value in column]
            settings[key] = st.column_config.TextColumn(label, width=max(least, _width(cells[key])))
    st.dataframe(
        pyarrow.table(cells),
        column_config=settings,
        hide_index=True,
        row_height=_ROW_PIXELS,
        height=_HEADING_PIXELS + _ROW_PIXELS * min(len(page.rows), _ROWS_IN_SIGHT) + 2,
        key=_KEY,
        selection_mode=["single-column", "single-cell"],  # Selecting columns turns the browser's own sorting off.
        on_select=lambda: _clicked(page, view),
        alt="The run's rows",
    )


def _shown(value: object) -> str:
    text = "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    return " ".join(text[:_SHOWN_CHARACTERS].split()) + ("…" if len(text) > _SHOWN_CHARACTERS else "")


def _width(texts: list[str]) -> int:
    """Short texts get one line and longer ones two."""
    longest = max(map(len, texts))
    return min(max(min(longest, 18), longest * 6 // 10) * _LETTER_PIXELS + 20, 290)


def _clicked(page: Page, view: View) -> None:
    """A selection is a position, so it is turned into a column's name or a row's id at once, and dropped."""
    selection = st.session_state[_KEY]["selection"]
    st.session_state[_KEY] = {"selection": {"columns": [], "cells": []}}
    if selection["cells"]:
        st.query_params["row"] = str(page.ids[selection["cells"][0][0]])
    elif selection["columns"]:
        name = page.columns[int(selection["columns"][0].removeprefix("column "))]
        if name != view.sort or not view.descending:
            change_view(sort=name, descending=name == view.sort)
        else:
            change_view(sort="", descending=False)
