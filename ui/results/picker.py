"""Choosing a run. The choice is kept in the page's address."""

from collections import Counter

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.reports.facts import run_name
from proofboard.engine.runs.store import Run, each_run, open_run
from proofboard.engine.workspace import Workspace
from proofboard.ui.navigation import remember
from proofboard.ui.text import show_warning


def run_title(run: Run) -> str:
    replay = " (replay)" if run.about.replay_of else ""
    return f"{run_name(run)}{replay} · {run.about.created.astimezone():%d %b %Y, %H:%M:%S}"


def pick_run(
    workspace: Workspace,
    param: str = "run",
    label: str = "Run",
    *,
    default: str | None = None,
    alone: bool = False,
) -> str | None:
    """The id of the run that the address names, else `default`, else the newest; None if there is no run.

    `alone` is for a page about one run: the label is hidden, and choosing another run clears the rest of the address.
    """
    titles = _titles(workspace)
    if (chosen := st.query_params.get(param)) and chosen not in titles:
        try:
            with open_run(workspace, chosen) as run:
                chosen = run.id
        except UserError as error:
            show_warning(error)
            remember(run=None)
            _choose(param, "", alone)
    if not titles:
        return None
    chosen = next(run_id for run_id in (chosen, default, *titles) if run_id and run_id in titles)
    key = f"pick-{param}"
    st.session_state[key] = chosen
    if st.query_params.get(param) != chosen:
        st.query_params[param] = chosen
    st.selectbox(
        label,
        list(titles),
        format_func=titles.__getitem__,
        key=key,
        on_change=lambda: _choose(param, st.session_state[key], alone),
        label_visibility="collapsed" if alone else "visible",
    )
    return chosen


def _titles(workspace: Workspace) -> dict[str, str]:
    """A select box tells its options apart by their text, so no two may read the same."""
    titles = {run.id: run_title(run) for run in each_run(workspace)}
    uses = Counter(titles.values())
    return {run_id: title if uses[title] == 1 else f"{title} ({run_id[-6:]})" for run_id, title in titles.items()}


def _choose(param: str, run_id: str, alone: bool) -> None:
    kept = {} if alone else {name: value for name, value in st.query_params.items() if name != param}
    st.query_params.from_dict(kept | ({param: run_id} if run_id else {}))
