"""Executing a stored run: making whatever cells it lacks. A first run, a resumed one and a replay are all this."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from proofboard.engine.errors import CellError, Halt, UserError
from proofboard.engine.flow.plan import Plan, make_plan
from proofboard.engine.models.gateway import Gateway
from proofboard.engine.nodes.row import Context, OnText
from proofboard.engine.runs.cases import Case, copy_cases, unfinished_cases
from proofboard.engine.runs.checkpoints import checkpointing
from proofboard.engine.runs.recorder import Recorder
from proofboard.engine.runs.scheduler import Scheduler
from proofboard.engine.runs.schema import Progress
from proofboard.engine.runs.store import Run
from proofboard.engine.workspace import Workspace

OnProgress = Callable[[Progress], None]

STOPPED_BY_USER = "The run was stopped. Its finished rows are kept, and resuming it does the rest."
_SECONDS_BETWEEN_SAVES = 0.1
_SECONDS_TO_GATHER = 0.01
_SECONDS_FOR_CALLS_IN_FLIGHT = 15


async def execute(
    run: Run,
    workspace: Workspace,
    *,
    plan: Plan | None = None,
    on_progress: OnProgress | None = None,
    on_text: OnText | None = None,
) -> Progress:
    """Finish the run and retry its errors, or stop with the reason. `plan` spares making it again."""
    with run.held(), checkpointing(run):
        if run.saved_progress.status != "starting":
            run.stop_request.unlink(missing_ok=True)
        execution = _Execution(run, workspace, on_progress, on_text)
        try:
            await execution.go(plan)
        except (Halt, UserError) as error:
            execution.end(str(error))
            if isinstance(error, UserError):
                raise
        except (sqlite3.OperationalError, OSError) as error:
            execution.end(f"The run could not be saved ({error}). Free some space on the disk, then resume it.")
        except BaseException as error:
            unexpected = f"The run failed unexpectedly ({type(error).__name__}). Its finished rows are kept; resume it."
            execution.end(unexpected if isinstance(error, Exception) else STOPPED_BY_USER)
            raise
        finally:
            run.stop_request.unlink(missing_ok=True)
    return execution.progress


def plan_of(run: Run, workspace: Workspace) -> Plan:
    """The plan of the run's own flow, on its own copy of the data once it has one."""
    stored = {node.id: node.shape for node in run.layout.nodes if node.shape}
    data = run.options.data
    folder, shapes = Path(run.about.flow_path).parent, stored if _has_cases(run) else {}
    plan = make_plan(run.flow, folder, workspace, data=Path(data) if data else None, shapes=shapes)
    plan.require_runnable()
    if any(plan.nodes[node_id].shape != shape for node_id, shape in stored.items()):
        raise UserError("The data changed before this run could copy it. Start a new run.")
    columns = [list(placed.columns) for placed in plan.nodes.values()]
    same_slots = [slot.path_key for slot in plan.layout.slots] == [slot.key for slot in run.layout.slots]
    same_lines = len(plan.layout.lines) == len(run.layout.lines)
    if not (same_slots and same_lines) or columns != [node.columns for node in run.layout.nodes]:
        raise UserError("This run's nodes have changed since it was made. Replay it instead: that keeps its cells.")
    return plan


def _has_cases(run: Run) -> bool:
    return run.db.execute("SELECT 1 FROM cases").fetchone() is not None


class _Execution:
    def __init__(self, run: Run, workspace: Workspace, on_progress: OnProgress | None, on_text: OnText | None) -> None:
        self._run, self._workspace, self._on_progress, self._on_text = run, workspace, on_progress, on_text
        self._before = run.saved_progress
        self.progress = self._before.model_copy(update={"status": "running", "reason": ""})
        self._began = time.monotonic()
        self._first_step: tuple[float, float] | None = None
        self._has_cells = run.db.execute("SELECT 1 FROM cells").fetchone() is not None

    async def go(self, plan: Plan | None) -> None:
        run, options = self._run, self._run.options
        run.save(progress=self.progress)
        plan = plan or plan_of(run, self._workspace)
        budget = None if options.budget is None else max(0, options.budget - self._before.spent)
        async with Gateway(self._workspace, use_cache=options.use_cache, budget=budget, notify=self._notify) as gateway:
            self._gateway, self._recorder = gateway, Recorder(run, plan)
            context = Context(gateway, frozenset(options.fresh), self._on_text)
            self._scheduler = Scheduler(plan.layout, context, self._recorder)
            work = asyncio.ensure_future(self._work(plan, context))
            try:
                await self._save_until_done(work)
            except ExceptionGroup as group:
                raise group.exceptions[0] from None
            except (Halt, UserError, asyncio.CancelledError):
                self._save()
                raise
            finally:
                work.cancel()
                await asyncio.wait([work])
        if self._has_cells:
            self._recorder.count_stored(only_finished_cases=False)
            self.progress.nodes = self._recorder.nodes
        self.end(self._scheduler.halted)

    def end(self, reason: str) -> None:
        progress = self.progress
        progress.status, progress.reason = "stopped" if reason else "finished", reason
        progress.waiting_for, progress.seconds_left = "", None
        with suppress(sqlite3.OperationalError):  # On a full disk the freed lock still shows that it stopped.
            self._run.db.rollback()
            [progress.rows] = self._run.db.execute("SELECT count(*) FROM rows").fetchone()
            self._run.save(progress=progress)
        if self._on_progress:
            self._on_progress(progress)

    async def _work(self, plan: Plan, context: Context) -> None:
        if not _has_cases(self._run):
            self._notify("Getting the cases", None)
            try:
                with self._run.db:
                    await copy_cases(plan, context, self._run.db, self._run.options.limit)
            except CellError as error:
                raise Halt(f"The cases could not be made. {error}") from error
            self._notify("", None)
        self._recorder.count_stored(only_finished_cases=True)
        await self._scheduler.run(self._cases())

    def _cases(self) -> Iterator[Case]:
        for case in unfinished_cases(self._run.db):
            if self._has_cells:
                case.stored = self._run.cells_of_case(case.n)
            yield case

    async def _save_until_done(self, work: asyncio.Future[None]) -> None:
        scheduler, paid, halted_at = self._scheduler, self._recorder.paid, None
        work.add_done_callback(lambda _: paid.set())
        while not work.done():
            if self._run.stop_request.exists():
                scheduler.halt(STOPPED_BY_USER)
            if scheduler.halted:
                halted_at = halted_at or time.monotonic()
                self._notify("Stopping: waiting for the calls in flight", None)
                if time.monotonic() - halted_at > _SECONDS_FOR_CALLS_IN_FLIGHT:
                    raise Halt(scheduler.halted)
            # What was paid for is written at once, so that a crash loses next to nothing.
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_BETWEEN_SAVES):
                    await paid.wait()
                await asyncio.wait([work], timeout=_SECONDS_TO_GATHER)
            self._save()
        work.result()
        self._save()

    def _save(self) -> None:
        progress, before, gateway, now = self.progress, self._before, self._gateway, time.monotonic()
        self._recorder.write()
        progress.updated, progress.seconds = datetime.now(UTC), before.seconds + now - self._began
        progress.calls, progress.reused = before.calls + gateway.calls, before.reused + gateway.reused
        progress.spent = before.spent + gateway.spent
        progress.price_unknown = before.price_unknown or gateway.price_unknown
        progress.nodes, progress.latest = self._recorder.nodes, self._recorder.latest()
        self._estimate_time_left(now)
        self._run.save(progress=progress)
        if self._on_progress:
            self._on_progress(progress)

    def _estimate_time_left(self, now: float) -> None:
        """From the pace since the first cell was made, which leaves out downloads and start-up."""
        share = self.progress.share_done
        if self._first_step is None:
            self._first_step = (now, share) if share else None
        elif now - self._first_step[0] > 1 and share > self._first_step[1]:
            self.progress.seconds_left = (now - self._first_step[0]) * (1 - share) / (share - self._first_step[1])

    def _notify(self, waiting_for: str, share: float | None) -> None:
        self.progress.waiting_for, self.progress.waiting_share = waiting_for, share
