"""What the cards of providers and apps share. A changed setting is saved at once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from proofboard.engine.models.connections import BUILT_IN, Connection, Connections
from proofboard.ui.connections.chooser import open_connection
from proofboard.ui.results.address import Bound, bound
from proofboard.ui.text import plain


def saved_as(
    connections: Connections,
    connection: Connection,
    setting: str,
    value: Any,
    changes: Callable[[Connection, Any], dict[str, Any]] | None = None,
) -> Bound:
    """Arguments for a widget that shows `value` and saves that one setting, leaving another tab's changes alone."""

    def save(new: Any) -> None:
        connections.change(
            connection.name, lambda old: replace(old, **(changes(old, new) if changes else {setting: new}))
        )

    return bound(f"connection {connection.name} {setting}", value, save)


def heading(connections: Connections, connection: Connection) -> None:
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.subheader(plain(connection.name), width="content")
        verb = "Reset" if connection.name in BUILT_IN else "Delete"
        with st.popover(verb, icon=":material/delete:", type="tertiary", key=f"delete {connection.name}"):
            st.write("Its key and settings are removed. Flows that use it cannot run until it is set up again.")
            if st.button(f"{verb} {plain(connection.name)}", type="primary"):
                connections.delete(connection.name)
                st.session_state.pop(f"tested {connection.name}", None)
                open_connection("")


def limit_fields(connections: Connections, connection: Connection) -> None:
    fields = {
        "max_in_flight": ("Calls at once", "Set 1 to measure answer times with no other load."),
        "rpm": ("Calls a minute", "Set this to leave part of a shared limit for others."),
    }
    for column, (setting, (label, advice)) in zip(st.columns(2), fields.items(), strict=True):
        saving = saved_as(connections, connection, setting, getattr(connection, setting))
        column.number_input(label, min_value=1, value=None, placeholder="Found by itself", help=advice, **saving)
