"""Both SDKs, through the gateway, against a server that we did not write."""

import asyncio
import json

import pytest

from proofboard.engine.errors import CellError, Halt
from proofboard.engine.models.calls import Asking, Request, Unfit, UnfitReply
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.gateway import Gateway
from tests.local.llama_server import llama_server

KEY = "FAKE-KEY-123"
CAPITAL = "What is the capital of France?"
SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string", "enum": ["Paris", "Rome"]}},
    "required": ["city"],
    "additionalProperties": False,
}


def needs_json(reply):
    if not reply.text.startswith("{"):
        raise Unfit("It is not JSON.")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama") / "server.log", KEY) as url:
        yield url


@pytest.fixture(params=["openai", "compatible", "anthropic"])
def kind(request):
    return request.param


@pytest.fixture
def ask(workspace, url, kind):
    async def ask(prompt, asking=None, key=KEY, earlier=(), **settings):
        Connections(workspace).save(Connection("real", kind, f"{url}/v1"), key)
        turns = [("system", "Answer in one short sentence."), *earlier, ("user", prompt)]
        messages = [{"role": role, "content": content} for role, content in turns]
        async with Gateway(workspace) as gateway:
            request = Request("real/small", messages, **{"temperature": 0, "max_tokens": 30} | settings)
            return await gateway.ask(request, asking or Asking())

    return lambda *given, **named: asyncio.run(ask(*given, **named))


def test_a_question_is_answered_and_counted(ask):
    reply = ask(CAPITAL)
    assert "Paris" in reply.text
    assert (reply.model, reply.cut_off, reply.price) == ("real/small", False, None)
    assert 20 < reply.tokens_in < 40 and 0 < reply.tokens_out < 30


def test_a_conversation_goes_on(ask):
    earlier = [("user", "My dog is called Biscuit."), ("assistant", "Nice!")]
    reply = ask(CAPITAL, earlier=earlier)
    assert "Paris" in reply.text and reply.tokens_in > ask(CAPITAL).tokens_in + 15


def test_the_reply_streams(ask):
    seen = []
    reply = ask(CAPITAL, Asking(on_text=seen.append))
    assert "Paris" in reply.text and seen[-1] == reply.text
    assert len(seen) > 2 and all(reply.text.startswith(text.strip()) for text in seen)
    assert 20 < reply.tokens_in < 40 and 0 < reply.tokens_out < 30


@pytest.mark.parametrize("on_text", [None, len], ids=["whole", "streamed"])
def test_a_reply_that_meets_the_cap_is_marked(ask, on_text):
    reply = ask("Tell me a story.", Asking(on_text=on_text), max_tokens=3)
    assert (reply.cut_off, reply.tokens_out) == (True, 3)


@pytest.mark.parametrize("kind", ["compatible"])
def test_a_schema_shapes_the_reply(ask):
    assert json.loads(ask(CAPITAL, Asking(check=needs_json), schema=SCHEMA).text)["city"] in ("Paris", "Rome")


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_where_the_server_accepts_a_schema_and_ignores_it_no_prose_gets_through(ask):
    assert "Paris" in ask(CAPITAL, schema=SCHEMA).text
    with pytest.raises(UnfitReply):
        ask(CAPITAL, Asking(check=needs_json), schema=SCHEMA)


def test_an_overlong_prompt_is_an_error_of_its_cell(ask):
    with pytest.raises(CellError, match="context size"):
        ask("word " * 2000)


def test_a_wrong_key_halts_the_run(ask):
    with pytest.raises(Halt, match="key"):
        ask(CAPITAL, key="FAKE-WRONG-KEY")
