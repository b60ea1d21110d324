"""What the canvas draws. The shapes are those of src/protocol.ts."""

from collections import defaultdict
from typing import Any

from proofboard.engine.flow.graph import Edge, NodeSpec
from proofboard.engine.flow.layout import COLUMN, NOTE_SIZE, free_spot, position_of
from proofboard.engine.flow.placed import Problem
from proofboard.engine.flow.plan import Plan
from proofboard.engine.nodes.base import RESPONSE, Node
from proofboard.engine.nodes.evaluator import Evaluator
from proofboard.engine.nodes.registry import node_type, node_types
from proofboard.engine.wording import count
from proofboard.ui.canvas.icons import icon_of

Drawn = dict[str, Any]
_UNKNOWN_KIND = {"title": "Unknown type", "group": "", "icon": "question_mark"}
_MOST_USED = ("dataset", "tone", "typos", "chat_model", "contains", "judge")


def picture(plan: Plan) -> Drawn:
    problems = defaultdict(list)
    for problem in [*plan.problems, *plan.warnings]:
        problems[problem.node].append(problem)
    broken = {problem.wire for problem in plan.problems}
    wires = {(edge.source, edge.target): edge for edge in plan.flow.edges}
    return {
        "palette": [
            {"type": name, "help": node_class.help().partition("\n")[0], **_kind(node_class)}
            for name, node_class in node_types().items()
        ],
        "mostUsed": _MOST_USED,
        "nextStep": _next_step(plan),
        "cards": [_card(spec, plan, problems[spec.id]) for spec in plan.flow.nodes] + _missing_cards(plan),
        "wires": [_wire(edge, plan, broken=ends in broken) for ends, edge in wires.items()],
        "notes": [
            {"id": note.id, "text": note.text, "position": note.position, "size": note.size or NOTE_SIZE}
            for note in plan.flow.notes
        ],
    }


def _next_step(plan: Plan) -> str:
    groups = {node_class.group for spec in plan.flow.nodes if (node_class := node_type(spec.type))}
    if plan.problems or not groups or "evaluator" in groups:
        return ""
    if groups & {"target", "step"} or any(RESPONSE in placed.roles for placed in plan.nodes.values()):
        return "Next: add an evaluator, such as Contains or Judge, to score the answers."
    if "augmentor" in groups:
        return "Next: add a target, such as Chat model, to answer the prompts."
    return "Next: vary the prompts with Tone or Typos, or add a Chat model to answer them."


def _kind(node_class: type[Node]) -> Drawn:
    return {"title": node_class.title, "group": f"{node_class.group.title()}s", "icon": icon_of(node_class)}


def _card(spec: NodeSpec, plan: Plan, problems: list[Problem]) -> Drawn:
    node_class = node_type(spec.type)
    placed = plan.nodes.get(spec.id)
    rule = placed.node.pass_rule_in(placed) if placed and isinstance(placed.node, Evaluator) else ""
    parts = placed.node.summary().split(" · ") if placed else []
    return {
        "id": spec.id,
        "name": spec.name,
        "position": position_of(spec),
        "summary": " · ".join(part for part in parts if part not in rule),
        "passRule": rule and f"Passes when {rule}",
        "problems": [problem.message for problem in problems],
        "blocked": any(not problem.warning for problem in problems),
        **(_kind(node_class) if node_class else _UNKNOWN_KIND),
    }


def _missing_cards(plan: Plan) -> list[Drawn]:
    """A stand-in for each node that a wire names and the flow lacks, so that the wire can be seen and removed."""
    flow = plan.flow.model_copy(update={"nodes": list(plan.flow.nodes)})
    for edge in flow.edges:
        for end, other, step in ((edge.source, edge.target, -COLUMN), (edge.target, edge.source, COLUMN)):
            if end not in plan.names and not flow.node(end):
                x, y = position_of(neighbour) if (neighbour := flow.node(other)) else (0, 0)
                flow.nodes.append(NodeSpec(id=end, type="", name=end, position=free_spot(flow, (x + step, y))))
    problem = "A wire names this node, which is not in the flow. Delete it to remove the wire."
    missing = {"title": "Missing node", "problems": [problem], "blocked": True}
    return [_card(spec, plan, []) | missing for spec in flow.nodes[len(plan.flow.nodes) :]]


def _wire(edge: Edge, plan: Plan, *, broken: bool) -> Drawn:
    rows = None if broken else plan.rows_leaving(edge.source)
    label = "" if rows is None else count(rows, "row")
    return {"source": edge.source, "target": edge.target, "label": label, "broken": broken}
