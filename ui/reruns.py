"""A rerun of the page closes and reopens its dialog, and so wipes what is being typed there."""

import streamlit as st

_HELD = "reruns_held"


def hold_reruns(held: bool = True) -> None:
    """For a dialog that takes long texts. Closing it reruns the page, and each rerun starts with none held."""
    st.session_state[_HELD] = held


def rerun_unless_held() -> None:
    if not st.session_state.get(_HELD):
        st.rerun()
