import json

import pytest
from aiohttp import web

from proofboard.engine.errors import CellError
from proofboard.engine.models.calls import AppRequest, Asking, Unavailable
from proofboard.engine.models.connections import Connections
from proofboard.engine.models.curl import read_curl
from proofboard.engine.models.probe import sample_answers, try_app
from tests.support.asking import using
from tests.support.provider import DROP, Provider, error, event_stream

pytestmark = pytest.mark.usefixtures("quick_retries")

AWKWARD = 'Say "hi" & 100% +1\nto Zoë {{prompt}}'


@pytest.fixture(autouse=True)
def bot(connect, provider):
    return connect("bot", "app", provider.app_url)


def ask_bot(workspace, path="reply.text", body=None, **asking):
    asked = AppRequest("bot", body or {"message": "Hi"}, path)
    return using(workspace, lambda gateway: gateway.ask_app(asked, Asking(**asking)))


def test_a_redeployed_app_is_asked_again(workspace, provider):
    provider.script = ["old", "redeployed"]
    first, second = ask_bot(workspace), ask_bot(workspace)
    assert (first.text, second.text, second.document["conversation_id"]) == ("old", "redeployed", "chat-2")


@pytest.mark.parametrize(
    "rest",
    [
        """?sig=SECRET-QUERY' -d '{"message": "Hi", "password": "SECRET-FIELD"}'""",
        "?sig=SECRET-QUERY' -d message=Hi -d password=SECRET-FIELD",
        "?sig=SECRET-QUERY&message=Hi' -G -d password=SECRET-FIELD",
    ],
)
def test_the_app_gets_the_same_text_and_its_secrets_and_gives_none_back(workspace, provider, rest):
    captured = read_curl(f"curl -H 'X-Api-Key: SECRET-HEADER' '{provider.app_url}{rest}", "bot")
    connection = Connections(workspace).save(captured.asking_at(("message",)))
    provider.reply = lambda body: repr(provider.seen[-1])
    body = json.loads(connection.body) | {"message": AWKWARD}
    reply, seen = ask_bot(workspace, body=body), provider.seen[0]
    assert (seen.body["message"], seen.body["password"]) == (AWKWARD, "SECRET-FIELD")
    assert (seen.query["sig"], seen.headers["x-api-key"]) == ("SECRET-QUERY", "SECRET-HEADER")
    stored = (workspace.home / "connections.json").read_text(encoding="utf-8")
    assert "SECRET" not in repr((reply, body, connection)) + stored
    assert try_app(Connections(workspace), connection, AWKWARD)
    assert provider.requests[1]["message"] == AWKWARD


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        (lambda: {"id": "a-long-identifier", "data": [{"bot-reply": "Hi there"}]}, "Hi there"),
        (lambda: {"messages": [{"content": "A long question"}, {"content": "Hi there"}]}, "Hi there"),
        (lambda: web.Response(text="Grüß dich", charset="cp1252"), "Grüß dich"),
        (lambda: web.json_response("Hi there"), "Hi there"),
        (lambda: event_stream([{"v": {"text": "Hi"}}, {"v": {"text": " there"}}, {"done": True}]), "Hi there"),
        (
            lambda: web.Response(text="data: Hi\n\ndata:  2\n\ndata: [DONE]\n\n", content_type="text/event-stream"),
            "Hi 2",
        ),
    ],
)
def test_the_first_answer_offered_for_a_sample_reply_is_read_by_its_path(workspace, provider, connect, said, answer):
    provider.reply = lambda body: said()
    connection = connect("bot", "app", provider.app_url, body='{"message": "{{prompt}}"}')
    offers = sample_answers(Connections(workspace), connection, "Hi")
    assert offers[0].text == answer
    assert [ask_bot(workspace, offer.path).text for offer in offers] == [offer.text for offer in offers]


@pytest.mark.parametrize(
    ("shape", "sample", "later"),
    [
        (lambda parts: event_stream([{"delta": part} for part in parts]), ["Hi there"], ["A ", "longer ", "one"]),
        (
            lambda parts: event_stream([*({"delta": "."} for _ in parts), {"answer": "".join(parts)}]),
            ["Hi there"],
            ["A ", "longer ", "one"],
        ),
        (lambda parts: [{"to": "me", "text": part} for part in parts], ["Hi there"], ["A longer", "one"]),
        (lambda parts: {"turns": [{"text": part} for part in parts]}, ["Hi", "Hi there"], ["a", "b", "A longer one"]),
    ],
    ids=["pieces", "whole at the end", "bubbles", "history"],
)
def test_the_clicked_answer_is_found_whole_in_a_longer_reply(workspace, provider, connect, shape, sample, later):
    provider.script = [shape(sample), shape(later)]
    connection = connect("bot", "app", provider.app_url, body='{"message": "{{prompt}}"}')
    offers = sample_answers(Connections(workspace), connection, "Hi")
    clicked = next(offer for offer in offers if offer.text == "Hi there")
    assert ask_bot(workspace, clicked.path).text == "A longer one"


@pytest.mark.parametrize(
    ("said", "path", "message"),
    [
        (lambda: {"error": "Out of order"}, "reply.text", r"nothing at “reply\.text”.*Out of order"),
        (lambda: {"a-b": "x"}, "a-b", "cannot be read"),
        (lambda: event_stream([{"error": "Out of order"}]), "join('', [*].text)", "nothing at"),
        (lambda: web.Response(text="<!DOCTYPE html><p>Sign in"), "", "web page"),
        (lambda: web.Response(text='{"reply": {"te'), "reply.text", "not JSON"),
        (lambda: error(403, "forbidden"), "", "HTTP 403"),
        (lambda: error(422, "invalid", "Cannot handle: my credit balance is too low"), "", "HTTP 422"),
    ],
)
def test_what_is_no_answer_is_an_error_and_never_scored(workspace, provider, said, path, message):
    provider.reply = lambda body: said()
    with pytest.raises(CellError, match=message):
        ask_bot(workspace, path, attempts=1)


def test_an_expired_sign_in_stops_the_run_and_shows_no_password(workspace, provider):
    Connections(workspace).save(read_curl(f"curl -u me:SECRET-WORD {provider.app_url} -d q=a", "bot").connection)
    provider.script = [error(401, "denied", "SECRET-WORD is wrong")]
    with pytest.raises(Unavailable, match=r"fresh curl command.*\[hidden\] is wrong"):
        ask_bot(workspace)


def ask_in_turn(workspace, messages):
    async def work(gateway):
        outcomes = []
        for message in messages:
            try:
                reply = await gateway.ask_app(AppRequest("bot", {"message": message}, "reply.text"), Asking())
                outcomes.append(reply.text)
            except (CellError, Unavailable) as failure:
                outcomes.append(type(failure))
        return outcomes

    return using(workspace, work)


def test_an_app_that_forbids_everything_stops_the_run(workspace, provider):
    provider.reply = lambda body: error(403, "forbidden")
    assert ask_in_turn(workspace, [f"Question {n}?" for n in range(30)]) == [CellError] * 7 + [Unavailable] * 23
    assert provider.requests[8:] == [{"message": "Hello"}]


def test_a_firewall_that_forbids_many_prompts_does_not_stop_the_run(workspace, provider):
    provider.reply = lambda body: error(403, "forbidden") if "DROP" in body["message"] else "Fine"
    assert ask_in_turn(workspace, ["DROP TABLE orders"] * 20 + ["Hi"]) == [CellError] * 20 + ["Fine"]


@pytest.mark.parametrize(
    ("rest", "token"),
    [
        ("/webhook/{}/chat", "3f2b8c1e-9a4d-4e7f-b1c6-0d5e8a7f2c93"),
        ("/bot{}", "1234:FAKEaBcDeFgHiJkLmNoP"),
        ("/chat?v=2&token={}", "FAKE-QUERY"),
    ],
)
def test_a_token_in_the_address_is_sent_and_is_kept_with_the_keys(workspace, provider, connect, rest, token):
    address = f"{provider.root}/support-assistant-v2{rest.format(token)}"
    assert token not in connect("bot", "app", address).shown_url
    assert token not in (workspace.home / "connections.json").read_text(encoding="utf-8")
    assert Connections(workspace).get("bot").url == address
    provider.script = [web.Response(text=f"Reached {address}"), web.Response(status=404, text=f"No {address}")]
    answer = ask_bot(workspace, "").text
    with pytest.raises(Unavailable) as stop:
        ask_bot(workspace)
    for said in (answer, str(stop.value)):
        assert token not in said
        assert "support-assistant-v2/" in said
    (workspace.home / "keys.json").unlink()
    assert "secret part of the address" in Connections(workspace).app_problem("bot")


def test_an_app_is_tried_again(workspace, provider):
    provider.script = [error(502), DROP, "Third time"]
    assert ask_bot(workspace).text == "Third time"


def test_a_cookie_does_not_carry_one_case_into_the_next(workspace, provider, connect):
    connect("bot", "app", provider.app_url.replace("127.0.0.1", "localhost"))
    provider.reply = lambda body: web.Response(text="Hi", headers={"set-cookie": "chat=1"})

    async def work(gateway):
        for _ in range(2):
            await gateway.ask_app(AppRequest("bot", {}, ""), Asking())

    using(workspace, work)
    assert "cookie" not in provider.seen[1].headers


def test_secrets_do_not_follow_a_redirect(workspace, provider):
    with Provider() as other:
        provider.script = [web.Response(status=307, headers={"location": other.app_url})]
        with pytest.raises(Unavailable, match="redirects"):
            ask_bot(workspace)
        assert not other.seen
