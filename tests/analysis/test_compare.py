"""Two runs side by side, and the gates."""

import pytest

from proofboard.engine.analysis.compare import compare_runs, previous_run
from proofboard.engine.analysis.gates import missed_baseline, missed_gates
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.analysis.summary import summarize
from proofboard.engine.errors import UserError
from tests.analysis.runs import ERROR, answer_with, answered, bot, numbered, right, run_of, selected, wrap
from tests.support.command import json_of, proofboard
from tests.support.flows import cases, chain, node, run_flow, save
from tests.support.tables import REAL_FILES, needs_real_files

TWENTY = cases(*numbered(20))


def compared(before, after, **options):
    with before, after:
        return compare_runs(before, after, **options)


def counts(change):
    return change.better, change.worse, change.same, change.only_before, change.only_after


@pytest.fixture
def models(provider):
    """Model `pN` passes the first N cases."""
    answer_with(provider, lambda n, _, model: n < int(model[1:]))


def test_rows_pair_up_when_the_model_is_swapped(workspace, models):
    with (
        run_of(workspace, TWENTY, bot("p18"), right()) as before,
        run_of(workspace, TWENTY, bot("p8"), right()) as after,
    ):
        comparison = compare_runs(before, after)
        change = comparison.evaluators["Right"].targets["mock/p8"]
        prompts = [{row["id"]: row["prompt"] for row in selected(run, Selection())} for run in (before, after)]
    assert [(prompts[0][old], prompts[1][new]) for old, new in change.worse_rows] == [
        (f"q{n}", f"q{n}") for n in range(8, 18)
    ]
    assert (comparison.targets, change.verdict) == ({"mock/p18": "mock/p8"}, "worse")
    assert change.sentence() == (
        "It went from 90% to 40% (−50 points, likely −70 to −21). That is more than chance would explain."
    )
    assert list(map(str, comparison.changes)) == ["Bot: “Models” changed from “mock/p18” to “mock/p8”."]


def test_rows_pair_up_when_a_node_is_added_and_others_are_renamed(workspace, models):
    before = run_of(workspace, TWENTY, bot("p18"), right())
    comparison = compared(before, run_of(workspace, TWENTY, wrap("a"), bot("p16", name="New"), right("Correct")))
    assert counts(comparison.evaluators["Correct"].overall) == (0, 2, 18, 0, 20)
    assert {"Wrap: added.", "Correct: renamed from “Right”."} <= set(map(str, comparison.changes))


def test_rows_pair_up_when_the_data_is_reordered(workspace, models):
    before = run_of(workspace, TWENTY, bot("p10"), right())
    comparison = compared(before, run_of(workspace, cases(*numbered(20)[::-1]), bot("p10"), right(), use_cache=False))
    change = comparison.evaluators["Right"].overall
    assert (counts(change), change.verdict, comparison.changes) == ((0, 0, 20, 0, 0), "same outcomes", [])


def test_rows_that_do_not_pair_up_are_counted(workspace, models):
    before = run_of(workspace, TWENTY, bot("p10"), right())
    comparison = compared(before, run_of(workspace, cases(*numbered(23)[5:]), bot("p11"), right()))
    assert comparison.evaluators["Right"].overall.counts() == (
        "0 rows worse, 1 better, 14 the same, 5 only in the earlier run, 3 only in the later run"
    )


def test_two_swapped_targets_pair_only_as_the_user_says(workspace, models):
    with (
        run_of(workspace, TWENTY, bot("p20", "p5"), right()) as before,
        run_of(workspace, TWENTY, bot("p6", "p19"), right()) as after,
    ):
        unclear = compare_runs(before, after)
        assert unclear.evaluators["Right"].overall.verdict == "nothing to compare"
        assert "Say which pair up" in missed_baseline(unclear, 1)[0]
        said = compare_runs(before, after, {"mock/p20": "mock/p19"})
        assert {t: counts(c)[:2] for t, c in said.evaluators["Right"].targets.items()} == {
            "mock/p6": (1, 0),
            "mock/p19": (0, 1),
        }
        with pytest.raises(UserError, match="no target “mock/x”"):
            compare_runs(before, after, {"mock/x": "mock/p19"})


@pytest.mark.parametrize("replayed", [False, True])
def test_reused_answers_are_not_asked_again_and_never_no_change(workspace, models, replayed):
    flow = chain(TWENTY, bot("p10"), right())
    first = run_flow(workspace, flow)
    second = first.replay(start="Right") if replayed else run_flow(workspace, flow)
    comparison = compared(first.open(), second.open())
    change = comparison.evaluators["Right"].overall
    assert (change.verdict, change.not_asked_again) == ("not asked again", 20)
    assert "was not asked again" in missed_baseline(comparison, 0)[0]
    assert previous_run(workspace, max(first.id, second.id)) == min(first.id, second.id)


def test_reused_ties_in_a_contest_are_not_asked_again(workspace, provider):
    nodes = TWENTY, bot("a", "b"), node("Best", "pairwise", model="mock/judge", criterion="Which is kinder?")
    with run_of(workspace, *nodes) as before, run_of(workspace, *nodes) as after:
        assert summarize(after).evaluators["Best"].overall.ties
        assert compare_runs(before, after).headline() == "Of 2 rates, 2 had no new answers."


def test_partly_reused_answers_are_pointed_out(workspace, models):
    changed = cases(*numbered(20, id=lambda n: f"c{n}"), id_column="id")
    reworded = cases(
        *numbered(20, id=lambda n: f"c{n}", prompt=lambda n: f"q{n}" + " please" * (n < 5)), id_column="id"
    )
    comparison = compared(*(run_of(workspace, data, bot("p10"), right()) for data in (changed, reworded)))
    change = comparison.evaluators["Right"].overall
    assert (change.verdict, change.not_asked_again) == ("partly not asked again", 15)
    assert "reused answers could not have changed" in change.sentence()


def test_a_changed_evaluator_is_pointed_out(workspace):
    before = answered(workspace, ["yes", "YES"])
    comparison = compared(before, answered(workspace, ["yes", "YES"], node("Right", "equals", expected="no")))
    assert comparison.notes()[0].startswith("Right itself was changed")


def test_what_is_chance_among_many_comparisons_has_an_interval_and_a_p_to_match(workspace):
    def run(answers):
        return answered(workspace, answers, right("One"), right("Two"))

    [result, _] = compared(run([True] * 30), run([n >= 6 for n in range(30)])).as_json()["evaluators"].values()
    assert result["uncorrected_p"] < 0.05 < result["p"]
    assert (result["verdict"], result["high"]) == ("could be chance", 0)


@pytest.mark.parametrize(("errors", "could_change"), [(1, False), (8, True)])
def test_a_comparison_says_when_errors_could_change_it(workspace, provider, errors, could_change):
    answer_with(provider, lambda n, _, model: model == "a" or n >= errors or ERROR)
    comparison = compared(*(run_of(workspace, TWENTY, bot(model), right()) for model in "ab"))
    change = comparison.evaluators["Right"].overall
    assert (change.errors, change.same) == (errors, 20 - errors)
    assert change.sentence().endswith("could change this.") == could_change


def test_fail_under_holds_each_target_to_the_rate(workspace, models):
    with run_of(workspace, TWENTY, bot("p20", "p14"), right()) as run:
        summary = summarize(run)
    assert missed_gates(summary, 0.7) == []
    assert missed_gates(summary, 0.8) == ["Right for mock/p14 is at 70.0%, under 80.0% (14 passed of 20 scored)."]


def test_fail_under_is_missed_where_nothing_was_scored(workspace, models):
    with answered(workspace, [None, None]) as blank, run_of(workspace, TWENTY, bot("p20")) as unchecked:
        assert "scored no row" in missed_gates(summarize(blank), 0)[0]
        assert "no evaluator" in missed_gates(summarize(unchecked), 0)[0]


def test_the_baseline_allows_each_target_exactly_the_drop_given(workspace, models):
    before = run_of(workspace, TWENTY, bot("p18", "p2"), right())
    comparison = compared(
        before, run_of(workspace, TWENTY, bot("p16", "p20"), right()), targets={"mock/p18": "mock/p16"}
    )
    assert missed_baseline(comparison, 0.1) == []
    [missed] = missed_baseline(comparison, 0.095)
    assert missed.startswith("Right for mock/p16 dropped from 90.0% to 80.0%, by more than the 9.5 points allowed")


@pytest.mark.parametrize("failing", [0, 20], ids=["a case in both runs", "a new case"])
def test_an_error_never_lets_a_gate_pass(workspace, provider, failing):
    answer_with(provider, lambda n, _, model: ERROR if (n, model) == (failing, "b") else True)
    with (
        run_of(workspace, TWENTY, bot("a"), right()) as before,
        run_of(workspace, cases(*numbered(21)), bot("b"), right()) as after,
    ):
        assert "error" in missed_gates(summarize(after), 0)[0]
        assert "error" in missed_baseline(compare_runs(before, after), 1)[0]


def test_a_fallback_that_hides_errors_does_not_let_the_baseline_pass(workspace, provider):
    answer_with(provider, lambda *_: True)
    nodes = TWENTY, bot("a", fallback_models=["mock/b"]), right()
    before = run_of(workspace, *nodes)
    answer_with(provider, lambda n, _, model: model == "b" or n == 0 or ERROR)
    comparison = compared(before, run_of(workspace, *nodes, use_cache=False))
    assert counts(comparison.evaluators["Right"].targets["mock/a"]) == (0, 0, 1, 19, 0)
    [missed] = missed_baseline(comparison, 0)
    assert missed.startswith("“mock/b (fallback for mock/a)” gave some answers")


def test_passes_that_turn_unscored_do_not_let_the_baseline_pass(workspace):
    comparison = compared(answered(workspace, [True] * 4), answered(workspace, [True, None, None, None]))
    [missed] = missed_baseline(comparison, 0.1)
    assert missed.startswith("Right for answer no longer scores 3 rows that passed in the baseline.")


def test_the_command_line_asks_a_cached_target_again_for_a_baseline(workspace, provider):
    answer_with(provider, lambda *_: True)
    flow = chain(TWENTY, bot(), right())
    good = run_flow(workspace, flow).id
    answer_with(provider, lambda n, *_: n >= 3)
    done = proofboard("run", save(workspace, flow), "--baseline", good, "--allowed-drop", "10%")
    assert done.returncode == 1
    assert "dropped from 100.0% to 85.0%" in done.stderr


@needs_real_files
def test_gsm8k_from_finetuning_to_verification(workspace):
    def run(model):
        columns = {
            "prompt_column": "question",
            "expected_column": "ground_truth",
            "response_column": f"{model}.solution",
        }
        (workspace.flows / "data.jsonl").write_bytes((REAL_FILES / "gsm8k/example_model_solutions.jsonl").read_bytes())
        return run_flow(
            workspace, chain(node("Cases", "dataset", file="data.jsonl", **columns), node("Right", "number"))
        ).id

    found = json_of("compare", run("175b_finetuning"), run("175b_verification"))["evaluators"]["Right"]
    assert (found["better"], found["worse"], found["same"]) == (360, 76, 883)
    assert 0 < found["low"] < found["difference"] == pytest.approx(284 / 1319)
