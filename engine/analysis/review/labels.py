"""The user's labels for one evaluator of one flow. They belong to answers, not to runs, and so outlive a replay."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from pydantic import Field, ValidationError

from proofboard.engine.errors import UserError
from proofboard.engine.runs.schema import Stored, StoredNode
from proofboard.engine.runs.store import Run
from proofboard.engine.stored import refuse_newer, write_atomically
from proofboard.engine.workspace import Workspace

FORMAT = 1


class Label(Stored):
    case: str
    value: bool | float | None
    """A pass or a fail, or a score. None where the row was skipped."""
    rule: str
    """What counted as a pass when it was given."""


class _Versioned(Stored):
    format: int = FORMAT


class _LabelFile(_Versioned):
    flow: str
    evaluator: str
    labels: dict[str, Label] = Field(default_factory=dict)
    """By the key of what was shown, oldest first."""


class Labels:
    def __init__(self, workspace: Workspace, run: Run, evaluator: StoredNode) -> None:
        self._flow, self._evaluator = Path(run.about.flow_path).stem, evaluator.id
        digest = hashlib.blake2b(f"{self._flow}\0{evaluator.id}\0{evaluator.type}".encode(), digest_size=8)
        self.path = workspace.folder("labels") / f"{digest.hexdigest()}.json"

    def read(self) -> dict[str, Label]:
        if not self.path.exists():
            return {}
        try:
            content = self.path.read_bytes()
            refuse_newer(f"The file of labels {self.path}", _Versioned.model_validate_json(content).format, FORMAT)
            return _LabelFile.model_validate_json(content).labels
        except (OSError, ValidationError) as error:
            raise UserError(
                f"The labels in {self.path} cannot be read. Restore that file from a backup, or move it away to "
                "start again. It was left untouched."
            ) from error

    @contextmanager
    def changing(self) -> Iterator[dict[str, Label]]:
        """What is done to the labels inside it is saved at its end. Other tabs wait meanwhile."""
        with FileLock(self.path.with_suffix(".lock")):
            labels = self.read()
            yield labels
            saved = _LabelFile(flow=self._flow, evaluator=self._evaluator, labels=labels)
            write_atomically(self.path, saved.model_dump_json(indent=1).encode())

    def clear(self) -> None:
        with self.changing() as labels:
            labels.clear()
