"""Executing a run in a process of its own, which outlives the page and the server that started it."""

import asyncio
import subprocess
import sys
import threading
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from proofboard.engine.analysis.summary import summarize
from proofboard.engine.errors import UserError
from proofboard.engine.runs.execute import execute
from proofboard.engine.runs.process import tune_process
from proofboard.engine.runs.store import Run, open_run
from proofboard.engine.workspace import Workspace


def start_in_background(run: Run, workspace: Workspace) -> None:
    """Start or resume it. Its progress, and any reason for stopping, are read from the run."""
    with run.held():
        run.stop_request.unlink(missing_ok=True)
        run.save(progress=run.saved_progress.model_copy(update={"status": "starting", "updated": datetime.now(UTC)}))
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with (run.folder / "log.txt").open("ab") as log:
        process = subprocess.Popen(
            # -P keeps the current folder off the import path.
            [sys.executable, "-P", "-m", __name__, str(workspace.home), run.id],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=flags,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie behind.


def request_stop(run: Run) -> None:
    """Calls in flight finish first, so the run goes on for a moment."""
    run.stop_request.touch()


if __name__ == "__main__":
    tune_process()
    _workspace = Workspace(Path(sys.argv[1]))
    with suppress(UserError), open_run(_workspace, sys.argv[2]) as _run:  # The run itself keeps the reason.
        asyncio.run(execute(_run, _workspace))
        summarize(_run)  # It keeps a large run's counts, so that Results opens at once.
