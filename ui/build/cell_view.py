"""What a node made of one row, in the width of the panel."""

from collections.abc import Iterable

import streamlit as st

from proofboard.engine.nodes.calling import METERS
from proofboard.engine.nodes.cell import Cell, State
from proofboard.ui.results.row_detail import BADGES
from proofboard.ui.text import plain

_LONGEST = 1500


def labelled(label: str, text: object) -> None:
    shown = str(text)
    with st.container(gap=None):
        st.caption(plain(label))
        st.text(shown if len(shown) <= _LONGEST else f"{shown[:_LONGEST]}… ({len(shown):,} characters in all)")


def heading(label: str, cell: Cell | None) -> None:
    """The row's variant and target, after the outcome if it has one."""
    fields = cell.fields if cell else {}
    outcome = "error" if cell and cell.error else fields.get("outcome", "")
    badge = ":{}-badge[{} {}] ".format(*BADGES[outcome], outcome) if outcome in BADGES else ""
    st.markdown(f"{badge}**{plain(label)}**{' :gray-badge[reused]' if fields.get('reused') == 'yes' else ''}")


def cell_fields(cell: Cell, columns: Iterable[str], *, of_data: bool) -> None:
    if cell.error:
        st.markdown(f":{BADGES['error'][0]}[{plain(cell.error)}]")
    elif cell.state is State.ABSENT:
        st.caption("This row ended before it got here.")
    else:
        says_no_more = cell.fields.get("score") == int(cell.fields.get("outcome") == "pass")
        in_heading = ("outcome", "score") if says_no_more else ("outcome",)
        for column in columns:
            if (value := cell.fields.get(column)) not in (None, "") and (of_data or column not in METERS + in_heading):
                labelled(column, value)
        if cell.state is State.DROPPED:
            st.caption("This row goes no further.")
