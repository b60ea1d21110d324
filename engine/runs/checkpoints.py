"""Moving a run's write-ahead log into its file, beside the run and not in its way."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from proofboard.engine.runs.store import DATABASE, Run, connect

_SECONDS_BETWEEN = 0.2


@contextmanager
def checkpointing(run: Run) -> Iterator[None]:
    """This is also when commits are forced onto the disk, so a power cut loses little."""
    over = threading.Event()

    def keep_up() -> None:
        # The run's own connection meets, and reports, any trouble with the disk.
        with suppress(sqlite3.Error), closing(connect(run.folder / DATABASE)) as db:
            while not over.wait(_SECONDS_BETWEEN):
                db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    thread = threading.Thread(target=keep_up, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
