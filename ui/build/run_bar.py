"""The line above the canvas: what a run would take and the Run button, or the run's progress, then its results."""

import streamlit as st

from proofboard.engine.analysis.summary import summarize
from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.plan import Plan
from proofboard.engine.runs.latest import Latest
from proofboard.engine.runs.store import open_run
from proofboard.engine.wording import count, duration
from proofboard.engine.workspace import Workspace
from proofboard.ui.build.bound import save_changes
from proofboard.ui.build.forecast import forecast_line
from proofboard.ui.build.launch import Wish, act_on_wish, launcher
from proofboard.ui.build.problems import problems_dialog
from proofboard.ui.navigation import go
from proofboard.ui.progress import live_progress, resume_button, spending
from proofboard.ui.results.memory import remembered
from proofboard.ui.text import plain


def run_bar(editor: FlowEditor, plan: Plan, latest: Latest | None) -> None:
    if save_changes():
        st.rerun()
    with st.container(key="run-bar"):
        if latest and latest.running:
            live_progress(latest.id, one_line=True)
        else:
            with st.container(horizontal=True, wrap=False, horizontal_alignment="right", vertical_alignment="center"):
                _at_rest(editor, plan, latest)
    act_on_wish(editor, plan, latest)


def _at_rest(editor: FlowEditor, plan: Plan, latest: Latest | None) -> None:
    current = latest if latest and not latest.changed else None
    with st.container(horizontal=True, wrap=False, horizontal_alignment="right", vertical_alignment="center"):
        if plan.problems and plan.flow.nodes:
            label = f":red[:material/error:] {count(len(plan.problems), 'thing')} to fix"
            if st.button(label, type="tertiary", key="show-problems"):
                problems_dialog(plan)
        elif current:
            _how_it_ended(current, plan.place.workspace)
        elif not plan.problems:
            forecast_line(plan, latest)
        if current and (current.progress.status == "stopped" or current.progress.errors):
            resume_button(current.id)
        if latest:
            label, kind = ("See results", "primary") if current else ("Earlier results", "tertiary")
            tip = None if current else "Out of date: the flow or its data has changed since."
            if st.button(label, type=kind, icon=":material/bar_chart:", help=tip, key="see-results"):  # type: ignore[arg-type]
                go("results", run=latest.id)

    # Run is never disabled, as the text that mends the last problem is saved only by the click that leaves it.
    # Its key changes with each run, so that the second half of a double click finds no button.
    ask, after = launcher(editor).ask, latest.id if latest else "first"
    st.button(
        "Run",
        type="secondary" if current else "primary",
        icon=":material/play_arrow:",
        key=f"run-after-{after}",
        on_click=ask,
        args=[Wish()],
    )
    st.button(
        "Options",
        type="tertiary",
        icon=":material/tune:",
        help="Run with a budget, or on a sample",
        key="run-options",
        on_click=ask,
        args=[Wish(review=True)],
    )


def _how_it_ended(latest: Latest, workspace: Workspace) -> None:
    progress = latest.progress
    if progress.status == "stopped":
        st.markdown(
            f":orange[:material/pause_circle: {plain(progress.reason)}]", width="stretch", text_alignment="right"
        )
        return
    parts = [f"{count(progress.rows, 'row')} in {duration(progress.seconds)}", spending(progress)]
    if progress.reused:
        parts.append(f"{count(progress.reused, 'answer')} reused")
    mark = ":green[:material/check:] "
    if progress.errors:  # That counts cells, and one failed call leaves an error in every cell after it.
        with open_run(workspace, latest.id) as run:
            mark = f":orange[{count(remembered(summarize, run).errors, 'row')} with an error] · "
    st.caption(mark + plain(" · ".join(parts)), wrap=False, text_alignment="right")
