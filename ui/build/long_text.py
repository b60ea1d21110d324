"""Long texts and templates, with a menu that inserts a column or a ready-made text, so that no syntax is typed."""

from typing import Any

import streamlit as st

from proofboard.ui.build.bound import save_changes
from proofboard.ui.build.entry import Entry
from proofboard.ui.text import plain


def long_texts(entry: Entry) -> None:
    if not entry.kind.many:
        _box(_Text(entry, None), entry.labels)
        return
    texts = entry.read() or []
    _box(_Text(entry, 0), entry.labels)
    for place in range(1, len(texts)):
        _box(_Text(entry, place), {"label": f"{entry.labels['label']} {place + 1}"})
    if texts:
        with st.expander("Add another", type="compact", key=f"another-{entry.node_id}-{entry.name}-{len(texts)}"):
            _box(_Text(entry, len(texts)), {"label": f"{entry.labels['label']} {len(texts) + 1}"})


class _Text:
    """A setting's text, or one in its list. Emptying one takes it out of the list."""

    def __init__(self, entry: Entry, place: int | None) -> None:
        self.entry, self.place = entry, place

    def show(self, value: Any) -> str:
        return (value or "") if self.place is None else "".join((value or [])[self.place : self.place + 1])

    def store(self, text: str) -> Any:
        if self.place is None:
            return text
        texts = self.entry.read() or []
        return [*texts[: self.place], *([text] if text.strip() else []), *texts[self.place + 1 :]]

    def take(self, menu_key: str, as_column: bool) -> None:
        save_changes()
        text, choice = self.show(self.entry.read()), st.session_state[menu_key]
        if as_column:
            choice = f"{text}{' ' if text[-1:].strip() else ''}{{{{{choice}}}}}"
        self.entry.write(self.store(choice))


def _box(text: _Text, labels: dict[str, Any]) -> None:
    entry = text.entry
    placed = entry.plan.nodes.get(entry.node_id)
    columns = placed.visible_names() if placed and entry.declared.widget == "template" else []
    with entry.bound(text.place, show=text.show, store=text.store) as tied:
        st.text_area(value=tied.first, height="content", **labels, **tied.options)
        with st.container(horizontal=True, horizontal_alignment="right"):
            for label, choices in {"Ready-made": entry.declared.options, "Insert column": columns}.items():
                if choices:
                    key = f"{label}-{entry.node_id}-{entry.name}-{text.place}"
                    taking = {"on_click": text.take, "args": [key, choices is columns], "key": key}
                    st.menu_button(label, choices, type="tertiary", size="small", format_func=plain, **taking)  # type: ignore[arg-type]
