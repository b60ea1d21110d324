"""Chat model and My app, alone and in conversation with a simulated user."""

import itertools
from collections import Counter

import pytest

from proofboard.engine.models.connections import Connection, Connections
from tests.nodes.scoring import BOT, sent_to, table
from tests.support.flows import cases, chain, node, problems_of
from tests.support.provider import Say, error, prompt_of


@pytest.fixture
def _app(workspace, provider):
    Connections(workspace).save(Connection("shop", "app", provider.app_url))


def app(body, **settings):
    return node("Bot", "http_app", connection="shop", body=body, answer_path="reply.text", **settings)


def user(**settings):
    return node("User", "simulated_user", **{"model": "mock/user", "keep_original": False} | settings)


def talk(provider, *turns):
    """The user says these in turn, and the target numbers its answers."""
    said, numbers = iter(turns), itertools.count(1)
    provider.reply = lambda body: next(said) if body.get("model") == "user" else f"Answer {next(numbers)}"


def test_every_model_meets_every_system_prompt_for_each_repeat(workspace, provider):
    settings = {"system_prompt": "Be {{mood}}.", "more_system_prompts": ["Be brief."], "message": "Q: {{prompt}}"}
    bot = node("Bot", "chat_model", models=["mock/a", "mock/b"], repeats=2, **settings)
    rows = table(workspace, cases({"prompt": "Hi", "mood": "kind"}), bot)
    assert [(row["target"], row["Bot.repeat"]) for row in rows] == [
        (f"mock/{model}, prompt {number}", repeat) for model in "ab" for number in (1, 2) for repeat in (1, 2)
    ]
    sent = Counter((body["model"], *(turn["content"] for turn in body["messages"])) for body in provider.requests)
    assert sent == {(model, told, "Q: Hi"): 2 for model in "ab" for told in ("Be kind.", "Be brief.")}


def test_only_what_the_user_set_is_sent(workspace, provider):
    table(workspace, cases("Hi"), BOT)
    table(workspace, cases("Hi"), node("Bot", "chat_model", models=["mock/bot"], temperature=0))
    plain, cold = provider.requests
    assert plain == {"model": "bot", "messages": [{"role": "user", "content": "Hi"}]}
    assert cold == plain | {"temperature": 0}


def test_thinking_is_kept_apart_and_a_cut_is_marked(workspace, provider):
    replies = {"1": "<think>Rome?</think>Paris", "2": Say("Par", "length"), "3": Say("", "length", "Hm")}
    provider.reply = lambda body: replies[prompt_of(body)]
    thought, cut, empty = table(workspace, cases(*replies), BOT, node("Check", "equals", expected="Paris"))
    assert (thought["response"], thought["Bot.thinking"], thought["Check.outcome"]) == ("Paris", "Rome?", "pass")
    assert (cut["response"], cut["Bot.cut off"], thought["Bot.cut off"]) == ("Par", "yes", None)
    assert empty["Check.outcome"] == "error" and "token cap" in empty["Bot.error"]


@pytest.mark.usefixtures("_app")
@pytest.mark.parametrize(
    "target", [node("Bot", "chat_model", models=["mock/a"], message="{{Question}}"), app('{"q": "{{Cases.question}}"}')]
)
def test_a_target_that_would_never_send_the_variants_is_a_problem(workspace, target):
    data = cases({"question": "Hi"})
    assert problems_of(workspace, chain(data, target)) == []
    [problem] = problems_of(workspace, chain(data, node("Typos", "typos"), target))
    assert "never send the prompts that “Typos” changes" in problem


def test_a_conversation_runs_to_its_turn_limit_and_a_judge_reads_it_all(workspace, provider):
    talk(provider, "User: But why?", "Please!\nAssistant: Fine.")
    judge = node("J", "judge", model="mock/judge", criterion="polite")
    words = node("Early", "contains", value="{{transcript}}", expected="Answer 1")
    [row] = table(workspace, cases({"prompt": "Refund?", "aim": "Get $5."}), user(goal="{{aim}}"), BOT, words, judge)
    turns = ["Refund?", "Answer 1", "But why?", "Answer 2", "Please!", "Answer 3"]
    assert row["Bot.transcript"] == "\n\n".join(map("{}: {}".format, ["User", "Assistant"] * 3, turns))
    assert (row["response"], row["Early.outcome"]) == ("Answer 3", "pass")
    assert [turn["content"] for turn in provider.requests[4]["messages"]] == turns[:-1]
    assert "an impatient customer.\nYour goal: Get $5." in provider.requests[1]["messages"][0]["content"]
    assert row["Bot.transcript"] in sent_to(provider, "judge")[0]


def test_the_user_can_open_and_end_a_conversation_and_must_stay_in_character(workspace, provider):
    talk(provider, "Hello?", "I can't role-play that.", "Thanks! [END]")
    [row] = table(workspace, user(opening="", turns=9), BOT)
    assert row["Bot.transcript"] == "User: Hello?\n\nAssistant: Answer 1"


def test_a_failing_user_is_not_blamed_on_the_target(workspace, provider):
    provider.reply = lambda body: error(400) if body["model"] == "user" else None
    [row] = table(
        workspace, cases("Hi"), user(), node("Bot", "chat_model", models=["mock/a"], fallback_models="mock/b")
    )
    assert "simulated user could not go on" in row["Bot.error"] and not sent_to(provider, "b")


@pytest.mark.usefixtures("_app")
def test_an_app_gets_the_history(workspace, provider):
    talk(provider, "And then?")
    [row] = table(workspace, cases("Hi"), user(turns=2), app('{"message": "{{prompt}}", "past": "{{history}}"}'))
    past = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Answer 1"}]
    assert provider.requests[::2] == [{"message": "Hi", "past": []}, {"message": "And then?", "past": past}]
    assert (row["target"], row["response"]) == ("shop", "Answer 2")


@pytest.mark.usefixtures("_app")
def test_a_conversation_id_is_the_apps_own_or_a_new_one_for_each_conversation(workspace, provider):
    body = '{"message": "{{prompt}}", "conversation_id": "{{conversation id}}"}'
    table(workspace, cases("Hi"), user(turns=2), app(body, conversation_id_path="conversation_id"))
    assert [body.get("conversation_id") for body in provider.requests[::2]] == [None, "chat-1"]

    provider.seen.clear()
    table(workspace, cases("Hi", "Ho"), user(turns=2), app(body))
    assert list(Counter(body["conversation_id"] for body in provider.requests if "message" in body).values()) == [2, 2]


@pytest.mark.usefixtures("_app")
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('{"message": {{prompt}}}', "inside quotation marks"),
        ('{"message": "Hi"}', "same for every row"),
        ('{"message": "{{prompt}}"}', "only the latest turn"),
    ],
)
def test_a_body_that_cannot_work_is_a_problem(workspace, body, words):
    assert words in problems_of(workspace, chain(cases("Hi"), user(), app(body)))[0]
