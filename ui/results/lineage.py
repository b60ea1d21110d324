"""A row's way through the flow, as a picture whose nodes can be clicked."""

import streamlit as st
from streamlit_agraph import Config, Edge, Node, agraph

from proofboard.engine.reports import palette
from proofboard.engine.reports.detail import Step

_STEP_ACROSS, _STEP_DOWN = 210, 62


def lineage(steps: list[Step]) -> int | None:
    """The slot of the step that was clicked last."""
    dark = st.context.theme.type == "dark"
    depths: dict[int, int] = {}
    columns: dict[int, list[Step]] = {}
    for step in steps:
        depths[step.slot] = max((depths[slot] + 1 for slot in step.after), default=0)
        columns.setdefault(depths[step.slot], []).append(step)
    nodes = [
        _node(step, depth * _STEP_ACROSS, (place - len(column) / 2) * _STEP_DOWN, dark)
        for depth, column in columns.items()
        for place, step in enumerate(column)
    ]
    edges = [Edge(str(slot), str(step.slot), palette.MUTED) for step in steps for slot in step.after]
    config = Config(
        height=min(max(map(len, columns.values())) * _STEP_DOWN + 30, 360),
        physics=False,
        interaction={"dragNodes": False, "zoomView": False, "dragView": False, "hover": True},
    )
    config.width = "100%"
    clicked = agraph(nodes, edges, config)
    return int(clicked) if clicked and int(clicked) in depths else None


def _node(step: Step, x: float, y: float, dark: bool) -> Node:
    border = palette.OUTCOMES.get(step.outcome, palette.MUTED)
    colours = {"background": "#1e212d" if dark else "#f5f6fa", "border": border}
    lines = [line if len(line) <= 24 else f"{line[:23]}…" for line in (step.node.name, step.outcome or step.choice)]
    node = Node(
        str(step.slot),
        label="\n".join(filter(None, lines)),
        shape="box",
        color={**colours, "highlight": colours, "hover": colours},
        font={"color": "#e8eaf2" if dark else "#1b1f2e", "size": 14, "face": "sans-serif"},
        borderWidth=2 if step.outcome else 1,
        margin=9,
        x=x,
        y=y,
    )
    node.title = None  # The library would show it as HTML, and open it as an address on a double click.
    return node
