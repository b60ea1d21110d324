"""Every run, newest first, with a name and a note that the user can give it."""

from contextlib import suppress

import streamlit as st

from proofboard.engine.analysis.summary import Summary, summarize
from proofboard.engine.analysis.wording import subject
from proofboard.engine.errors import UserError
from proofboard.engine.runs.store import open_run, run_ids
from proofboard.engine.wording import count, percent
from proofboard.engine.workspace import Workspace
from proofboard.ui.navigation import link, link_to_flows
from proofboard.ui.paging import chosen_page
from proofboard.ui.text import plain

_RUNS_ON_A_PAGE, _RATES_SHOWN = 10, 4
_LONGEST = {"name": 80, "note": 2000}


def run_history(workspace: Workspace) -> None:
    if not (ids := run_ids(workspace)):
        st.write("There are no runs yet.")
        link_to_flows()
        return
    st.caption(
        "Name a run to find it again, here and on the command line. Names and notes are saved when you leave the box."
    )
    lines = st.container(gap="xsmall")
    for run_id in ids[chosen_page(len(ids), _RUNS_ON_A_PAGE)]:
        with suppress(UserError), open_run(workspace, run_id) as run:  # Storage lists those that cannot be opened.
            summary = summarize(run)
            with lines.container(border=True):
                _line(workspace, summary)


def _line(workspace: Workspace, summary: Summary) -> None:
    about, rates, name, note = st.columns([26, 30, 17, 27], vertical_alignment="center")
    with about.container(gap=None):
        link("results", plain(summary.flow), icon=":material/bar_chart:", run=summary.run)
        facts = [f"{summary.created.astimezone():%d %b %Y, %H:%M:%S}", count(summary.rows, "row")]
        facts += [summary.status] * (summary.status != "finished") + [count(summary.errors, "error")] * bool(
            summary.errors
        )
        st.caption(" · ".join(facts))
    rates.caption(plain("\n".join(_rates(summary))))
    for place, part in ((name, "name"), (note, "note")):
        key = f"{part}-{summary.run}"
        st.session_state[key] = getattr(summary, part)
        place.text_input(
            part.title(),
            key=key,
            placeholder=f"Add a {part}",
            label_visibility="collapsed",
            max_chars=_LONGEST[part],
            on_change=_save,
            args=(workspace, summary.run, part),
        )


def _rates(summary: Summary) -> list[str]:
    lines = [
        f"{subject(name, target if len(evaluator.targets) > 1 else None)}: {percent(figure.headline.value)}"
        for name, evaluator in summary.evaluators.items()
        for target, figure in evaluator.targets.items()
        if figure.headline
    ]
    if len(lines) > _RATES_SHOWN:
        return [*lines[: _RATES_SHOWN - 1], f"and {len(lines) - _RATES_SHOWN + 1} more"]
    return lines or ["Nothing scored"]


def _save(workspace: Workspace, run_id: str, part: str) -> None:
    with open_run(workspace, run_id) as run:
        run.save(label=run.label.model_copy(update={part: st.session_state[f"{part}-{run_id}"].strip()}))
