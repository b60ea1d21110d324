"""Build: the canvas, with the settings of the selected node beside it."""

import streamlit as st

st.title("Build")
