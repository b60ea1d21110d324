"""Whatever ends a run, its data opens and resuming it pays only for the calls that were in flight."""

import random
import signal
import sqlite3
import sys
import time

import pytest

from proofboard.engine import UserError, open_results
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.runs.background import request_stop, start_in_background
from proofboard.engine.runs.store import delete_run, run_ids
from tests.support.command import finished, json_of, proofboard, start, wait_until
from tests.support.flows import cases, chain, node, rows_of, run_flow, save, without_meters
from tests.support.provider import HANG

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
AT_ONCE = 4


def long_flow(count):
    return chain(
        cases(*(f"Where is order {n}?" for n in range(count))),
        node("Tone", "tone", model="mock/writer", tones=["angry"]),
        node("Bot", "chat_model", models=["mock/bot"]),
        node("Polite", "judge", model="mock/judge", criterion="Is it polite?"),
    )


@pytest.fixture
def provider(provider, workspace):
    Connections(workspace).save(Connection("mock", "compatible", provider.url, max_in_flight=AT_ONCE))
    return provider


def test_twenty_kills_at_random_moments_end_in_the_table_of_an_unbroken_run(workspace, provider):
    flow, calls, chance = long_flow(100), 500, random.Random(7)
    unbroken = rows_of(run_flow(workspace, flow, use_cache=False))
    provider.seen.clear()
    provider.latency = 0.03
    command, rows = ("run", save(workspace, flow), "--no-cache"), 0
    for kill in range(20):
        enough = len(provider.seen) + chance.randint(1, 20)
        process = start(*command)
        if kill % 5 == 4:
            time.sleep(chance.uniform(0.1, 0.6))  # While it starts up.
        else:
            wait_until(lambda enough=enough: len(provider.seen) >= enough)
            time.sleep(chance.uniform(0, 0.04))
        process.kill()
        finished(process)
        results = open_results()
        assert results.status == "stopped"
        assert len(rows_of(results)) >= rows
        command, rows = ("resume", results.id), len(rows_of(results))

    assert rows > 0
    provider.latency = 0
    assert json_of(*command)["status"] == "finished"
    assert without_meters(rows_of(results)) == without_meters(unbroken)
    # A call whose reply arrived within the last few milliseconds is as good as in flight.
    assert calls <= len(provider.seen) <= calls + 20 * 2 * AT_ONCE


@posix_only
def test_ctrl_c_lets_the_calls_in_flight_finish(workspace, provider):
    provider.latency = 0.1
    process = start("run", save(workspace, long_flow(40)), "--no-cache")
    wait_until(lambda: len(provider.seen) > 5)
    process.send_signal(signal.SIGINT)
    done = finished(process)
    assert done.returncode == 3 and "proofboard resume" in done.stderr

    provider.latency = 0
    assert json_of("resume", "latest")["calls"] == len(provider.seen) == 200


@posix_only
def test_a_second_ctrl_c_gives_up_on_them(workspace, provider):
    provider.reply = lambda body: HANG
    process = start("run", save(workspace, long_flow(2)))
    wait_until(lambda: provider.seen)
    process.send_signal(signal.SIGINT)
    with open_results().open() as run:
        wait_until(lambda: "Stopping" in run.progress.waiting_for)
    process.send_signal(signal.SIGINT)
    assert finished(process).returncode == 3
    assert open_results().status == "stopped"


@posix_only
def test_a_full_disk_stops_the_run_with_the_reason_and_it_resumes(workspace, provider):
    import resource

    def leave_little_space():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    flow = long_flow(100)
    done = proofboard("run", save(workspace, flow), "--no-cache", preexec_fn=leave_little_space)
    assert done.returncode == 3 and "Free some space" in done.stderr
    assert len(provider.seen) < 500

    results = open_results()
    assert results.status == "stopped"
    assert without_meters(rows_of(results.resume())) == without_meters(rows_of(run_flow(workspace, flow)))


def test_two_runs_at_once_share_the_workspace(workspace, provider):
    path = save(workspace, long_flow(60))
    assert [finished(process).returncode for process in (start("run", path), start("run", path))] == [0, 0]
    one, other = (without_meters(rows_of(open_results(run))) for run in run_ids(workspace))
    assert one == other and len(one) == 120


def test_a_background_run_can_be_stopped_but_not_resumed_twice_or_deleted(workspace, provider):
    provider.latency = 0.2
    results = run_flow(workspace, long_flow(60), use_cache=False, budget=0)
    results.set_budget(None)
    with results.open() as run:
        start_in_background(run, workspace)
        assert run.progress.going
        wait_until(lambda: provider.seen)
        assert "still going" in proofboard("resume", run.id).stderr
        with pytest.raises(UserError, match="still going"):
            delete_run(workspace, run.id)
        request_stop(run)
        wait_until(lambda: not run.progress.going and not run.is_held())
    provider.latency = 0
    assert results.resume().summary()["calls"] == len(provider.seen) == 300
    delete_run(workspace, results.id)
    assert not run_ids(workspace)


def test_a_damaged_or_newer_run_is_named_left_alone_and_hides_no_other(workspace, provider):
    damaged, newer, good = (run_flow(workspace, long_flow(1)).id for _ in range(3))
    (workspace.runs / damaged / "run.sqlite").write_bytes(b"not a database" * 100)
    db = sqlite3.connect(file := workspace.runs / newer / "run.sqlite")
    db.execute("PRAGMA user_version = 2")
    db.close()
    before = file.read_bytes()

    with pytest.raises(UserError, match="damaged"):
        open_results(damaged)
    with pytest.raises(UserError, match="newer Proofboard"):
        open_results(newer)
    assert [summary["run"] for summary in json_of("runs")] == [good]
    assert file.read_bytes() == before
