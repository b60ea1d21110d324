"""The Python API: load a flow, run it, and get its results."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from proofboard.engine.analysis.summary import summarize
from proofboard.engine.errors import UserError
from proofboard.engine.flow.file import load_flow
from proofboard.engine.flow.graph import Flow
from proofboard.engine.flow.plan import Plan, make_plan, name_nodes
from proofboard.engine.names import find_name, suggest
from proofboard.engine.nodes.row import OnText
from proofboard.engine.runs.blocking import wait_for
from proofboard.engine.runs.create import create_run
from proofboard.engine.runs.execute import OnProgress, execute
from proofboard.engine.runs.replay import CellEdit, create_replay
from proofboard.engine.runs.schema import Label, Options
from proofboard.engine.runs.store import Run, open_run
from proofboard.engine.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["LoadedFlow", "Results", "UserError", "load", "open_results"]


class Callbacks(TypedDict, total=False):
    on_progress: OnProgress | None
    on_text: OnText | None


class WhatToReplay(TypedDict, total=False):
    start: str | Iterable[str]
    """These nodes, and all after them, are made again."""
    only: str | Iterable[str]
    """These nodes are made again, and what comes after them is left out."""
    edit: tuple[int, str, str] | None
    """A row, a column such as `Bot.response`, and its new text. What depends on that cell is made again."""
    ask_again: bool
    """The nodes named pass the cache by."""
    flow: str | Path | None
    """A changed flow file. Whatever differs in it is made again."""


def load(path: str | Path, *, data: str | Path | None = None, home: str | Path | None = None) -> "LoadedFlow":
    """`data` takes the place of the dataset's file, and `home` that of the usual workspace."""
    path = Path(path).absolute()
    return LoadedFlow(load_flow(path), path, _workspace(home), Path(data).absolute() if data else None)


def open_results(run: str = "latest", *, home: str | Path | None = None) -> "Results":
    workspace = _workspace(home)
    with open_run(workspace, run) as stored:
        return Results(stored.id, workspace)


@dataclass
class LoadedFlow:
    flow: Flow
    path: Path
    workspace: Workspace
    data: Path | None = None

    @property
    def name(self) -> str:
        return self.flow.name or self.path.stem

    def plan(self) -> Plan:
        if self.data and not any(node.type == "dataset" for node in self.flow.nodes):
            raise UserError(f"“{self.name}” has no Dataset for {self.data.name} to go in. Add one, or leave it out.")
        return make_plan(self.flow, self.path.parent, self.workspace, data=self.data)

    def problems(self) -> list[str]:
        """What keeps it from running. No model is called."""
        return [str(problem) for problem in self.plan().problems]

    def run(
        self,
        *,
        limit: int | None = None,
        use_cache: bool = True,
        budget: float | None = None,
        **callbacks: Unpack[Callbacks],
    ) -> "Results":
        """Run it to the end, also from a notebook. A run that had to stop is returned too: see its `status`."""
        return self.prepare(Options(limit=limit, use_cache=use_cache, budget=budget)).resume(**callbacks)

    async def run_async(
        self,
        *,
        limit: int | None = None,
        use_cache: bool = True,
        budget: float | None = None,
        **callbacks: Unpack[Callbacks],
    ) -> "Results":
        return await self.prepare(Options(limit=limit, use_cache=use_cache, budget=budget)).resume_async(**callbacks)

    def prepare(self, options: Options, plan: Plan | None = None, *, name: str = "") -> "Results":
        """A stored run that has not started."""
        plan = plan or self.plan()
        with create_run(plan, self.path, options.model_copy(update={"data": self.data and str(self.data)})) as run:
            run.save(label=Label(name=name))
            return Results(run.id, self.workspace, plan)


@dataclass
class Results:
    """One stored run."""

    id: str
    workspace: Workspace = field(repr=False)
    _plan: Plan | None = field(default=None, repr=False, compare=False)
    _reason: str = field(default="", repr=False, compare=False)
    """Why it stopped here, which a full disk may have kept the run from storing."""

    def open(self) -> Run:
        return Run(self.workspace.runs / self.id)

    @property
    def status(self) -> str:
        with self.open() as run:
            return run.progress.status

    @property
    def stop_reason(self) -> str:
        with self.open() as run:
            return run.progress.reason and (self._reason or run.progress.reason)

    def summary(self) -> dict[str, Any]:
        """What `proofboard run --json` prints."""
        with self.open() as run:
            return summarize(run).as_json()

    def frame(self) -> "pd.DataFrame":
        """One line for each row. The two column levels are node and field."""
        from proofboard.engine.reports.table import frame

        with self.open() as run:
            return frame(run)

    def export(self, path: str | Path, *, summary: bool = False, view: str = "") -> list[str]:
        """The format follows the file's ending. Returns notes on anything that did not fit.

        `view` is an address of the Results page, whose rows are then the only ones written.
        """
        from proofboard.engine.reports.export import export
        from proofboard.engine.reports.view import View

        with self.open() as run:
            return export(run, Path(path), View.from_address(view), summary)

    def compare(self, after: "Results", *, targets: dict[str, str] | None = None) -> dict[str, Any]:
        """What `proofboard compare --json` prints, with this run as the earlier one."""
        from proofboard.engine.analysis.compare import compare_runs

        with self.open() as earlier, after.open() as later:
            return compare_runs(earlier, later, targets).as_json()

    def set_budget(self, dollars: float | None) -> None:
        """For the whole run, with what it has already spent. It holds from the next `resume`."""
        with self.open() as run:
            run.save(options=run.options.model_copy(update={"budget": dollars}))

    async def resume_async(self, **callbacks: Unpack[Callbacks]) -> "Results":
        plan, self._plan = self._plan, None
        with self.open() as run:
            self._reason = (await execute(run, self.workspace, plan=plan, **callbacks)).reason
        return self

    def resume(self, **callbacks: Unpack[Callbacks]) -> "Results":
        """Finish a stopped run and retry its errors."""
        wait_for(self.resume_async(**callbacks), wind_down=self._request_stop)
        return self

    def replay(self, **what: Unpack[WhatToReplay]) -> "Results":
        """Make and run a new run that keeps this one's cells, except those that `what` names."""
        return self.prepare_replay(**what).resume()

    def prepare_replay(self, **what: Unpack[WhatToReplay]) -> "Results":
        """A stored replay that has not started."""
        with self.open() as old:
            flow = load_flow(Path(path)) if (path := what.get("flow")) else None
            names, edit = name_nodes(flow or old.flow), what.get("edit")
            with create_replay(
                old,
                self.workspace,
                flow=flow,
                start=_node_ids(what.get("start", ()), names),
                only=_node_ids(what.get("only", ()), names),
                edit=edit and _cell_edit(old, *edit),
                ask_again=what.get("ask_again", False),
            ) as new:
                return Results(new.id, self.workspace)

    def _request_stop(self) -> None:
        with self.open() as run:
            run.stop_request.touch()


def _workspace(home: str | Path | None) -> Workspace:
    return Workspace(Path(home).absolute()) if home else Workspace()


def _node_ids(nodes: str | Iterable[str], names: dict[str, str]) -> list[str]:
    ids = {name: node_id for node_id, name in names.items()}
    found = []
    for node in [nodes] if isinstance(nodes, str) else nodes:
        if (name := find_name(node, ids) or names.get(node)) is None:
            raise UserError(f"The run has no node “{node}”. {suggest(node, ids)}")
        found.append(ids[name])
    return found


def _cell_edit(run: Run, row: int, column: str, value: str) -> CellEdit:
    columns = {f"{node.name}.{name}": (node.id, name) for node in run.layout.nodes for name in node.columns}
    if (found := find_name(column, columns)) is None:
        raise UserError(f"The run has no column “{column}” that a node made. {suggest(column, columns)}")
    return CellEdit(int(row), *columns[found], value)
