"""Which wires can work, and how a new node is wired in."""

from collections.abc import Iterable
from statistics import fmean

from proofboard.engine.errors import UserError
from proofboard.engine.flow.graph import Edge, Flow, NodeSpec
from proofboard.engine.flow.layout import CARD_HEIGHT, CARD_WIDTH, COLUMN, Point, free_spot, make_room, position_of
from proofboard.engine.nodes.registry import node_type

Ends = tuple[str, str]

# The usual order along a flow. Steps fit anywhere, and Pool comes after the evaluators that it pools.
_SOURCE, _AUGMENTOR, _TARGET, _EVALUATOR, _POOL = range(5)
_STAGES = {"source": _SOURCE, "augmentor": _AUGMENTOR, "target": _TARGET, "evaluator": _EVALUATOR}
_REACH = 2 * COLUMN


def connect(flow: Flow, source: NodeSpec, target: NodeSpec) -> None:
    if reason := _refusal(flow, source, target):
        raise UserError(reason)
    if (source.id, target.id) not in {(edge.source, edge.target) for edge in flow.edges}:
        flow.edges.append(Edge(source=source.id, target=target.id))


def cut(flow: Flow, wires: Iterable[Ends]) -> None:
    gone = set(wires)
    flow.edges = [edge for edge in flow.edges if (edge.source, edge.target) not in gone]


def take_out(flow: Flow, node_ids: set[str]) -> None:
    """Remove nodes and their wires. A node that would be left with no input gets those of the removed one."""
    for node in [node for node in flow.nodes if node.id in node_ids]:
        parents, children = _parents(flow, [node]), _children(flow, [node])
        flow.nodes = [other for other in flow.nodes if other is not node]
        _join(flow, parents, [child for child in children if not _parents(flow, [child])])
    flow.edges = [edge for edge in flow.edges if edge.source not in node_ids and edge.target not in node_ids]


def wire_onto(flow: Flow, new: NodeSpec, wire: Ends) -> None:
    """Put a node that was dropped on a wire between that wire's ends."""
    source, target = map(flow.node, wire)
    if source and target and _stage(new) != _SOURCE:
        x, y = max(position_of(new)[0], position_of(source)[0] + COLUMN), position_of(target)[1]
        _insert(flow, new, [source], [target], (x, y))


def wire_to_neighbour(flow: Flow, new: NodeSpec) -> None:
    """Wire a dropped node from the nearest one on its left, or else to a node on its right that has no input."""
    x, y = position_of(new)

    def nearest(candidates: Iterable[NodeSpec], direction: int) -> list[NodeSpec]:
        offsets = [(direction * (position_of(node)[0] - x), abs(position_of(node)[1] - y), node) for node in candidates]
        near = [(dx + dy, node) for dx, dy, node in offsets if CARD_WIDTH / 2 < dx <= _REACH and dy <= 2 * CARD_HEIGHT]
        return [node for _, node in sorted(near, key=lambda entry: entry[0])[:1]]

    before = nearest(flow.nodes, -1)
    _join(flow, _with_peers(flow, before, _EVALUATOR) if _stage(new) == _POOL else before, [new])
    fed = {edge.target for edge in flow.edges}
    unfed = (node for node in flow.nodes if node.id not in fed and not _comes_before(node, new))
    _join(flow, [new], nearest(unfed, 1))


def wire_after(flow: Flow, new: NodeSpec, selected: NodeSpec | None) -> None:
    """Wire and place a node that was only clicked: after the selected one, or as near to that as its role allows.

    Augmentors go before targets, and a second target or evaluator goes beside the first.
    """
    others = [node for node in flow.nodes if node is not new]
    anchor = selected or max(others, key=lambda node: position_of(node)[0], default=None)
    parents, children = _gap_for(flow, new, anchor) if anchor else ([], [])
    if parents:
        x = max(position_of(node)[0] for node in parents) + COLUMN
    else:
        x = min((position_of(node)[0] for node in children or others), default=0)
    y = fmean([position_of(node)[1] for node in parents or children] or [0])
    _insert(flow, new, parents, children, (x, round(y)))


def _gap_for(flow: Flow, new: NodeSpec, anchor: NodeSpec) -> tuple[list[NodeSpec], list[NodeSpec]]:
    """The nodes that should lead to the new one, and those that it should lead to."""
    stage = _stage(new)
    if stage is None:
        parents = _walk_back(flow, anchor, _TARGET) if _stage(anchor) == _EVALUATOR else [anchor]
        return parents, _children(flow, parents)

    parents = [] if stage == _SOURCE else _walk_back(flow, anchor, stage if stage == _AUGMENTOR else stage - 1)
    if not parents:
        upstream = flow.upstream([anchor.id])
        first = [node for node in flow.nodes if node.id in upstream and not _parents(flow, [node])]
        return [], [node for node in first if _comes_before(new, node)]
    parents = _walk_on(flow, parents, stage)
    children = _children(flow, parents)
    if stage == _POOL:
        return _with_peers(flow, parents, _EVALUATOR), []
    if stage == _EVALUATOR:
        return _with_peers(flow, parents, _TARGET), []
    if stage == _TARGET and (rivals := [node for node in children if _stage(node) == _TARGET]):
        return parents, _children(flow, rivals)
    return parents, children


def _walk_back(flow: Flow, start: NodeSpec, stage: int) -> list[NodeSpec]:
    """The last nodes, up to and including `start`, with nothing later than this stage at or before them."""
    late = flow.downstream(node.id for node in flow.nodes if (_stage(node) or 0) > stage)
    return _last_of(flow, flow.upstream([start.id]) - late)


def _walk_on(flow: Flow, starts: list[NodeSpec], stage: int) -> list[NodeSpec]:
    """Go on from these nodes past all that belongs before this stage."""
    if stage == _AUGMENTOR:
        return starts
    late = flow.downstream(node.id for node in flow.nodes if (_stage(node) or 0) >= stage)
    following = flow.downstream(node.id for node in starts) - late
    if stage == _TARGET:  # Steps after the last augmentor may be meant for the response.
        makers = (node.id for node in flow.nodes if node.id in following and _stage(node) is not None)
        following &= flow.upstream([*makers, *(node.id for node in starts)])
    return _last_of(flow, following)


def _last_of(flow: Flow, node_ids: set[str]) -> list[NodeSpec]:
    passed = {edge.source for edge in flow.edges if edge.target in node_ids}
    return [node for node in flow.nodes if node.id in node_ids and node.id not in passed]


def _with_peers(flow: Flow, nodes: list[NodeSpec], stage: int) -> list[NodeSpec]:
    """These nodes, and those beside them at this stage: a Pool wants every voter, and an evaluator every target."""
    inputs = _parents(flow, [node for node in nodes if _stage(node) == stage])
    return nodes + [node for node in _children(flow, inputs) if _stage(node) == stage and node not in nodes]


def _insert(flow: Flow, new: NodeSpec, parents: list[NodeSpec], children: list[NodeSpec], near: Point) -> None:
    new.position = None
    cut(flow, ((parent.id, child.id) for parent in parents for child in children))
    make_room(flow, {child.id for child in children}, near[0])
    new.position = free_spot(flow, near)
    _join(flow, parents, [new])
    _join(flow, [new], children)


def _join(flow: Flow, sources: list[NodeSpec], targets: list[NodeSpec]) -> None:
    for source in sources:
        for target in targets:
            if not _refusal(flow, source, target):
                connect(flow, source, target)


def _refusal(flow: Flow, source: NodeSpec, target: NodeSpec) -> str:
    if _stage(target) == _SOURCE:
        return f"“{target.name}” is a source: cases start there, so no wire can lead into it. Draw the wire from it."
    if source.id in flow.downstream([target.id]):
        return (
            f"That wire would make a loop: rows already go from “{target.name}” to “{source.name}”. "
            "Remove that way first, or wire to a later node."
        )
    return ""


def _stage(node: NodeSpec) -> int | None:
    node_class = node_type(node.type)
    return _POOL if node.type == "pool" else _STAGES.get(node_class.group if node_class else "")


def _comes_before(first: NodeSpec, second: NodeSpec) -> bool:
    """By their roles alone. A step counts as following a source."""
    early, late = (_AUGMENTOR if stage is None else stage for stage in (_stage(first), _stage(second)))
    return early < late


def _parents(flow: Flow, nodes: list[NodeSpec]) -> list[NodeSpec]:
    targets = {node.id for node in nodes}
    sources = {edge.source for edge in flow.edges if edge.target in targets}
    return [node for node in flow.nodes if node.id in sources]


def _children(flow: Flow, nodes: list[NodeSpec]) -> list[NodeSpec]:
    sources = {node.id for node in nodes}
    targets = {edge.target for edge in flow.edges if edge.source in sources}
    return [node for node in flow.nodes if node.id in targets]
