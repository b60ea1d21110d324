"""How rows are made, stacked, merged and named."""

import asyncio
import hashlib
import random
from collections import Counter

import pytest

from proofboard.engine import load
from proofboard.engine.analysis.breakdowns import costs
from proofboard.engine.analysis.review.review import sample_of
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.analysis.summary import summarize
from tests.support.flows import cases, chain, graph, node, rows_of, run_flow, save, without_meters
from tests.support.provider import error, prompt_of

TEN = cases(*({"prompt": f"Where is my order number {n}?", "expected": "soon"} for n in range(10)))
TONE = node("Tone", "tone", model="mock/writer", tones=["angry", "formal", "confused"])
TYPOS = node("Typos", "typos")
BOT = node("Bot", "chat_model", models=["mock/a"])
TWO_BOTS = node("Bot", "chat_model", models=["mock/a", "mock/b"])
CHECKS = [node("Equals", "equals"), node("Contains", "contains"), node("Number", "number")]
JUDGES = [node(f"Judge {n}", "judge", model="mock/judge", criterion="Is it funny?") for n in range(5)]
PROMPTS = [
    node("Joke", "prompt", model="mock/a", template="Joke about {{prompt}}"),
    node("Why", "prompt", model="mock/a", template="Explain {{Joke.text}}"),
    node("Better", "prompt", model="mock/a", template="Improve {{Joke.text}} given {{text}}"),
]
PAIRWISE = node("Best", "pairwise", model="mock/judge", criterion="Which is kinder?")

SHAPES = {
    "tone": (chain(TEN, TONE, BOT), 40, 70),
    "side by side": (graph([TEN, TONE, TYPOS, BOT], "Cases > Tone > Bot", "Cases > Typos > Bot"), 50, 80),
    "chained": (chain(TEN, TONE, TYPOS, TWO_BOTS), 160, 190),
    "three evaluators": (graph([TEN, BOT, *CHECKS], *(f"Cases > Bot > {c['id']}" for c in CHECKS)), 10, 10),
    "pooled judges": (
        graph([TEN, BOT, *JUDGES, node("Pool", "pool")], *(f"Cases > Bot > {j['id']} > Pool" for j in JUDGES)),
        10,
        60,
    ),
    "prompts": (chain(TEN, *PROMPTS), 10, 30),
    "pairwise": (chain(TEN, TWO_BOTS, PAIRWISE), 20, 40),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_row_counts_hold_under_random_timing_and_a_second_run_makes_no_call(workspace, provider, shape):
    flow, rows, calls = SHAPES[shape]
    timing = random.Random(shape)
    provider.latency = lambda body: timing.uniform(0, 0.02)
    assert load(save(workspace, flow), home=workspace.home).plan().rows == rows

    first = run_flow(workspace, flow)
    assert (first.summary()["rows"], first.summary()["calls"], len(provider.requests)) == (rows, calls, calls)

    second = run_flow(workspace, flow)
    assert (second.summary()["calls"], second.summary()["reused"], len(provider.requests)) == (0, calls, calls)
    assert without_meters(rows_of(second)) == without_meters(rows_of(first))


def test_columns_start_with_the_main_ones_and_name_each_variant(workspace, provider):
    rows = rows_of(run_flow(workspace, chain(TEN, TONE, BOT, CHECKS[0])))
    assert list(rows[0])[:8] == [
        *("case", "variant", "target", "prompt", "response", "expected"),
        *("Cases.prompt", "Cases.expected"),
    ]
    assert [row["variant"] for row in rows[:4]] == ["original", "tone: angry", "tone: formal", "tone: confused"]
    assert {row["target"] for row in rows} == {"mock/a"}
    assert rows[0]["prompt"] == rows[1]["Cases.prompt"] != rows[1]["prompt"]


def test_an_error_stays_in_its_cell_and_in_those_that_need_it(workspace, provider):
    provider.reply = lambda body: error(500) if "number 3" in str(body) and body["model"] == "a" else None
    bot = node("Bot", "chat_model", models=["mock/a"], attempts=1)
    topic = node("Topic", "prompt", model="mock/b", template="Name the topic of {{prompt}}")
    results = run_flow(workspace, chain(TEN, bot, topic, CHECKS[0]))
    [broken] = [row for row in rows_of(results) if row["Bot.error"]]
    assert broken["Topic.text"] and not broken["Topic.error"]
    assert broken["Equals.outcome"] == "error" and "Bot:" in broken["Equals.error"]
    assert results.summary()["rows"] == 10
    assert results.summary()["evaluators"]["Equals"]["errors"] == 1


def test_a_verdict_counts_once_however_many_rows_inherit_it(workspace, provider):
    again = node("Again", "chat_model", models=["mock/b"])
    results = run_flow(workspace, chain(TEN, BOT, CHECKS[0], TONE, again))
    counts = results.summary()["evaluators"]["Equals"]
    assert (results.summary()["rows"], counts["passed"] + counts["failed"]) == (40, 10)


def test_a_changed_prompt_has_no_response_until_a_target_gives_one(workspace):
    answered = cases({"prompt": "Where is my order?", "expected": "soon", "said": "soon"}, response_column="said")
    original, changed = rows_of(run_flow(workspace, chain(answered, TYPOS, CHECKS[0])))
    assert (original["response"], original["Equals.outcome"]) == ("soon", "pass")
    assert (changed["response"], changed["Equals.outcome"]) == (None, "unscored")


def test_a_flow_with_no_source_runs_one_empty_case(workspace, provider):
    [row] = rows_of(run_flow(workspace, chain(node("Joke", "prompt", model="mock/a", template="Tell a joke"))))
    assert row["Joke.text"]


def test_two_targets_with_one_model_are_not_counted_as_one(workspace, provider):
    bots = [node(name, "chat_model", models=["mock/a"], system_prompt=name) for name in ("Kind", "Curt")]
    flow = graph([TEN, *bots, CHECKS[0]], "Cases > Kind > Equals", "Cases > Curt > Equals")
    targets = Counter(row["target"] for row in rows_of(run_flow(workspace, flow)))
    assert targets == {"mock/a (Kind)": 10, "mock/a (Curt)": 10}


def test_equal_nodes_and_repeats_each_get_answers_of_their_own(workspace, provider):
    bot = node("Bot", "chat_model", models=["mock/a"], repeats=3)
    flow = graph([cases("Hi"), bot, *JUDGES[:3]], *(f"Cases > Bot > {judge['id']}" for judge in JUDGES[:3]))
    run_flow(workspace, flow)
    assert Counter(request["model"] for request in provider.requests) == {"a": 3, "judge": 9}


def test_moving_or_renaming_a_node_or_editing_a_later_one_makes_no_call(workspace, provider):
    run_flow(workspace, chain(TEN, TONE, BOT, CHECKS[0]))
    changed = chain(TEN, TONE | {"name": "Mood", "position": [5, 5]}, BOT | {"id": "other"}, CHECKS[1])
    assert run_flow(workspace, changed).summary()["calls"] == 0


def test_a_slow_cell_holds_up_neither_other_cases_nor_its_own_case(workspace, provider):
    async def reply(body):
        async with asyncio.timeout(30):
            while body["model"] == "a" and "number 0" in str(body) and len(provider.requests) < 39:
                await asyncio.sleep(0.01)
        return hashlib.sha256(str(body).encode()).hexdigest()

    provider.reply = reply
    after = node("After", "prompt", model="mock/after", template="{{prompt}} {{response}}")
    run_flow(workspace, chain(TEN, TWO_BOTS, after))
    asked = [str(request) for request in provider.requests if request["model"] == "after"]
    assert len(provider.requests) == 40 and "number 0" in asked[-1]


def answered_first(*prompts):
    """Cases that are scored at once: those whose prompt names John pass."""
    data = cases(*({"prompt": prompt, "said": prompt} for prompt in prompts), response_column="said")
    return data, node("Check", "contains", expected="John")


@pytest.mark.parametrize(
    ("dropper", "rows"),
    [
        (node("Failed", "filter"), 2),
        (node("Swap", "swap", keep_original=False), 5),
        (node("Wrap", "wrap", templates=["{{prompt}}", "Hi! {{prompt}}"], keep_original=False), 2),
    ],
)
def test_every_verdict_has_a_row_whichever_rows_are_dropped_after_it(workspace, provider, dropper, rows):
    provider.reply = lambda body: "A later answer."
    results = run_flow(workspace, chain(*answered_first("Is John in?", "Are you open?"), dropper, BOT))
    assert len(rows_of(results)) == rows
    with results.open() as run:
        assert [Selection("Check", outcome=outcome).count(run) for outcome in ("pass", "fail")] == [1, 1]
        shown = {(item.texts["prompt"], item.texts["response"]) for item in sample_of(run, "Check", "said")}
        assert shown == {(prompt, prompt) for prompt in ("Is John in?", "Are you open?")}


def test_a_row_with_an_error_stays_visible_though_a_filter_drops_it(workspace, provider):
    provider.reply = lambda body: error(400) if "Why" in prompt_of(body) else None
    where = node("Where", "filter", value="{{prompt}}", compared_with="Where?")
    rows = rows_of(run_flow(workspace, chain(cases("Where?", "When?", "Why?"), BOT, where)))
    assert [(row["prompt"], bool(row["Bot.error"])) for row in rows] == [("Where?", False), ("Why?", True)]


def test_checks_with_texts_of_their_own_need_no_expected_column(workspace, provider):
    checks = [node(text, "equals", expected=text) for text in ("Yes", "No")]
    [row] = rows_of(run_flow(workspace, graph([cases("Hi"), BOT, *checks], "Cases > Bot > Yes", "Bot > No")))
    assert (row["expected"], row["Yes.outcome"], row["No.outcome"]) == (None, "fail", "fail")


def test_the_cost_of_a_verdict_leaves_out_the_targets_after_it(workspace, provider):
    provider.reply = lambda body: "word " * (500 if body["model"] == "later" else 1)
    results = run_flow(workspace, chain(TEN, BOT, CHECKS[0], node("Later", "chat_model", models=["mock/later"])))
    tokens = [row["Bot.tokens"] for row in rows_of(results)]
    with results.open() as run:
        [cost] = costs(run, summarize(run), "Equals")
    assert cost.tokens.value == pytest.approx(sum(tokens) / len(tokens))


def test_a_row_that_went_round_an_extract_has_its_response_scored(workspace):
    data = cases(*({"prompt": "Hi", "said": said} for said in ("Answer: 7", "7")), response_column="said")
    long = node("Long", "filter", value="{{response}}", rule="contains", compared_with="Answer")
    nodes = [data, long, node("Cut", "extract", after="Answer:"), node("Check", "equals", expected="7")]
    rows = rows_of(run_flow(workspace, graph(nodes, "Cases > Long > Cut > Check", "Cases > Check")))
    assert [row["Check.outcome"] for row in rows] == ["pass", "pass"]
