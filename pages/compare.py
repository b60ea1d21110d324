import streamlit as st

from proofboard.engine.runs.store import open_run
from proofboard.engine.workspace import Workspace
from proofboard.ui.compare.choosing import compare_as_paired, pick_two_runs
from proofboard.ui.compare.differences import STYLE, differences
from proofboard.ui.compare.history import run_history

workspace = Workspace()
st.html(STYLE)
two_runs, history = st.tabs(["Compare two runs", "Run history"], key="compare-tab", on_change="rerun")
if history.open:
    with history:
        run_history(workspace)
else:
    with two_runs:
        if chosen := pick_two_runs(workspace):
            with open_run(workspace, chosen[0]) as before, open_run(workspace, chosen[1]) as after:
                comparison = compare_as_paired(before, after)
                differences(before, after, comparison)
