"""A flow's nodes at a glance."""

from collections import Counter
from collections.abc import Iterable
from html import escape
from typing import get_args

import streamlit as st

from proofboard.engine.nodes.base import Group
from proofboard.engine.nodes.registry import node_type

_MOST = 7


def node_chips(types: Iterable[str]) -> None:
    """One chip for each type, in the order and the colours of the palette."""
    counts = Counter(filter(None, map(node_type, types)))
    chips = [
        f'<span class="{one.group}">{escape(one.title)}{f" ×{counts[one]}" if counts[one] > 1 else ""}</span>'
        for one in sorted(counts, key=lambda one: get_args(Group).index(one.group))
    ]
    more = f"<span>+{len(chips) - _MOST}</span>" if len(chips) > _MOST else ""
    st.html(f'<div class="node-chips">{"".join(chips[:_MOST]) or "<span>Empty</span>"}{more}</div>')
