"""What the screen shows when a page raises: a message with a remedy, never a traceback."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from streamlit.errors import FragmentHandledException

from proofboard.engine.errors import CellError, Halt, UserError
from proofboard.engine.workspace import Workspace
from proofboard.ui.text import show_error

UNEXPECTED = "Proofboard could not show this part of the page."


def show_failure(error: Exception) -> bool:
    """Streamlit's `on_script_error`, which also covers callbacks, dialogs and fragments."""
    if isinstance(error, UserError | CellError | Halt):
        show_error(error)
    else:
        show_error(f"{UNEXPECTED} Your flows and runs are safe. Reload the page to try again. {_log(error)}")
    return True


@contextmanager
def failures_shown_here() -> Iterator[None]:
    """A failure inside is shown in its place, and the rest of the page is still drawn."""
    try:
        yield
    except FragmentHandledException:  # A dialog or a fragment has shown it already.
        pass
    except Exception as error:
        show_failure(error)


def _log(error: Exception) -> str:
    """Append the traceback to the workspace's log, and say where it is."""
    try:
        path = Workspace().folder("logs") / "app.log"
        with path.open("a", encoding="utf-8") as log:
            print(datetime.now().isoformat(timespec="seconds"), "".join(traceback.format_exception(error)), file=log)
    except OSError as problem:
        return f"Check that the workspace folder can be written to ({problem.strerror})."
    return f"If it happens again, report it with the file {path}."
