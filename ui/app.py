"""The script that Streamlit runs for every page: the frame and the top navigation."""

from pathlib import Path

import streamlit as st

from proofboard.ui.navigation import note_visit, page_file, return_to_last
from proofboard.ui.reruns import hold_reruns

STATIC = Path(__file__).with_name("static")
ICONS = {
    "flows": "grid_view",
    "build": "account_tree",
    "results": "bar_chart",
    "compare": "compare_arrows",
    "review": "rate_review",
    "connections": "cable",
    "storage": "database",
}
SUBJECTS = {"build": "flow", "results": "run", "review": "run"}

# The icon comes first: without one, Streamlit would fetch the page's own from a font service.
st.set_page_config(page_icon=STATIC / "icon.svg", layout="wide")
page = st.navigation(
    [
        st.Page(page_file(name), title=name.title(), icon=f":material/{icon}:", url_path=name, default=name == "flows")
        for name, icon in ICONS.items()
    ],
    position="top",
)
st.set_page_config(page_title=f"{page.title} · Proofboard")
st.logo(STATIC / "logo.svg", size="medium")
st.html(STATIC / "app.css")
note_visit(page.url_path)
hold_reruns(False)
if subject := SUBJECTS.get(page.url_path):
    return_to_last(subject)
page.run()
