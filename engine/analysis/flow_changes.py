"""What differs between the flows of two runs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson

from proofboard.engine.analysis.matching import match_nodes
from proofboard.engine.errors import UserError
from proofboard.engine.flow.plan import read_node
from proofboard.engine.nodes.settings import settings_of
from proofboard.engine.runs.schema import StoredNode
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count

_LONGEST_IN_A_SENTENCE = 60


@dataclass(frozen=True)
class FlowChange:
    node: str
    """Its name, in the later run if it is in both."""
    what: str
    before: str | None = None
    after: str | None = None
    """Both are given for a setting."""

    def __str__(self) -> str:
        values = f" from “{self.before}” to “{self.after}”" if self.is_short else ""
        return f"{self.node}: {self.what}{values}."

    @property
    def is_short(self) -> bool:
        texts = (self.before, self.after)
        return all(text is not None and len(text) <= _LONGEST_IN_A_SENTENCE and "\n" not in text for text in texts)


def flow_changes(before: Run, after: Run) -> list[FlowChange]:
    """Where a node sits on the canvas is no change."""
    pairs = match_nodes(before.layout.nodes, after.layout.nodes)
    now = {old.id: new.id for old, new in pairs}
    changes = [FlowChange(node.name, "added") for node in after.layout.nodes if node.id not in now.values()]
    changes += [FlowChange(node.name, "removed") for node in before.layout.nodes if node.id not in now]
    for old, new in pairs:
        if old.name != new.name:
            changes.append(FlowChange(new.name, f"renamed from “{old.name}”"))
        if old.type != new.type:
            changes.append(FlowChange(new.name, "its type changed", old.type, new.type))
        else:
            changes += _settings_changes(new.name, _settings(before, old), _settings(after, new))
        if old.shape and new.shape and (data := _data_change(before, old, after, new)):
            changes.append(FlowChange(new.name, data))
        # A node that was added or removed explains the wires around it.
        parents = {now.get(parent) for parent in old.parents}
        if parents != {*new.parents} and parents | {*new.parents} <= {*now.values()}:
            changes.append(FlowChange(new.name, "wired to other nodes"))
    return changes


def _settings(run: Run, node: StoredNode) -> dict[str, Any]:
    """By title, with the defaults filled in, where the node's type is still installed."""
    spec = run.flow.node(node.id)
    assert spec
    with suppress(UserError):
        read = read_node(spec)
        declared = settings_of(type(read))
        return {declared[name].title: value for name, value in read.model_dump(mode="json").items() if name != "rows"}
    return spec.settings


def _settings_changes(node: str, before: dict[str, Any], after: dict[str, Any]) -> Iterator[FlowChange]:
    for title in before | after:
        if before.get(title) != after.get(title):
            yield FlowChange(node, f"“{title}” changed", _as_text(before.get(title)), _as_text(after.get(title)))


def _as_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return ", ".join(value)
    if isinstance(value, bool):
        return "on" if value else "off"
    return "" if value is None else value if isinstance(value, str) else orjson.dumps(value).decode()


def _data_change(before: Run, old: StoredNode, after: Run, new: StoredNode) -> str:
    """From the runs' own copies, so that a file that was only saved again or reordered has not changed."""
    query = "SELECT fields FROM cases WHERE source = ?"
    earlier, later = (sorted(map(hash, run.db.execute(query, (n.id,)))) for run, n in ((before, old), (after, new)))
    if len(earlier) != len(later):
        return f"{count(len(later), 'case')} in place of {len(earlier):,}"
    return "its data changed" if earlier != later else ""
