"""How the widgets, their callbacks and their dialogs hand a change to the next script run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st
from pydantic import ValidationError

from proofboard.engine.errors import UserError
from proofboard.engine.nodes.base import Place
from proofboard.engine.nodes.settings import settings_of
from proofboard.engine.nodes.sources.dataset import Dataset
from proofboard.engine.workspace import Workspace


@dataclass
class Editing:
    settings: dict[str, Any]
    place: Place
    key: str

    @classmethod
    def of(cls, settings: dict[str, Any], folder: Path, key: str) -> "Editing":
        return cls(settings, Place(folder, Workspace()), key)

    @property
    def dataset(self) -> Dataset:
        """Without any setting that is wrong: the data must stay within reach while the form reports that."""
        try:
            return Dataset.model_validate(self.settings)
        except ValidationError as error:
            wrong = {detail["loc"][0] for detail in error.errors()}
            return Dataset.model_validate({name: value for name, value in self.settings.items() if name not in wrong})

    def widget_key(self, name: str) -> str:
        """A new key after each change, so that widgets start again from the settings."""
        return f"{self.key}-{name}-{st.session_state.get(f'{self.key}-turn', 0)}"

    def use(self, **data: Any) -> None:
        """Other data, to which the corrections made so far do not apply."""
        blank = Dataset()
        own = [name for name, declared in settings_of(Dataset).items() if declared.widget == "data"]
        self.change(**{name: getattr(blank, name) for name in own if name in self.settings} | data)

    def change(self, **changes: Any) -> None:
        dataset = self.dataset.model_copy(update=changes)
        try:
            columns = dataset.fitted_to(dataset.read(self.place)[0])
        except UserError:  # The preview explains it, and the chosen columns wait for a correction.
            columns = {}
        changes |= {name: column for name, column in columns.items() if column != getattr(dataset, name)}
        st.session_state[f"{self.key}-changes"] = changes
        st.session_state[f"{self.key}-turn"] = st.session_state.get(f"{self.key}-turn", 0) + 1

    def take_changes(self) -> dict[str, Any] | None:
        changes: dict[str, Any] | None = st.session_state.pop(f"{self.key}-changes", None)
        self.settings = self.settings | (changes or {})
        return changes
