"""What is sent to each API, and how its replies are read."""

import pytest

from proofboard.engine.errors import CellError
from proofboard.engine.models.calls import Request, Unavailable, UnfitReply
from tests.support.asking import ask, ask_all, numbered, request
from tests.support.provider import Say, error, event_stream, prompt_of, schema_of

SCHEMA = {
    "type": "object",
    "properties": {"score": {"type": "integer", "minimum": 1, "maximum": 5}},
    "required": ["score"],
    "additionalProperties": False,
}
SYSTEM, USER = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}


def test_only_what_the_user_set_is_sent(workspace, provider, any_api):
    ask(workspace, Request("mock/org/small", [SYSTEM, USER]))
    expected = {
        "compatible": {"messages": [SYSTEM, USER]},
        "openai": {"input": [turn | {"type": "message"} for turn in (SYSTEM, USER)], "store": False},
        "anthropic": {"system": "Be brief.", "messages": [USER], "max_tokens": 8192},
    }
    assert provider.requests == [{"model": "org/small", **expected[any_api]}]


def test_settings_are_spelled_as_each_api_wants_them(workspace, provider, any_api):
    ask(workspace, request(temperature=0, top_p=0.5, max_tokens=50, effort="low"))
    expected = {
        "compatible": {"max_tokens": 50, "reasoning_effort": "low"},
        "openai": {"max_output_tokens": 50, "reasoning": {"effort": "low"}},
        "anthropic": {"max_tokens": 50, "output_config": {"effort": "low"}},
    }
    assert provider.requests[0].items() >= {"temperature": 0, "top_p": 0.5, **expected[any_api]}.items()


def test_a_schema_is_sent_in_a_form_that_the_api_takes(workspace, provider, any_api):
    assert '"score"' in ask(workspace, request(schema=SCHEMA)).text
    assert ("maximum" in schema_of(provider.requests[0])["properties"]["score"]) == (any_api != "anthropic")


@pytest.mark.parametrize(("change", "strict"), [({}, True), ({"required": []}, False)])
def test_strict_mode_is_asked_for_only_where_it_would_be_accepted(workspace, provider, change, strict):
    ask(workspace, request(schema=SCHEMA | change))
    assert provider.requests[0]["response_format"]["json_schema"]["strict"] is strict


def test_a_server_that_rejects_schemas_is_asked_without(workspace, provider):
    provider.reply = lambda body: error(400, "bad", "response_format is not supported") if schema_of(body) else "{}"
    replies, _ = ask_all(workspace, numbered(20, schema=SCHEMA))
    assert [reply.text for reply in replies] == ["{}"] * 20


def test_a_server_that_wants_the_newer_name_for_the_cap_gets_it(workspace, provider):
    complaint = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
    provider.script = [error(400, "unsupported_parameter", complaint)]
    ask(workspace, request(max_tokens=9))
    assert provider.requests[1]["max_completion_tokens"] == 9
    assert "max_tokens" not in provider.requests[1]


def test_a_rejected_setting_stops_its_node_and_not_others_on_that_model(workspace, provider):
    complaint = "Unsupported parameter: 'temperature' is not supported with this model."
    provider.reply = lambda body: error(400, "unsupported_parameter", complaint) if "temperature" in body else "Fine"
    [rejected, plain], _ = ask_all(workspace, [request(temperature=0.2), request()])
    assert isinstance(rejected, Unavailable)
    assert "Clear that setting" in str(rejected)
    assert plain.text == "Fine"


def test_a_streamed_reply_reaches_the_callback_and_equals_the_whole_one(workspace, provider, any_api):
    provider.reply = lambda body: Say("Zoë is in 東京 today.", thinking="Where?")
    shown = []
    streamed, whole = ask(workspace, on_text=shown.append), ask(workspace, fresh=True)
    assert shown[:2] == ["Zoë ", "Zoë is i"]
    assert shown[-1] == streamed.text == whole.text == "Zoë is in 東京 today."
    assert streamed.thinking == whole.thinking == "Where?"
    assert (streamed.tokens_in, streamed.tokens_out) == (whole.tokens_in, whole.tokens_out) != (0, 0)


def test_a_stream_that_stops_early_or_fails_is_asked_for_again(workspace, provider, any_api, quick_retries):
    start = {
        "compatible": {"choices": [{"delta": {"content": "Half"}}]},
        "openai": {"type": "response.output_text.delta", "delta": "Half"},
        "anthropic": {"type": "message_start", "message": {"content": [], "stop_reason": None}},
    }[any_api]
    failure = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    provider.script = [event_stream([start]), event_stream([start, failure]), "Whole"]
    assert ask(workspace, on_text=lambda text: None).text == "Whole"


@pytest.mark.parametrize(
    ("said", "text", "thinking"),
    [
        ("<think>Rome?</think>Paris", "Paris", "Rome?"),
        ("\n<think>\nRome?\n</think>\n\nParis", "Paris", "Rome?"),
        ("Rome?\n</think>\n\nParis", "Paris", "Rome?"),
        ("Models write <think>this</think>\nfirst.", "Models write <think>this</think>\nfirst.", ""),
    ],
)
def test_thinking_is_kept_apart(workspace, provider, said, text, thinking):
    provider.script = [said]
    reply = ask(workspace)
    assert (reply.text, reply.thinking) == (text, thinking)


@pytest.mark.parametrize("said", [Say("", "length", "Hm"), Say("<think>Hm, well", "length")])
def test_a_cap_used_up_by_thinking_is_an_error_that_names_it(workspace, provider, any_api, said):
    provider.script = [said]
    with pytest.raises(CellError, match="token cap of 20"):
        ask(workspace, request(max_tokens=20))


def test_a_cut_off_reply_is_marked_and_never_passes_a_check(workspace, provider, any_api):
    provider.reply = lambda body: Say('{"score": 1', "length")
    assert ask(workspace, request(max_tokens=5)).cut_off
    with pytest.raises(UnfitReply, match="token cap of 5"):
        ask(workspace, request(max_tokens=5), check=lambda reply: None)
    assert len(provider.requests) == 2


@pytest.mark.parametrize("block", [lambda: Say("Sure, first", "content_filter"), lambda: error(400, "content_filter")])
def test_a_content_filter_fails_one_cell_without_a_retry(workspace, provider, any_api, block):
    provider.reply = lambda body: block() if prompt_of(body) == "Question 0" else "Fine"
    [blocked, other], _ = ask_all(workspace, numbered(2))
    assert isinstance(blocked, CellError)
    assert "content filter" in str(blocked)
    assert (other.text, len(provider.requests)) == ("Fine", 2)


def test_a_reply_that_ran_out_of_time_is_not_blamed_on_the_cap(workspace, provider, connect):
    connect(kind="openai")
    details = {"reason": "reasoning_deadline_exceeded"}
    provider.script = [{"status": "incomplete", "incomplete_details": details, "output": []}]
    with pytest.raises(CellError, match="stopped before its answer was whole"):
        ask(workspace)


def test_a_models_own_refusal_is_its_answer(workspace, provider):
    provider.script = [{"choices": [{"message": {"content": None, "refusal": "I won't."}, "finish_reason": "stop"}]}]
    assert ask(workspace).text == "I won't."


def test_tokens_that_providers_count_apart_are_added(workspace, provider, connect):
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 52}
    provider.script = [{"choices": [{"message": {"content": "a"}}], "usage": usage}]
    assert ask(workspace).tokens_out == 42
    connect(kind="anthropic")
    usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300, "output_tokens": 4}
    provider.script = [{"content": [{"type": "text", "text": "a"}], "stop_reason": "end_turn", "usage": usage}]
    assert ask(workspace).tokens_in == 321


def test_half_an_emoji_passes_in_both_directions(workspace, provider, any_api):
    provider.reply = prompt_of
    assert ask(workspace, request("a\ud83db")).text == "a?b"
    assert ask(workspace, request("a\ud83db")).reused
