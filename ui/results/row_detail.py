"""One row in full: its texts, its verdicts, each step with its exact requests, and editing a cell for a replay."""

from collections.abc import Callable
from typing import Any, Literal

import orjson
import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.reports.detail import RowDetail, Step, read_row
from proofboard.engine.runs.background import start_in_background
from proofboard.engine.runs.replay import CellEdit, create_replay
from proofboard.engine.runs.store import open_run
from proofboard.engine.workspace import Workspace
from proofboard.ui.navigation import go
from proofboard.ui.results.lineage import lineage
from proofboard.ui.text import plain, show_boxed, show_error

BADGES: dict[str, tuple[Literal["blue", "orange", "violet", "gray"], str]] = {
    "pass": ("blue", ":material/check:"),
    "fail": ("orange", ":material/close:"),
    "error": ("violet", ":material/warning:"),
    "unscored": ("gray", ":material/remove:"),
}


def open_row(run_id: str, row_id: int, on_dismiss: Callable[[], None] | None = None) -> None:
    """In a dialog."""
    st.dialog(f"Row {row_id}", width="large", on_dismiss=on_dismiss or "ignore")(show_row)(run_id, row_id)


def show_row(run_id: str, row_id: int) -> None:
    with open_run(Workspace(), run_id) as run:
        row = read_row(run, row_id)
    facts = [f"{name}: {str(row.main[name])[:120]}" for name in ("case", "variant", "target") if row.main[name]]
    st.caption(plain(" · ".join(facts)))
    if row.error:
        show_error(row.error)
    texts = {name: row.main[name] for name in ("prompt", "response", "expected") if row.main[name] is not None}
    widths = [1 if name == "expected" else 2 for name in texts]
    for (name, text), place in zip(texts.items(), st.columns(widths) if texts else (), strict=True):
        with place:
            show_boxed(name.title(), text)
    if row.transcript:
        show_boxed("Transcript", row.transcript)
    for step in row.verdicts:
        _verdict(step)
    if row.steps:
        st.markdown("**How this row was made** &nbsp; :gray[:small[Click a step to see what it did.]]")
        _step(run_id, row, _choose_step(f"{run_id}-{row_id}", row))


def _verdict(step: Step) -> None:
    fields, (colour, icon) = step.cell.fields, BADGES.get(step.outcome, BADGES["unscored"])
    score = fields.get("score")
    graded = score is not None and (step.node.score_range != (0, 1) or score not in (0, 1))
    with st.container(horizontal=True, wrap=False):
        st.badge(step.outcome or "unscored", icon=icon, color=colour, width=90)
        st.markdown(
            f"**{plain(step.node.name)}**" + (f" · {score:g}" if graded else ""),
            help=plain(step.node.passes_when),
            width=230,
        )
        st.text(step.cell.error or fields.get("reason") or "", width="stretch")


def _choose_step(key: str, row: RowDetail) -> Step:
    """By a click in the picture, or in the list below it, which the keyboard can reach."""
    steps = {step.slot: step for step in row.steps}
    clicked = lineage(row.steps)
    telling = [step for step in row.steps if step.cell.error] or [s for s in row.steps if s.node.group == "target"]
    first = (telling or row.steps)[0] if clicked is None else steps[clicked]
    chosen = st.pills(
        "Step",
        list(steps),
        format_func=lambda slot: plain(steps[slot].node.name),
        default=first.slot,
        required=True,
        key=f"step-{key}-{clicked}",
        label_visibility="collapsed",
    )
    return first if chosen is None else steps.get(chosen, first)


def _step(run_id: str, row: RowDetail, step: Step) -> None:
    with st.container(gap="xsmall"):
        for name, value in step.cell.fields.items():
            if value is not None and name != "cause":
                with st.container(horizontal=True, wrap=False):
                    st.caption(plain(name), width=130)
                    st.text(str(value), width="stretch")
    for number, call in enumerate(step.cell.calls, start=1):
        with st.expander("Exact request and reply" + (f" {number}" if len(step.cell.calls) > 1 else "")):
            asked, answered = st.columns(2)
            asked.code(_json(call["request"]), "json", wrap_lines=True)
            answered.code(
                _json({name: part for name, part in call.items() if name != "request"}), "json", wrap_lines=True
            )
    if step.editable:
        with st.expander("Edit this cell and replay", icon=":material/edit:"):
            _edit(run_id, row, step)


def _json(parts: dict[str, Any]) -> str:
    filled = {name: part for name, part in parts.items() if part is not None}
    return orjson.dumps(filled, option=orjson.OPT_INDENT_2).decode()


def _edit(run_id: str, row: RowDetail, step: Step) -> None:
    key, field = f"{run_id}-{row.id}-{step.slot}", step.editable[0]
    if len(step.editable) > 1:
        field = st.selectbox("Field", step.editable, key=f"field-{key}", width=300)
    with st.form(f"edit-{key}-{field}", border=False):
        stored = step.cell.fields.get(field)
        value = st.text_area(plain(f"New {field}"), "" if stored is None else str(stored), key=f"new-{key}-{field}")
        st.caption(
            "This run stays as it is. A new run keeps its cells, and makes again only what depends on this one, "
            "along with any errors and unfinished rows."
        )
        if st.form_submit_button("Replay", type="primary", icon=":material/replay:"):
            _replay(run_id, CellEdit(row.id, step.node.id, field, value))


def _replay(run_id: str, edit: CellEdit) -> None:
    workspace = Workspace()
    try:
        with (
            st.spinner("Copying the run…"),
            open_run(workspace, run_id) as old,
            create_replay(old, workspace, edit=edit) as new,
        ):
            start_in_background(new, workspace)
    except UserError as error:
        show_error(error)
    else:
        go("results", run=new.id)
