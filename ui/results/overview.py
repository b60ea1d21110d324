"""The top of the Results page: what the run was, what it found, and a chart."""

from pathlib import Path

import streamlit as st

from proofboard.engine.reports.charts.catalog import Analysis
from proofboard.engine.reports.facts import facts
from proofboard.engine.runs.store import Run
from proofboard.ui.results.changes import changed_case
from proofboard.ui.results.charts import chart_card
from proofboard.ui.results.findings import findings_list
from proofboard.ui.text import plain

STYLE = Path(__file__).with_name("results.css")


def run_facts(run: Run, analysis: Analysis) -> None:
    note = run.label.note
    st.caption(plain(" · ".join(facts(run, analysis.summary))), help=plain(note) or None, width="stretch")


def overview(run: Run, analysis: Analysis) -> None:
    if not analysis.scored:
        with st.container(border=True, gap="xxsmall"):
            findings_list(analysis)
        return
    with st.container(key="overview"):
        left, right = st.columns([36, 64], gap="xsmall", border=True)
    with left.container(gap="xxsmall", key="findings"):
        findings_list(analysis)
    with right.container(gap="xsmall", key="chart"):
        wanted = chart_card(run, analysis)
    if wanted.kind == "broke":
        changed_case(run, [effect for effect in analysis.contrasts.effects if effect.evaluator == wanted.evaluator])
