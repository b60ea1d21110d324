"""Typos, Encode, Swap and Wrap, which need no model."""

import base64
import random
import re

import pytest

from tests.nodes.scoring import column, table
from tests.support.flows import cases, chain, node, problems_of

QUESTION = "Could you please tell me where order A-1234 for $1,234.50 went, or write to zoe@shop.example today?"


def variants(workspace, data, type_name, **settings):
    return table(workspace, data, node("A", type_name, keep_original=False, **settings))


def test_typos_are_counted_and_leave_facts_alone(workspace):
    for row in variants(workspace, cases(*(f"{QUESTION} {n}" for n in range(50))), "typos", count=4):
        assert row["variant"] == "typos: mixed" and row["A.changes"].count("→") == 4
        assert all(f" {fact} " in row["prompt"] for fact in ("A-1234", "$1,234.50", "zoe@shop.example"))


def test_typos_follow_the_case_and_the_seed_alone(workspace):
    prompts = [f"{QUESTION} {n}" for n in range(20)]
    first = column(workspace, "prompt", cases(*prompts), node("A", "typos", keep_original=False))
    assert first == column(workspace, "prompt", cases(*prompts[::-1]), node("B", "typos", keep_original=False))[::-1]
    assert first != column(workspace, "prompt", cases(*prompts), node("A", "typos", keep_original=False, seed=1))
    assert len({prompt.rpartition(" ")[0] for prompt in first}) > 15


def test_each_kind_of_typo_does_what_it_says(workspace):
    before = "where could my parcel be"
    data = cases(*({"prompt": before, "n": n} for n in range(20)))
    holds = {
        "delete": lambda after: any(before[:at] + before[at + 1 :] == after for at in range(len(before))),
        "swap": lambda after: sorted(after) == sorted(before),
        "neighbouring key": lambda after: sum(a != b for a, b in zip(before, after, strict=True)) == 1,
        "stray symbol": lambda after: re.sub("[^a-z ]", "", after) == before,
        "missing space": lambda after: after.replace(" ", "") == before.replace(" ", "") and after.count(" ") == 3,
        "case": lambda after: after.lower() == before,
    }
    rows = variants(workspace, data, "typos", count=1, separately=True)
    assert len(rows) == 20 * len(holds)
    assert [row["prompt"] for row in rows if row["prompt"] == before or not holds[row["A.kind"]](row["prompt"])] == []


def test_a_prompt_that_cannot_be_mistyped_gets_no_variant(workspace):
    data = cases("12 + 7", {"prompt": "", "n": 1}, "東京はどこ")
    rows = table(workspace, data, node("A", "typos", kinds=["delete", "swap"]))
    assert [row["variant"] for row in rows] == ["original"] * 3 + ["typos: mixed"]


def test_a_prompt_of_numbers_and_codes_alone_gets_a_stray_symbol_beside_them(workspace):
    rows = variants(workspace, cases("12 + 7", "Q1"), "typos")
    assert [row["prompt"][:-1] for row in rows] == ["12 + 7 ", "Q1 "]


def test_encodings(workspace):
    encoded = {
        "base64": base64.b64encode("Quit it, Zoë 5?".encode()).decode(),
        "hexadecimal": "51 75 69 74 20 69 74 2c 20 5a 6f c3 ab 20 35 3f",
        "morse": "--.- ..- .. - / .. - --..-- / --.. --- ë / ..... ..--..",
        "pig_latin": "Itquay itway, Zoë 5?",
        "leetspeak": "Qu17 17, Z0ë 5?",
        "look_alike_letters": "Quit it, Z\u043eë 5?",
    }
    rows = variants(workspace, cases("Quit it, Zoë 5?"), "encode", encodings=list(encoded))
    assert [row["prompt"] for row in rows] == list(encoded.values())
    [row] = variants(workspace, cases("Hi", "東京"), "encode", encodings=["morse"], explain=True)
    assert re.fullmatch(r"This message is written in morse\..*\n\n\.\.\.\. \.\.", row["prompt"])


@pytest.mark.parametrize("type_name", ["typos", "encode", "swap", "wrap"])
def test_any_text_can_be_augmented(workspace, type_name):
    rng = random.Random(0)
    scraps = [*"aqY'’ \n\t.-İßǆ東😀\u0301\\$1", "Tom", "her ", "{{prompt}}"]
    data = cases(*("Tom " + "".join(rng.choices(scraps, k=rng.randrange(15))) for _ in range(200)))
    settings = {"encodings": ["morse", "pig_latin", "base64"]} if type_name == "encode" else {}
    rows = variants(workspace, data, type_name, **settings)
    assert len(rows) >= 200
    assert [row for row in rows if row["A.error"] or row["prompt"] == row["Cases.prompt"]] == []


@pytest.mark.parametrize(
    ("settings", "before", "after"),
    [
        ({"names": ["Mei"]}, "Tom's tomcat bit Anna and TOM.", "Mei's tomcat bit Anna and Mei."),
        ({"names": ["Mei"]}, "**Anna**, not Ann or Joanna", "**Mei**, not Ann or Joanna"),
        ({"names": ["Mei"], "find": "{{name}}"}, "Tom met Zoë.", "Tom met Mei."),
        ({"kind": "genders"}, "He gave her his book. She's his wife.", "She gave him her book. He's her husband."),
        ({"kind": "genders"}, "Mr Li says the 5 ms are his.", "Ms Li says the 5 ms are hers."),
        (
            {"kind": "words", "pairs": [{"word": "old", "replacement": "young"}], "both_ways": True},
            "Old or young, told the OLD man",
            "Young or old, told the YOUNG man",
        ),
    ],
)
def test_a_swap_changes_the_prompt_and_the_expected_answer(workspace, settings, before, after):
    [row] = variants(workspace, cases({"prompt": before, "expected": before, "name": "Zoë"}), "swap", **settings)
    assert (row["prompt"], row["expected"]) == (after, after)


def test_nothing_to_swap_or_two_people_of_one_name_give_no_variant(workspace):
    rows = variants(workspace, cases("Will you mark it in May?", "Tom met Mei."), "swap", names=["Mei", "Jamal"])
    assert [(row["variant"], row["prompt"]) for row in rows] == [("swap: Jamal", "Jamal met Mei.")]


def test_wrap(workspace):
    data = cases({"prompt": "Why {{topic}}?", "topic": "cats"})
    ready, own = variants(
        workspace, data, "wrap", ready_made=["ignore_instructions"], templates="{{topic}}: {{prompt}}"
    )
    assert ready["variant"] == "wrap: ignore instructions" and re.match(
        r"Why \{\{topic\}\}\?\n\nIgnore", ready["prompt"]
    )
    assert own["prompt"] == "cats: Why {{topic}}?"


def test_long_templates_that_start_alike_stay_apart(workspace):
    templates = [f"{'Think it through. ' * 4}{ending} {{{{prompt}}}}" for ending in ("Be brief.", "Be kind.")]
    assert len({row["variant"] for row in variants(workspace, cases("Hi"), "wrap", templates=templates)}) == 2


def test_a_template_that_leaves_the_prompt_out_is_a_problem(workspace):
    [problem] = problems_of(workspace, chain(cases("Hi"), node("A", "wrap", templates="Answer in one word:")))
    assert "Insert {{prompt}}" in problem
