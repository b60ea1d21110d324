"""What changed in the flow between two runs, and what else to know before trusting the figures."""

import streamlit as st

from proofboard.engine.analysis.compare import Comparison
from proofboard.engine.analysis.flow_changes import FlowChange
from proofboard.engine.reports.diff import word_diff
from proofboard.engine.wording import count
from proofboard.ui.text import marked, plain, show_info

_CHANGES_SHOWN, _CONTEXT = 4, 80


def what_changed(comparison: Comparison) -> None:
    changes = comparison.changes
    with st.container(gap="xxsmall"):
        st.markdown("**What changed in the flow**")
        if not changes:
            st.text("Nothing: both runs have the same nodes, settings and data.", width="stretch")
        for change in changes[:_CHANGES_SHOWN]:
            _change(change)
        if others := changes[_CHANGES_SHOWN:]:
            with st.expander(plain(count(len(others), "more change")), type="compact"):
                for change in others:
                    _change(change)
    if notes := comparison.notes():
        show_info("\n".join(notes))


def _change(change: FlowChange) -> None:
    st.text(str(change), width="stretch")
    if change.before is not None and not change.is_short:
        pieces = ((kind, _in_short(kind, text)) for kind, text in word_diff(change.before, change.after or ""))
        st.html(f"<div class='changed-setting'>{marked(pieces)}</div>")


def _in_short(kind: str, text: str) -> str:
    """A long stretch that stayed the same would push the change out of sight."""
    if kind != "same" or len(text) <= 3 * _CONTEXT:
        return text
    return f"{text[:_CONTEXT].rsplit(' ', 1)[0]} […] {text[-_CONTEXT:].split(' ', 1)[-1]}"
