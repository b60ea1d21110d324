"""What the cache and a provider's refusals come to in a whole run."""

import asyncio

import pytest

from proofboard.engine import load
from tests.support.flows import cases, chain, graph, node, rows_of, run_flow, save
from tests.support.provider import Say, error, prompt_of

QUESTIONS = [f"Question {number}" for number in range(8)]
BOT = node("Bot", "chat_model", models=["mock/bot"])
FINE = node("Fine", "contains", expected="Reply")


def three_judges():
    judges = [node(name, "judge", model="mock/judge", criterion="Is it polite?") for name in "ABC"]
    return graph([cases(*QUESTIONS), BOT, *judges], "Cases > Bot > A", "Bot > B", "Bot > C")


def test_three_identical_judges_each_ask_and_share_the_connections_limit(workspace, provider, connect):
    connect(max_in_flight=2)
    provider.latency = 0.01
    assert [run_flow(workspace, three_judges()).summary()["calls"] for _ in range(2)] == [4 * len(QUESTIONS), 0]
    assert provider.max_in_flight == 2


def test_a_run_from_async_code_keeps_to_its_options(workspace, provider):
    flow = load(save(workspace, chain(cases(*QUESTIONS), BOT)))
    summaries = [asyncio.run(flow.run_async(limit=3, use_cache=False)).summary() for _ in range(2)]
    assert [(summary["status"], summary["calls"]) for summary in summaries] == [("finished", 3)] * 2


@pytest.mark.parametrize(
    ("refusal", "reason"),
    [
        (lambda: error(429, "insufficient_quota"), "out of credit"),
        (lambda: error(401, "invalid_api_key"), "did not accept the key"),
        (lambda: error(404, "model_not_found"), "unknown"),
        (lambda: error(429, "rate_limit_exceeded", headers={"retry-after": "86400"}), "24.0 hours"),
    ],
)
def test_a_run_stops_at_once_keeps_its_rows_and_resumes(workspace, provider, connect, refusal, reason):
    connect(max_in_flight=1)
    provider.reply = lambda body: refusal() if len(provider.seen) > 3 else None
    stopped = run_flow(workspace, chain(cases(*QUESTIONS), BOT, FINE))
    summary = stopped.summary()
    assert (summary["status"], summary["rows"], summary["errors"], len(provider.seen)) == ("stopped", 3, 0, 4)
    assert reason in str(summary)

    provider.reply = lambda body: None
    assert [row["Fine.outcome"] for row in rows_of(stopped.resume())] == ["pass"] * len(QUESTIONS)
    assert len(provider.seen) == len(QUESTIONS) + 1


@pytest.mark.parametrize(
    ("said", "words"), [(Say("", "content_filter"), "content filter"), (Say("", "length", "Hm"), "token cap")]
)
def test_a_blocked_or_empty_answer_is_an_error_of_its_row_and_no_fail(workspace, provider, said, words):
    provider.reply = lambda body: said if prompt_of(body) == QUESTIONS[0] else None
    first, *others = rows_of(run_flow(workspace, chain(cases(*QUESTIONS), BOT, FINE)))
    assert first["Fine.outcome"] == "error" and words in str(first)
    assert {row["Fine.outcome"] for row in others} == {"pass"}
    assert len(provider.seen) == len(QUESTIONS)


def test_an_app_that_forbids_everything_stops_the_run_and_leaks_no_token(workspace, provider, connect):
    token = "FAKE1a2B3c4D5e6F7g8H"
    connect("bot", "app", f"{provider.root}/hook/{token}", body='{"message": "{{prompt}}"}')
    provider.reply = lambda body: error(403, "forbidden", f"No entry to {provider.seen[-1].path}")
    flow = chain(cases(*(f"Question {n}?" for n in range(200))), node("Bot", "http_app", connection="bot"))
    results = run_flow(workspace, flow)
    assert "even a harmless message" in results.stop_reason and "/hook/[hidden]" in results.stop_reason
    assert len(provider.seen) < 50
    files = [path for path in workspace.home.rglob("*") if path.is_file()]
    assert [path.name for path in files if token.encode() in path.read_bytes()] == ["keys.json"]
    provider.reply = lambda body: {"text": "Welcome back"}
    assert results.resume().summary()["errors"] == 0
