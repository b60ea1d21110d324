"""Flows: the first screen, with the user's own flows and the samples."""

import streamlit as st

from proofboard.engine.workspace import Workspace
from proofboard.ui.flows.gallery import sample_gallery
from proofboard.ui.flows.own import own_flows
from proofboard.ui.flows.welcome import welcome

workspace = Workspace()
with st.container(key="flows", gap="medium"):
    welcome(workspace)
    own_flows(workspace)
    sample_gallery(workspace)
