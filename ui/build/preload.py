"""The browser fetches a widget's code when it first draws one. Doing so unseen spares the first form the wait."""

import streamlit as st


def preload_fields() -> None:
    if st.session_state.get("fields_preloaded"):
        return
    st.session_state["fields_preloaded"] = True
    st.selectbox("One", [])
    st.multiselect("Several", [])
    st.pills("Few", ["One"])
    st.number_input("Number")
    st.text_area("Text")
    st.toggle("Switch")
    st.file_uploader("File")
    st.menu_button("Menu", ["One"])
