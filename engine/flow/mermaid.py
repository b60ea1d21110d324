"""A flow's graph as Mermaid text, for a wiki or a report."""

import re

from proofboard.engine.flow.graph import Flow
from proofboard.engine.flow.plan import name_nodes
from proofboard.engine.nodes.registry import node_type

_SHAPES = {"source": "[({})]", "augmentor": "({})", "target": "[[{}]]", "step": "[{}]", "evaluator": "{{{{{}}}}}"}


def to_mermaid(flow: Flow) -> str:
    names = name_nodes(flow)
    keys = {spec.id: f"n{number}" for number, spec in enumerate(flow.nodes, start=1)}
    lines = ["flowchart LR"]
    for spec in flow.nodes:
        shape = _SHAPES[node_class.group if (node_class := node_type(spec.type)) else "step"]
        lines.append(f"    {keys[spec.id]}{shape.format(_quoted(names[spec.id]))}")
    wires = dict.fromkeys((keys.get(edge.source), keys.get(edge.target)) for edge in flow.edges)
    lines += [f"    {source} --> {target}" for source, target in wires if source and target]
    return "\n".join(lines) + "\n"


def _quoted(name: str) -> str:
    """Whatever Mermaid or a browser could read something into is written as its character code."""
    return '"' + re.sub(r"[^\w ]|_", lambda found: f"#{ord(found[0])};", " ".join(name.split())) + '"'
