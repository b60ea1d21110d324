"""What a connection's models cost."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.prices import rates_of
from proofboard.ui.connections.settings import saved_as
from proofboard.ui.text import plain

_WIDTHS = (2, 1, 1)


def price_fields(connections: Connections, connection: Connection) -> None:
    if not connection.models:
        st.caption("Choose a model first.")
        return
    st.caption(
        "US dollars per million tokens. A run with a budget needs a price for each model. "
        "Where the list price is known it is shown in grey: type over it if you pay another."
    )
    for column, title in zip(
        st.columns(_WIDTHS), ("Model", "Tokens in (prompts)", "Tokens out (answers)"), strict=True
    ):
        column.markdown(f"**{title}**")
    for model in connection.models:
        name, *columns = st.columns(_WIDTHS, vertical_alignment="center")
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
                placeholder=f"{usual[side]:g}" if usual else "Unknown",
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
