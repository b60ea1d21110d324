"""Which evaluator and target are reviewed, and how. All of it is kept in the address."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from proofboard.engine.analysis.review.review import Review
from proofboard.engine.analysis.summary import summarize
from proofboard.engine.runs.store import Run
from proofboard.engine.workspace import Workspace
from proofboard.ui.navigation import link
from proofboard.ui.progress import wait_for
from proofboard.ui.results.address import bound_choice, choice
from proofboard.ui.results.memory import remembered
from proofboard.ui.text import show_info

_STEPS = {"label": "Label a sample", "agreement": "See the agreement", "column": "Use a column of labels"}


def choose_review(workspace: Workspace, run: Run, heading: DeltaGenerator) -> Review | None:
    if wait_for(run.id, "A sample is drawn from all its rows"):
        return None
    summary = remembered(summarize, run)
    if not (evaluators := {name: one for name, one in summary.evaluators.items() if one.overall.scored}):
        show_info(
            "No row of this run was scored, so there is nothing to review. Its results say why."
            if summary.evaluators
            else "This run has no evaluator to review. Add one to the flow and run it again, or choose another run."
        )
        link("results", "Open its results", icon=":material/bar_chart:", run=run.id)
        return None
    judges = (name for name, evaluator in evaluators.items() if evaluator.node.type == "judge")
    name = choice("evaluator", list(evaluators), next(judges, None))
    heading.selectbox("Evaluator", list(evaluators), width=260, **bound_choice("evaluator", name))
    targets = [target for target, figure in evaluators[name].targets.items() if figure.scored]
    target = choice("target", targets)
    if len(targets) > 1:
        heading.selectbox("Target", targets, width=320, **bound_choice("target", target))
    return Review(workspace, run, name, target)


def choose_step() -> str:
    step = choice("step", list(_STEPS))
    st.segmented_control(
        "Step",
        list(_STEPS),
        format_func=_STEPS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound_choice("step", step),
    )
    return step


def step_button(label: str, step: str) -> None:
    st.button(label, icon=":material/arrow_forward:", on_click=lambda: st.query_params.update(step=step))
