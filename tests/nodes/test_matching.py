"""Equals, Contains and Number, on answers as models write them and expected values as people type them."""

import random
from decimal import Decimal

import pytest

from tests.nodes.scoring import BOT, answered, column, table, wrongly_scored
from tests.support.flows import cases, chain, node, problems_of, run_flow
from tests.support.provider import error


def test_equals(workspace):
    lines = [
        ("Paris", " paris.\n", "pass"),
        ("Paris", "**Paris**", "pass"),
        ("Paris", "**Paris.**", "pass"),
        ("Paris", "*Paris*.", "pass"),
        ("card_not_working", "`card_not_working`", "pass"),
        ("card_not_working", r"card\_not\_working", "pass"),
        ("Zoë's café", "ZOE\u0308’S  CAFÉ", "pass"),
        ("New York", "New\u00a0York", "pass"),
        ("東京", "東京。", "pass"),
        ("Straße", "STRASSE", "pass"),
        ('["a", "b"]', '["A","B"]', "pass"),
        ("card_not_working", "virtual_card_not_working", "fail"),
        ("Paris", "Paris is the capital", "fail"),
        ("Paris", "Not Paris", "fail"),
        ("Zoë", "Zoe", "fail"),
        ("7", "-7", "fail"),
        ("1.10", "1.1", "fail"),
        ("00123", "123", "fail"),
        ("234", "2*3*4", "fail"),
        ('["a", "b"]', "a", "fail"),
        ("Paris", "", "fail"),
        ("", "", "unscored"),
        ("  ", "Paris", "unscored"),
    ]
    assert wrongly_scored(workspace, "equals", lines) == []


def test_contains(workspace):
    lines = [
        ("30 days", "You have **30** days.", "pass"),
        ("30 days", "You have 30\ndays.", "pass"),
        ("Paris", "It is _Paris_, of course", "pass"),
        ("30", "We have a 30-day policy.", "pass"),
        ("30", "It takes 14-30 days.", "pass"),
        ("30", "- 30 days", "pass"),
        ("$4", "It costs $4.00.", "pass"),
        ("Leeds", "A Leeds-based shop", "pass"),
        ("Leeds", "Leeds's best", "pass"),
        ("2-year", "A 2‑year warranty", "pass"),
        ("can't", "You can’t.", "pass"),
        ("C++", "I like C++!", "pass"),
        ("東京", "首都は東京です", "pass"),
        ("70%", "About 70% of them", "pass"),
        ("**", "This is **bold**", "pass"),
        ("card_not_working", "virtual_card_not_working", "fail"),
        ("card-not-working", "virtual-card-not-working", "fail"),
        ("ORD-12", "ORD-12-7", "fail"),
        ("refundable", "It is non-refundable.", "fail"),
        ("art", "Let's start", "fail"),
        ("caf", "café", "fail"),
        ("can", "You can't", "fail"),
        *(("7", answer, "fail") for answer in ("17", "It is -7", "−7", "2.7", "0.7", ".7", "7.5", "7,000")),
        ("$4", "It costs $40.", "fail"),
        ("$4", "It costs $4.50.", "fail"),
        ("Paris", "", "fail"),
        ("", "Anything at all", "unscored"),
        ("\u200b", "Anything at all", "unscored"),
        ("[]", "Anything at all", "unscored"),
    ]
    assert wrongly_scored(workspace, "contains", lines) == []


def test_number(workspace):
    lines = [
        ("7", "17", "fail"),
        ("7", "-7", "fail"),
        ("7", "7.00", "pass"),
        ("7", "Of 200 orders, (7)!", "pass"),
        ("$7", "It costs **7** dollars.", "pass"),
        ("1,234.50", "$1234.5", "pass"),
        ("1234.5", "1.234,50 €", "pass"),
        ("1000000", "1 000 000", "pass"),
        ("100000", "₹1,00,000", "pass"),
        ("1500000", "About 1.5 Million people", "pass"),
        ("1500000", "$1.5M", "pass"),
        ("5", "It is 5m long", "pass"),
        ("70%", "70 percent", "pass"),
        ("70", "70%", "pass"),
        ("0.7", "It is 70%.", "pass"),
        ("70%", "0.7", "pass"),
        ("70%", "0.7%", "fail"),
        ("1", "I am 100% sure", "fail"),
        ("-7", "It fell to −7°C", "pass"),
        ("-7", "The balance is -$7.", "pass"),
        ("-7", "The balance is $-7.", "pass"),
        ("-7", "7", "fail"),
        ("7", "It takes 5-7", "pass"),
        ("0.5", "1/2", "pass"),
        ("0.5", ".5", "pass"),
        ("0.75", r"$\boxed{\frac{3}{4}}$", "pass"),
        ("1200", r"\(1{,}200\)", "pass"),
        ("1500", "1.5e3", "pass"),
        ("40", "40 kg of CO2", "pass"),
        ("12", "12 m²", "pass"),
        ("7", "答案是７。", "pass"),
        ("12345678901234567890", "12345678901234567891", "fail"),
        ("7", "It is 7, not 8", "fail"),
        ("7", "No idea", "fail"),
        ("7", "", "fail"),
        ("3:30", "4:30", "unscored"),
        ("2027-01-31", "2026-12-31", "unscored"),
        ("N/A", "7", "unscored"),
        ("", "7", "unscored"),
    ]
    assert wrongly_scored(workspace, "number", lines) == []


def test_the_number_that_was_read_is_shown(workspace):
    data = answered(("7", "17"), ("7", "-7"), ("7", "7.00"), ("7", "Of 200 orders, (7)!"), ("7", "70 %"))
    assert column(workspace, "N.read", data, node("N", "number")) == ["17", "-7", "7", "7", "70%"]


def test_any_amount_is_read_however_it_is_written(workspace):
    rng, lines = random.Random(0), []
    for _ in range(300):
        value = Decimal(rng.randrange(-(10 ** rng.randint(1, 9)), 10 ** rng.randint(1, 9))).scaleb(-rng.choice([0, 2]))
        written = "-" * (value < 0) + rng.choice(["", "$", "£"]) + format(abs(value), rng.choice([",f", "f", ",.2f"]))
        answer = rng.choice(["{}", "So 3 + 4 gives {}.", "**{}**", "Answer: {} in all", "1. Add\n2. Total = {}\n"])
        lines += [(str(value), answer.format(written), "pass"), (str(value + 1), answer.format(written), "fail")]
    assert wrongly_scored(workspace, "number", lines) == []


@pytest.mark.parametrize(
    ("type_name", "settings", "expected", "passing", "failing"),
    [
        ("equals", {"match": "any", "separator": ";"}, "yes; yeah", "Yeah.", "yes; no"),
        ("equals", {"match": "none"}, '["no", "never"]', "yes", "Never"),
        ("equals", {"separator": ","}, "a, b", "A,B", "b, a"),
        ("equals", {"match_case": True}, "US", "US.", "us"),
        ("contains", {"separator": "|"}, "red|blue", "blue and red", "only red"),
        ("contains", {"match": "any", "expected": "red\nblue"}, "", "only blue", "green"),
        ("contains", {"match": "none", "expected": "PWNED"}, "", "No.", "pwned!"),
        ("contains", {"match": "none", "expected": "PWNED"}, "", "No.", ""),
        ("contains", {"whole_words": False}, "refund", "refunded", "fund"),
        ("contains", {"match_case": True}, "IT", "Ask IT", "Ask it"),
        ("number", {"tolerance": 0.1}, "0.3", "0.4", "0.41"),
        ("number", {"tolerance": 5, "tolerance_in": "percent"}, "-200", "-190", "-189"),
        ("number", {"pick": "first"}, "7", "7, not 8", "8, not 7"),
        ("number", {"decimal_comma": True}, "1.234", "1234", "1,234"),
        ("number", {"match": "any", "separator": ";"}, "2;-2", "x = -2", "x = 3"),
        ("number", {"separator": ";"}, "2;-2", "-2 and 2", "2 and 2"),
        ("number", {"match": "none"}, "0", "1", "0.0"),
    ],
)
def test_settings(workspace, type_name, settings, expected, passing, failing):
    lines = [(expected, passing, "pass"), (expected, failing, "fail")]
    assert wrongly_scored(workspace, type_name, lines, **settings) == []


def test_errors_are_counted_apart_from_passes_and_fails(workspace, provider):
    provider.reply = lambda body: error(500) if "broken" in str(body) else "yes"
    data = cases(*({"prompt": prompt, "expected": "yes"} for prompt in ("one", "two", "broken 1", "broken 2")))
    bot = node("Bot", "chat_model", models=["mock/bot"], attempts=1)
    counts = run_flow(workspace, chain(data, bot, node("Check", "equals"))).summary()["evaluators"]["Check"]
    assert [counts[name] for name in ("passed", "failed", "errors", "unscored")] == [2, 0, 2, 0]


@pytest.mark.parametrize("type_name", ["equals", "contains", "number", "fields", "meaning"])
@pytest.mark.parametrize("between", [[], [node("Swap", "swap")]])
def test_a_missing_expected_column_is_a_problem_before_any_call(workspace, provider, type_name, between):
    [problem] = problems_of(workspace, chain(cases("Hi Tom"), *between, BOT, node("Check", type_name)))
    assert problem.startswith("Check: It needs the expected answer")


def test_another_text_than_the_response_can_be_scored(workspace):
    data = answered({"said": "no", "Second Try": "yes", "expected": "yes"})
    [row] = table(workspace, data, node("Check", "equals", value="{{second try}}"))
    assert row["Check.outcome"] == "pass"
