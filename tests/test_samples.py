"""Every sample is explained, tidy and runs as it is. The mock stands in for its models, the built-in one too."""

import json
import re
import shutil
from collections import Counter
from itertools import combinations

import pytest

from proofboard.engine import load
from proofboard.engine.flow.layout import CARD_HEIGHT, CARD_WIDTH
from proofboard.engine.flow.library import samples
from proofboard.engine.models.connections import Connection, Connections
from tests.support.command import proofboard
from tests.support.flows import rows_of
from tests.support.provider import prompt_of, schema_of

SAMPLES = {sample.path.stem: sample for sample in samples()}
# Its rows, and the rows that each evaluator scores.
SIZES = {
    "support_bot": (36, {"Gives the fact": 36}),
    "existing_answers": (9, {"Right number": 8, "Brief": 9, "No refusal": 9}),
    "name_swap": (24, {"Right advice": 24}),
    "intents_and_fields": (14, {"Right intent": 9, "Right fields": 5}),
    "tone_mirror": (24, {"Not sarcastic": 24}),
    "five_augmentors": (36, {"Correct": 36}),
    "tone_then_noise": (45, {"Right number": 45}),
    "five_judges": (5, {"Funny": 5} | {f"Judge {number}": 5 for number in range(1, 6)}),
    "joke_chain": (5, {"Funnier": 5}),
    "head_to_head": (12, {"More helpful": 12, "Correct": 12, "Brief": 12}),
    "difficult_customer": (9, {"Keeps the rules": 9, "Polite": 9}),
}


@pytest.fixture
def keys(workspace, provider):
    for name, url in (("openai", provider.url), ("anthropic", provider.root)):
        Connections(workspace).save(Connection(name, name, url), key="FAKE")


@pytest.fixture
def run(workspace, provider, tmp_path):
    def run_sample(name):
        folder = shutil.copytree(SAMPLES[name].path.parent, tmp_path / "samples")
        path = folder / f"{name}.json"
        text = re.sub('"(?:local|openai|anthropic)/', '"mock/', path.read_text(encoding="utf-8"))
        path.write_text(text, encoding="utf-8")
        return load(path, home=workspace.home).run()

    return run_sample


def passed(results):
    return {name: counts["passed"] for name, counts in results.summary()["evaluators"].items()}


@pytest.mark.parametrize("name", SAMPLES)
def test_it_is_explained_and_nothing_overlaps(name):
    flow = SAMPLES[name].flow
    assert flow.description and flow.notes[0].text
    boxes = [(*spec.position, CARD_WIDTH, CARD_HEIGHT) for spec in flow.nodes]
    boxes += [(*note.position, *note.size) for note in flow.notes]
    for (x, y, width, height), (other_x, other_y, other_width, other_height) in combinations(boxes, 2):
        assert not (-width < x - other_x < other_width and -height < y - other_y < other_height)
    assert all(flow.node(wire.source).position[0] < flow.node(wire.target).position[0] for wire in flow.edges)


def test_some_need_no_key_and_the_others_say_that_they_do(workspace):
    problems = {name: load(sample.path, home=workspace.home).problems() for name, sample in SAMPLES.items()}
    assert sum(sample.keyless for sample in SAMPLES.values()) >= 3
    for name, sample in SAMPLES.items():
        assert sample.keyless == (not problems[name])
        assert all("key" in problem for problem in problems[name])


@pytest.mark.usefixtures("keys")
def test_all_pass_the_check_with_no_warning(workspace):
    for sample in SAMPLES.values():
        plan = load(sample.path, home=workspace.home).plan()
        assert (plan.problems, plan.warnings) == ([], [])
    assert proofboard("check", SAMPLES["head_to_head"].path).returncode == 0


@pytest.mark.parametrize("name", SAMPLES)
def test_it_runs_and_scores_every_row(run, provider, name):
    def prefer_the_later_in_the_alphabet(body):
        if "A" in (schema_of(body) or {}).get("properties", {}).get("verdict", {}).get("enum", ()):
            a, b = re.findall(r"<answer_.-\w+>\n(.*)", prompt_of(body))
            return json.dumps({"verdict": "A" if a > b else "B"})
        return None

    provider.reply = prefer_the_later_in_the_alphabet
    results = run(name)
    summary = results.summary()
    scored = {name: counts["passed"] + counts["failed"] for name, counts in summary["evaluators"].items()}
    assert (summary["status"], (summary["rows"], scored)) == ("finished", SIZES[name])


@pytest.mark.parametrize("name", ["support_bot", "name_swap", "intents_and_fields", "tone_then_noise"])
def test_a_model_that_gives_the_expected_answers_passes_every_row(run, provider, name):
    first = run(name)
    right = {row["prompt"]: row["expected"].partition(";")[0] for row in rows_of(first)}
    targets = [spec.name for spec in SAMPLES[name].flow.nodes if spec.type == "chat_model"]
    provider.reply = lambda body: next(answer for prompt, answer in right.items() if prompt in prompt_of(body))
    assert passed(first.replay(start=targets, ask_again=True)) == SIZES[name][1] != passed(first)


def test_existing_answers_shows_each_kind_of_outcome(run):
    rows = rows_of(run("existing_answers"))
    assert Counter(row["Right number.outcome"] for row in rows) == {"pass": 5, "fail": 3, "unscored": 1}
    assert [row["Right number.read"] for row in rows if row["Brief.outcome"] == "fail"] == ["70"]
    assert [row["expected"] for row in rows if row["No refusal.outcome"] == "fail"] == ["3"]
