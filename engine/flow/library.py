"""The user's flows, and the samples that come with Proofboard."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from importlib.resources import files
from itertools import count
from pathlib import Path

from filelock import FileLock

from proofboard.engine.errors import UserError
from proofboard.engine.flow.defaults import model_settings
from proofboard.engine.flow.file import dump_flow, load_flow, parse_flow
from proofboard.engine.flow.graph import Flow
from proofboard.engine.flow.sharing import with_its_data
from proofboard.engine.models.connection import is_built_in
from proofboard.engine.names import fold
from proofboard.engine.nodes.registry import node_type
from proofboard.engine.nodes.settings import settings_of
from proofboard.engine.stored import write_atomically
from proofboard.engine.workspace import Workspace

UNTITLED = "Untitled flow"
_FIRST_SAMPLE = "support_bot"
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


@dataclass(frozen=True)
class Listed:
    path: Path
    name: str
    types: tuple[str, ...]
    """Those of its nodes."""
    edited: datetime
    problem: str = ""
    """Why it cannot be opened."""


@dataclass(frozen=True)
class Sample:
    path: Path
    flow: Flow

    @property
    def keyless(self) -> bool:
        """It runs on the built-in model, or on none."""
        classes = filter(None, (node_type(spec.type) for spec in self.flow.nodes))
        uses_app = any(setting.widget == "app" for one in classes for setting in settings_of(one).values())
        models = [model for spec in self.flow.nodes for named in model_settings(spec).values() for model in named]
        return not uses_app and all(is_built_in(model) for model in models)


@cache
def samples() -> list[Sample]:
    """Those that need no key first."""
    found = [Sample(path, load_flow(path)) for path in Path(str(files("proofboard.sample_flows"))).glob("*.json")]
    return sorted(found, key=lambda sample: (not sample.keyless, sample.path.stem != _FIRST_SAMPLE, sample.flow.name))


def sample_with_data(sample: Sample, workspace: Workspace) -> Flow:
    return with_its_data(sample.flow, sample.path.parent, workspace)


def list_flows(workspace: Workspace) -> list[Listed]:
    """The last edited first."""
    found = []
    for path in workspace.flows.glob("*.json"):
        with suppress(FileNotFoundError):  # Another tab has just deleted it.
            found.append(_listed(path, path.stat().st_mtime_ns))
    return sorted(found, key=lambda listed: listed.edited, reverse=True)


def add_flow(flow: Flow, workspace: Workspace) -> Path:
    """Save it under a name and in a file that no other flow has."""
    with _lock(workspace):
        taken, wanted = {fold(listed.name) for listed in list_flows(workspace)}, flow.name.strip() or UNTITLED
        names = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
        name = next(name for name in names if fold(name) not in taken)
        content, path = dump_flow(flow.model_copy(update={"name": name})), _free_path(name, workspace)
        parse_flow(content, path.name)  # Never save what could not be opened again.
        write_atomically(path, content)
    return path


def add_unless_there(flow: Flow, workspace: Workspace) -> Path:
    """Opening a sample twice gives one copy, until that copy is edited."""
    with _lock(workspace):
        for listed in list_flows(workspace):
            alike = not listed.problem and listed.name.startswith(flow.name or UNTITLED)
            if alike and dump_flow(flow.model_copy(update={"name": listed.name})) == listed.path.read_bytes():
                return listed.path
        return add_flow(flow, workspace)


def duplicate_flow(path: Path, workspace: Workspace) -> Path:
    flow = load_flow(path)
    return add_flow(flow.model_copy(update={"name": f"{flow.name or path.stem} (copy)"}), workspace)


def delete_flow(path: Path, workspace: Workspace) -> Path:
    """Move it to the workspace's trash, and give its place there. Its runs and its data stay."""
    with _lock(workspace):
        trash = workspace.folder("trash")
        places = (trash / (f"{path.stem}-{number}.json" if number > 1 else path.name) for number in count(1))
        return _move(path, next(place for place in places if not place.exists()))


def restore_flow(trashed: Path, path: Path, workspace: Workspace) -> Path:
    """Put it back at `path`, or beside it if another flow is there by now."""
    with _lock(workspace):
        return _move(trashed, _free_path(path.stem, workspace) if path.exists() else path)


def file_stem(name: str) -> str:
    """One that every system and every address can hold."""
    words = re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower())
    stem = "-".join(words)[:60].strip("-") or "flow"
    return f"{stem}-flow" if _WINDOWS_DEVICE.fullmatch(stem) else stem


def _free_path(name: str, workspace: Workspace) -> Path:
    # Runs find their flow by its path, so a new flow must not take that of a deleted one.
    folders, stem = (workspace.flows, workspace.folder("trash")), file_stem(name)
    names = (f"{stem}-{number}.json" if number > 1 else f"{stem}.json" for number in count(1))
    return workspace.flows / next(name for name in names if not any((folder / name).exists() for folder in folders))


def _move(path: Path, to: Path) -> Path:
    try:
        return path.rename(to)
    except OSError as error:
        raise UserError(f"{path.name} could not be moved ({error.strerror}). Reload the page and try again.") from error


def _lock(workspace: Workspace) -> FileLock:
    return FileLock(workspace.flows / ".library.lock", is_singleton=True)


@lru_cache(maxsize=4096)
def _listed(path: Path, edited_ns: int) -> Listed:
    edited = datetime.fromtimestamp(edited_ns / 1e9, UTC)
    try:
        flow = load_flow(path)
    except UserError as error:
        return Listed(path, path.name, (), edited, str(error))
    return Listed(path, flow.name or path.stem, tuple(spec.type for spec in flow.nodes), edited)
