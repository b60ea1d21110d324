"""Settings for Proofboard's own processes. A program that uses the API keeps its own."""

import atexit
import gc
import os


def tune_process() -> None:
    # Imports and cells make many objects and few cycles, and a process that is ending need not look for any.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Otherwise pydantic reads every installed package's metadata, in search of plugins that would watch our data.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
