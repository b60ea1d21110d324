"""What the Results page shows is kept in its address, so a reload or a copied link shows the same."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypedDict

import streamlit as st

from proofboard.engine.analysis.selection import Selection
from proofboard.engine.reports.view import View


class Bound(TypedDict):
    key: str
    on_change: Callable[[], None]


def current_view() -> View:
    return View.from_query(st.query_params.to_dict())


def change_view(**parts: Any) -> None:
    """Any change returns to the first page."""
    old = current_view()
    others = {name: value for name, value in st.query_params.items() if name not in old.to_query()}
    others.update(replace(replace(old, page=1), **parts).to_query())
    st.query_params.from_dict(others)


def bound(key: str, value: object, on_change: Callable[[Any], None]) -> Bound:
    """Arguments for a widget that shows `value`, whatever it held before."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def show_rows(selection: Selection) -> None:
    """Exactly the rows behind a number, so whatever else narrowed the table goes."""
    change_view(selection=selection, search="", filters=(), only="all", cause="", side_by_side=False)


def choice(name: str, options: Sequence[str], default: str | None = None) -> str:
    """The option that the address names, else `default`, else the first."""
    return next(one for one in (st.query_params.get(name), default, *options) if one is not None and one in options)


def bound_choice(name: str, value: str) -> Bound:
    return bound(f"choice-{name}", value, lambda chosen: st.query_params.update({name: chosen}))
