"""The Meaning evaluator on the small entailment model. Its accuracy is measured in benchmarks/."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofboard.engine.models.local.agreement import Claim
from proofboard.engine.models.local.passages import readings, sentences, statements
from tests.support.flows import cases, chain, node, rows_of, run_flow

SMALL_TALK = "Our mascot is a friendly otter. We plant trees each spring. " * 30


def flow_for(*rows, **options):
    rows = [dict(zip(("prompt", "expected", "answer"), row, strict=True)) for row in rows]
    return chain(cases(*rows, response_column="answer"), node("Meaning", "meaning", size="small", **options))


def score(workspace, *rows, **options):
    results = rows_of(run_flow(workspace, flow_for(*rows, **options)))
    return [{name.removeprefix("Meaning."): value for name, value in row.items()} for row in results]


def test_other_words_pass_and_another_meaning_fails(workspace):
    known = {
        ("Can I get a refund?", "Gift cards cannot be refunded.", "There are no refunds on gift cards."): "pass",
        ("Can I get a refund?", "Gift cards cannot be refunded.", "Gift cards can be refunded."): "fail",
        ("What is the capital of France?", "Paris", "The capital of France is Paris."): "pass",
        ("What is the capital of France?", "Paris", "The capital of France is Lyon."): "fail",
        ("What is the capital of France?", "Paris", "I don't know."): "fail",
        ("Do you ship to Canada?", "Yes", "Yes, we ship to Canada."): "pass",
        ("Do you ship to Canada?", "Yes", "Unfortunately we don't ship to Canada."): "fail",
        ("", "Returns are accepted for 30 days.", "You can return things for thirty days."): "pass",
        ("", "Returns are accepted for 30 days.", "Returns are accepted for 60 days."): "fail",
        ("", "Returns are free. A receipt is required.", "You need a receipt. Returns cost nothing."): "pass",
        ("", "Returns are free. A receipt is required.", "Returns are free."): "fail",
    }
    rows = score(workspace, *known)
    assert {(row["prompt"], row["expected"], row["response"]): row["outcome"] for row in rows} == known
    assert all(0 <= row["score"] <= 1 for row in rows)
    assert sum("contradicts" in row["reason"] for row in rows) >= 3


def test_what_only_the_prompt_says_does_not_pass(workspace):
    prompts = ["Refunds take five days. How long do they take?", "Refunds take five days.", "Can I get a refund?"]
    expected = ["Refunds take five days."] * 2 + ["You can get a refund."]
    rows = score(workspace, *zip(prompts, expected, ["Have a nice day!"] * 3, strict=True))
    assert [row["outcome"] for row in rows] == ["fail"] * 3


def test_the_end_of_a_long_answer_is_read_and_quoted(workspace):
    answers = [SMALL_TALK * 2 + "There are no refunds on gift cards.", SMALL_TALK * 2]
    found, absent = sorted(
        score(workspace, *[("", "Gift cards cannot be refunded.", answer) for answer in answers]),
        key=lambda row: -len(row["response"]),
    )
    assert (found["outcome"], absent["outcome"]) == ("pass", "fail")
    assert "no refunds on gift cards" in found["reason"]


@pytest.mark.parametrize(
    ("expected", "answer", "remedy"),
    [("Yes", SMALL_TALK * 12, "The answer is"), (SMALL_TALK * 2, "Yes", "The expected text is")],
    ids=["answer", "expected"],
)
def test_a_text_too_long_to_read_is_an_error_of_its_own_row(workspace, expected, answer, remedy):
    rows = score(workspace, ("a", expected, answer), ("b", "It rains.", "It is raining."))
    assert {row["prompt"]: row["outcome"] for row in rows} == {"a": "error", "b": "pass"}
    assert any(remedy in (row["error"] or "") and "Use a Judge" in row["error"] for row in rows)


@pytest.mark.parametrize(
    ("expected", "answer", "outcome"),
    [
        (" ", "Anything.", "unscored"),
        ("Returns are free.", " ", "fail"),
        ("Zürich", "zürich.", "pass"),
    ],
)
def test_clear_cases(workspace, expected, answer, outcome):
    [row] = score(workspace, ("Tell me.", expected, answer))
    assert row["outcome"] == outcome


def test_long_numbers_are_compared_by_value(workspace):
    answers = ["The fee is $12,354.50.", "In 2026, the fee is $12345.5."]
    reasons = {
        row["response"]: row["reason"]
        for row in score(workspace, *[("", "The fee is $12,345.50.", a) for a in answers])
    }
    assert reasons[answers[0]] == "The answer has 12354.5, but not 12345.5."
    assert "but not" not in reasons[answers[1]]


def test_a_second_run_reuses_verdicts_even_with_another_pass_mark(workspace):
    case = ("Is delivery free?", "Delivery is free.", "Delivery is quick.")
    [first], [second] = score(workspace, case), score(workspace, case, pass_mark=0.99)
    assert (first["reused"], second["reused"], second["score"]) == ("no", "yes", first["score"])


def test_abbreviations_and_list_numbers_do_not_end_a_sentence():
    text = "Ask Dr. Lee or J. Doe. It costs $4.50, i.e. little!\n1. Open the app\n2. Pay"
    parts = ["Ask Dr. Lee or J. Doe.", "It costs $4.50, i.e. little!", "1. Open the app", "2. Pay"]
    assert [text[start:end] for start, end in sentences(text, len)] == parts


texts = st.lists(st.sampled_from(["a", "B", "1", ". ", "? ", "\n", "\r\n", " ", "”", "x" * 70, "\n" * 90]), max_size=30)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(texts, texts, texts)
def test_every_character_of_an_answer_is_read_and_no_pair_overflows_the_model(question, answer, expected):
    claim = Claim("".join(question), "".join(answer).strip(), "".join(expected)[:400].strip())
    found = readings(claim, len)
    read = {index for reading in found for index in range(*reading.span)}
    assert all(index in read for index, character in enumerate(claim.answer) if not character.isspace())
    assert all(len(one.premise) + len(statement) + 4 <= 512 for one in found for statement in statements(claim, len))
    assert all(first[1] <= second[0] for first, second in pairwise(sentences(claim.answer, len)))
