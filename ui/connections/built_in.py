"""The card of the models that run on this computer."""

import streamlit as st

from proofboard.engine.models.local.catalog import CHAT, MEANING, models_folder
from proofboard.ui.text import plain

_USES = {
    "Answers and rewrites": CHAT,
    "Scores in the Meaning node": MEANING,
}


def built_in_card() -> None:
    st.subheader("The built-in models")
    st.write(
        "They run on this computer, need no key and cost nothing. Each is downloaded when a flow first uses it. "
        "They are small: good for learning Proofboard and trying a flow, but too weak to be a judge."
    )
    lines = [
        f"| {plain(name)} | {use} | {model.weights_bytes / 1e6:,.0f} MB | "
        + (":green-badge[Ready]" if model.folder.exists() else ":gray-badge[Not downloaded yet]")
        for use, models in _USES.items()
        for name, model in models.items()
    ]
    st.markdown("\n".join(["| Model | What it does | Download | |", "|---|---|--:|---|", *lines]))
    st.caption(plain(f"They are kept in {models_folder()}. Delete one there to free its space."))
