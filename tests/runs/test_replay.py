"""Resuming a run, and making new runs from a stored one."""

import asyncio
import itertools
from collections import Counter

import pytest

from proofboard.engine import UserError, load
from tests.support.flows import cases, chain, graph, node, rows_of, run_flow, save
from tests.support.provider import error, prompt_of

CASES = cases(*({"prompt": f"question {n}", "expected": "yes"} for n in range(4)))
TONE = node("Tone", "tone", model="mock/writer", tones=["angry"])
BOT = node("Bot", "chat_model", models=["mock/bot"], attempts=1)
NOTE = node("Note", "prompt", model="mock/note", template="Sum up {{response}}")
FLOW = chain(CASES, TONE, BOT, NOTE, node("Equals", "equals"))


@pytest.fixture
def first(workspace, provider):
    """A finished run on a provider that never says the same thing twice, with its requests forgotten."""
    numbers = itertools.count()
    provider.reply = lambda body: f"text {next(numbers)}"
    results = run_flow(workspace, FLOW, use_cache=False)
    provider.seen.clear()
    return results


def asked(provider):
    return Counter(body["model"] for body in provider.requests)


def column(results, name):
    return [row[name] for row in rows_of(results)]


def test_replay_from_a_node_keeps_what_is_before_it(first, provider):
    before = rows_of(first)
    again = first.replay(start="bot")
    assert asked(provider) == {"bot": 8, "note": 8}
    assert column(again, "prompt") == column(first, "prompt")
    assert set(column(again, "response")).isdisjoint(column(first, "response"))
    assert again.id != first.id and rows_of(first) == before


def test_replay_of_one_node_leaves_out_what_would_be_stale(first, provider):
    again = first.replay(only="Bot")
    assert asked(provider) == {"bot": 8}
    assert "Note.text" not in rows_of(again)[0]


def test_a_kept_answer_is_marked_as_reused(first):
    again = first.replay(start="Note")
    assert set(column(again, "Bot.reused")) == {"yes"}
    assert column(again, "Bot.seconds") == column(first, "Bot.seconds")


def test_an_edit_makes_again_only_what_depends_on_that_cell(first, provider):
    again = first.replay(edit=(first.frame().index[3], "Bot.response", "yes"))
    assert [prompt_of(body) for body in provider.requests] == ["Sum up yes"]
    assert column(again, "Equals.outcome") == ["fail"] * 3 + ["pass"] + ["fail"] * 4


def test_an_edit_of_the_data_reaches_every_row_of_its_case(first, provider):
    again = first.replay(edit=(first.frame().index[0], "Cases.prompt", "another question"))
    assert asked(provider) == {"writer": 1, "bot": 2, "note": 2}
    assert column(again, "Cases.prompt")[:3] == ["another question", "another question", "question 1"]


@pytest.mark.parametrize("edit", [(999, "Bot.response"), (0, "Tone.prompt"), (2, "Equals.outcome"), (2, "Bot.nothing")])
def test_an_edit_that_cannot_be_made_leaves_no_run(first, workspace, edit):
    with pytest.raises(UserError):
        first.replay(edit=(*edit, "x"))
    assert [path.name for path in workspace.runs.iterdir()] == [first.id]


def test_replay_with_a_changed_flow_makes_what_changed(first, workspace, provider):
    changed = chain(CASES, TONE, BOT, node("Note", "prompt", model="mock/note", template="Shorten {{response}}"))
    again = first.replay(flow=save(workspace, changed))
    assert asked(provider) == {"note": 8}
    assert column(again, "response") == column(first, "response")


def test_only_asking_again_passes_the_cache_by(workspace, provider):
    results = run_flow(workspace, FLOW)
    assert results.replay(start="Bot").summary()["calls"] == 0
    assert results.replay(start="Bot", ask_again=True).summary()["calls"] == 8


def test_resuming_retries_errors_on_the_runs_own_data(workspace, provider):
    (data := workspace.flows / "cases.csv").write_text("prompt,expected\na,yes\nb,yes\nc,yes\n")
    provider.reply = lambda body: error(500) if prompt_of(body) == "b" else "yes"
    results = run_flow(
        workspace, chain(node("Cases", "dataset", file="cases.csv"), BOT, node("Equals", "equals")), use_cache=False
    )
    assert column(results, "Equals.outcome") == ["pass", "error", "pass"]

    data.unlink()
    provider.reply = lambda body: "yes"
    summary = results.resume().summary()
    assert [prompt_of(body) for body in provider.requests[3:]] == ["b"]
    assert (summary["errors"], summary["evaluators"]["Equals"]["passed"]) == (0, 3)


def test_resuming_counts_a_pools_votes_again_and_keeps_the_good_ones(workspace, provider):
    judges = [node(name, "judge", model=f"mock/{name}", criterion="Good?", attempts=1) for name in "ABC"]
    flow = graph([cases("Hi"), BOT, *judges, node("Pool", "pool")], *(f"Cases > Bot > {n} > Pool" for n in "ABC"))
    provider.reply = lambda body: error(500) if body["model"] == "C" else None
    results = run_flow(workspace, flow, use_cache=False)
    assert "2 of 3" in str(rows_of(results))

    provider.reply = lambda body: None
    provider.seen.clear()
    assert "3 of 3" in str(rows_of(results.resume()))
    assert asked(provider) == {"C": 1}


def test_a_run_stopped_by_its_provider_keeps_its_rows_and_resumes(workspace, provider):
    flow = chain(cases(*(f"question {n}" for n in range(200))), BOT)
    provider.reply = lambda body: error(429, "insufficient_quota") if len(provider.seen) > 50 else None
    results = run_flow(workspace, flow, use_cache=False)
    assert (results.status, results.summary()["rows"], results.summary()["errors"]) == ("stopped", 50, 0)
    assert "credit" in results.stop_reason

    provider.reply = lambda body: None
    provider.seen.clear()
    assert (results.resume().status, results.summary()["rows"], len(provider.seen)) == ("finished", 200, 150)


def test_a_flow_runs_inside_a_running_loop_and_streams_its_replies(workspace, provider):
    provider.reply = lambda body: "A reply in several pieces"
    texts = []

    async def notebook_cell():
        return load(save(workspace, chain(cases("Hi"), BOT))).run(on_text=lambda *update: texts.append(update))

    frame = asyncio.run(notebook_cell()).frame()
    assert list(frame["Bot"]["response"]) == ["A reply in several pieces"]
    assert len(texts) > 1 and (texts[-1][0], texts[-1][2]) == ("Bot", "A reply in several pieces")
