"""The cards of connections that offer models."""

from dataclasses import replace

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.presets import PRESETS, Preset, preset_at
from proofboard.engine.models.probe import list_models, try_model
from proofboard.engine.wording import count
from proofboard.ui.connections.chooser import open_connection
from proofboard.ui.connections.prices import price_fields
from proofboard.ui.connections.settings import heading, limit_fields, saved_as
from proofboard.ui.text import plain, show_error

_OTHER = Preset("Other", "my-server", "compatible", "", advice="Any server that speaks OpenAI's chat API will do.")
_CHOSEN_FOR_THE_USER = 8
"""A server with up to this many models has them all offered at first."""


def new_provider_card(connections: Connections) -> None:
    st.subheader("Add a provider")
    preset = st.pills("Service", (*PRESETS, _OTHER), format_func=lambda preset: preset.title)
    if preset is None:
        st.caption("Choose a service. “Other” is for any server that speaks OpenAI's chat API.")
        return
    with st.form(f"new {preset.title}", border=False):
        narrow, wide = st.columns([1, 2])
        name = narrow.text_input("Name", connections.free_name(preset.name), help="Flows name a model as name/model.")
        url = wide.text_input("Address", preset.url, placeholder="https://llm.example.com/v1")
        key = _key_field(_asking_for_key(preset.url))
        st.caption(plain(preset.advice))
        if st.form_submit_button("Save and test", type="primary"):
            new = Connection(name, preset.kind, url, models=list(preset.models), max_in_flight=preset.max_in_flight)
            try:
                _test(connections, connections.add(new, key))
            except UserError as error:
                show_error(error)


def provider_card(connections: Connections, connection: Connection) -> None:
    heading(connections, connection)
    key, variable = connections.find_key(connection)
    service = preset_at(connection.url)
    in_use = f"Using the key in {variable}" if variable else "A key is saved. Paste another to replace it"
    # A new form after each test, so that the pasted key leaves the page.
    with st.form(f"reach {connection.name} {st.session_state.get('tests', 0)}", border=False):
        left, right, end = st.columns([5, 5, 3], vertical_alignment="bottom")
        url = left.text_input("Address", connection.url, help="Paste the key again if you change the server.")
        with right:
            pasted = _key_field(in_use if key else _asking_for_key(connection.url)).strip()
        if end.form_submit_button("Save and test", type="primary", width="stretch"):
            try:
                _test(connections, connections.move(connection, url, pasted))
            except UserError as error:
                show_error(error)
    listed, problem, success = st.session_state.get(f"tested {connection.name}", ([], "", ""))
    if problem:
        show_error(problem)
    elif success:
        st.success(plain(success), icon=":material/check_circle:")
    elif variable and not key:
        advice = service.advice if service else ""
        st.caption(plain(f"{advice} Instead of pasting it, you can set {variable} in the environment or a .env file."))
    st.multiselect(
        "Models to offer in flows",
        list(dict.fromkeys([*connection.models, *listed])),
        accept_new_options=True,
        placeholder="Pick a model or type its name" if listed else "Type a model's name, or test to get the list",
        **saved_as(connections, connection, "models", connection.models),
    )
    if connection.own_system or not (service and service.key_env):
        st.toggle(
            "This is my own system: ask it again in every run",
            help="What answers at this address may change, so its answers are never reused from the cache.",
            **saved_as(connections, connection, "own_system", connection.own_system),
        )
    with st.expander("Prices", icon=":material/payments:"):
        price_fields(connections, connection)
    with st.expander("Limits", icon=":material/speed:"):
        limit_fields(connections, connection)


def _asking_for_key(url: str) -> str:
    return "Paste your key" if url.startswith("https") else "Leave blank if none is needed"


def _key_field(placeholder: str) -> str:
    return st.text_input("Key", type="password", placeholder=placeholder, autocomplete="off")


def _test(connections: Connections, connection: Connection) -> None:
    listed: list[str] = []
    problem = success = ""
    with st.spinner("Testing…"):
        try:
            listed = list_models(connections, connection)
        except UserError as error:
            problem = str(error)  # Some servers have no list, and still answer.
        if not connection.models and 0 < len(listed) <= _CHOSEN_FOR_THE_USER:
            connection = connections.save(replace(connection, models=listed))
        offer = f" It offers {count(len(listed), 'model')}." if listed else ""
        if connection.models:
            try:
                try_model(connections, connection, connection.models[0])
                problem, success = "", f"It works: “{connection.models[0]}” answered.{offer}"
            except UserError as error:
                problem = str(error)
        elif not problem:
            success = f"The server is there.{offer} Choose a model below, then test again to check the key."
    st.session_state[f"tested {connection.name}"] = (listed, problem, success)
    st.session_state["tests"] = st.session_state.get("tests", 0) + 1
    open_connection(connection.name)
