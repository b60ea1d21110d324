"""Labelling one row at a time by keyboard, without sight of the evaluator's verdict."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import streamlit as st

from proofboard.engine.analysis.review.items import Item
from proofboard.engine.analysis.review.review import Review, sample_of
from proofboard.engine.flow.template import fill
from proofboard.engine.nodes.base import EXPECTED, PROMPT
from proofboard.engine.wording import count
from proofboard.ui.results.memory import remembered
from proofboard.ui.review.choosing import step_button
from proofboard.ui.text import plain, show_boxed

STYLE = Path(__file__).with_name("review.css")
_GOALS = (30, 100, 200)


def remembered_sample(review: Review) -> list[Item]:
    with st.spinner("Drawing the sample…"):
        return remembered(sample_of, review.run, review.evaluator.name, review.target)


def label_the_sample(review: Review) -> None:
    sample, labels = remembered_sample(review), review.labels.read()
    keys = {item.key for item in sample}
    seen = keys & labels.keys()
    done = sum(labels[key].value is not None for key in seen)
    possible = len(keys) - (len(seen) - done)
    goal = min(possible, next((goal for goal in _GOALS if goal > done), possible))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(done / goal if goal else 1.0, f"{done:,} of {goal:,} labelled", width=440)
        if done >= min(possible, _GOALS[0]) > 0:
            step_button("See how well it agrees", "agreement")
            if done < possible:
                st.caption("You may stop here. More labels make the figures surer.")
        else:
            st.caption("Can the evaluator be trusted? Label 30 random rows, with its verdicts hidden, to find out.")
    item = next((item for item in sample if item.key not in labels), None)
    if item is None:
        st.success(f"You have been through the whole sample of {count(len(keys), 'row')}.", icon=":material/check:")
    else:
        st.markdown(_question(review))
    with st.container(horizontal=True, gap="xsmall"):
        if item:
            _verdict_buttons(review, item)
        st.button("Undo", "undo", on_click=review.take_back, args=[sample], disabled=not seen, shortcut="U")
    if item:
        show_texts(item.texts)


def _question(review: Review) -> str:
    rule, scale = plain(fill(review.evaluator.pass_rule, lambda name: f"“{_heading(name)}”")), review.scale
    asked = "Does the response beat its rival?" if review.evaluator.contest else "Would you pass this response?"
    if scale:
        asked = f"Which score would you give it? Press {scale[0]} to {scale[-1]}."
    return f"**{asked}** The rule: it passes when {rule}"


def _verdict_buttons(review: Review, item: Item) -> None:
    def button(word: str, value: bool | float | None) -> None:
        # The key names the row, so that a second press never labels a row that was not yet on the screen.
        kind: Literal["primary", "secondary"] = "secondary" if value is None else "primary"
        st.button(
            word, f"label-{word}-{item.key}", type=kind, on_click=review.give, args=(item, value), shortcut=word[0]
        )

    if review.scale:
        with st.container(horizontal=True, gap="xsmall", width="content", key="scale"):
            for score in review.scale:
                button(str(score), float(score))
    else:
        button("Wins" if review.evaluator.contest else "Pass", True)
        button("Loses" if review.evaluator.contest else "Fail", False)
    button("Skip", None)


def _heading(name: str) -> str:
    return name[:1].upper() + name[1:]


def show_texts(texts: Mapping[str, str]) -> None:
    """Side by side, so that none needs scrolling to: what was asked, what was answered, and what was expected."""
    answered = [heading for heading in texts if heading not in (PROMPT, EXPECTED)]
    sides = [side for side in ([PROMPT], answered, [EXPECTED]) if side and side[0] in texts]
    for place, side in zip(st.columns(len(sides) or 1), sides, strict=False):
        with place:
            for heading in side:
                show_boxed(_heading(heading), texts[heading])
