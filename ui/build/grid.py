"""A list of small records, edited as a grid."""

from typing import Any

import streamlit as st
from pydantic.fields import FieldInfo

from proofboard.ui.build.entry import Entry, Kind

Records = list[dict[str, Any]]


def record_grid(entry: Entry) -> None:
    import pandas as pd

    fields: dict[str, FieldInfo] = entry.kind.item.model_fields
    defaults = {name: field.default for name, field in fields.items() if not field.is_required()}

    def tidy(records: Records) -> Records:
        """Blank cells and rows are left out, so that they mean the default."""
        filled = [{name: value for name, value in record.items() if value not in (None, "")} for record in records]
        return [{name: v for name, v in record.items() if v != defaults.get(name)} for record in filled if record]

    def edited(first: Records, state: dict[str, Any]) -> Records:
        changes = {int(place): change for place, change in state["edited_rows"].items()}
        kept = [record | changes.get(n, {}) for n, record in enumerate(first) if n not in state["deleted_rows"]]
        return [record for record in tidy([*kept, *state["added_rows"]]) if record]

    with entry.bound(show=lambda records: list(filter(None, tidy(records or []))), decode=edited) as tied:
        st.caption(entry.labels["label"], help=entry.labels["help"])
        st.data_editor(
            pd.DataFrame([defaults | record for record in tied.first], columns=list(fields), dtype=object),
            num_rows="dynamic",
            hide_index=True,
            column_config={name: _column(name, field, defaults.get(name)) for name, field in fields.items()},
            placeholder="",
            alt=entry.declared.title,
            **tied.options,
        )


def _column(name: str, field: FieldInfo, default: Any) -> Any:
    kind, label = Kind.of(field.annotation), field.title or name.replace("_", " ").capitalize()
    common: dict[str, Any] = {"help": field.description, "default": default or None}
    if kind.choices:
        return st.column_config.SelectboxColumn(label, options=kind.choices, **common)
    if kind.item in (int, float):
        return st.column_config.NumberColumn(label, step=1 if kind.item is int else None, **common)
    return (st.column_config.CheckboxColumn if kind.item is bool else st.column_config.TextColumn)(label, **common)
