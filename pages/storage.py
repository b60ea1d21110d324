import streamlit as st

from proofboard.engine.workspace import Workspace
from proofboard.ui.storage import cache_card, models_note, runs_card
from proofboard.ui.text import plain

workspace = Workspace()
st.title("Storage")
st.caption(plain(f"Your flows, runs and cache are kept on this computer, in {workspace.home}"))
cache_card(workspace)
runs_card(workspace)
models_note()
