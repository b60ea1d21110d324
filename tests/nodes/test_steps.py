"""Prompt, Extract and Filter."""

import json

import pytest

from proofboard.engine import load
from tests.nodes.scoring import answered, column, sent_to, table
from tests.support.command import json_of
from tests.support.flows import cases, chain, node, problems_of, rows_of, run_flow, save
from tests.support.provider import error, prompt_of
from tests.support.tables import REAL_FILES, needs_real_files


def prompt(name="P", **settings):
    return node(name, "prompt", **{"model": "mock/a", "template": "Go: {{prompt}}"} | settings)


def test_a_prompt_reads_every_earlier_one_and_the_last_is_scored(workspace, provider):
    provider.reply = lambda body: f"({prompt_of(body)})"
    steps = [prompt("Joke"), prompt("Why", template="{{Joke.text}}?"), prompt(template="{{Joke.text}} {{Why.text}}")]
    [row] = table(workspace, cases("cats"), *steps, node("Check", "equals", expected="x"))
    assert row["P.text"].lower() == row["Check.compared"] == "((go: cats) ((go: cats)?))"


def test_typed_fields_become_columns_and_a_misfit_is_asked_for_again_with_the_reason(workspace, provider):
    types = {"city": "text", "seats": "whole_number", "price": "number", "paid": "yes_no", "stops": "list"}
    fields = [*({"name": name, "type": kind} for name, kind in types.items()), {"name": "mood", "choices": "Glad, Sad"}]
    provider.script = [
        '{"city": "Oslo", "seats": 2.5, "price": 1, "paid": "maybe", "mood": "odd"}',
        '{"city": "Oslo", "seats": 2, "price": 1,234, "paid": true, "stops": [], "mood": "sad"}',
        'Here: {"City": "Oslo", "seats": "2", "price": -1.5, "paid": False, "stops": ["A"], "mood": "sad"}',
    ]
    [row] = table(workspace, cases("Hi"), prompt(fields=fields))
    assert [row[f"P.{field['name']}"] for field in fields] == ["Oslo", 2, -1.5, "no", '["A"]', "Sad"]
    complaint = sent_to(provider, "a")[1]
    assert all(
        words in complaint for words in ("“seats” must be a whole", "“paid” must", "“stops” is missing", '"Glad"')
    )


@pytest.mark.parametrize(
    ("settings", "script", "told"),
    [
        ({"until": "contains", "check": "cat"}, ["A catalogue", "A cat"], "must contain “cat”"),
        ({"until": "short_enough", "most_words": 2}, ["A fat cat", "A cat"], "has 3 words"),
        (
            {"until": "judge_says_yes", "check": "Funny?", "judge_model": "mock/judge"},
            ["A dog", json.dumps({"reason": "Dull.", "verdict": "no"}), "A cat", "Verdict: yes"],
            "Dull.",
        ),
    ],
)
def test_a_prompt_repeats_until_its_check_passes(workspace, provider, settings, script, told):
    provider.script = list(script)
    [row] = table(workspace, cases("Hi"), prompt(**settings))
    assert (row["P.text"], row["P.rounds"]) == ("A cat", 2)
    assert told in sent_to(provider, "a")[1]


def test_repeating_is_bounded(workspace, provider):
    [row] = table(workspace, cases("Hi"), prompt(until="contains", check="cat", rounds=4))
    assert "in 4 rounds" in row["P.error"] and len(provider.requests) == 4


@pytest.mark.parametrize(
    ("settings", "values"),
    [
        (
            {"after": "the answer is"},
            {
                "The answer is no. Wait, THE ANSWER\nIS yes.": "yes.",
                "So the answer is: **yes**.": "yes.",
                "**The answer is:** yes": "yes",
                "The answer is **yes**, surely": "yes, surely",
                "The answer is 2**3 or 2 ** 3": "2**3 or 2 ** 3",
                "The answer isn't clear": "",
            },
        ),
        ({"after": "Answer:", "first_line": True}, {"**Answer**:\n-7\nBecause 1 - 8": "-7", "Answer:B": "B"}),
        ({"pattern": "yes or no"}, {"**No**, but yes later": "No", "Nobody knows": ""}),
        ({"after": "####"}, {"3 + 4\n#### 7": "7"}),
        ({"pattern": r"ORD-(\d+)"}, {"See ORD-007 and ORD-8": "007", "None": ""}),
        (
            {"json_path": "items[0].name"},
            {'Sure: {"items": [{"name": "Zoë"}]}': "Zoë", '{"items": [{"name": 0}]}': "0", '{"items": [': ""},
        ),
        ({"json_path": "first name", "pattern": r"\w+"}, {'```json\n{"First Name": "Al B"}\n```': "Al"}),
    ],
)
def test_extract(workspace, settings, values):
    assert column(workspace, "X.value", answered(*values), node("X", "extract", **settings)) == list(values.values())


@pytest.mark.parametrize("check", [node("C", "equals"), node("C", "number"), node("C", "contains", match="none")])
def test_no_answer_to_extract_is_a_fail_and_not_an_error(workspace, check):
    assert column(workspace, "C.outcome", answered(("7", "7")), node("X", "extract", after="Answer:"), check) == [
        "fail"
    ]


@needs_real_files
@pytest.mark.parametrize(
    ("way", "steps", "rate"), [("direct", [], 0.728), ("cot", [node("X", "extract", after="the answer is")], 0.976)]
)
def test_big_bench_hard_scores_as_published(workspace, way, steps, rate):
    data = node("Cases", "dataset", response_column="prediction", expected_column="target")
    flow = save(workspace, chain(data, *steps, node("Right", "equals")))
    summary = json_of("run", flow, "--data", REAL_FILES / f"bbh/sports_understanding_{way}.json")
    assert summary["evaluators"]["Right"]["rate"] == pytest.approx(rate)


@pytest.mark.parametrize(
    ("rule", "other", "kept"),
    [
        ("is", "$7", ["$7"]),
        ("is_not", "-2", ["$7", "1,234.50", ""]),
        ("contains", "7", ["$7"]),
        ("does_not_contain", "2", ["$7", "1,234.50", "-2", ""]),
        ("is_at_least", "7", ["$7", "1,234.50"]),
        ("is_at_most", "0", ["-2"]),
        ("is_blank", "", [""]),
        ("is_not_blank", "", ["$7", "1,234.50", "-2"]),
    ],
)
def test_filter(workspace, rule, other, kept):
    data = cases(*({"prompt": "Hi", "sum": amount} for amount in ("$7", "1,234.50", "-2", "")))
    assert (
        column(workspace, "Cases.sum", data, node("F", "filter", value="{{sum}}", rule=rule, compared_with=other))
        == kept
    )


def test_a_filter_finds_a_score_as_it_is_shown(workspace, provider):
    provider.reply = lambda body: "Verdict: 4"
    judge = node("J", "judge", model="mock/judge", criterion="Good?", scale="range")
    assert column(
        workspace, "F.kept", answered("x"), judge, node("F", "filter", value="{{score}}", compared_with=4)
    ) == ["yes"]


def test_a_filter_says_when_a_column_of_the_data_hides_the_outcome(workspace):
    flow = chain(answered({"said": "a", "expected": "a", "Outcome": "won"}), node("C", "equals"), node("F", "filter"))
    [warning] = load(save(workspace, flow), home=workspace.home).plan().warnings
    assert "{{C.outcome}}" in warning.message


def test_only_failures_go_on_and_every_score_still_counts(workspace, provider):
    data = answered(("a", "a"), ("a", "b"))
    results = run_flow(
        workspace, chain(data, node("C", "equals"), node("F", "filter"), prompt(template="{{response}}"))
    )
    assert sent_to(provider, "a") == ["b"]
    assert (results.summary()["evaluators"]["C"]["rate"], len(rows_of(results))) == (0.5, 2)


def test_a_row_that_a_filter_cannot_place_stays_visible_as_an_error(workspace, provider):
    provider.reply = lambda body: error(400)
    judge = node("J", "judge", model="mock/judge", criterion="Good?")
    assert column(workspace, "C.outcome", answered(("a", "a")), judge, node("F", "filter"), node("C", "equals")) == [
        "error"
    ]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (node("S", "extract"), "does not say what to take"),
        (node("S", "extract", json_path="a[["), "cannot be read"),
        (node("S", "filter", value="topic"), "names no column"),
        (node("S", "filter", value="{{response}}", rule="is_at_least"), "not a number"),
        (prompt(fields=[{"name": "text"}]), "Two of its columns"),
        (prompt(fields=[{"type": "number"}]), "no name"),
    ],
)
def test_a_step_that_cannot_work_is_a_problem(workspace, provider, step, words):
    [problem] = problems_of(workspace, chain(answered("x"), step))
    assert words in problem
