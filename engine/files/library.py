"""The data files that a flow may use: those in its own folder, and uploads in the workspace."""

import hashlib
import io
import re
import unicodedata
from functools import lru_cache
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from proofboard.engine.errors import UserError
from proofboard.engine.files.table import ENDINGS, ReadOptions, Table, read_table
from proofboard.engine.files.write import write_jsonl
from proofboard.engine.stored import write_atomically
from proofboard.engine.workspace import Workspace

_ROWS_IN_FLOW = 500
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$)", re.IGNORECASE)


def find_file(name: str, folder: Path, workspace: Workspace) -> Path:
    """The file that a flow names. A refusal does not tell whether a file elsewhere exists."""
    written = name.strip().replace("\\", "/")
    allowed = []
    # On Windows, merely looking at //server/share would contact that server.
    if "\0" not in written and not written.startswith("//"):
        try:
            paths = [(root / written).resolve() for root in (folder, workspace.data)]
            allowed = [path for path in paths if _may_read(path, folder.resolve(), workspace)]
            if present := [path for path in allowed if path.is_file()]:
                return present[0]
        except (OSError, RuntimeError) as error:  # A name that is too long, or a loop of links.
            raise UserError(f"“{name}” cannot be the name of a file. Choose the file again.") from error
        if len(allowed) == len(paths):
            raise UserError(f"{name} was not found beside the flow or among your uploads. Upload it, or put it there.")
    raise UserError(
        f"{name} is not among the files that a flow may read: those in its own folder, and your uploads. "
        "Upload the file, or put it beside the flow."
    )


def _may_read(path: Path, folder: Path, workspace: Workspace) -> bool:
    if path.is_relative_to(workspace.data.resolve()):
        return True
    # A flow saved in the user's home folder has the workspace, and other programs' hidden keys, below it.
    home = workspace.home.resolve()
    if not path.is_relative_to(folder) or (path.is_relative_to(home) and not folder.is_relative_to(home)):
        return False
    return not any(part.startswith(".") for part in path.relative_to(folder).parts)


def remembered_table(path: Path, options: ReadOptions) -> tuple[Table, str]:
    """The table, and a digest of the file. It is read again only once the file has changed."""
    try:
        status = path.stat()
        stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        stamp = None  # The reader explains what is wrong.
    return _read(path, options, stamp)


@lru_cache(maxsize=8)
def _read(path: Path, options: ReadOptions, stamp: object) -> tuple[Table, str]:
    table = read_table(path, options)
    with path.open("rb") as file:
        return table, hashlib.file_digest(file, "sha256").hexdigest()[:24]


def uploads(workspace: Workspace) -> list[str]:
    """Their names, newest first."""
    files = [path for path in workspace.data.iterdir() if path.suffix.lower() in ENDINGS and path.is_file()]
    return [path.name for path in sorted(files, key=lambda path: path.stat().st_mtime_ns, reverse=True)]


def store_upload(name: str, content: bytes, folder: Path, workspace: Workspace) -> str:
    """Returns the name by which a flow in `folder` finds it. Other content under the same name is left as it is."""
    given = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))
    stem = re.sub(r"[^\w ().,&+-]", "_", given.stem)[:60].strip(" .") or "data"
    if _WINDOWS_DEVICE.match(stem):
        stem = f"_{stem}"
    ending = given.suffix.lower() if given.suffix.lower() in ENDINGS else ".txt"
    names = (f"{stem}{f' ({copy})' if copy > 1 else ''}{ending}" for copy in count(1))
    free = next(name for name in names if all(_can_hold(root / name, content) for root in (folder, workspace.data)))
    if not (workspace.data / free).exists():
        write_atomically(workspace.data / free, content)
    return free


def store_cases(table: Table, folder: Path, workspace: Workspace) -> dict[str, Any]:
    """The dataset settings for pasted or typed cases. Many of them become an upload, which keeps the flow small."""
    if table.count <= _ROWS_IN_FLOW:
        return {"rows": list(table.rows())}
    content = io.BytesIO()
    write_jsonl(content, table.columns, (list(row.values()) for row in table.rows()))
    return {"file": store_upload("Pasted cases.jsonl", content.getvalue(), folder, workspace)}


def _can_hold(path: Path, content: bytes) -> bool:
    return not path.exists() or (
        path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
    )
