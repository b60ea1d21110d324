"""Long texts and templates, with a menu that inserts a column or a ready-made text, so that no syntax is typed."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from proofboard.ui.build.bound import save_changes
from proofboard.ui.build.entry import Entry
from proofboard.ui.text import plain

_SHORT = 50


def long_texts(entry: Entry) -> None:
    if not entry.kind.many:
        _box(_Text(entry, None), entry.labels)
        return
    texts = entry.read() or []
    # An added box stands where its text will, so that saving it does not disturb the typing.
    added = f"another-{entry.node_id}-{entry.name}"
    boxes = len(texts) + (st.session_state.get(added) == len(texts))
    _box(_Text(entry, 0), entry.labels)
    for place in range(1, boxes):
        _box(_Text(entry, place), {"label": f"{entry.labels['label']} {place + 1}"})
    if texts and boxes == len(texts):
        st.button(
            "Add another",
            key=f"add-{added}",
            icon=":material/add:",
            type="tertiary",
            size="small",
            on_click=lambda: st.session_state.update({added: len(entry.read() or [])}),
        )


class _Text:
    """A setting's text, or one in its list. Emptying one takes it out of the list."""

    def __init__(self, entry: Entry, place: int | None) -> None:
        self.entry, self.place = entry, place
        self.key = f"text-{entry.node_id}-{entry.name}-{place}"

    def show(self, value: Any) -> str:
        return (value or "") if self.place is None else "".join((value or [])[self.place : self.place + 1])

    def store(self, text: str) -> Any:
        if self.place is None:
            return text
        texts = self.entry.read() or []
        return [*texts[: self.place], *([text] if text.strip() else []), *texts[self.place + 1 :]]

    def replace(self, text: str) -> None:
        save_changes()
        self.entry.write(self.store(text))

    def add_column(self, column: str) -> None:
        save_changes()
        text = self.show(self.entry.read())
        self.replace(f"{text}{' ' if text[-1:].strip() else ''}{{{{{column}}}}}")


def _box(text: _Text, labels: dict[str, Any]) -> None:
    """canvas/src/typing.ts saves it as it is typed."""
    entry, ready_made = text.entry, text.entry.declared.options
    placed = entry.plan.nodes.get(entry.node_id)
    columns = placed.visible_names() if placed and entry.declared.widget == "template" else []
    with entry.bound(text.place, show=text.show, store=text.store) as tied:
        hint = "Type your own, or pick one below" if ready_made else None
        with st.container(key=f"saved-as-typed-{text.key}"):
            st.text_area(value=tied.first, height="content", placeholder=hint, **labels, **tied.options)
        laid_out = entry.declared.required and not tied.held and all(len(one) <= _SHORT for one in ready_made)
        with st.container(horizontal=True, horizontal_alignment="right"):
            if ready_made and not laid_out:
                _menu("Ready-made", ready_made, text, text.replace)
            if columns:
                _menu("Insert column", columns, text, text.add_column)
        with st.container(horizontal=True, gap="xxsmall"):
            for number, one in enumerate(ready_made if laid_out else ()):
                st.button(plain(one), size="small", key=f"{text.key}-{number}", on_click=text.replace, args=[one])


def _menu(label: str, choices: Sequence[str], text: _Text, take: Callable[[str], None]) -> None:
    key = f"{text.key}-{label}"
    st.menu_button(
        label,
        choices,
        type="tertiary",
        size="small",
        format_func=plain,
        key=key,
        on_click=lambda: take(st.session_state[key]),
    )
