import pytest

from proofboard.engine.models import channel
from proofboard.engine.models.connections import Connection, Connections


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr(channel, "FIRST_BACKOFF", 0.001)


@pytest.fixture
def connect(workspace, provider):
    """Saves another connection to the mock."""

    def save(name="mock", kind="compatible", url=None, key=None, **settings):
        return Connections(workspace).save(Connection(name, kind, url or provider.url, **settings), key)

    return save


@pytest.fixture(params=["compatible", "openai", "anthropic"])
def any_api(request, connect):
    """`mock` speaks each of the three APIs in turn."""
    connect(kind=request.param)
    return request.param
