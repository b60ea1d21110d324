"""Writing a run to a file. The app, the command line and Python all export through here."""

import io
import os
import secrets
from pathlib import Path
from typing import IO

from proofboard.engine.analysis.summary import summarize
from proofboard.engine.errors import UserError
from proofboard.engine.files.write import write_csv, write_jsonl, write_xlsx
from proofboard.engine.reports.table import stream
from proofboard.engine.reports.view import View
from proofboard.engine.runs.store import Run

ENDINGS = (".csv", ".xlsx", ".jsonl", ".json", ".md", ".html")


def check_export_path(path: Path) -> None:
    """Refuse a place that cannot be written to, before a run is paid for."""
    if path.suffix.lower() not in ENDINGS:
        raise UserError(f"The ending of “{path.name}” names no format. End it in one of: {', '.join(ENDINGS)}.")
    if not path.parent.is_dir():
        raise UserError(f"There is no folder {path.parent}. Make it first, or choose another place.")
    if path.is_dir():
        raise UserError(f"{path} is a folder. Choose another name for the file.")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise UserError(f"You may not write to {path}. Choose another place.")


def export(run: Run, path: Path, view: View | None = None, summary: bool = False) -> list[str]:
    """The format follows the ending. The file appears whole or not at all. Returns notes for the user."""
    check_export_path(path)
    # Not in a temporary folder: on Windows the file would keep that folder's rights, and colleagues could not read it.
    draft = path.with_name(f".exporting-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            notes = _write(run, file, path.suffix.lower(), view or View(), summary)
        draft.replace(path)
    except OSError as error:
        raise UserError(
            f"{path} could not be written ({error.strerror}). Close it if it is open in another program, "
            "free some space, or choose another place."
        ) from error
    finally:
        draft.unlink(missing_ok=True)
    return notes


def export_bytes(run: Run, ending: str, view: View | None = None, summary: bool = False) -> tuple[bytes, list[str]]:
    """The same file and notes, for a download."""
    file = io.BytesIO()
    notes = _write(run, file, ending, view or View(), summary)
    return file.getvalue(), notes


def _write(run: Run, file: IO[bytes], ending: str, view: View, summary: bool) -> list[str]:
    """Each format imports only what it needs. `summary` leaves the rows out."""
    if ending in (".csv", ".jsonl") and not summary:
        return (write_csv if ending == ".csv" else write_jsonl)(file, *stream(run, view))

    from proofboard.engine.reports import summaries

    match ending:
        case ".csv" | ".jsonl":
            return (write_csv if ending == ".csv" else write_jsonl)(file, *summaries.rates_table(summarize(run)))
        case ".xlsx":
            return write_xlsx(file, summaries.sheets(run) | ({} if summary else {"Rows": stream(run, view)}))
        case ".json":
            summaries.write_json(run, file, None if summary else view)
        case ".md":
            summaries.write_markdown(run, file)
        case _:
            from proofboard.engine.reports.html_report import write_html

            write_html(run, file)
    return []
