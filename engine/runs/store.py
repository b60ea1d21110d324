"""Opening, listing and deleting stored runs."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson
from filelock import FileLock, Timeout
from pydantic import BaseModel

from proofboard.engine.errors import UserError
from proofboard.engine.flow.graph import Flow
from proofboard.engine.nodes.cell import Cell, State
from proofboard.engine.runs.schema import FORMAT, About, Label, Options, Progress, StoredLayout
from proofboard.engine.stored import refuse_newer, size_of
from proofboard.engine.workspace import Workspace

Model = TypeVar("Model", bound=BaseModel)
DATABASE = "run.sqlite"
_TIME_TO_START = timedelta(seconds=30)
_CUT_OFF = "The run was cut off, perhaps by a restart or a full disk. Its finished rows are kept: resume it."


def connect(path: Path) -> sqlite3.Connection:
    # One thread uses it at a time, but not always the one that opened it.
    db = sqlite3.connect(path, timeout=30, check_same_thread=False)
    db.execute("PRAGMA synchronous = NORMAL")
    return db


class Run:
    """One stored run, in a folder of its own. It can be read while another process writes it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.id = folder, folder.name
        if not (folder / DATABASE).is_file():
            raise UserError(f"There is no run “{self.id}”. It may have been deleted; choose one from the list of runs.")
        try:
            self.db = connect(folder / DATABASE)
            refuse_newer(f"The run {self.id}", self.db.execute("PRAGMA user_version").fetchone()[0], FORMAT)
            self.about = self._read("about", About)
        except sqlite3.DatabaseError as error:
            raise UserError(
                f"The run {self.id} cannot be opened ({error}). If the disk is full, free some space; "
                "if the file is damaged, restore it from a backup or delete the run."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @cached_property
    def flow(self) -> Flow:
        return self._read("flow", Flow)

    @cached_property
    def layout(self) -> StoredLayout:
        return self._read("layout", StoredLayout)

    @property
    def options(self) -> Options:
        return self._read("options", Options)

    @property
    def label(self) -> Label:
        return self._read("label", Label)

    @property
    def saved_progress(self) -> Progress:
        return self._read("progress", Progress)

    @property
    def progress(self) -> Progress:
        """As of now. A run whose process died is stopped."""
        progress = self.saved_progress
        just_made = progress.status == "starting" and datetime.now(UTC) - progress.updated < _TIME_TO_START
        if progress.going and not just_made and not self.is_held():
            progress = self.saved_progress  # It may have finished since the first look.
            if progress.going:
                progress.status, progress.waiting_for, progress.seconds_left = "stopped", "", None
                progress.reason = _CUT_OFF
        return progress

    @property
    def size(self) -> int:
        return size_of(self.folder)

    def save(self, **parts: BaseModel) -> None:
        """Store these parts of `meta`, and commit them together with all that was written before."""
        with self.db:
            values = [(key, part.model_dump_json()) for key, part in parts.items()]
            self.db.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", values)

    def cells_of_case(self, case: int) -> dict[int, Cell]:
        """By slot. The source's cell is the case itself."""
        slots = self.layout.slots
        first = case * len(slots)
        query = "SELECT id, fields, state, retry, calls FROM cells WHERE id BETWEEN ? AND ?"
        cells = {
            cell_id - first: read_cell(*stored)
            for cell_id, *stored in self.db.execute(query, (first, first + len(slots) - 1))
        }
        for source, fields in self.db.execute("SELECT source, fields FROM cases WHERE n = ?", (case,)):
            cells |= {index: Cell(orjson.loads(fields)) for index, slot in enumerate(slots) if slot.node == source}
        return cells

    def cells_of_row(self, row: int) -> dict[int, Cell]:
        """The cells on a row's way, by slot. A call is `{"request": ..., "reply": ..., "error": ...}`."""
        case, line = divmod(row, len(self.layout.lines))
        of_case = self.cells_of_case(case)
        cells = {slot: of_case[slot] for slot in self.layout.lines[line] if slot in of_case}
        for index, slot in enumerate(self.layout.slots):
            for rival in cells.keys() & slot.rivals if index in of_case else ():
                cells[rival].calls = of_case[index].calls
        return {slot: cell for slot, cell in cells.items() if cell.state is not State.ABSENT}

    def row_id(self, number: int) -> int:
        """Of the row with this place in the export."""
        found = self.db.execute("SELECT id FROM rows ORDER BY id LIMIT 1 OFFSET ?", (number - 1,)).fetchone()
        if number < 1 or not found:
            raise UserError(f"The run has no row {number}. Count the rows of its export from 1, without the header.")
        return int(found[0])

    def first_errors(self) -> list[str]:
        return [error for (error,) in self.db.execute("SELECT DISTINCT error FROM rows WHERE error NOT NULL LIMIT 3")]

    @contextmanager
    def held(self) -> Iterator[None]:
        """Only one process works on a run. The system frees the lock however that process ends."""
        try:
            lock = FileLock(self.folder / "lock").acquire(timeout=1)
        except Timeout as error:
            raise UserError(f"The run {self.id} is still going. Wait for it to finish, or stop it first.") from error
        with lock:
            yield

    def is_held(self) -> bool:
        try:
            # A moment's patience, or two readers would take each other for the run's process.
            with FileLock(self.folder / "lock").acquire(timeout=0.02, poll_interval=0.004):
                return False
        except Timeout:
            return True

    @property
    def stop_request(self) -> Path:
        """While this file exists, whichever process holds the run winds it down."""
        return self.folder / "stop"

    def _read(self, key: str, model: type[Model]) -> Model:
        return model.model_validate_json(self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()[0])


def read_cell(fields: Any, state: int, retry: int, calls: Any) -> Cell:
    return Cell(orjson.loads(fields), State(state), bool(retry), orjson.loads(calls) if calls else [])


def run_ids(workspace: Workspace) -> list[str]:
    """Newest first, whether or not they can be opened."""
    return sorted((path.parent.name for path in workspace.runs.glob(f"[!.]*/{DATABASE}")), reverse=True)


def each_run(workspace: Workspace) -> Iterator[Run]:
    """The runs that can be opened, newest first. Each is closed when the next is asked for."""
    for run_id in run_ids(workspace):
        with suppress(UserError), Run(workspace.runs / run_id) as run:
            yield run


def open_run(workspace: Workspace, run_id: str, *, flow_name: str | None = None) -> Run:
    """By its id or its name; `latest` is the newest. `flow_name` has names looked for among that flow's runs."""
    if run_id in run_ids(workspace):
        return Run(workspace.runs / run_id)
    for run in each_run(workspace) if run_id else ():
        if flow_name in (None, run.about.flow_name) and run_id in ("latest", run.label.name):
            return Run(run.folder)
    of_flow = f" of “{flow_name}”" if flow_name else ""
    raise UserError(f"There is no run “{run_id}”{of_flow}. It may have been deleted; choose one from the list of runs.")


def delete_run(workspace: Workspace, run_id: str) -> None:
    if run_id not in run_ids(workspace):
        return
    going = False
    with suppress(UserError), Run(workspace.runs / run_id) as run:  # A damaged run can be deleted too.
        going = run.progress.going
    if going:
        raise UserError(f"The run {run_id} is still going. Stop it before you delete it.")
    shutil.rmtree(workspace.runs / run_id)
