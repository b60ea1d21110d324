"""The table of a run's rows, with everything that narrows, orders and pages it."""

from dataclasses import replace
from typing import get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from proofboard.engine import limits
from proofboard.engine.analysis.groups import evaluators_of
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.analysis.summary import Summary
from proofboard.engine.errors import UserError
from proofboard.engine.reports import paging, table
from proofboard.engine.reports.side_by_side import SideBySide
from proofboard.engine.reports.view import Filter, Only, Test, View
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count
from proofboard.ui.results.address import bound, change_view, current_view
from proofboard.ui.results.downloads import download_view
from proofboard.ui.results.grid import grid
from proofboard.ui.results.memory import remembered
from proofboard.ui.results.row_detail import open_row
from proofboard.ui.text import plain, show_error

_CAUSES_SHOWN = 6


def rows_section(run: Run, summary: Summary) -> None:
    view = current_view()
    shown = replace(view, columns=view.columns or table.usual_columns(run, view))
    with st.container(gap="xsmall"):
        toolbar = _toolbar(run, view, shown)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            tally = st.container(width="content", key="row-count")
            _chips(view)
            st.space("stretch")
            if view.sort:
                order = "descending" if view.descending else "ascending"
                _chip(f"Sorted by {view.sort}, {order}", "sort", sort="", descending=False)
            else:
                st.caption("Click a row to open it, or a heading to sort the whole run.", width="content")
        with st.container():
            if view.shows_errors or summary.errors == summary.rows > 0:
                _causes(run, view)
        try:
            found = remembered(paging.find, run, view.unordered())
            tally.markdown(_how_many(found, summary, view))
            _page(run, shown, found)
        except UserError as error:
            show_error(error)
        else:
            with toolbar:
                download_view(run, view)
    if (row := st.query_params.get("row", "")).isdecimal():
        open_row(run.id, int(row), on_dismiss=_close_row)


def _close_row() -> None:
    st.query_params.pop("row", None)


def _how_many(found: paging.Found, summary: Summary, view: View) -> str:
    """In every unit that a finding or a chart counts in, so that its number can be found here again."""
    if view.side_by_side:
        return f"**{count(found.lines, 'line')}**, targets side by side"
    rows = f"{found.rows:,} of {count(summary.rows, 'row')}" if view.narrows else count(found.rows, "row")
    text, outcomes = f"**{rows}** in {count(found.cases, 'case')}", found.outcomes
    if not (found.rows and outcomes):
        return text
    evaluator = summary.evaluators.get(view.selection.evaluator or "")
    contest = evaluator and evaluator.node.contest
    words = ("won", "lost", "tied or unscored") if contest else ("passed", "failed", "unscored")
    parts = [f"{outcomes['pass']:,} {words[0]}", f"{outcomes['fail']:,} {words[1]}", count(outcomes["error"], "error")]
    return f"{text}: {', '.join(parts)}, {outcomes['unscored']:,} {words[2]}"


def _page(run: Run, view: View, found: paging.Found) -> None:
    pages = found.pages
    view = replace(view, page=max(1, min(view.page, pages)))
    if not (page := remembered(_read_page, run, view)).rows:
        st.info("No row matches. Remove a filter above, or shorten the search." if view.narrows else "No rows yet.")
        return
    grid(page, view, {f"{node.name}.outcome" for node in evaluators_of(run)})
    if pages > 1:
        key = f"page-{view.page}-of-{pages}"
        st.pagination(  # At the width of its content, it would hide pages for lack of room.
            pages,
            default=view.page,
            width="stretch",
            key=key,
            on_change=lambda: change_view(page=st.session_state[key]),
        )


def _read_page(run: Run, view: View) -> paging.Page:
    return paging.page(run, view, remembered(paging.find, run, view.unordered()))


def _toolbar(run: Run, view: View, shown: View) -> DeltaGenerator:
    with (toolbar := st.container(horizontal=True, vertical_alignment="center", gap="xsmall")):
        labels = {"all": "All rows", "failures": "Failures", "errors": "Errors"}
        st.segmented_control(
            "Show",
            get_args(Only),
            format_func=labels.__getitem__,
            required=True,
            label_visibility="collapsed",
            **bound("only", view.only, lambda only: change_view(only=only, cause="")),
        )
        st.text_input(
            "Search",
            placeholder="Search all rows",
            icon=":material/search:",
            label_visibility="collapsed",
            **bound("search", view.search[: limits.SEARCH_CHARACTERS], lambda text: change_view(search=text)),
        )
        columns = run.layout.columns
        with st.popover("Filter", icon=":material/filter_list:"):
            _new_filter(columns, view)
        with st.popover("Columns", icon=":material/view_column:"):
            chosen = [name for name in shown.columns if name in columns]
            st.multiselect(
                "Columns to show",
                columns,
                width=460,
                **bound("columns", chosen, lambda names: change_view(columns=tuple(sorted(names, key=columns.index)))),
            )
            st.selectbox(
                "Sort by",
                columns,
                placeholder="The run's own order",
                **bound("sort", view.sort if view.sort in columns else None, lambda name: change_view(sort=name or "")),
            )
            st.toggle("Descending", **bound("descending", view.descending, lambda on: change_view(descending=on)))
        if SideBySide(run.layout).width > 1:
            st.toggle("Side by side", **bound("sides", view.side_by_side, lambda on: change_view(side_by_side=on)))
    return toolbar


def _new_filter(columns: list[str], view: View) -> None:
    def add() -> None:
        state = st.session_state
        added = Filter(state["filter-column"], state["filter-test"], state["filter-value"])
        change_view(filters=tuple(dict.fromkeys([*view.filters, added])))

    with st.form("filter", border=False, width=320):
        st.selectbox("Column", columns, index=columns.index("response"), key="filter-column")
        st.selectbox("Test", get_args(Test), key="filter-test")
        st.text_input("Value", key="filter-value")
        st.form_submit_button("Add filter", type="primary", on_click=add)


def _chips(view: View) -> None:
    if view.selection != Selection():
        _chip(view.selection.describe() or "Selection", "selection", selection=Selection())
    for position, one in enumerate(view.filters):
        _chip(str(one), f"filter-{position}", filters=tuple(other for other in view.filters if other != one))


def _chip(label: str, key: str, **without: object) -> None:
    st.button(
        plain(label if len(label) <= 130 else f"{label[:129]}…"),
        key=f"chip-{key}",
        icon=":material/close:",
        icon_position="right",
        size="small",
        on_click=lambda: change_view(**without),
    )


def _causes(run: Run, view: View) -> None:
    causes = remembered(table.error_causes, run)
    if not causes:
        return
    with st.container(border=True, gap="xxsmall", key="causes"):
        st.caption("The whole run's errors by cause. Click one to see its rows.")
        for position, (cause, rows) in enumerate(causes[:_CAUSES_SHOWN]):
            chosen = cause == view.cause
            st.button(
                f"**{count(rows, 'row')}** · {plain(' '.join(cause.split()))}",
                key=f"cause-{position}",
                type="tertiary",
                icon=f":material/radio_button_{'checked' if chosen else 'unchecked'}:",
                on_click=change_view,
                kwargs={"cause": "" if chosen else cause},
                wrap=True,
            )
        if others := causes[_CAUSES_SHOWN:]:
            st.caption(f"And {count(sum(rows for _, rows in others), 'row')} with {count(len(others), 'other cause')}.")
