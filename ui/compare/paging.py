"""A heading for a long list, and the choice of its page."""

import streamlit as st


def page_of(heading: str, items: int, on_a_page: int, key: str) -> slice:
    """The heading is Markdown. Another `key` starts at the first page."""
    pages = -(-items // on_a_page)
    title, numbers = st.columns([1, 4], vertical_alignment="center")
    title.markdown(heading)
    with numbers:
        page = st.pagination(pages, key=f"page-{key}-{pages}") if pages > 1 else 1
    return slice((page - 1) * on_a_page, page * on_a_page)
