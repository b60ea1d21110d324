"""Whole runs against a provider that misbehaves, and against one that echoes its key."""

import random

import pytest
from aiohttp import web

from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.reports.export import ENDINGS
from tests.support.command import proofboard
from tests.support.flows import cases, chain, node, rows_of, run_flow, save, without_meters
from tests.support.provider import DROP, HALF, HANG, error, prompt_of

FAULTS = {
    "server error": lambda: error(500),
    "too many requests": lambda: error(429, "rate_limit_exceeded", headers={"retry-after-ms": "20"}),
    "dropped": lambda: DROP,
    "half a reply": lambda: HALF,
    "hang": lambda: HANG,
    "a web page": lambda: web.Response(text="<html>Please sign in</html>", content_type="text/html"),
    "an error inside a 200": lambda: {"error": {"message": "overloaded", "code": 503}},
}


def flow_of(count, **settings):
    return chain(
        cases(*(f"Where is order {n}?" for n in range(count))),
        node("Bot", "chat_model", models=["mock/bot"], **settings),
        node("Polite", "judge", model="mock/judge", criterion="Is it polite?", **settings),
    )


def test_one_call_in_ten_failing_leaves_no_error_on_default_settings(workspace, provider):
    chance = random.Random(3)
    provider.reply = lambda body: error(500) if chance.random() < 0.1 else None
    summary = run_flow(workspace, flow_of(200)).summary()
    assert (summary["status"], summary["rows"], summary["errors"], summary["calls"]) == ("finished", 200, 0, 400)


def test_every_kind_of_fault_at_once_loses_no_row_and_changes_no_score(workspace, provider):
    flow, chance = flow_of(100, timeout=3), random.Random(5)
    healthy = rows_of(run_flow(workspace, flow, use_cache=False))
    provider.reply = lambda body: chance.choice(list(FAULTS.values()))() if chance.random() < 0.2 else None
    results = run_flow(workspace, flow)
    rows = rows_of(results)
    assert results.status == "finished" and len(provider.seen) > 420
    for row, right in zip(rows, healthy, strict=True):
        assert row["Polite.outcome"] in (right["Polite.outcome"], "error")

    provider.reply = lambda body: None
    assert without_meters(rows_of(results.resume())) == without_meters(healthy)


def test_a_provider_that_goes_down_stops_the_run_instead_of_failing_every_row(workspace, provider):
    provider.reply = lambda body: error(503) if len(provider.seen) > 100 else None
    results = run_flow(workspace, flow_of(1000))
    assert results.status == "stopped" and results.summary()["errors"] < 50

    provider.reply = lambda body: None
    summary = results.resume().summary()
    assert (summary["rows"], summary["errors"], summary["calls"]) == (1000, 0, 2000)


@pytest.mark.parametrize("status", [400, 401])
def test_a_key_that_a_provider_echoes_is_kept_nowhere(workspace, provider, monkeypatch, tmp_path, status):
    monkeypatch.setenv("MY_KEY", key := "FAKE-KEY-123")
    Connections(workspace).save(Connection("mock", "compatible", provider.url, key_env="MY_KEY", max_in_flight=1))
    provider.reply = lambda body: (
        error(status, "refused", f"Not with {key}") if "order 2" in prompt_of(body) else f"Your key is {key}"
    )
    printed = [proofboard("run", save(workspace, flow_of(3)))]
    printed += [proofboard("export", "latest", "--out", tmp_path / f"out{end}") for end in ENDINGS if end != ".xlsx"]
    assert "Not with" in printed[0].stderr and key in str(provider.seen[0].headers)
    assert key not in str([(done.stdout, done.stderr) for done in printed])
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and key.encode() in path.read_bytes()]
