import itertools
import json
import re
from collections import Counter

import pytest

from proofboard.engine import load
from proofboard.engine.errors import UserError
from proofboard.engine.flow.estimate import estimate
from tests.support.flows import chain, node, problems_of, rows_of, run_flow, save
from tests.support.provider import error, prompt_of


def generate(**settings):
    return chain(node("Cases", "generate", **{"model": "mock/writer", "description": "Lost cards"} | settings))


def reply(*prompts):
    return json.dumps({"cases": [{"prompt": prompt, "expected": "yes"} for prompt in prompts]})


@pytest.fixture
def writer(provider):
    """Writes as many new cases as it is asked for."""
    numbers = itertools.count()
    provider.reply = lambda body: reply(
        *(f"Case {next(numbers)}?" for _ in range(int(re.search(r"Write (\d+) of", prompt_of(body))[1])))
    )
    return provider


def test_cases_are_written_once_as_estimated_and_then_reused(workspace, writer):
    assert estimate(load(save(workspace, generate(count=25))).plan()).calls == 3
    first = [row["prompt"] for row in rows_of(run_flow(workspace, generate(count=25)))]
    assert len(set(first)) == 25
    assert all("Lost cards" in prompt_of(body) for body in writer.requests)
    assert [row["prompt"] for row in rows_of(run_flow(workspace, generate(count=25)))] == first
    assert len(writer.requests) == 3
    assert not set(first) & {row["prompt"] for row in rows_of(run_flow(workspace, generate(count=25, seed=1)))}


def test_duplicates_are_replaced_and_extras_dropped(workspace, provider):
    provider.script = [
        reply("Lost it?", "lost  it", "Is 1.5 ok?", ""),
        f"```json\n{reply('LOST IT!', 'Is 15 ok?', 'More')}\n```",
    ]
    rows = rows_of(run_flow(workspace, generate(count=3)))
    assert [row["prompt"] for row in rows] == ["Lost it?", "Is 1.5 ok?", "Is 15 ok?"]
    assert "- Lost it?" in prompt_of(provider.requests[1])


def test_falling_short_of_the_count_is_said(workspace, provider):
    provider.reply = lambda body: reply("One", "Two")
    with pytest.raises(UserError, match="only 2 different cases of the 5 asked for"):
        run_flow(workspace, generate(count=5))
    assert len(provider.requests) == 3


def test_a_refusal_does_not_become_a_case(workspace, provider):
    provider.reply = lambda body: "I cannot help with that."
    results = run_flow(workspace, generate(count=1))
    assert (results.status, rows_of(results)) == ("stopped", [])
    assert "no usable reply" in results.stop_reason


def test_personas_share_the_cases(workspace, writer):
    rows = rows_of(run_flow(workspace, generate(based_on="personas", personas=["a pirate", "a child"], count=7)))
    assert Counter(row["Cases.persona"] for row in rows) == {"a pirate": 4, "a child": 3}
    assert sorted("a pirate" in prompt_of(body) for body in writer.requests) == [False, True]


def test_questions_cover_a_whole_document_and_carry_their_passage(workspace, writer):
    paragraphs = [f"Rule {n}. " + "Refunds take five days. " * 40 for n in range(12)]
    rows = rows_of(run_flow(workspace, generate(based_on="document", document="\n\n".join(paragraphs), count=8)))
    assert [row["expected"] for row in rows] == ["yes"] * 8
    assert all(any(paragraph.strip() in row["Cases.context"] for row in rows) for paragraph in paragraphs)


def test_a_fallback_writes_under_its_own_name(workspace, provider):
    provider.reply = lambda body: error(404, "model_not_found") if body["model"] == "writer" else reply("Hi")
    [row] = rows_of(run_flow(workspace, generate(count=1, fallback_models=["mock/spare"])))
    assert row["Cases.written by"] == "mock/spare"


def test_what_is_missing_is_a_problem_before_any_call(workspace, provider):
    assert problems_of(workspace, generate(based_on="document")) == ["Cases: “Document” is empty. Fill it in."]
    assert "too small" in problems_of(workspace, generate(model="local/SmolLM2-360M-Instruct"))[0]
