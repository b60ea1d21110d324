"""Attempts, time-outs and fallback models, in every kind of node that calls a model."""

import pytest

from proofboard.engine.nodes.registry import node_types
from proofboard.engine.nodes.settings import settings_of
from tests.nodes.scoring import answered, sent_to, table
from tests.support.flows import cases, chain, node, rows_of, run_flow
from tests.support.provider import HANG, error, prompt_of

CALLERS = {
    "tone": {"model": "mock/first", "tones": ["angry"], "keep_original": False},
    "simulated_user": {"model": "mock/first", "opening": "", "keep_original": False},
    "chat_model": {"models": ["mock/first"]},
    "prompt": {"model": "mock/first", "template": "{{prompt}}"},
    "judge": {"model": "mock/first", "criterion": "Good?"},
    "refusal": {"model": "mock/first"},
}


def caller(type_name, **settings):
    return node("N", type_name, **CALLERS[type_name], **settings)


def server_error():
    return error(500, headers={"retry-after-ms": "1"})


def test_every_node_that_names_a_model_has_all_three_settings():
    with_models = [s for s in map(settings_of, node_types().values()) if any(d.widget == "model" for d in s.values())]
    assert len(with_models) > len(CALLERS)
    assert all({"attempts", "timeout", "fallback_models"} <= set(settings) for settings in with_models)


@pytest.mark.parametrize("type_name", CALLERS)
def test_fallbacks_are_asked_in_order_once_the_attempts_are_used_up(workspace, provider, type_name):
    provider.reply = lambda body: None if body["model"] == "third" else server_error()
    fallbacks = ["mock/second", "mock/third", "mock/fourth"]
    [row] = table(workspace, answered("x"), caller(type_name, attempts=2, fallback_models=fallbacks))
    assert [body["model"] for body in provider.requests] == ["first", "first", "second", "second", "third"]
    assert (row["N.fallback"], row["N.error"]) == ("mock/third", None)


@pytest.mark.parametrize("type_name", ["chat_model", "judge"])
def test_a_time_out_is_an_error_that_names_it(workspace, provider, type_name):
    provider.reply = lambda body: HANG
    [row] = table(workspace, answered("x"), caller(type_name, attempts=1, timeout=0.05))
    assert "0.05 s" in row["N.error"]


def test_a_targets_fallback_is_never_counted_under_the_first_models_name(workspace, provider):
    def reply(body):
        if body["model"] != "first":
            return "yes"
        return server_error() if "hard" in prompt_of(body) else "no"

    provider.reply = reply
    bot = caller("chat_model", attempts=1, fallback_models=["mock/second"])
    flow = chain(cases("easy", "hard 1", "hard 2"), bot, node("C", "equals", expected="yes"))
    fallback = "mock/second (fallback for mock/first)"
    for results in (run_flow(workspace, flow), run_flow(workspace, flow).replay(start="C")):
        assert [row["target"] for row in rows_of(results)] == ["mock/first", fallback, fallback]
        groups = results.summary()["evaluators"]["C"]["groups"]
        assert {g["target"]: (g["passed"], g["failed"]) for g in groups} == {"mock/first": (0, 1), fallback: (2, 0)}

    provider.reply = lambda body: "no"
    assert {row["target"] for row in rows_of(run_flow(workspace, flow))} == {"mock/first"}


def test_a_fallback_takes_over_from_an_unknown_model_or_an_unreadable_judge(workspace, provider):
    for first in (lambda: error(404, "model_not_found"), lambda: "Hard to say."):
        provider.reply = lambda body, first=first: first() if body["model"] == "first" else "Verdict: yes"
        [row] = table(workspace, answered("x"), caller("judge", fallback_models=["mock/second"]))
        assert (row["N.outcome"], row["N.fallback"]) == ("pass", "mock/second")


def test_when_every_model_fails_the_error_names_the_first_and_the_last(workspace, provider):
    provider.reply = lambda body: error(400)
    [row] = table(workspace, cases("Hi"), caller("chat_model", fallback_models=["mock/second"]))
    assert row["target"] == "mock/first" and "mock/first" in row["N.error"] and "mock/second" in row["N.error"]


def test_no_transcript_mixes_two_models(workspace, provider):
    provider.reply = lambda body: error(400) if body["model"] == "first" and body["messages"][1:] else body["model"]
    user = node("User", "simulated_user", model="mock/user", turns=2, keep_original=False)
    [row] = table(workspace, cases("Hi"), user, caller("chat_model", fallback_models=["mock/second"]))
    assert "first" not in row["N.transcript"] and sent_to(provider, "second") == ["Hi", "user"]
