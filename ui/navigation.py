"""Moving between pages. What a page shows is in its address: `build?flow=<file stem>`, `results?run=<id>`."""

from pathlib import Path
from typing import NoReturn

import streamlit as st

_PAGES = Path(__file__).parents[1] / "pages"


def page_file(page: str) -> Path:
    return _PAGES / f"{page}.py"


def go(page: str, **query: str) -> NoReturn:
    """Open another page now. Not for use in a widget's callback."""
    st.switch_page(page_file(page), query_params=query)


def link(page: str, label: str, *, icon: str | None = None, **query: str) -> None:
    """A link to another page. The label is Markdown."""
    st.page_link(page_file(page), label=label, icon=icon, query_params=query)


def link_to_flows() -> None:
    link("flows", "Choose a flow to run", icon=":material/grid_view:")


def nothing_here(title: str, advice: str) -> None:
    """For a page that has nothing to show until a flow is made or run. Both texts are Markdown."""
    st.subheader(title, anchor=False)
    st.markdown(advice)
    link_to_flows()


def note_visit(page: str) -> None:
    if st.session_state.get("page_shown") != page:
        st.session_state.update(page_shown=page, visits=visits() + 1)


def visits() -> int:
    """Goes up each time that this tab comes to another page."""
    return int(st.session_state.get("visits", 0))


def remember(**query: str | None) -> None:
    """Say which `flow` or `run` the top navigation returns to. None forgets one that was deleted."""
    st.session_state.setdefault("last_opened", {}).update(query)


def return_to_last(name: str) -> None:
    """Put the flow or run last opened into an address that names none."""
    if opened := st.query_params.get(name):
        remember(**{name: opened})
    elif last := st.session_state.get("last_opened", {}).get(name):
        st.query_params[name] = last
