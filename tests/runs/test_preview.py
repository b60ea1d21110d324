import asyncio

import pytest

from proofboard.engine import load
from proofboard.engine.errors import Halt, UserError
from proofboard.engine.runs.preview import Preview
from proofboard.engine.runs.store import run_ids
from tests.support.flows import cases, chain, node, run_flow, save
from tests.support.provider import error, prompt_of

QUESTIONS = [f"Where is parcel {n}?" for n in range(30)]


def flow(questions=QUESTIONS, criterion="Is the answer polite?"):
    return chain(
        cases(*questions),
        node("Typos", "typos"),
        node("Bot", "chat_model", models=["mock/small", "mock/large"], system_prompt="Be brief."),
        node("Judge", "judge", model="mock/small", criterion=criterion),
    )


def tried(workspace, flow, node_id):
    preview = Preview(load(save(workspace, flow), home=workspace.home).plan(), node_id)
    asyncio.run(preview.run())
    return preview.rows


def test_only_the_calls_of_three_rows_are_made_and_a_run_reuses_them(workspace, provider):
    rows = tried(workspace, flow(), "Judge")
    assert len({row.case.id for row in rows}) == len({row.label for row in rows}) == 3
    assert all(row.cell.fields["outcome"] in ("pass", "fail") for row in rows)
    assert len(provider.requests) == 6
    assert not run_ids(workspace)
    run_flow(workspace, flow())
    assert len({repr(body["messages"]) + body["model"] for body in provider.requests}) == len(provider.requests)


def test_the_prompt_shown_is_the_one_sent_and_the_reply_is_streamed(workspace, provider):
    provider.reply = lambda body: f"About: {prompt_of(body)}"
    rows = tried(workspace, flow(), "Bot")
    shown = [request.messages for row in rows for request in row.requests]
    assert sorted(map(repr, shown)) == sorted(repr(body["messages"]) for body in provider.requests)
    assert all(body["stream"] for body in provider.requests)
    assert all(row.text == row.cell.fields["response"] == f"About: {row.inputs['prompt']}" for row in rows)


def test_a_single_case_is_tried_in_three_of_its_rows(workspace, provider):
    assert len({row.label for row in tried(workspace, flow(QUESTIONS[:1]), "Bot")}) == 3


def test_a_flow_with_no_source_is_tried_on_its_one_empty_case(workspace, provider):
    [row] = tried(workspace, chain(node("Bot", "chat_model", models=["mock/small"], message="Hi")), "Bot")
    assert row.cell.fields["response"]


def test_only_the_problems_up_to_the_node_keep_it_from_being_tried(workspace, provider):
    assert len(tried(workspace, flow(criterion=""), "Bot")) == 3
    with pytest.raises(UserError, match="Judge: “Question” is empty"):
        tried(workspace, flow(criterion=""), "Judge")


def test_what_would_stop_a_run_is_said(workspace, provider):
    provider.reply = lambda body: error(401, "invalid_api_key")
    with pytest.raises(Halt, match="key"):
        tried(workspace, flow(), "Judge")
