from pathlib import Path

import pytest

from proofboard.engine.errors import UserError
from proofboard.engine.stored import write_atomically


@pytest.fixture
def held(tmp_path, monkeypatch):
    """A file that cannot be replaced for as many tries as the list has entries, as on Windows while it is read."""
    path, refusals, replace = tmp_path / "flow.json", [], Path.replace
    path.write_bytes(b"old")

    def refusing(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)
    return path, refusals


def test_saving_waits_for_a_reader_to_let_go(held):
    path, refusals = held
    refusals += [PermissionError(13, "Access is denied")] * 2
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_file_that_stays_held_is_left_as_it_was(held):
    path, refusals = held
    refusals += [PermissionError(13, "Access is denied")] * 99
    with pytest.raises(UserError, match="Access is denied"):
        write_atomically(path, b"new")
    assert [(file, file.read_bytes()) for file in path.parent.iterdir()] == [(path, b"old")]
