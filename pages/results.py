import streamlit as st

from proofboard.engine.reports.charts.catalog import analyse
from proofboard.engine.runs.store import open_run
from proofboard.engine.workspace import Workspace
from proofboard.ui.navigation import nothing_here
from proofboard.ui.progress import resume_button, run_progress
from proofboard.ui.results.downloads import download_menu
from proofboard.ui.results.memory import remembered
from proofboard.ui.results.overview import STYLE, overview, run_facts
from proofboard.ui.results.picker import pick_run
from proofboard.ui.results.rows import rows_section

workspace = Workspace()
st.html(STYLE)
with st.container(gap="xsmall"):
    heading = st.container(horizontal=True, wrap=False, vertical_alignment="center")
    with heading.container(width=520):
        run_id = pick_run(workspace, alone=True)
    if run_id is None:
        nothing_here("No results yet", "Run a flow, and its findings, charts and rows will show here.")
        st.stop()

    with open_run(workspace, run_id) as run:
        progress = run.progress
        with st.container():
            run_progress(run_id)
        with st.container(gap="xsmall"):
            with st.spinner("Working out the findings…"):
                analysis = remembered(analyse, run)
            with heading:
                run_facts(run, analysis)
                if progress.going:
                    st.button("Show new rows", icon=":material/refresh:")
                elif progress.status == "finished" and progress.errors:
                    resume_button(run_id)
                download_menu(run)
            if analysis.summary.rows or not progress.going:
                overview(run, analysis)
        if analysis.summary.rows or not progress.going:
            rows_section(run, analysis.summary)
        else:
            st.caption("Findings, charts and rows will show when the run ends. To look sooner, click Show new rows.")
