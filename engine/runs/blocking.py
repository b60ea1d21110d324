"""Waiting for async work from ordinary code."""

import asyncio
import threading
from collections.abc import Callable, Coroutine


def wait_for(work: Coroutine[object, object, object], *, wind_down: Callable[[], None]) -> None:
    """A first Ctrl-C calls `wind_down` and a second cancels the work. Either is raised once the work has ended.

    The work has a thread of its own, so that this can be called inside a running loop, as in a notebook, and so that
    Ctrl-C never lands in the middle of a write.
    """
    loop, ended = asyncio.new_event_loop(), threading.Event()
    task = loop.create_task(work)

    def run_loop() -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(asyncio.wait([task]))
        finally:
            ended.set()

    threading.Thread(target=run_loop, daemon=True).start()
    interrupts = 0
    while not ended.is_set():
        try:
            ended.wait(0.2)  # Windows sees Ctrl-C only between waits.
        except KeyboardInterrupt:
            interrupts += 1
            if interrupts == 1:
                wind_down()
            elif interrupts == 2:
                loop.call_soon_threadsafe(task.cancel)
            else:
                raise
    if interrupts:
        raise KeyboardInterrupt
    task.result()
