"""Garbage collection in Proofboard's own processes. A program that uses the API keeps its own settings."""

import atexit
import gc


def collect_less_often() -> None:
    """Imports and cells make many objects and few cycles, and a process that is ending need not look for any."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
