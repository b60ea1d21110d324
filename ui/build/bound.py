"""Tying a widget to a value in the flow file.

A change in the widget is saved at once. When the file changes beneath it (undo, another tab), the widget is replaced by
one with a new key, so whatever the browser still holds of the old one can never be written back.
"""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.ui.text import plain

_OVERWROTE = "This had just been changed in another tab. Your version is saved, and Undo brings back the other."


@dataclass
class Bound:
    read: Callable[[], Any]
    write: Callable[[Any], None]
    decode: Callable[[Any, Any], Any]
    first: Any
    """The value to make the widget with."""
    stored: Any
    """What the file held when the widget was last in step with it."""
    held: Any
    """What the widget held then. It differs from `stored` only where saving was refused."""
    note: str = ""
    key: str = field(default_factory=lambda: f"bound-{secrets.token_hex(6)}")

    @property
    def options(self) -> dict[str, Any]:
        """To be passed to the widget."""
        return {"key": self.key, "on_change": save_changes}


@contextmanager
def bound(
    identity: object,
    read: Callable[[], Any],
    write: Callable[[Any], None],
    decode: Callable[[Any, Any], Any] = lambda first, state: state,
) -> Iterator[Bound]:
    """Make the widget inside. `decode` turns its first value and its state into its value, where those differ."""
    known, stored = _all_bound(), read()
    one = known.get(identity)
    if one is None or one.stored != stored or one.key not in st.session_state:
        one = known[identity] = Bound(read, write, decode, stored, stored, stored)
    one.read, one.write = read, write
    with st.container(gap="xxsmall"):
        yield one
        if one.note:
            st.markdown(f":orange[:small[{plain(one.note)}]]")


def name_box(
    label: str, identity: object, read: Callable[[], str], write: Callable[[str], None], placeholder: str | None = None
) -> None:
    """Saved as it is typed. Spaces are tidied as the flow does it, or a pause after one would replace the box."""
    with bound(identity, read, write, lambda _, typed: " ".join(typed.split())) as tied:
        st.text_input(
            label,
            tied.first,
            placeholder=placeholder,
            label_visibility="collapsed",
            autocomplete="off",
            live="400ms",
            **tied.options,
        )


def save_changes() -> bool:
    """Save every widget that has changed, and say whether any had.

    A quick second click can cut a callback short, so the page calls this too.
    """
    known, saved = _all_bound(), False
    for identity, one in list(known.items()):
        if one.key not in st.session_state:
            known.pop(identity, None)
        elif (value := one.decode(one.first, st.session_state[one.key])) != one.held:
            try:
                overwrites = one.read() not in (one.stored, value)
                one.write(value)
                one.stored, one.note = value, _OVERWROTE if overwrites else ""
            except UserError as refusal:
                one.note = str(refusal)
            one.held, saved = value, True
    return saved


def _all_bound() -> dict[object, Bound]:
    known: dict[object, Bound] = st.session_state.setdefault("bound_widgets", {})
    return known
