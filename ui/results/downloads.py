"""Downloads. A file is made only when its button is clicked."""

import io
import re
from pathlib import Path

import streamlit as st

from proofboard.engine.analysis.compare import Comparison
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


def download_comparison(after: Run, comparison: Comparison) -> None:
    folder = after.folder

    def content() -> bytes:
        from proofboard.engine.reports.html_report import write_html

        with Run(folder) as run:
            write_html(run, file := io.BytesIO(), comparison)
        return file.getvalue()

    st.download_button(
        "Report (HTML)",
        content,
        f"{_stem(after)}-compared.html",
        help="One web page to send on: what got worse or better, then the later run's findings, charts and examples",
        icon=":material/download:",
        type="primary",
        on_click="ignore",
    )


def _stem(run: Run) -> str:
    name = re.sub(r"\W+", "-", run.label.name or run.about.flow_name).strip("-")[:50]
    return f"{name or 'run'}-{run.about.created.astimezone():%Y-%m-%d-%H%M}"


def _button(run: Run, label: str, ending: str, view: View, summary: bool, width: int | None) -> None:
    folder = run.folder
    part = "-rates" if summary else "-view" if view.narrows else ""
    st.download_button(
        label,
        lambda: _content(folder, ending, view, summary),
        f"{_stem(run)}{part}{ending}",
        help=None if width else "All pages of the rows below, in their order. Every column, unless you chose some.",
        icon=":material/download:",
        on_click="ignore",
        width=width or "content",
    )


def _content(folder: Path, ending: str, view: View, summary: bool) -> bytes:
    """This runs after the page is drawn, when its own run is closed."""
    with Run(folder) as run:
        return export_bytes(run, ending, view, summary)[0]
