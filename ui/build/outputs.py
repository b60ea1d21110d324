"""What a node made in the last run, and the ways to make it again."""

import streamlit as st

from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.plan import Plan
from proofboard.engine.runs.latest import Latest
from proofboard.engine.runs.outputs import Output, outputs_of
from proofboard.engine.runs.schema import NodeProgress, StoredNode
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count
from proofboard.ui.build.cell_view import cell_fields, heading, labelled
from proofboard.ui.build.launch import Wish, launcher
from proofboard.ui.paging import chosen_page
from proofboard.ui.progress import resume_button
from proofboard.ui.text import show_warning

_ON_A_PAGE = 5
_OPEN_ROW = "build_open_row"


def node_outputs(editor: FlowEditor, plan: Plan, node_id: str, latest: Latest | None) -> None:
    if latest is None:
        st.caption("Run the flow, and what this node makes of each row will show here.")
        return
    counts = latest.nodes.get(node_id, NodeProgress())
    if not latest.running:
        _run_again(editor, node_id, latest, counts)
    if node_id not in latest.ran:
        st.caption("This node was not in the last run.")
        return
    if node_id in latest.out_of_date:
        show_warning("Out of date: this node, one before it or the data has changed since the run.")
    with Run(plan.place.workspace.runs / latest.id) as run:
        _pages(run, run.layout.node(node_id), counts)
    if (row := st.session_state.get(_OPEN_ROW)) is not None:
        from proofboard.ui.results.row_detail import open_row

        del st.session_state[_OPEN_ROW]
        open_row(latest.id, row)


def _run_again(editor: FlowEditor, node_id: str, latest: Latest, counts: NodeProgress) -> None:
    here = (node_id,)
    ways = {
        "Run from here": (
            Wish(latest.id, start=here),
            "Keeps what came before it, and makes it and all after it again.",
        ),
        "Run only this": (Wish(latest.id, only=here), "Keeps what came before it, and leaves out all after it."),
        "Ask again": (Wish(latest.id, start=here, ask_again=True), "Runs from here, without its answers in the cache."),
    }
    with st.container(horizontal=True, gap="xsmall"):
        for label, (wish, tip) in ways.items():
            key = f"{label}-{latest.id}"
            st.button(label, size="medium", help=tip, key=key, on_click=launcher(editor).ask, args=[wish])
        if counts.errors and not latest.changed:
            resume_button(latest.id, place="panel")


def _pages(run: Run, node: StoredNode, counts: NodeProgress) -> None:
    trouble, only_trouble = counts.failed + counts.errors, False
    if trouble:
        parts = [count(n, noun) for n, noun in ((counts.failed, "fail"), (counts.errors, "error")) if n]
        only_trouble = st.toggle(f"Only the {' and '.join(parts)}", key=f"only-trouble-{node.id}")
    total = min(node.shape.count, run.options.limit or node.shape.count) if node.shape else counts.done
    cards, key = st.container(gap="xsmall"), f"outputs-{run.id}-{node.id}-{only_trouble}"
    page = chosen_page(trouble if only_trouble else total, _ON_A_PAGE, max_visible_pages=5, key=key)
    with cards:
        outputs = outputs_of(run, node.id, page.start, _ON_A_PAGE, only_trouble=only_trouble)
        for number, output in enumerate(outputs):
            _card(number, node, output)
        if not outputs:
            st.caption("It has made nothing in this run so far.")


def _card(number: int, node: StoredNode, output: Output) -> None:
    with st.container(border=True, gap="xsmall", key=f"output-{number}"):
        heading(output.label, output.cell)
        for role, text in output.inputs.items():
            labelled(role, text)
        cell_fields(output.cell, node.columns, of_data=node.shape is not None)
        if output.row is not None:
            st.button(
                "Open the row" if node.group == "evaluator" else "Open the row, or edit and replay",
                type="tertiary",
                size="small",
                icon=":material/open_in_full:",
                key=f"open-row-{number}",
                on_click=st.session_state.update,
                args=[{_OPEN_ROW: output.row}],
            )
