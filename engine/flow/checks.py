"""What is checked before any call. Each problem names its node and the remedy."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.flow.graph import Flow, NodeSpec
from proofboard.engine.flow.placed import PlacedNode, Problem
from proofboard.engine.flow.slots import Slot
from proofboard.engine.models.connections import Connections
from proofboard.engine.names import find_name, fold, suggest
from proofboard.engine.nodes.base import ANSWER, EXPECTED, FIRST_PROMPT, PROMPT, RESPONSE, RowMaker
from proofboard.engine.nodes.evaluator import NO_EXPECTED_COLUMN
from proofboard.engine.nodes.registry import node_type
from proofboard.engine.nodes.settings import applies, settings_of

if TYPE_CHECKING:
    from proofboard.engine.flow.plan import Plan

_NO_PROMPT = "It needs a prompt, and none reaches it. Wire a Dataset before it, and choose the prompt column there."
_NO_RESPONSE = (
    "It needs a response, and none reaches it. Wire a target right before it (after any augmentors), "
    "or choose a response column in the Dataset."
)
_MISSING_ROLE = {
    PROMPT: _NO_PROMPT,
    fold(FIRST_PROMPT): _NO_PROMPT,
    RESPONSE: _NO_RESPONSE,
    ANSWER: _NO_RESPONSE,
    EXPECTED: NO_EXPECTED_COLUMN,
}


def has_source(flow: Flow) -> bool:
    return any(map(_is_source, flow.nodes))


def of_wiring(flow: Flow, names: dict[str, str]) -> Iterator[Problem]:
    if not flow.nodes:
        yield Problem("The flow is empty. Add a Dataset, a target and an evaluator.")
    sources = {spec.id for spec in flow.nodes if _is_source(spec)}
    for edge in flow.edges:
        wire = (edge.source, edge.target)
        if missing := [end for end in wire if end not in names]:
            end = next((end for end in wire if end in names), None)
            message = f"A wire ends at “{missing[0]}”, which is not in the flow. Remove that wire."
            yield Problem(message, end, names[end] if end else "", wire)
        elif edge.target in sources:
            message = "A source starts the flow, so no wire can lead into it. Remove that wire."
            yield Problem(message, edge.target, names[edge.target], wire)

    wired_in, wired_out = {edge.target for edge in flow.edges}, {edge.source for edge in flow.edges}
    uses = Counter(map(fold, names.values()))
    for node_id, name in names.items():
        if uses[fold(name)] > 1:
            yield Problem("Another node has the same name. Rename one of them.", node_id, name)
        if sources and node_id not in sources and node_id not in wired_in:
            yield Problem("No wire leads into it. Draw one from the node that should come before it.", node_id, name)
        if node_id in sources and node_id not in wired_out and len(names) > 1:
            yield Problem("No wire leads out of it. Draw one to the node that should come next.", node_id, name)


def of_plan(plan: "Plan") -> Iterator[Problem]:
    connections = Connections(plan.place.workspace)
    for placed in plan.nodes.values():
        slots = [slot for slot in plan.layout.by_node.get(placed.id, ()) if not slot.rivals]
        messages = [*_of_settings(placed, connections), *(_of_names(placed, slots) if slots else ())]
        if not messages and placed.id in plan.layout.by_node:
            messages = list(placed.node.problems(placed)) or list(_of_rows(placed, slots))
        yield from map(placed.problem, messages)
        yield from (placed.problem(message, warning=True) for message in placed.node.warnings(placed))
    if plan.rows > limits.ROWS_IN_RUN:
        yield Problem(
            f"The flow would make {plan.rows:,} rows, and a run holds at most {limits.ROWS_IN_RUN:,}. "
            "Take a sample of the data, or use fewer variants and repeats."
        )
    if (columns := sum(len(placed.columns) for placed in plan.nodes.values())) > limits.RESULT_COLUMNS:
        yield Problem(
            f"The results would have {columns:,} columns, and a run holds at most {limits.RESULT_COLUMNS:,}. "
            "Split the flow, or remove columns from the data."
        )


def _is_source(spec: NodeSpec) -> bool:
    return (node_class := node_type(spec.type)) is not None and node_class.group == "source"


def _of_settings(placed: PlacedNode, connections: Connections) -> Iterator[str]:
    node = placed.node
    for name, declared in settings_of(type(node)).items():
        value = getattr(node, name)
        if declared.required and applies(node, declared) and not (value.strip() if isinstance(value, str) else value):
            yield f"“{declared.title}” is empty. Fill it in."
    yield from filter(None, map(connections.model_problem, node.settings_with("model")))
    yield from filter(None, map(connections.app_problem, node.settings_with("app")))
    if not placed.shape:
        for column, count in Counter(map(fold, placed.columns)).items():
            if count > 1:
                yield f"Two of its columns would be called “{column}”. Give that field another name."


def _of_names(placed: PlacedNode, slots: list[Slot]) -> Iterator[str]:
    for name in dict.fromkeys(placed.node.needs()):
        try:
            lacking = [slot for slot in slots if slot.route.find(name) is None]
        except UserError as error:
            yield str(error)
            continue
        if fold(name) in _MISSING_ROLE:
            # Rows that lack a response or an expected answer are unscored, but nothing can stand in for a prompt.
            if len(lacking) == len(slots) or (lacking and _MISSING_ROLE[fold(name)] is _NO_PROMPT):
                yield _MISSING_ROLE[fold(name)]
        elif len(lacking) == len(slots):
            yield f"No column {{{{{name}}}}} reaches this node. {suggest(name, placed.visible_names())}".strip()
        # A node's field is blank on rows that went round it, as a tone is on the original. Missing data is a mistake.
        elif lacking and any(node.shape and find_name(name, node.columns) for node in placed.ancestors):
            yield f"Only some of the datasets before this node have the column {{{{{name}}}}}. Add it to the others."


def _of_rows(placed: PlacedNode, slots: list[Slot]) -> Iterator[str]:
    if placed.shape and not placed.shape.count:
        yield "It has no cases. Add at least one row of data."
    if isinstance(placed.node, RowMaker) and not placed.node.choices():
        yield "Nothing is chosen, so it would make no rows. Choose at least one option."
    if placed.is_contest and slots and all(s.contest and len(s.contest.rivals) < 2 for s in slots):
        yield "It compares targets, and only one reaches it. Give the target a second model or system prompt."
