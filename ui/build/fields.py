"""The widget for each kind of setting.

None is filled in through the session state. Streamlit sends such a value only once, and a browser that missed it
reports the field as emptied.
"""

import json
from typing import Any

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.flow.defaults import accepted, app_names
from proofboard.engine.models.connections import Connections
from proofboard.engine.nodes.base import EXPECTED, PROMPT
from proofboard.ui.build.entry import Entry
from proofboard.ui.build.grid import record_grid
from proofboard.ui.build.long_text import long_texts
from proofboard.ui.navigation import link
from proofboard.ui.text import plain

_CHARACTERS_IN_LINE = 44
_MOST_PILLS = 16
_NOT_SET = "Not set"


def field(entry: Entry) -> None:
    kind, declared = entry.kind, entry.declared
    if kind.choices:
        _closed_choice(entry)
    elif kind.item is str and declared.widget in ("template", "long_text"):
        long_texts(entry)
    elif kind.item is str and (kind.many or declared.options or declared.widget != "auto"):
        _open_choice(entry)
    elif kind.is_record and kind.many:
        record_grid(entry)
    elif kind.many or kind.item not in (bool, int, float, str):
        _json(entry)
    else:
        _single(entry)


def _label(choice: object) -> str:
    """A choice with capitals of its own is left as it is."""
    text = str(_NOT_SET if choice is None else choice).replace("yes_no", "yes or no").replace("_", " ")
    return text.capitalize() if text.islower() else text


def _single(entry: Entry) -> None:
    item = entry.kind.item
    with entry.bound(show=lambda value: (value or "") if item is str else value) as tied:
        if item is bool:
            st.toggle(value=bool(tied.first), **entry.labels, **tied.options)
        elif item is str:
            st.text_input(value=tied.first, autocomplete="off", live=True, **entry.labels, **tied.options)
        else:
            low, high, first = (n if n is None else item(n) for n in (entry.limit("ge"), entry.limit("le"), tied.first))
            step, digits = (1, "%d") if item is int else (0.1, "%g")
            st.number_input(
                min_value=low,
                max_value=high,
                value=first,
                step=step,
                format=digits,
                placeholder=_NOT_SET,
                **entry.labels,
                **tied.options,
            )
            if entry.kind.optional and first is not None:  # Only a field that began empty can be emptied by hand.
                with st.container(horizontal_alignment="right"):
                    key = f"clear-{tied.key}"
                    st.button("Clear", key=key, type="tertiary", size="small", on_click=entry.write, args=[None])


def _closed_choice(entry: Entry) -> None:
    kind = entry.kind
    short = sum(len(str(choice)) + 4 for choice in kind.choices) <= _CHARACTERS_IN_LINE
    with entry.bound() as tied:
        common = {"options": kind.choices, **entry.labels, **tied.options}
        on_button = {"default": tied.first, "format_func": lambda choice: plain(_label(choice)), **common}
        if kind.many and len(kind.choices) <= _MOST_PILLS:
            st.pills(selection_mode="multi", **on_button)
        elif kind.many:
            st.multiselect(default=tied.first, format_func=_label, select_all=False, **common)
        elif short:
            st.segmented_control(required=not kind.optional, width="stretch", **on_button)
        else:
            common["options"] = options = [None, *kind.choices] if kind.optional else list(kind.choices)
            st.selectbox(index=options.index(tied.first), format_func=_label, **common)


def _open_choice(entry: Entry) -> None:
    """Picked from a list, or typed."""
    widget, many = entry.declared.widget, entry.kind.many
    offered = _offered(entry)
    hint = {"model": "Pick a model, or type connection/model", "app": "Pick an app", "column": _column_hint(entry)}

    def without_blanks(value: Any) -> Any:
        return list(filter(None, value or ())) if many else value or None

    with entry.bound(show=without_blanks, store=_blank_as(entry), decode=_or_none) as tied:
        chosen = [*(tied.first if many else [tied.first]), *(tied.held if many else [tied.held])]
        options = list(dict.fromkeys([*offered, *filter(None, chosen)]))
        common = {
            "placeholder": hint.get(widget, "Pick, or type your own" if offered else "Type one and press Enter"),
            "accept_new_options": widget not in ("column", "app"),
            **entry.labels,
            **tied.options,
        }
        if many:
            st.multiselect(options=options, default=tied.first, select_all=False, wrap=True, **common)
        else:
            # Only a list that began empty has a button to empty it.
            options = ["", *options] if tied.first and not entry.declared.required else options
            blank = "Automatic" if _finds_its_column(entry) else _NOT_SET
            index = options.index(tied.first) if tied.first else None
            st.selectbox(options=options, index=index, format_func=lambda option: option or blank, **common)
        if widget in ("model", "app") and not offered and not entry.declared.advanced:
            wanted = "a model" if widget == "model" else "your own chatbot"
            link("connections", f"Connect {wanted}", icon=":material/cable:")


def _or_none(first: Any, state: Any) -> Any:
    return None if state == "" else state


def _blank_as(entry: Entry) -> Any:
    return lambda value: value or ([] if entry.kind.many else None if entry.kind.optional else "")


def _offered(entry: Entry) -> list[str]:
    connections = Connections(entry.plan.place.workspace)
    match entry.declared.widget:
        case "model":
            return list(accepted(entry.node_class, entry.name, connections.usable_models()))
        case "app":
            return app_names(connections)
        case "column":
            placed = entry.plan.nodes.get(entry.node_id)
            return [*placed.columns, *entry.declared.options] if placed else []
    return list(entry.declared.options)


def _finds_its_column(entry: Entry) -> bool:
    """A source may find the obvious column for these roles by itself."""
    return entry.name in (f"{PROMPT}_column", f"{EXPECTED}_column")


def _column_hint(entry: Entry) -> str:
    placed = entry.plan.nodes.get(entry.node_id)
    found = placed and placed.roles.get(entry.name.removesuffix("_column"))
    return f"Automatic: {found}" if found else _NOT_SET


def _json(entry: Entry) -> None:
    """For a type that has no widget of its own."""

    def parse(text: str) -> Any:
        try:
            return json.loads(text) if text.strip() else None
        except (ValueError, RecursionError) as error:
            raise UserError(f"This is not valid JSON ({error}), so it is not saved yet. Correct it.") from error

    with entry.bound(show=lambda value: json.dumps(value, indent=2, ensure_ascii=False), store=parse) as tied:
        st.text_area(value=tied.first, height="content", **entry.labels, **tied.options)
