"""Which two runs are compared, and which target is which. Both are kept in the address."""

from functools import partial

import streamlit as st

from proofboard.engine.analysis.compare import Comparison, compare_runs, previous_run
from proofboard.engine.runs.store import Run, run_ids
from proofboard.engine.workspace import Workspace
from proofboard.ui.navigation import nothing_here
from proofboard.ui.progress import wait_for
from proofboard.ui.results.address import bound
from proofboard.ui.results.memory import remembered
from proofboard.ui.results.picker import pick_run
from proofboard.ui.text import plain, show_info

_PAIR = "pair:"


def pick_two_runs(workspace: Workspace) -> tuple[str, str] | None:
    if len(run_ids(workspace)) < 2:
        advice = "Run a flow, change something, and run it again. This page then shows what got worse or better."
        nothing_here("Two runs are needed", advice)
        return None
    left, middle, right = st.columns([12, 1, 12], vertical_alignment="bottom", gap="xsmall")
    with right:
        after = pick_run(workspace, "after", "Later run")
    with left:
        before = after and pick_run(workspace, "before", "Earlier run", default=previous_run(workspace, after))
    if not before or not after:
        return None
    middle.button("", icon=":material/swap_horiz:", help="Swap the runs", on_click=_swap, key="swap", width="stretch")
    if before == after:
        show_info("This is the same run on both sides. Choose another one on either side.")
        return None
    if any(wait_for(run_id, "It is compared") for run_id in (after, before)):
        return None
    return before, after


def _swap() -> None:
    st.query_params.from_dict({"before": st.query_params["after"], "after": st.query_params["before"]})


def compare_as_paired(before: Run, after: Run) -> Comparison:
    """Asks which target is which, where their names leave that open."""
    with st.spinner("Pairing the rows…"):
        by_itself = _compare(before, after, {})
    earlier, later = by_itself.unpaired_targets
    if not (earlier and later):
        return by_itself
    pairs: dict[str, str] = {}
    with st.container(border=True, gap="xsmall"):
        st.markdown("**Which target is which?** The runs name their targets differently.")
        with st.container(horizontal=True):
            for target in earlier:
                free = [name for name in later if name not in pairs.values()]
                name, given = f"{_PAIR}{target}", st.query_params.get(f"{_PAIR}{target}")
                if given in free:
                    pairs[target] = given
                st.selectbox(
                    plain(f"{target} is now"),
                    free,
                    index=None,
                    placeholder="Not compared",
                    width=320,
                    **bound(name, pairs.get(target), partial(_pair, name)),
                )
    return _compare(before, after, pairs)


def _pair(name: str, later: str | None) -> None:
    st.query_params[name] = later or ""


def _compare(before: Run, after: Run, pairs: dict[str, str]) -> Comparison:
    def compared(run: Run, *_: object) -> Comparison:
        return compare_runs(before, run, pairs)

    return remembered(compared, after, before.id, before.saved_progress.updated, *pairs.items())
