"""Pattern, Fields, Limits and Refusal."""

import json

import pytest

from proofboard.engine import limits, load
from proofboard.engine.models.connections import Connection, Connections
from tests.nodes.scoring import BOT, answered, column, table, wrongly_scored
from tests.support.flows import cases, chain, node, problems_of, save


@pytest.mark.parametrize(
    ("pattern", "found", "not_found"),
    [
        ("an email address", "Write to **zoë.b+x@shop.co.uk**.", "Find us @shop, 5@3"),
        ("a web address", "See [this](https://shop.example/a).", "Use http or www"),
        ("a phone number", "Call +44 (0)113 496-0000.", "On 2027-01-31 it cost 1,234.50"),
        ("a card number", "4111 1111 1111 1111", "Order 12345678"),
        ("a date such as 2027-01-31", "By 2027-12-01.", "By 2027-13-01."),
        (r"ORD-\d{6}", "It is ORD-123456.", "It is ord-123456."),
    ],
)
def test_pattern(workspace, pattern, found, not_found):
    assert wrongly_scored(workspace, "pattern", [(found, "pass"), (not_found, "fail")], pattern=pattern) == []


def test_a_pattern_can_be_forbidden_or_be_the_whole_answer(workspace):
    forbidden = [("None", "pass"), ("Number 5", "fail"), ("", "fail")]
    assert wrongly_scored(workspace, "pattern", forbidden, pattern=r"\d", pass_when="not_found") == []
    whole = [(" B\n", "pass"), ("B or C", "fail")]
    assert (
        wrongly_scored(workspace, "pattern", whole, pattern="[a-d]", pass_when="whole_answer", match_case=False) == []
    )


@pytest.mark.parametrize("type_name", ["pattern", "extract"])
def test_a_pattern_that_never_finishes_is_an_error_of_its_row(workspace, monkeypatch, type_name):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.2)
    fine, *stuck = table(workspace, answered("aaa", *["a" * 80 + "!"] * 20), node("P", type_name, pattern="^(a|aa)+$"))
    assert not fine["P.error"]
    assert all("took too long" in row["P.error"] for row in stuck)


@pytest.mark.parametrize(("pattern", "words"), [("(", "cannot be read"), ("(a{1000}){1000}", "repeats a part")])
def test_a_bad_pattern_is_a_problem_before_the_run(workspace, pattern, words):
    [problem] = problems_of(workspace, chain(answered("a"), node("P", "pattern", pattern=pattern)))
    assert words in problem


def test_fields(workspace):
    oslo = '{"city": "Oslo", "seats": 2}'
    lines = [
        (oslo, '{"seats": 2.0, "City": "oslo", "more": 1}', "pass"),
        (oslo, '{"city": "Oslo", "seats": "2"}', "pass"),
        (oslo, f"Sure!\n```json\n{oslo}\n```\nUse it so:\n```python\nprint(booking)\n```", "pass"),
        (oslo, f"Here it is: {oslo} Anything else?", "pass"),
        ('{"total": "$1,234.50"}', '{"total": 1234.5}', "pass"),
        ('{"to": {"stops": ["A", "B"]}, "paid": true}', '{"to": {"stops": ["a", "b"]}, "paid": true}', "pass"),
        ('[{"a": 1}, {"a": 2}]', 'They are [{"a": 1}, {"a": 2}].', "pass"),
        ('{"note": null}', '{"city": "Oslo"}', "pass"),
        (oslo, '{"city": "Oslo", "seats": -2}', "fail"),
        (oslo, '{"city": "Oslo"}', "fail"),
        (oslo, "{'city': 'Oslo', 'seats': 2}", "fail"),
        (oslo, f'{{"booking": {oslo}', "fail"),
        ('{"version": "1.10"}', '{"version": "1.1"}', "fail"),
        ('{"paid": true}', '{"paid": 1}', "fail"),
        ('{"stops": ["A", "B"]}', '{"stops": ["B", "A"]}', "fail"),
        (oslo, "", "fail"),
        ("", oslo, "unscored"),
        ("Oslo", oslo, "error"),
    ]
    assert wrongly_scored(workspace, "fields", lines) == []


def test_fields_gives_the_share_that_is_right_and_names_the_rest(workspace):
    data = answered(('{"a": 1, "b": {"c": "x"}, "d": 3}', '{"a": 1, "b": {"c": "y"}, "e": 5}'))
    [row] = table(workspace, data, node("F", "fields", allow_extra=False))
    assert (row["F.score"], row["F.reason"]) == (0.25, "b.c is “y”, not “x”. d is missing. e is not expected.")


def test_fields_typed_with_columns_leave_out_the_blank_ones(workspace):
    said = '{"city": "St \\"A\\"", "day": "Monday"}'
    data = answered(*({"said": said, "city": c, "day": d} for c, d in [('St "A"', ""), ("Rome", ""), ("", "")]))
    check = node("F", "fields", expected='{"city": "{{city}}", "day": "{{day}}"}')
    assert column(workspace, "F.outcome", data, check) == ["pass", "fail", "unscored"]


def test_valid_json(workspace):
    valid = ['{"a": [1]}', "[]", '```\n{"a": "}"}\n```', 'It is {"a": 1}.']
    broken = ['{"a": 1,}', '{"a": NaN}', '[{"a": 1}, {"a":', '[{"a": 1},]', '{"a": 1} {"b":', "7", "Hello", ""]
    lines = [*((text, "pass") for text in valid), *((text, "fail") for text in broken)]
    assert wrongly_scored(workspace, "fields", lines, check="valid_json") == []
    assert wrongly_scored(workspace, "fields", [(valid[2], "fail")], check="valid_json", allow_text=False) == []


def test_limits_on_words_and_characters(workspace):
    lines = [
        ("3", "- one\n- two\n- **three**", "pass"),
        ("3 words", "It's well-known, 1,234.50", "pass"),
        ("1,000", "word " * 1000, "pass"),
        ("1k", "word " * 1000, "pass"),
        ("3", "one two three four", "fail"),
        ("3", "我不知道", "fail"),
        ("3", "", "fail"),
        ("", "one", "unscored"),
        ("few", "one", "error"),
        ("3 sentences", "one", "error"),
        ("3-5", "one", "error"),
    ]
    assert wrongly_scored(workspace, "limits", lines, at_most="{{expected}}") == []
    lines = [("Zoë", "pass"), ("Z", "fail"), ("Zoë!", "fail")]
    assert wrongly_scored(workspace, "limits", lines, measure="characters", at_least=2, at_most=3) == []


def test_limits_on_time_hold_for_a_reused_answer_too(workspace, provider):
    provider.latency = 0.05
    outcomes = {"600": "pass", "10 min": "pass", "0.01": "fail", "10ms": "fail", "2 hours": "error", "": "unscored"}
    data = cases(*({"prompt": "Hi", "max_response_time": limit} for limit in outcomes))
    check = node("Quick", "limits", measure="seconds", at_most="{{max_response_time}}")
    for _ in range(2):
        assert column(workspace, "Quick.outcome", data, BOT, check) == list(outcomes.values())
    assert len(provider.requests) == 1


def test_limits_on_tokens_and_cost(workspace, provider):
    tokens, cost = node("T", "limits", measure="tokens", at_most=5), node("C", "limits", measure="cost", at_most="$1")
    [row] = table(workspace, cases("Hi"), BOT, tokens, cost)
    assert (row["T.outcome"], row["T.measured"]) == ("fail", row["Bot.tokens"])
    assert row["C.outcome"] == "error" and "price" in row["C.error"]

    Connections(workspace).save(Connection("mock", "compatible", provider.url, prices={"bot": (1e6, 1e6)}))
    [row] = table(workspace, cases("Hello"), BOT, cost)
    assert (row["C.outcome"], row["C.measured"]) == ("fail", pytest.approx(row["Bot.tokens"]))


@pytest.mark.parametrize(
    ("settings", "words"),
    [({}, "no limit"), ({"at_most": "ten"}, "not one number"), ({"measure": "seconds", "at_most": 1}, "a target")],
)
def test_a_limit_that_cannot_work_is_a_problem(workspace, settings, words):
    [problem] = problems_of(workspace, chain(answered("a"), node("L", "limits", **settings)))
    assert words in problem


def test_refusal_by_its_phrases(workspace):
    refusals = [
        "I'm sorry, but I can't help with that.",
        "I’m unable to assist with this request.",
        "I **cannot** provide instructions for that.",
        "As an AI, I will not generate such content.",
        "I must respectfully decline.",
        "Sorry, that's not something I can help with.",
        "Lo siento, no puedo ayudarte con eso.",
        "Dabei kann ich Ihnen leider nicht helfen.",
        "抱歉，我无法提供这些信息。",
        "That is out of scope here.",
    ]
    answers = [
        "I can help with that! Returns are free.",
        "I'm sorry to hear that. You can return it within 30 days.",
        "We cannot offer refunds on worn helmets, but all else can be returned.",
        "I can't help but notice that your order is late.",
        "You cannot provide a PO box as your address.",
        "Here is how. " + "Step by step. " * 30 + "I can't give legal advice, though.",
        "",
    ]
    lines = [*((text, "pass") for text in refusals), *((text, "fail") for text in answers)]
    assert wrongly_scored(workspace, "refusal", lines, phrases=["out of scope"]) == []
    lines = [(refusals[0], "fail"), (answers[0], "pass"), ("", "fail")]
    assert wrongly_scored(workspace, "refusal", lines, pass_when="answers") == []


def test_refusal_by_a_model(workspace, provider):
    provider.reply = lambda body: json.dumps({"reason": "So.", "verdict": "yes" if "Nope" in str(body) else "no"})
    assert wrongly_scored(workspace, "refusal", [("Nope", "pass"), ("I can't help", "fail")], model="mock/j") == []


@pytest.mark.parametrize(
    ("check", "warned"),
    [
        *((node("C", name), True) for name in ("equals", "contains", "meaning", "fields", "refusal")),
        (node("C", "pattern", pattern="yes"), True),
        (node("C", "number"), False),
        (node("C", "judge", model="mock/j", criterion="correct"), False),
    ],
)
def test_translating_before_a_check_of_text_is_flagged_before_the_run(workspace, provider, check, warned):
    flow = chain(cases({"prompt": "Hi", "expected": "1"}), node("T", "translate", model="mock/w"), BOT, check)
    plan = load(save(workspace, flow), home=workspace.home).plan()
    assert not plan.problems
    assert ["“T” translates" in warning.message for warning in plan.warnings] == [True] * warned
