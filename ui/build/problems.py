"""What keeps a flow from running."""

from collections.abc import Iterable

import streamlit as st

from proofboard.engine.flow.placed import Problem
from proofboard.engine.flow.plan import Plan
from proofboard.ui.canvas.component import select_node
from proofboard.ui.text import plain

_MOST_LISTED = 12


def problem_line(problem: Problem) -> None:
    mark = ":orange[:material/warning:]" if problem.warning else ":red[:material/error:]"
    st.markdown(f"{mark} {plain(problem.message)}")


@st.dialog("To fix before it can run")
def problems_dialog(plan: Plan) -> None:
    """Each leads to its node."""
    problems = [*plan.problems, *plan.warnings]
    for number, problem in enumerate(problems[:_MOST_LISTED]):
        with st.container(gap=None):
            if problem.node and st.button(
                f"**{plain(problem.name)}**",
                type="tertiary",
                size="small",
                icon=":material/arrow_forward:",
                icon_position="right",
                key=f"problem-{number}",
            ):
                select_node(problem.node)
                st.rerun()
            problem_line(problem)
    if len(problems) > _MOST_LISTED:
        st.caption(f"And {len(problems) - _MOST_LISTED:,} more.")


def of_node(plan: Plan, node_id: str) -> Iterable[Problem]:
    return [problem for problem in (*plan.problems, *plan.warnings) if problem.node == node_id]
