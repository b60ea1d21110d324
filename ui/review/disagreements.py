"""The rows on which the evaluator and the label differ."""

import streamlit as st

from proofboard.engine.analysis.review.agreement import Judgement
from proofboard.engine.analysis.review.examples import add_example, takes_examples
from proofboard.engine.analysis.review.items import Item
from proofboard.engine.analysis.review.review import Review
from proofboard.engine.wording import count
from proofboard.ui.paging import page_of
from proofboard.ui.results.row_detail import BADGES, open_row
from proofboard.ui.review.labelling import show_texts
from proofboard.ui.text import plain

_ROWS_ON_A_PAGE = 6


def disagreements(review: Review, judgements: list[Judgement], *, own_labels: bool) -> None:
    if not judgements:
        return
    heading = f"**{count(len(judgements), 'disagreement')}**"
    shown = judgements[page_of(heading, len(judgements), _ROWS_ON_A_PAGE, "disagreements")]
    items = {item.row: item for item in review.items.of_rows([one.row for one in shown])}
    for one in shown:
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                _badge(review.evaluator.name, one.passed, None if one.label_score is None else one.score)
                _badge("Label", one.label_passed, one.label_score)
                st.space("stretch")
                _actions(review, one, items[one.row], own_labels)
            show_texts(items[one.row].texts)
            if reason := items[one.row].reason:
                st.caption(plain(f"{review.evaluator.name}: {reason}"))


def _badge(who: str, passed: bool, score: float | None) -> None:
    colour, icon = BADGES[outcome := "pass" if passed else "fail"]
    st.badge(plain(f"{who}: {outcome}" + ("" if score is None else f", {score:g}")), icon=icon, color=colour)


def _actions(review: Review, one: Judgement, item: Item, own_labels: bool) -> None:
    if takes_examples(review.evaluator) and st.button(
        "Add as an example",
        f"example-{item.row}",
        "Shows the judge this row with the right verdict, from the next run on.",
        icon=":material/school:",
        size="small",
    ):
        add_example(review.run, review.evaluator, item.example, review.right_verdict(one))
        st.rerun()
    if own_labels:
        st.button(
            "Label it again",
            f"again-{item.row}",
            "If your label was a slip, this takes it away, and the row comes up again.",
            on_click=_label_again,
            args=(review, item),
            icon=":material/undo:",
            size="small",
        )
    if st.button("Open", f"open-{item.row}", icon=":material/open_in_full:", size="small"):
        open_row(review.run.id, item.row)


def _label_again(review: Review, item: Item) -> None:
    review.take_back([item])
    st.query_params["step"] = "label"
