"""How the widgets, their callbacks and their dialogs hand a change to the next script run."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.nodes.base import Place
from proofboard.engine.nodes.settings import settings_of
from proofboard.engine.nodes.sources.dataset import Dataset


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
        own = [name for name, declared in settings_of(Dataset).items() if declared.widget == "data"]
        self.change(**dict.fromkeys(own) | data)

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
