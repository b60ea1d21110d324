"""Whatever takes a pass over a run is worked out once for each state of that run, and shared by all tabs."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

import streamlit as st

from proofboard.engine.runs.store import Run

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


def remembered(
    work: Callable[Concatenate[Run, Arguments], Result], run: Run, *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """`work(run, ...)`, with arguments told apart by their `repr`. The result is shared: do not change it."""
    progress = run.progress  # A run that is cut off changes its status without being updated.
    state = (progress.updated, progress.status)
    key = repr((work.__module__, work.__name__, run.folder, state, args, kwargs))
    result: Result = _remembered(key, lambda: work(run, *args, **kwargs))
    return result


def forget_all() -> None:
    """After a change that no run's own state shows, such as the deletion of a run in another's trend."""
    _remembered.clear()


@st.cache_resource(max_entries=200, show_spinner=False)
def _remembered(key: str, _work: Callable[[], Any]) -> Any:
    return _work()
