import os

import pytest

from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.presets import PRESETS
from proofboard.engine.workspace import Workspace
from tests.support.provider import Provider


@pytest.fixture(autouse=True)
def _apart_from_the_user(monkeypatch, tmp_path):
    """No test sees a real key or the real workspace."""
    keys = {preset.key_env for preset in PRESETS}
    for name in list(os.environ):
        if name in keys or name.startswith(("OPENAI_", "ANTHROPIC_", "AZURE_OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PROOFBOARD_HOME", str(tmp_path / "workspace"))


@pytest.fixture
def workspace(_apart_from_the_user):
    return Workspace()


@pytest.fixture
def provider(workspace):
    """A running mock, saved as the connection `mock`, so that `mock/any-name` works."""
    with Provider() as running:
        Connections(workspace).save(Connection("mock", "compatible", running.url, models=running.models))
        yield running
