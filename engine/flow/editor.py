"""Editing a saved flow, so that no edit is lost and none overwrites another."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from proofboard.engine.flow.edits import Edit
from proofboard.engine.flow.file import dump_flow, load_flow, parse_flow
from proofboard.engine.flow.graph import Flow
from proofboard.engine.flow.history import History
from proofboard.engine.flow.layout import place_the_unplaced
from proofboard.engine.flow.plan import name_nodes
from proofboard.engine.stored import write_atomically

_histories: dict[Path, History] = {}


class FlowEditor:
    """Each edit is applied under a lock to the flow as it is on disk, and saved before `apply` returns.

    All editors of a file in one process share its undo history, in which a change made by other means is a step too.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = FileLock(self.companion("lock"), poll_interval=0.005)
        """Keeps other tabs and processes from editing meanwhile. It may be nested."""
        self._read: tuple[tuple[int, ...], Flow] | None = None

    @property
    def flow(self) -> Flow:
        """As it is on disk now, with a name and a position for every node. Change it through `apply` only."""
        stamp = self._stamp()
        if self._read is None or self._read[0] != stamp:
            self._read = stamp, _completed(load_flow(self.path))
        return self._read[1]

    @property
    def can_undo(self) -> bool:
        return self.path in _histories and bool(_histories[self.path].past)

    @property
    def can_redo(self) -> bool:
        return self.path in _histories and bool(_histories[self.path].future)

    def apply(self, edit: Edit) -> None:
        """Raises `UserError`, with nothing changed, if the edit cannot be made."""
        with self._changing() as (flow, history):
            edit.apply(flow)
            if (content := dump_flow(flow)) != history.present:
                saved = parse_flow(content, self.path.name)  # Never save what could not be opened again.
                write_atomically(self.path, content)
                history.record(content)
                self._read = self._stamp(), _completed(saved)

    def undo(self) -> None:
        with self._changing() as (_, history):
            if history.past:
                write_atomically(self.path, history.past[-1])
                history.step_back()

    def redo(self) -> None:
        with self._changing() as (_, history):
            if history.future:
                write_atomically(self.path, history.future[-1])
                history.step_forward()

    def companion(self, ending: str) -> Path:
        """A hidden file that belongs with the flow while it is edited."""
        return self.path.parent / ".editing" / f"{self.path.stem}.{ending}"

    @contextmanager
    def _changing(self) -> Iterator[tuple[Flow, History]]:
        with self.lock:
            self._read = None
            flow = _completed(load_flow(self.path))
            content = dump_flow(flow)
            history = _histories.setdefault(self.path, History(content))
            history.record(content)
            yield flow, history

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except OSError:  # Loading says what is wrong.
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size


def _completed(flow: Flow) -> Flow:
    names = name_nodes(flow)
    for node in flow.nodes:
        node.name = names[node.id]
    place_the_unplaced(flow)
    return flow
