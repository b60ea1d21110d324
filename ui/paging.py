"""Showing a long list a page at a time."""

from typing import Any

import streamlit as st


def chosen_page(items: int, on_a_page: int, **options: Any) -> slice:
    """Draws the page numbers, with `options`, where there is more than one page."""
    pages = -(-items // on_a_page)
    page = st.pagination(pages, **options) if pages > 1 else 1
    return slice((page - 1) * on_a_page, page * on_a_page)


def page_of(heading: str, items: int, on_a_page: int, key: str) -> slice:
    """With a heading, which is Markdown. Another `key` starts at the first page."""
    title, numbers = st.columns([1, 4], vertical_alignment="center")
    title.markdown(heading)
    with numbers:
        return chosen_page(items, on_a_page, key=f"page-{key}-{(items - 1) // on_a_page}")
