"""The list of connections, and which one is open."""

from typing import NoReturn

import streamlit as st

from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.wording import count
from proofboard.ui.text import plain

NEW_PROVIDER, NEW_APP = "+provider", "+app"
_OPEN = "open_connection"


def choose_connection(connections: Connections) -> str:
    """The name of the open connection, or NEW_PROVIDER or NEW_APP."""
    known = connections.all()
    chosen: str = st.session_state.get(_OPEN, "")
    if chosen not in (NEW_PROVIDER, NEW_APP) and connections.get(chosen) is None:
        chosen = known[0].name
    with st.container(gap="xsmall", key="connections"):
        for connection in known:
            icon = {"app": "forum", "local": "computer"}.get(connection.kind, "cloud")
            _entry(f"**{plain(connection.name)}** {_status(connections, connection)}", icon, connection.name, chosen)
        st.space("xsmall")
        _entry("Add a provider", "add", NEW_PROVIDER, chosen)
        _entry("Connect your own chatbot", "add", NEW_APP, chosen)
    return chosen


def open_connection(name: str) -> NoReturn:
    st.session_state[_OPEN] = name
    st.rerun()


def _entry(label: str, icon: str, name: str, chosen: str) -> None:
    st.button(
        label,
        icon=f":material/{icon}:",
        key=f"{'chosen' if name == chosen else 'choose'}-{name}",
        width="stretch",
        on_click=st.session_state.update,
        args=({_OPEN: name},),
    )


def _status(connections: Connections, connection: Connection) -> str:
    if connections.problem(connection):
        return ":gray-badge[No key]"
    if connection.kind == "app":
        return ":green-badge[App]"
    return (
        f":green-badge[{count(len(connection.models), 'model')}]" if connection.models else ":orange-badge[No models]"
    )
