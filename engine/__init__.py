"""The headless engine. `load` and `open_results` are the way in for programs."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proofboard.engine.api import LoadedFlow, Results, UserError, load, open_results

__all__ = ["LoadedFlow", "Results", "UserError", "load", "open_results"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line's help does not wait for the engine.
    if name not in __all__:
        raise AttributeError(name)
    from proofboard.engine import api

    return getattr(api, name)
