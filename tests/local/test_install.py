"""Getting a built-in model onto the computer."""

import json
import os
import subprocess
import sys

import pytest

from tests.local import hub as hub_module

ANSWERED = "Answered by local/tiny"
INSTALLED = "tiny-00000000-int8"


@pytest.fixture
def hub():
    hub = hub_module.Hub()
    yield hub
    hub.stop()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "modèles à moi"


@pytest.fixture
def start(hub, folder):
    started = []

    def start(*options):
        ours = {"HF_ENDPOINT": hub.url, "HF_TOKEN": "FAKE-KEY-123", "PROOFBOARD_MODELS": str(folder), "NO_PROXY": "*"}
        command = [sys.executable, hub_module.__file__, hub.sha256, str(hub.size), *options]
        started.append(subprocess.Popen(command, env=os.environ | ours, stdout=subprocess.PIPE))
        return started[-1]

    yield start
    for run in started:
        run.kill()
        run.wait()


def notices(run):
    return [tuple(json.loads(line)) for line in run.stdout]


def ending(run):
    return notices(run)[-1][0]


def wait_for(run, words, share=0):
    assert any(words in message and (done or 0) >= share for message, done in map(json.loads, run.stdout))


def kept(folder):
    return sorted(path.name for path in folder.iterdir() if path.is_dir())


def test_the_download_shows_its_bytes_and_leaves_only_the_converted_model(start, folder):
    said = notices(start())
    shares = [share for message, share in said if message.startswith("Downloading tiny") and share is not None]
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1) and len(shares) > 2
    assert said[-2:] == [("", None), (ANSWERED, None)]
    assert kept(folder) == [INSTALLED]
    assert not list(folder.rglob("*.safetensors"))


def test_the_hub_gets_no_token_and_nothing_about_the_user(start, hub):
    assert ending(start()) == ANSWERED
    assert {name for name, _ in hub.requests} == set(hub.files)
    for _, headers in hub.requests:
        assert set(headers) <= {"host", "accept", "accept-encoding", "connection", "user-agent", "x-amzn-trace-id"}
        assert ";" not in headers["user-agent"]


def test_an_installed_model_uses_no_network(start, hub):
    assert ending(start()) == ANSWERED
    hub.requests.clear()
    assert ending(start()) == ANSWERED
    assert hub.requests == []


def test_without_a_network_the_run_halts_with_a_remedy(start, hub, folder):
    hub.stop()
    message = ending(start())
    assert message.startswith("Halt: The built-in model tiny could not be downloaded")
    assert "Check your internet connection" in message
    assert INSTALLED not in kept(folder)


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_killed_download_goes_on_where_it_stopped(start, hub, folder, knows_ranges):
    hub.flowing.clear()
    hub.knows_ranges = knows_ranges
    first = start()
    wait_for(first, "Downloading", 0.5)
    first.kill()
    first.wait()
    assert INSTALLED not in kept(folder)
    hub.flowing.set()
    assert ending(start()) == ANSWERED
    whole, rest = hub.weight_requests()
    assert whole is None and int(rest[6:-1]) > hub.size // 3
    assert kept(folder) == [INSTALLED]


def test_a_dropped_connection_is_taken_up_again(start, hub):
    hub.drops = 2
    assert ending(start()) == ANSWERED
    assert len(hub.weight_requests()) == 3


def test_two_runs_at_once_download_once(start, hub):
    hub.flowing.clear()
    first = start()
    wait_for(first, "Downloading", 0.4)
    second = start()
    wait_for(second, "Waiting for another run")
    hub.flowing.set()
    assert (ending(first), ending(second)) == (ANSWERED, ANSWERED)
    assert hub.weight_requests() == [None]


def test_cancelling_abandons_the_download(start, hub, folder):
    hub.flowing.clear()
    run = start("cancel")
    wait_for(run, "Cancelled")
    hub.flowing.set()
    assert ending(run) == "Closed"
    assert INSTALLED not in kept(folder)


def test_damaged_weights_are_never_used(start, hub):
    intact = hub.files["model.safetensors"]
    hub.files["model.safetensors"] = intact[:-4] + bytes(4)
    assert "was damaged" in ending(start())
    hub.files["model.safetensors"] = intact
    assert ending(start()) == ANSWERED


def test_a_folder_that_cannot_be_written_is_named(start, folder):
    folder.write_text("a file is in the way")
    message = ending(start())
    assert str(folder) in message and "PROOFBOARD_MODELS" in message


def test_a_broken_installed_model_says_what_to_delete(start, folder):
    assert ending(start()) == ANSWERED
    (folder / INSTALLED / "model.bin").write_bytes(b"")
    assert f"Delete the folder {folder / INSTALLED}" in ending(start())
