"""Streamlit components whose code is in the built bundle, which the server offers at /canvas."""

from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

BUNDLE = Path(__file__).with_name("bundle")


@cache
def bundled(export: str) -> ComponentRenderer:
    # Inline code would be sent again with every edit. The version keeps a browser from using an older release's.
    version = (BUNDLE / "canvas.js").stat().st_mtime_ns
    loader = f"""
        const bundle = await import(`${{location.origin}}/canvas/canvas.js?v={version}`);
        export default bundle.{export};
    """
    return st.components.v2.component(f"proofboard_{export}", js=loader)
