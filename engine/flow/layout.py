"""Where nodes and notes sit on the canvas. Rows move from left to right."""

from collections import defaultdict
from statistics import fmean

from proofboard.engine.flow.graph import Flow, NodeSpec

Point = tuple[float, float]

CARD_WIDTH, CARD_HEIGHT = 184, 130
COLUMN, ROW = 248, 230
NOTE_SIZE = (240, 120)
NOTE_GAP = 32


def position_of(node: NodeSpec) -> Point:
    return node.position or (0, 0)


def tidy(flow: Flow) -> None:
    """Put each node a column after the last that leads to it, level with those, and the notes in a line above."""
    positions = _tidy_positions(flow)
    for node in flow.nodes:
        node.position = positions[node.id]
    left, top = 0.0, min((y for _, y in positions.values()), default=0) - NOTE_GAP
    for note in sorted(flow.notes, key=lambda note: note.position):
        width, height = note.size or NOTE_SIZE
        note.position = (left, top - height)
        left += width + NOTE_GAP


def place_the_unplaced(flow: Flow) -> None:
    """A flow file may leave positions out."""
    if unplaced := [node for node in flow.nodes if node.position is None]:
        positions = _tidy_positions(flow)
        for node in unplaced:
            node.position = free_spot(flow, positions[node.id])


def free_spot(flow: Flow, wanted: Point) -> Point:
    """That point, or the first below it where a node covers no other."""
    x, y = wanted
    return x, _first_clear(y, [n.position[1] for n in flow.nodes if n.position and abs(n.position[0] - x) < CARD_WIDTH])


def drop_to_clear(flow: Flow, part: Flow) -> float:
    """How far down a pasted part must go to cover nothing that is there."""
    taken, wanted = ([*map(position_of, f.nodes), *(note.position for note in f.notes)] for f in (flow, part))
    gaps = [y - top for x, y in taken for left, top in wanted if abs(x - left) < CARD_WIDTH]
    return _first_clear(0, gaps)


def make_room(flow: Flow, node_ids: set[str], after: float) -> None:
    """Shift these nodes, and all that they lead to, until they are a column to the right of `after`."""
    nearest = min((position_of(node)[0] for node in flow.nodes if node.id in node_ids), default=after + COLUMN)
    shift = max(0, after + COLUMN - nearest)
    following = flow.downstream(node_ids)
    for node in flow.nodes:
        if node.id in following and node.position:
            node.position = (node.position[0] + shift, node.position[1])


def _first_clear(y: float, taken: list[float]) -> float:
    for other in sorted(taken):
        if abs(other - y) < CARD_HEIGHT:
            y = other + ROW
    return y


def _tidy_positions(flow: Flow) -> dict[str, Point]:
    parents: dict[str, list[str]] = {node.id: [] for node in flow.nodes}
    for edge in flow.edges:
        if edge.source in parents and edge.target in parents:
            parents[edge.target].append(edge.source)
    columns = defaultdict(list)
    depths = _depths(parents)
    for node in sorted(flow.nodes, key=lambda node: position_of(node)[1]):
        columns[depths[node.id]].append(node.id)

    positions: dict[str, Point] = {}
    for depth, node_ids in sorted(columns.items()):
        wanted = {
            node_id: fmean([positions[parent][1] for parent in parents[node_id] if parent in positions] or [0])
            for node_id in node_ids
        }
        heights: dict[str, float] = {}
        lowest = float("-inf")
        for node_id in sorted(node_ids, key=wanted.__getitem__):
            heights[node_id] = lowest = max(wanted[node_id], lowest + ROW)
        lift = fmean(heights.values()) - fmean(wanted.values())
        positions |= {node_id: (depth * COLUMN, round(y - lift)) for node_id, y in heights.items()}
    return positions


def _depths(parents: dict[str, list[str]]) -> dict[str, int]:
    """The longest way to each node. A loop is cut at its first node."""
    depths: dict[str, int] = {}
    while waiting := [node_id for node_id in parents if node_id not in depths]:
        ready = [node_id for node_id in waiting if all(parent in depths for parent in parents[node_id])]
        for node_id in ready or waiting[:1]:
            depths[node_id] = 1 + max((depths.get(parent, -1) for parent in parents[node_id]), default=-1)
    return depths
