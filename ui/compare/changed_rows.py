"""The rows that got worse or better, with both responses side by side."""

import streamlit as st

from proofboard.engine.analysis.compare import EvaluatorChange
from proofboard.engine.flow.route import ORIGINAL
from proofboard.engine.reports.examples import Example, read_examples
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count
from proofboard.ui.paging import page_of
from proofboard.ui.results.row_detail import open_row
from proofboard.ui.text import plain

_ROWS_ON_A_PAGE = 5
_OUTCOMES = {"worse": (", which passed", ", which failed"), "better": (", which failed", ", which passed")}


def changed_rows(before: Run, after: Run, evaluator: EvaluatorChange, target: str, way: str) -> None:
    change = evaluator.targets[target]
    rows = change.worse_rows if way == "worse" else change.better_rows
    key = f"{before.id}-{after.id}-{evaluator.after.id}-{target}-{way}"
    pairs = rows[page_of(f"**{count(len(rows), 'row')} got {way}**", len(rows), _ROWS_ON_A_PAGE, key)].tolist()
    earlier = read_examples(before, evaluator.before.name, [row for row, _ in pairs])
    later = read_examples(after, evaluator.after.name, [row for _, row in pairs])
    outcomes = ("", "") if evaluator.after.contest else _OUTCOMES[way]
    for old, new in pairs:
        if old in earlier and new in later:  # A run that is still going may not have written them yet.
            with st.container(key=f"changed-row-{new}"):
                asked, left, right = st.columns(3)
                with asked:
                    _prompt(later[new], earlier[old])
                with left:
                    _response(f"Earlier response{outcomes[0]}", before, earlier[old])
                with right:
                    _response(f"Later response{outcomes[1]}", after, later[new])


def _prompt(row: Example, earlier: Example) -> None:
    with st.container(gap="xxsmall"):
        st.caption(plain("Prompt" + ("" if row.variant == ORIGINAL else f" · {row.variant}")))
        with st.container(gap="xxsmall", key=f"changed-text-{row.row}"):
            st.text(row.prompt or "(blank)", width="stretch")
            if earlier.prompt != row.prompt:
                st.caption(plain(f"In the earlier run: {earlier.prompt}"))
            if row.expected:
                st.caption(plain(f"Expected: {row.expected}"))


def _response(title: str, run: Run, row: Example) -> None:
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(title, width="content")
            if st.button(
                "Open", f"open-{run.id}-{row.row}", type="tertiary", icon=":material/open_in_full:", size="small"
            ):
                open_row(run.id, row.row)
        with st.container(key=f"changed-text-{run.id}-{row.row}"):
            st.text(row.response or "(blank)", width="stretch")
        if row.reason:
            st.caption(plain(row.reason))
