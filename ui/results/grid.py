"""One page of the table. The browser sorts nothing: a click on a heading sorts the whole run."""

from typing import Any

import streamlit as st

from proofboard.engine.reports import palette
from proofboard.engine.reports.paging import Page
from proofboard.engine.reports.view import View
from proofboard.ui.results.address import change_view
from proofboard.ui.text import plain

_OPENER = "open"
_SHOWN_CHARACTERS, _HEADING_LETTERS, _TARGET_LETTERS = 300, 25, 41
_ROW_PIXELS, _HEADING_PIXELS, _ROWS_IN_SIGHT = 61, 36, 9  # Text wraps only in rows of more than 60 pixels.
_LETTER_PIXELS, _NARROWEST, _TABLE_PIXELS = 7, 130, 1200
_PROSE_PIXELS, _MORE_FOR_PROSE, _LONGEST_WORD = 340, 90, 30


def grid(page: Page, view: View, outcome_columns: set[str]) -> None:
    import pyarrow

    texts = [[_shown(value) for value in column] for column in zip(*page.rows, strict=True)]
    if "target" in page.columns:
        place = page.columns.index("target")
        texts[place] = [_shortened(target, _TARGET_LETTERS) for target in texts[place]]
    labels = [
        _shortened(heading.replace(".outcome", "", 1) if name in outcome_columns else heading, _HEADING_LETTERS)
        + (("  ↓" if view.descending else "  ↑") if name == view.sort else "")
        for heading, name in zip(page.headings, page.columns, strict=True)
    ]
    # The grid selects its first column whenever it gains focus, so a selection there cannot be taken for a click.
    cells: dict[str, list[Any]] = {_OPENER: [":material/open_in_full:"] * len(page.rows)}
    opener = st.column_config.ButtonColumn(
        "", width=40, pinned=True, type="tertiary", key=_OPENER, on_click=lambda: _open(page, _line_opened(), 0)
    )
    settings: dict[str, Any] = {_OPENER: opener}
    for position, (label, width) in enumerate(zip(labels, _widths(labels, texts), strict=True)):
        key, column = f"column {position}", texts[position]
        full = plain(page.headings[position]) if "…" in label else None
        if page.columns[position] in outcome_columns:
            cells[key] = [[outcome] if outcome else [] for outcome in column]
            options, colours = list(palette.OUTCOMES), list(palette.OUTCOMES.values())
            settings[key] = st.column_config.MultiselectColumn(
                label, help=full, options=options, color=colours, width=max(width, 88)
            )
        else:
            cells[key], settings[key] = column, st.column_config.TextColumn(label, help=full, width=width)
    key = f"grid-{hash((view.unordered(), view.page))}"  # Other rows are shown from their top.
    st.container(key="rows").dataframe(
        pyarrow.table(cells),
        column_config=settings,
        hide_index=True,
        row_height=_ROW_PIXELS,
        height=_HEADING_PIXELS + _ROW_PIXELS * min(len(page.rows), _ROWS_IN_SIGHT) + 2,
        key=key,
        selection_mode=["single-column", "single-cell"],  # Selecting columns turns the browser's own sorting off.
        on_select=lambda: _clicked(key, page, view),
        alt="The run's rows",
    )


def _shortened(name: str, most: int) -> str:
    """Names that look alike tend to differ at an end."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-(most // 2) :]}"


def _shown(value: object) -> str:
    text = "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    return " ".join(text[:_SHOWN_CHARACTERS].split()) + ("…" if len(text) > _SHOWN_CHARACTERS else "")


def _widths(labels: list[str], columns: list[list[str]]) -> list[int]:
    """Each text gets two lines. The widest columns give way first, so that the verdicts stay in sight."""
    wanted = []
    for texts in columns:
        longest_word = max((len(word) for text in texts for word in text.split()), default=0)
        wanted.append(max(min(longest_word, _LONGEST_WORD), max(map(len, texts)) * 6 // 10) * _LETTER_PIXELS + 20)
    headings = [max(len(label), 9) * _LETTER_PIXELS + 16 for label in labels]  # A heading's menu needs room too.
    for most in range(520, _NARROWEST - 1, -10):
        widths = [min(width, most + _MORE_FOR_PROSE * (width > _PROSE_PIXELS)) for width in wanted]
        widths = list(map(max, widths, headings))
        if sum(widths) <= _TABLE_PIXELS:
            break
    return widths


def _line_opened() -> int:
    return int(st.session_state[_OPENER]["row"])


def _open(page: Page, line: int, position: int) -> None:
    st.query_params["row"] = str(page.ids[line][position])


def _clicked(grid_key: str, page: Page, view: View) -> None:
    """A selection is a position, so it is turned into a column's name or a row's id at once, and dropped."""
    selection = st.session_state[grid_key]["selection"]
    places = [*selection["cells"], *((None, key) for key in selection["columns"])]
    if not (clicked := [(line, key) for line, key in places if key != _OPENER]):
        return
    st.session_state[grid_key] = {"selection": {"columns": [], "cells": []}}
    line, key = clicked[0]
    position = int(key.removeprefix("column "))
    if line is not None:
        _open(page, line, position)
    else:
        name = page.columns[position]
        if name != view.sort or not view.descending:
            change_view(sort=name, descending=name == view.sort)
        else:
            change_view(sort="", descending=False)
