"""The cards of connections that offer models."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from proofboard.engine.errors import UserError
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.presets import PRESETS, Preset
from proofboard.engine.models.prices import rates_of
from proofboard.engine.models.probe import list_models, try_model
from proofboard.engine.wording import count
from proofboard.ui.connections.chooser import open_connection
from proofboard.ui.connections.settings import heading, limit_fields, refuse_taken, saved_as
from proofboard.ui.text import plain, show_error

_OTHER = Preset("Other", "", "compatible", "")
_CHOSEN_FOR_THE_USER = 8
"""A server with up to this many models has them all offered at first."""


def built_in_card(connections: Connections, connection: Connection) -> None:
    st.subheader("The built-in model")
    st.write(
        "It runs on this computer, needs no key and costs nothing. It is downloaded when a flow first uses it. "
        "It is small: good for learning Proofboard and trying a flow, but too weak to be a judge."
    )
    st.code("\n".join(f"{connection.name}/{model}" for model in connection.models), language=None)


def new_provider_card(connections: Connections) -> None:
    st.subheader("Add a provider")
    preset = st.pills("Service", (*PRESETS, _OTHER), format_func=lambda preset: preset.title)
    if preset is None:
        st.caption("Choose a service. “Other” is for any server that speaks OpenAI's chat API.")
        return
    with st.form(f"new {preset.title}", border=False):
        narrow, wide = st.columns([1, 2])
        is_taken = connections.get(preset.name) is not None
        name = narrow.text_input("Name", preset.name + "-2" * is_taken, help="Flows name a model as name/model.")
        url = wide.text_input("Address", preset.url, placeholder="https://llm.example.com/v1")
        key = _key_field("Paste your key" if preset.url.startswith("https") else "Leave blank if the server needs none")
        if st.form_submit_button("Save and test", type="primary"):
            new = Connection(name, preset.kind, url, models=list(preset.models), max_in_flight=preset.max_in_flight)
            try:
                refuse_taken(connections, name)
                _test(connections, connections.save(new, key))
            except UserError as error:
                show_error(error)


def provider_card(connections: Connections, connection: Connection) -> None:
    heading(connections, connection)
    key, variable = connections.find_key(connection)
    in_use = f"Using the key in {variable}" if variable else "A key is saved. Paste another to replace it"
    # A new form after each test, so that the pasted key leaves the page.
    with st.form(f"reach {connection.name} {st.session_state.get('tests', 0)}", border=False):
        left, right, end = st.columns([5, 5, 3], vertical_alignment="bottom")
        url = left.text_input("Address", connection.url, help="Paste the key again if you change the server.")
        with right:
            pasted = _key_field(in_use if key else "Paste your key").strip()
        if end.form_submit_button("Save and test", type="primary", width="stretch"):
            changed = replace(connection, url=url, key_env=None if pasted else connection.key_env)
            try:
                _test(connections, connections.save(changed, pasted or None))
            except UserError as error:
                show_error(error)
    listed, problem, success = st.session_state.get(f"tested {connection.name}", ([], "", ""))
    if problem:
        show_error(problem)
    elif success:
        st.success(plain(success), icon=":material/check_circle:")
    elif variable and not key:
        st.caption(plain(f"Or set {variable} in the environment, or in a .env file in the workspace."))
    st.multiselect(
        "Models to offer in flows",
        list(dict.fromkeys([*connection.models, *listed])),
        accept_new_options=True,
        placeholder="Pick a model or type its name" if listed else "Type a model's name, or test to get the list",
        **saved_as(connections, connection, "models", connection.models),
    )
    st.toggle(
        "This is my own system: ask it again in every run",
        help="What answers at this address may change, so its answers are never reused from the cache.",
        **saved_as(connections, connection, "own_system", connection.own_system),
    )
    with st.expander("Prices", icon=":material/payments:"):
        _price_fields(connections, connection)
    with st.expander("Limits", icon=":material/speed:"):
        limit_fields(connections, connection)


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
                problem, success = "", f"It works: {connection.models[0]} answered.{offer}"
            except UserError as error:
                problem = str(error)
        elif not problem:
            success = f"The server is there.{offer} Choose a model below, then test again to check the key."
    st.session_state[f"tested {connection.name}"] = (listed, problem, success)
    st.session_state["tests"] = st.session_state.get("tests", 0) + 1
    open_connection(connection.name)


def _price_fields(connections: Connections, connection: Connection) -> None:
    st.caption(
        "US dollars per million tokens. Grey figures are list prices; type over them if you pay others. "
        "A run with a budget needs a price for each model."
        if connection.models
        else "Choose a model first."
    )
    for model in connection.models:
        name, *columns = st.columns([2, 1, 1], vertical_alignment="center")
        name.text(model)
        listed = rates_of(replace(connection, prices={}), model)
        usual = (listed.tokens_in[-1][1], listed.tokens_out[-1][1]) if listed else None
        entered = connection.prices.get(model, (None, None))
        for side, (column, word) in enumerate(zip(columns, ("in", "out"), strict=True)):
            changes = partial(_with_price, model, side, usual)
            column.number_input(
                f"{plain(model)} {word}",
                min_value=0.0,
                value=None,
                step=0.01,
                format="%g",
                placeholder=f"${usual[side]:g} {word}" if usual else f"Unknown ({word})",
                label_visibility="collapsed",
                **saved_as(connections, connection, f"price {model} {word}", entered[side], changes),
            )


def _with_price(
    model: str, side: int, usual: tuple[float, float] | None, connection: Connection, price: float | None
) -> dict[str, Any]:
    """Clearing either figure clears both. The first that is typed stands for both until the other is."""
    prices = dict(connection.prices)
    old = prices.pop(model, usual)
    if price is not None:
        other = old[1 - side] if old else price
        prices[model] = (other, price) if side else (price, other)
    return {"prices": prices}
