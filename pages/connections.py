import streamlit as st

from proofboard.engine.models.connections import Connections
from proofboard.engine.workspace import Workspace
from proofboard.ui.connections.apps import app_card, new_app_card
from proofboard.ui.connections.built_in import built_in_card
from proofboard.ui.connections.chooser import NEW_APP, NEW_PROVIDER, choose_connection
from proofboard.ui.connections.providers import new_provider_card, provider_card

connections = Connections(Workspace())
st.title("Connections")
st.caption(
    "How Proofboard reaches models and your own chatbot. Keys stay on this computer and are never part of a flow."
)
left, right = st.columns([1, 3], gap="medium")
with left:
    chosen = choose_connection(connections)
with right, st.container(border=True, width=900):
    if chosen == NEW_PROVIDER:
        new_provider_card(connections)
    elif chosen == NEW_APP:
        new_app_card(connections)
    elif chosen == "local":
        built_in_card()
    elif connection := connections.get(chosen):
        card = app_card if connection.kind == "app" else provider_card
        card(connections, connection)
