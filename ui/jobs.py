"""Work that takes a while. It runs beside the page's script, which any click would cut short."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def start_job(work: Callable[[], T]) -> Future[T]:
    """Its thread does not keep the server from stopping."""
    job: Future[T] = Future()

    def do() -> None:
        try:
            job.set_result(work())
        except BaseException as error:
            job.set_exception(error)

    threading.Thread(target=do, daemon=True).start()
    return job
