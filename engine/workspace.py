"""The user's folder of flows, data, runs, cache and connections."""

import os
from dataclasses import dataclass, field
from pathlib import Path


def _default_home() -> Path:
    return Path(os.environ.get("PROOFBOARD_HOME") or "~/Proofboard").expanduser().absolute()


@dataclass(frozen=True)
class Workspace:
    """Each folder is made when it is first named, readable by its owner alone."""

    home: Path = field(default_factory=_default_home)

    @property
    def flows(self) -> Path:
        return self.folder("flows")

    @property
    def data(self) -> Path:
        return self.folder("data")

    @property
    def runs(self) -> Path:
        return self.folder("runs")

    @property
    def cache(self) -> Path:
        return self.folder("cache")

    def folder(self, name: str) -> Path:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.home / name
        path.mkdir(mode=0o700, exist_ok=True)
        return path
