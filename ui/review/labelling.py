"""Labelling one row at a time by keyboard, without sight of the evaluator's verdict."""

from collections.abc import Mapping

import streamlit as st

from proofboard.engine.analysis.review.items import Item
from proofboard.engine.analysis.review.review import Review, sample_of
from proofboard.engine.nodes.base import EXPECTED, PROMPT
from proofboard.engine.wording import count
from proofboard.ui.results.memory import remembered
from proofboard.ui.review.choosing import step_button
from proofboard.ui.text import plain

_GOALS = (30, 100, 200)
_LONG_TEXT = 900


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
        else:
            st.caption("The rows come in a random order. About 30 labels give a first idea, and 100 a good one.")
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
    rule, scale = plain(review.evaluator.pass_rule), review.scale
    if review.evaluator.contest:
        return f"**Does the response beat its rival?** It does when {rule}"
    asked = f"Which score does it deserve, from {scale[0]} to {scale[-1]}?" if scale else "Should this row pass?"
    return f"**{asked}** It passes when {rule}"


def _verdict_buttons(review: Review, item: Item) -> None:
    words = ("Wins", "Loses") if review.evaluator.contest else ("Pass", "Fail")
    verdicts: list[tuple[str, bool | float | None]] = [(str(score), float(score)) for score in review.scale]
    for word, value in [*(verdicts or zip(words, (True, False), strict=True)), ("Skip", None)]:
        # The key names the row, so that a second press never labels a row that was not yet on the screen.
        st.button(
            f"Score {word}" if word.isdigit() else word,
            f"label-{word}-{item.key}",
            type="secondary" if value is None else "primary",
            on_click=review.give,
            args=(item, value),
            shortcut=word[0],
        )


def show_texts(texts: Mapping[str, str]) -> None:
    """What was asked and expected on the left, and what was answered on the right."""
    asked = {heading: texts[heading] for heading in (PROMPT, EXPECTED) if heading in texts}
    sides = [side for side in (asked, {h: text for h, text in texts.items() if h not in asked}) if side]
    for place, side in zip(st.columns(len(sides) or 1), sides, strict=False):
        for heading, text in side.items():
            with place.container(gap="xxsmall"):
                st.caption(plain(heading[0].upper() + heading[1:]))
                with st.container(border=True, height=300 if len(text) > _LONG_TEXT else "content"):
                    st.text(text or "(blank)", width="stretch")
