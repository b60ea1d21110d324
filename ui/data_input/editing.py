"""How the widgets, their callbacks and their dialogs hand a change to the next script run."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.nodes.base import Place
from proofboard.engine.nodes.sources.dataset import DATA_SETTINGS, Dataset
from proofboard.ui.reruns import hold_reruns


@dataclass
class Editing:
    dataset: Dataset
    place: Place
    key: str

    def widget_key(self, name: str) -> str:
        """A new key after each change, so that widgets start again from the settings."""
        return f"{self.key}-{name}-{st.session_state.get(f'{self.key}-turn', 0)}"

    def use(self, **data: Any) -> None:
        """Other data, to which the corrections made so far do not apply."""
        self.change(**dict.fromkeys(DATA_SETTINGS) | data)

    def change(self, **changes: Any) -> None:
        """None puts a setting back to its default."""
        before = self.dataset.model_dump(exclude_defaults=True)
        changed = Dataset(**{name: value for name, value in (before | changes).items() if value is not None})
        with suppress(UserError):  # The chosen columns wait until the file can be read.
            changed = changed.model_copy(update=changed.fitted_to(changed.read(self.place)[0]))
        after = changed.model_dump(exclude_defaults=True)
        different = {name: after.get(name) for name in before | after if before.get(name) != after.get(name)}
        st.session_state[f"{self.key}-changes"] = different
        st.session_state[f"{self.key}-turn"] = st.session_state.get(f"{self.key}-turn", 0) + 1

    def take_changes(self) -> dict[str, Any] | None:
        return st.session_state.pop(f"{self.key}-changes", None) or None

    def open(self, title: str, body: Callable[["Editing"], None], dismissible: bool = True) -> None:
        """The dialog stays open through reruns of the page, which the canvas and a live run can cause at any time."""
        st.session_state[f"{self.key}-dialog"] = title, body, dismissible

    def close(self) -> None:
        st.session_state.pop(f"{self.key}-dialog", None)

    def show_dialog(self) -> None:
        if opened := st.session_state.get(f"{self.key}-dialog"):
            title, body, dismissible = opened
            hold_reruns()
            st.dialog(title, width="large", dismissible=dismissible, on_dismiss=self.close)(self._draw)(body)

    def _draw(self, body: Callable[["Editing"], None]) -> None:
        if st.session_state.get(f"{self.key}-changes"):  # A dialog reruns alone, and only the page can save.
            st.rerun()
        body(self)
