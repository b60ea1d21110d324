"""A flow's newest run: how far it is, whether the flow has changed since, and starting the next one only once."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock

from proofboard.engine.errors import UserError
from proofboard.engine.flow.plan import Plan
from proofboard.engine.runs.background import start_in_background
from proofboard.engine.runs.schema import NodeProgress, Progress
from proofboard.engine.runs.store import Run, run_ids
from proofboard.engine.workspace import Workspace


@dataclass(frozen=True)
class Latest:
    id: str
    progress: Progress
    ran: frozenset[str]
    """The ids of the nodes that were in the run."""
    out_of_date: frozenset[str]
    """Those of them whose settings, data or upstream nodes have changed since."""
    changed: bool
    """The run is not of the flow as it is now: a node is out of date, was added or was removed."""

    @property
    def running(self) -> bool:
        return self.progress.going

    @property
    def nodes(self) -> dict[str, NodeProgress]:
        """By id. Sources have no progress."""
        return self.progress.nodes


def latest_run(workspace: Workspace, flow_path: Path, plan: Plan) -> Latest | None:
    if (run := _open_latest(workspace, flow_path)) is None:
        return None
    with run:
        then = {node.id: node.fingerprint for node in run.layout.nodes}
        progress = run.progress
    now = {node_id: placed.fingerprint if (placed := plan.nodes.get(node_id)) else "" for node_id in plan.names}
    out_of_date = frozenset(node_id for node_id in then.keys() & now if then[node_id] != now[node_id])
    return Latest(run.id, progress, frozenset(then), out_of_date, then != now)


def latest_ids(workspace: Workspace) -> dict[Path, str]:
    """The id of each flow's newest run, by the flow's resolved path."""
    runs, newest = workspace.runs, dict[Path, str]()
    for run_id in run_ids(workspace):
        with suppress(UserError):
            newest.setdefault(_flow_of(runs, run_id), run_id)
    return newest


def start_once(workspace: Workspace, flow_path: Path, create: Callable[[], Run]) -> str:
    """Start the run that `create` makes, unless one of this flow is going. Gives the id of the one that is."""
    with _one_at_a_time(workspace):
        if latest := _open_latest(workspace, flow_path):
            with latest:
                if latest.progress.going:
                    return latest.id
        with create() as run:
            start_in_background(run, workspace)
            return run.id


def resume_once(workspace: Workspace, run_id: str, **options: float | None) -> None:
    """Finish a run and retry its errors, unless it is going. `options`, such as `budget`, replace its own."""
    with _one_at_a_time(workspace), Run(workspace.runs / run_id) as run:
        if not run.progress.going:
            run.save(options=run.options.model_copy(update=options))
            start_in_background(run, workspace)


def _one_at_a_time(workspace: Workspace) -> FileLock:
    return FileLock(workspace.runs / ".starting.lock", poll_interval=0.01)


def _open_latest(workspace: Workspace, flow_path: Path) -> Run | None:
    runs, wanted = workspace.runs, flow_path.resolve()
    for run_id in run_ids(workspace):
        with suppress(UserError):
            if _flow_of(runs, run_id) == wanted:
                return Run(runs / run_id)
    return None


@cache
def _flow_of(runs: Path, run_id: str) -> Path:
    """A run never changes its flow, so each is opened for this only once."""
    with Run(runs / run_id) as run:
        return Path(run.about.flow_path)
