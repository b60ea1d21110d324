"""A run's progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from proofboard.engine.runs.execute import OnProgress
from proofboard.engine.runs.schema import Progress
from proofboard.engine.wording import count, duration
from proofboard.ui.terminal.output import printable, say

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def showing_progress() -> Iterator[OnProgress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import progress as bars
    from rich.console import Console

    text = bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(bars.BarColumn(), bars.TaskProgressColumn(), text, console=Console(stderr=True)) as bar:
        task = bar.add_task("Starting", total=1)

        def update(progress: Progress) -> None:
            share, words = _describe(progress)
            bar.update(task, completed=share, description=printable(words))

        yield update


class _Lines:
    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, progress: Progress) -> None:
        if not progress.going or time.monotonic() - self._last > _SECONDS_BETWEEN_LINES:
            self._last = time.monotonic()
            share, words = _describe(progress)
            say(f"[{'#' * int(share * 20):-<20}] {int(share * 100):3}% {words}")


def _describe(progress: Progress) -> tuple[float, str]:
    if progress.waiting_for:
        return progress.waiting_share or progress.share_done, progress.waiting_for
    parts = [count(progress.calls, "call"), f"{progress.reused:,} reused"]
    if progress.errors:  # One failed call leaves an error in every cell after it, so this is no count of rows.
        parts.append(f"{count(progress.errors, 'cell')} with an error")
    if progress.seconds_left is not None:
        parts.append(f"about {duration(progress.seconds_left)} left")
    return 1 if progress.status == "finished" else progress.share_done, ", ".join(parts)
