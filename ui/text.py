"""The one way to put users' and models' text on a page.

Streamlit reads Markdown in labels, captions, alerts and headings, so `$8 and $6` becomes a formula and `![](…)` an
image. Pass such text through `plain`, or show it with `st.text` or `st.code`, which read nothing into it.
"""

import re
import string

import streamlit as st

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
# Streamlit looks for these after it has resolved escapes: links, :emoji: and icon codes, arrows and dashes.
_READ_AFTER_ESCAPING = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\w)(?=@)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """Markdown that shows `text` as typed."""
    inert = _READ_AFTER_ESCAPING.sub(_WORD_JOINER, str(text))
    return "  \n".join(_PUNCTUATION.sub(r"\\\g<0>", line.strip()) for line in inert.splitlines())


def show_error(message: object) -> None:
    st.error(plain(message), icon=":material/error:")


def show_warning(message: object) -> None:
    st.warning(plain(message), icon=":material/warning:")


def show_info(message: object) -> None:
    st.info(plain(message), icon=":material/info:")
