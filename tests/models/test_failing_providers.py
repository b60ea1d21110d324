import asyncio
import gzip
import random
import socket

import pytest
from aiohttp import web

from proofboard.engine import limits
from proofboard.engine.errors import CellError, Halt
from proofboard.engine.models import channel
from proofboard.engine.models.calls import Asking, Reply, Unavailable
from tests.support.asking import ask, ask_all, numbered, request, until, using
from tests.support.provider import DROP, HALF, HANG, error, event_stream, prompt_of

pytestmark = pytest.mark.usefixtures("quick_retries")

PASSING_TROUBLES = [
    lambda: error(500),
    lambda: error(529, "overloaded_error"),
    lambda: error(408, "timeout"),
    lambda: DROP,
    lambda: HALF,
    lambda: web.Response(text="<html>Please sign in</html>", content_type="text/html"),
    lambda: web.Response(text=""),
    lambda: web.Response(text="[" * 100_000),
    lambda: {"error": {"code": 502, "message": "Upstream failed"}},
    lambda: {"choices": None, "output": None, "content": None},
    lambda: {"choices": [{"message": {"content": 7}}]},
    lambda: [],
]


def test_no_answer_is_lost_or_mixed_up_on_a_provider_that_misbehaves(workspace, provider, any_api):
    troubles = {f"Question {number}": [trouble] * 2 for number, trouble in enumerate(PASSING_TROUBLES)}
    provider.reply = lambda body: left.pop()() if (left := troubles.get(prompt_of(body))) else prompt_of(body)
    replies, gateway = ask_all(workspace, numbered(40))
    assert [reply.text for reply in replies] == [f"Question {number}" for number in range(40)]
    assert gateway.calls == 40
    assert not any(troubles.values())


def test_one_server_error_in_five_costs_no_answer(workspace, provider):
    chance = random.Random(1)
    provider.reply = lambda body: error(500) if chance.random() < 0.2 else "Fine"
    replies, _ = ask_all(workspace, numbered(200))
    assert {reply.text for reply in replies} == {"Fine"}


def test_prompts_that_always_fail_are_errors_of_their_own_cells(workspace, provider):
    provider.reply = lambda body: error(500) if prompt_of(body)[-1] in "01" else "Fine"
    outcomes, _ = ask_all(workspace, numbered(4))
    assert [type(outcome) for outcome in outcomes] == [CellError, CellError, Reply, Reply]
    assert "HTTP 500" in str(outcomes[0])


def test_a_node_sets_its_attempts_and_its_time_out(workspace, provider):
    provider.reply = lambda body: HANG
    with pytest.raises(CellError, match=r"within 0\.05 seconds.*Tried 2 times"):
        ask(workspace, attempts=2, timeout=0.05)


def test_a_short_rate_limit_uses_up_no_attempt(workspace, provider, any_api):
    provider.script = [error(429, "rate_limit_exceeded", headers={"retry-after-ms": "5"}) for _ in range(2)]
    assert ask(workspace, attempts=1).text


def test_a_rate_limit_is_read_from_the_headers(workspace, provider):
    provider.rpm, provider.burst = 12_000, 20
    replies, _ = ask_all(workspace, numbered(100))
    assert all(isinstance(reply, Reply) for reply in replies)
    assert provider.refused < 20


def test_all_models_of_a_connection_share_its_limit(workspace, provider, connect):
    connect(max_in_flight=2)
    provider.latency = 0.01
    ask_all(workspace, [each for model in "abc" for each in numbered(6, f"mock/{model}")])
    assert (provider.max_in_flight, len(provider.requests)) == (2, 18)


@pytest.mark.parametrize(
    ("refusal", "reason"),
    [
        (lambda: error(401, "invalid_api_key"), "did not accept the key"),
        (lambda: web.json_response([{"error": {"message": "API key not valid."}}], status=400), "accept the key"),
        (lambda: error(429, "insufficient_quota"), "out of credit"),
        (lambda: error(429, "project_spend_limit_exceeded"), "out of credit"),
        (lambda: error(429, "enforced_spend_limit_reached"), "out of credit"),
        (lambda: error(402, "billing_error"), "out of credit"),
        (lambda: error(400, "invalid_request_error", "Your credit balance is too low"), "out of credit"),
        (lambda: {"error": {"code": 402, "message": "Pay first"}}, "out of credit"),
        (lambda: error(400, "organization_on_hold"), "no calls from this account"),
        (lambda: error(404, "model_not_found"), "unknown"),
        (lambda: error(429, "rate_limit_exceeded", "Daily limit reached. Please try again in 7h30m0s."), "7.5 hours"),
        (lambda: error(429, "rate_limit_exceeded", headers={"retry-after": "86400"}), "24.0 hours"),
        (lambda: error(429, "slow_down", headers={"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}), "hours"),
    ],
)
def test_what_no_retry_can_mend_stops_at_once_and_says_why(workspace, provider, connect, refusal, reason):
    connect(max_in_flight=1)
    provider.reply = lambda body: refusal()
    outcomes, _ = ask_all(workspace, numbered(20))
    assert all(isinstance(outcome, Unavailable) and reason in str(outcome) for outcome in outcomes)
    assert len(provider.requests) == 1


def test_other_models_and_connections_go_on(workspace, provider, connect):
    provider.key = "RIGHT-KEY"
    connect(key="RIGHT-KEY")
    connect("locked", key="WRONG-KEY")
    provider.reply = lambda body: error(404, "model_not_found") if body["model"] == "gone" else "Fine"

    async def work(gateway):
        for model in ("locked/small", "locked/large", "mock/gone", "mock/gone", "absent/small"):
            with pytest.raises(Unavailable):
                await gateway.ask(request(model=model), Asking())
        return await gateway.ask(request(), Asking())

    assert using(workspace, work).text == "Fine"
    assert [body["model"] for body in provider.requests] == ["small", "gone", "small"]


def test_a_provider_that_is_down_stops_the_run_and_fails_no_cell(workspace, provider):
    provider.reply = lambda body: error(503)
    outcomes, _ = ask_all(workspace, numbered(16))
    assert {type(outcome) for outcome in outcomes} == {Unavailable}


def test_a_server_that_is_not_running_is_named(workspace, connect):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        connect(url=address)
        with pytest.raises(Unavailable, match=f"cannot be reached at {address}"):
            ask(workspace)


@pytest.mark.parametrize(
    "refusal",
    [
        lambda: error(400, "context_length_exceeded"),
        lambda: {"status": "failed", "error": {"code": "bio_policy", "message": "Not allowed"}},
        lambda: error(413, "request_too_large"),
        lambda: error(429, "rate_limit_exceeded", "Request too large for small: Limit 30000, Requested 45000"),
        lambda: error(403, "forbidden", "Your input was flagged by moderation"),
    ],
)
def test_a_request_that_cannot_be_served_fails_alone_without_a_retry(workspace, provider, refusal):
    provider.script = [refusal()]
    with pytest.raises(CellError):
        ask(workspace)
    assert len(provider.requests) == 1


@pytest.mark.parametrize("packed", [False, True])
def test_a_huge_reply_is_refused(workspace, provider, packed):
    content = b" " * (limits.REPLY_BYTES + 1)
    headers = {"content-encoding": "gzip"} if packed else {}
    provider.script = [web.Response(body=gzip.compress(content, 1) if packed else content, headers=headers)]
    with pytest.raises(CellError, match="more than 10 MB"):
        ask(workspace)


def test_a_stream_without_end_is_cut(workspace, provider, monkeypatch):
    monkeypatch.setattr(limits, "STREAM_BYTES", limits.MB)
    provider.script = [event_stream([{"choices": [{"delta": {}}], "padding": "x" * 100_000}] * 20)]
    with pytest.raises(CellError, match="more than 1 MB"):
        ask(workspace, on_text=len)


def test_after_a_halt_calls_in_flight_finish_and_no_other_starts(workspace, provider, connect, monkeypatch):
    monkeypatch.setattr(channel, "FIRST_BACKOFF", 1000)
    connect(max_in_flight=1)
    released = []

    async def reply(body):
        await until(lambda: released)
        return "Finished"

    provider.script, provider.reply = [error(500)], reply

    async def work(gateway):
        sleeping, flying, waiting = (asyncio.create_task(gateway.ask(each, Asking())) for each in numbered(3))
        await until(lambda: len(provider.requests) == 2)
        gateway.halt("Stopped.")
        for stopped in (sleeping, waiting, gateway.ask(request(), Asking())):
            with pytest.raises(Halt, match="Stopped") as raised:
                await stopped
            assert not isinstance(raised.value, Unavailable)  # No fallback may take over.
        released.append(True)
        return await flying

    assert using(workspace, work).text == "Finished"
    assert len(provider.requests) == 2
