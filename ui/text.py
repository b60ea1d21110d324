"""The one way to put users' and models' text on a page.

Streamlit reads Markdown in labels, captions, alerts and headings, so `$8 and $6` becomes a formula and `![](…)` an
image. Pass such text through `plain`, or show it with `st.text` or `st.code`, which read nothing into it.
"""

import re
import string
from collections.abc import Iterable
from html import escape

import streamlit as st

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
# Streamlit looks for these after it has resolved escapes: links, :emoji: and icon codes, arrows and dashes.
_READ_AFTER_ESCAPING = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\w)(?=@)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_DIFF_TAGS = {"same": "span", "removed": "del", "added": "ins"}
_LONG_TEXT = 900


def plain(text: object) -> str:
    """Markdown that shows `text` as typed."""
    inert = _READ_AFTER_ESCAPING.sub(_WORD_JOINER, str(text))
    return "  \n".join(_PUNCTUATION.sub(r"\\\g<0>", line.strip()) for line in inert.splitlines())


def marked(pieces: Iterable[tuple[str, str]]) -> str:
    """HTML that shows the pieces of a word diff."""
    return "".join(f"<{_DIFF_TAGS[kind]}>{escape(text)}</{_DIFF_TAGS[kind]}>" for kind, text in pieces)


def show_boxed(title: str, text: object) -> None:
    """A long text scrolls within its box."""
    with st.container(gap="xxsmall"):
        st.caption(plain(title))
        with st.container(border=True, height=300 if len(str(text)) > _LONG_TEXT else "content"):
            st.text(str(text) or "(blank)", width="stretch")


def show_error(message: object) -> None:
    st.error(plain(message), icon=":material/error:")


def show_warning(message: object) -> None:
    st.warning(plain(message), icon=":material/warning:")


def show_info(message: object) -> None:
    st.info(plain(message), icon=":material/info:")
