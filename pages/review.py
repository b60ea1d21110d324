import streamlit as st

from proofboard.engine.runs.store import open_run
from proofboard.engine.workspace import Workspace
from proofboard.ui.navigation import nothing_here
from proofboard.ui.results.picker import pick_run
from proofboard.ui.review.assessment import assess_column, assess_labels
from proofboard.ui.review.choosing import choose_review, choose_step
from proofboard.ui.review.labelling import STYLE, label_the_sample

workspace = Workspace()
st.html(STYLE)
heading = st.container(horizontal=True, vertical_alignment="bottom")
with heading.container(width=440):
    run_id = pick_run(workspace)
if run_id is None:
    nothing_here("Nothing to review yet", "Run a flow with an evaluator, then check its verdicts against your own.")
    st.stop()

with open_run(workspace, run_id) as run:
    if review := choose_review(workspace, run, heading):
        {"label": label_the_sample, "agreement": assess_labels, "column": assess_column}[choose_step()](review)
