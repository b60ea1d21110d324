"""What broke it: one case at a time, with the words that changed and both answers."""

from html import escape

import streamlit as st

from proofboard.engine.analysis.effects import Effect
from proofboard.engine.reports.charts.changes import effect_in_words
from proofboard.engine.reports.examples import Example, changed_cases
from proofboard.engine.runs.store import Run
from proofboard.ui.results.address import current_view
from proofboard.ui.results.memory import remembered
from proofboard.ui.text import marked, plain

_MOST_CASES = 20


def changed_case(run: Run, effects: list[Effect]) -> None:
    """Of the effect whose rows are selected, else of the one that broke the most."""
    selection = current_view().selection
    chosen = [effect for effect in effects if selection in (effect.rows("broke"), effect.rows("improved"))]
    effect = chosen[0] if chosen else max(effects, key=lambda effect: (effect.gap.real, effect.gap.worse))
    rows = selection if chosen else effect.rows("broke")
    if not (changes := remembered(changed_cases, run, rows, _MOST_CASES)):
        return
    with st.container(border=True, gap="xsmall", key="changed-case"):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            title = " · ".join(filter(None, [effect.variant, effect.target]))
            st.markdown(f"**{plain(title)}** &nbsp; :small[{plain(effect_in_words(effect))}]", width="stretch")
            number = st.pagination(
                len(changes), max_visible_pages=5, width=300, key=f"case-{hash((rows, len(changes)))}"
            )
        change, (prompt, before, after) = changes[number - 1], st.columns(3)
        with prompt.container(gap="xxsmall"):
            st.caption("What changed in the prompt")
            st.html(f"<div class='word-diff'>{marked(change.prompt)}</div>")
        outcomes = ("passed", "failed") if rows.change == "broke" else ("failed", "passed")
        with before.container(gap="xxsmall"):
            _answer(f"The response before, which {outcomes[0]}", change.before)
        with after.container(gap="xxsmall"):
            _answer(f"The response after, which {outcomes[1]}", change.after)


def _answer(title: str, example: Example) -> None:
    st.caption(title, help=plain(example.reason) or None)
    st.html(f"<div class='word-diff'>{escape(example.response)}</div>")
