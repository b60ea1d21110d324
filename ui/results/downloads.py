"""Downloads. A file is made only when its button is clicked."""

import re
from pathlib import Path

import streamlit as st

from proofboard.engine.reports.export import export_bytes
from proofboard.engine.reports.view import View
from proofboard.engine.runs.store import Run

_FILES = (
    ("Report", ".html", False, "One web page to send on: findings, charts and examples"),
    ("Workbook", ".xlsx", False, "For Excel: the rates and all rows"),
    ("All rows", ".csv", False, "Every row and column"),
    ("Rates", ".csv", True, "By evaluator, target and variant"),
    ("Summary", ".md", False, "Findings and rates, for a ticket or a wiki"),
    ("Exact rows", ".jsonl", False, "For programs: nothing is cut or marked"),
    ("Exact report", ".json", False, "For programs: rates, findings and the flow"),
)


def download_menu(run: Run) -> None:
    with st.popover("Export", icon=":material/ios_share:", type="primary"), st.container(gap="xsmall", width=520):
        for name, ending, summary, purpose in _FILES:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                _button(run, f"{name} ({ending[1:].upper()})", ending, View(), summary, 190)
                st.caption(purpose)
        st.caption(
            "In CSV, text that Excel would run as a formula gets an apostrophe in front. "
            "In CSV and XLSX, text too long for an Excel cell is cut, and the cut is marked."
        )


def download_view(run: Run, view: View) -> None:
    _button(run, "Download CSV", ".csv", view, False, None)


def _button(run: Run, label: str, ending: str, view: View, summary: bool, width: int | None) -> None:
    folder, stem = run.folder, re.sub(r"\W+", "-", run.label.name or run.about.flow_name).strip("-")[:50]
    part = "-rates" if summary else "-view" if view.narrows else ""
    st.download_button(
        label,
        lambda: _content(folder, ending, view, summary),
        f"{stem or 'run'}-{run.about.created.astimezone():%Y-%m-%d-%H%M}{part}{ending}",
        help=None if width else "All pages of the rows below, in their order. Every column, unless you chose some.",
        icon=":material/download:",
        on_click="ignore",
        width=width or "content",
    )


def _content(folder: Path, ending: str, view: View, summary: bool) -> bytes:
    """This runs after the page is drawn, when its own run is closed."""
    with Run(folder) as run:
        return export_bytes(run, ending, view, summary)[0]
