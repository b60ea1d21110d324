"""What all stored files share: they are replaced whole, and they carry a format version."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from proofboard.engine.errors import UserError


def write_atomically(path: Path, content: bytes) -> None:
    """After a crash the file holds the old content or the new. Only its owner can read it."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
            draft = Path(folder, path.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, path)
    except OSError as error:
        raise UserError(
            f"{path.name} could not be saved ({error.strerror}). Free some space or check the folder, then try again."
        ) from error


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while anyone is reading the old file, as another tab or a virus scanner does for a moment."""
    for pause in (0.01, 0.05, 0.2, 0.5):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def refuse_newer(what: str, found: int, known: int) -> None:
    if found > known:
        raise UserError(
            f"{what} was saved by a newer Proofboard (format {found}; this one reads up to {known}). "
            "Update Proofboard to open it. The file was left untouched."
        )


def size_of(folder: Path) -> int:
    """The bytes in its files, while another process may be adding and removing some."""
    size = 0
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):
            size += file.stat().st_size
    return size
