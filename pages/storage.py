import streamlit as st

from proofboard.engine.workspace import Workspace
from proofboard.ui.results.storage import cache_card, runs_card
from proofboard.ui.text import plain

workspace = Workspace()
st.title("Storage")
st.caption(plain(f"Everything is kept on this computer, in {workspace.home}"))
cache_card(workspace)
runs_card(workspace)
