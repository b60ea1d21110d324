"""What a node made of one row, in the width of the panel."""

from collections.abc import Iterable

import streamlit as st

from proofboard.engine.nodes.cell import Cell, State
from proofboard.ui.text import plain

_COLOURS = {"pass": "green", "fail": "red", "error": "orange", "unscored": "gray"}
_LONGEST = 1500


def labelled(label: str, text: object) -> None:
    shown = str(text)
    with st.container(gap=None):
        st.caption(plain(label))
        st.text(shown if len(shown) <= _LONGEST else f"{shown[:_LONGEST]}… ({len(shown):,} characters in all)")


def heading(label: str, cell: Cell | None) -> None:
    """The row's variant and target, after the outcome if it has one."""
    outcome = cell and ("error" if cell.error else cell.fields.get("outcome"))
    badge = f":{_COLOURS[outcome]}-badge[{outcome}] " if outcome in _COLOURS else ""
    reused = " :gray-badge[reused]" if cell and cell.fields.get("reused") == "yes" else ""
    st.markdown(f"{badge}**{plain(label)}**{reused}")


def cell_fields(cell: Cell, columns: Iterable[str]) -> None:
    if cell.error:
        st.markdown(f":orange[{plain(cell.error)}]")
    elif cell.state is State.ABSENT:
        st.caption("This row ended before it got here.")
    else:
        for column in columns:
            value = cell.fields.get(column)
            is_outcome = "outcome" in cell.fields and (column == "outcome" or (column == "score" and value in (0, 1)))
            if value not in (None, "") and not is_outcome:
                labelled(column, value)
        if cell.state is State.DROPPED:
            st.caption("This row goes no further.")
