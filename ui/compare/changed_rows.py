"""The rows that got worse or better, with both answers side by side."""

import streamlit as st

from proofboard.engine.analysis.compare import Comparison
from proofboard.engine.analysis.wording import subject
from proofboard.engine.flow.route import ORIGINAL
from proofboard.engine.reports.examples import Example
from proofboard.engine.reports.examples import _read as read_examples
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count
from proofboard.ui.results.row_detail import open_row
from proofboard.ui.text import plain

_ROWS_ON_A_PAGE = 8
_ADDRESS = ("evaluator", "target", "rows")


def choose_rows(evaluator: str, target: str, way: str) -> None:
    st.query_params.update(dict(zip(_ADDRESS, (evaluator, target, way), strict=True)))


def changed_rows(before: Run, after: Run, comparison: Comparison) -> None:
    """Those that the address names, else the largest set that got worse."""
    sets = {
        (name, target, way): rows
        for name, evaluator in comparison.evaluators.items()
        for target, change in evaluator.targets.items()
        for way, rows in (("worse", change.worse_rows), ("better", change.better_rows))
        if len(rows)
    }
    if not sets:
        return
    wanted = tuple(map(st.query_params.get, _ADDRESS))
    name, target, way = chosen = max(sets, key=lambda key: (key == wanted, key[2] == "worse", len(sets[key])))
    rows, evaluator = sets[chosen], comparison.evaluators[name]
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.subheader(plain(f"{count(len(rows), 'row')} got {way}: {subject(name, target)}"), anchor=False)
        pages = -(-len(rows) // _ROWS_ON_A_PAGE)
        page = st.pagination(pages, key=f"page-{hash((before.id, after.id, chosen))}") if pages > 1 else 1
    pairs = rows[(page - 1) * _ROWS_ON_A_PAGE : page * _ROWS_ON_A_PAGE].tolist()
    earlier = read_examples(before, evaluator.before.name, [row for row, _ in pairs])
    later = read_examples(after, name, [row for _, row in pairs])
    with st.container(gap="xsmall"):
        for old, new in pairs:
            if old in earlier and new in later:  # A run that is still going may not have written them yet.
                with st.container(border=True):
                    asked, left, right = st.columns(3)
                    with asked:
                        _prompt(later[new], earlier[old])
                    with left:
                        _answer("Earlier answer", before, earlier[old])
                    with right:
                        _answer("Later answer", after, later[new])


def _prompt(row: Example, earlier: Example) -> None:
    with st.container(gap="xxsmall", key=f"changed-text-{row.row}"):
        st.caption(plain("Prompt" + ("" if row.variant == ORIGINAL else f" · {row.variant}")))
        st.text(row.prompt or "(blank)", width="stretch")
        if earlier.prompt != row.prompt:
            st.caption(plain(f"In the earlier run: {earlier.prompt}"))
        if row.expected:
            st.caption(plain(f"Expected: {row.expected}"))


def _answer(title: str, run: Run, row: Example) -> None:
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
