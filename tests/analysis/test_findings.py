"""Figures and sentences on runs whose every verdict is known."""

from collections import Counter
from itertools import count

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from proofboard.engine.analysis import breakdowns
from proofboard.engine.analysis.confusion import confusion
from proofboard.engine.analysis.effects import contrasts_of, example_pairs
from proofboard.engine.analysis.findings import findings
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.analysis.summary import summarize
from proofboard.engine.analysis.wording import apart
from proofboard.engine.errors import UserError
from tests.analysis.runs import ERROR, answer_with, answered, bot, numbered, right, run_of, selected, variant, wrap
from tests.support.flows import cases, chain, node, run_flow
from tests.support.provider import Say

ERRORS_MATTER = "The rows that ended in an error could change this."


def of_kind(run, kind):
    return [finding for finding in findings(run) if finding.kind == kind]


def test_a_variant_that_breaks_cases_is_named_and_opens_their_rows(workspace, provider):
    def decide(n, words, _):
        return {"angry": 14 <= n < 48, "polite": 1 <= n < 46}[words[0]] if words else n < 46

    answer_with(provider, decide)
    with run_of(workspace, cases(*numbered(50)), wrap("angry", "polite"), bot(), right()) as run:
        broke, rate, chance = findings(run)
        assert broke.text == f"“{variant('angry')}” lowers Right from 92% to 68% (14 cases broke, 2 improved)."
        assert [row["prompt"] for row in selected(run, broke.selection)] == [f"q{n} angry" for n in range(14)]
        prompts = {row["id"]: row["prompt"] for row in selected(run, Selection())}
        assert [tuple(map(prompts.get, pair)) for pair in example_pairs(run, broke.selection, 1)] == [
            ("q0", "q0 angry")
        ]
    assert rate.text.startswith("Right: the pass rate is 83% (likely ")
    assert rate.text.endswith("over 50 cases in 3 variants; 125 passed of 150 scored.")
    assert chance.text == (
        f"No other variant clearly changes Right. The drop, from 92% to 90% under “{variant('polite')}” (1 case broke, "
        "0 improved), could be chance: with 50 cases, only gaps of about 21 points or more show reliably."
    )


def test_a_chained_variant_blames_only_the_change_that_did_it(workspace, provider):
    answer_with(provider, lambda n, words, _: "angry" not in words or n >= 15)
    with run_of(workspace, cases(*numbered(20)), wrap("angry"), wrap("typo", name="Second"), bot(), right()) as run:
        blamed = {effect.cause for effect in contrasts_of(run).effects if effect.gap.real}
    assert blamed == {variant("angry")}


def test_targets_have_rates_of_their_own_and_only_a_real_gap_names_a_winner(workspace, provider):
    answer_with(provider, lambda n, _, model: n < {"a": 28, "b": 26, "c": 10}[model])
    with run_of(workspace, cases(*numbered(30)), bot("a", "b", "c"), right()) as run:
        [winner], rates, [chance] = (of_kind(run, kind) for kind in ("targets", "rate", "chance"))
    assert winner.text == "mock/a beats mock/c on Right, 93% to 33% (better on 18 cases, worse on 0)."
    assert [rate.text.partition(" (")[0] for rate in rates] == [
        f"Right for mock/{name}: the pass rate is {rate}%" for name, rate in (("a", 93), ("b", 87), ("c", 33))
    ]
    assert chance.text.startswith("On Right, the gap between mock/a (93%) and mock/b (87%) could be chance: with 30")


def test_a_drop_against_the_count_of_cases_says_why(workspace, provider):
    asked = Counter()

    def decide(n, words, _):
        asked[n, *words] += 1
        return (n >= 16) if words else (n < 16 or asked[n,] > 1)

    answer_with(provider, decide)
    with run_of(workspace, cases(*numbered(34)), wrap("angry"), bot(repeats=5), right()) as run:
        [broke], [unstable] = of_kind(run, "broke"), of_kind(run, "unstable")
        assert len(selected(run, unstable.selection)) == 18 * 5
        assert contrasts_of(run).effects[0].flips_by_itself.value == pytest.approx(18 / 34 * 0.4)
    assert broke.text.endswith("from 89% to 53% (16 cases broke, 18 improved; the losses were larger).")
    assert unstable.text == "Right varies between repeats of the same prompt: 18 of 34 cases both pass and fail."


@pytest.mark.parametrize(
    ("broken", "errors", "kind", "could_change"),
    [(20, 1, "broke", False), (0, 1, "chance", False), (0, 8, "chance", True), (5, 1, "chance", True)],
)
def test_a_finding_says_when_errors_could_change_it(workspace, provider, broken, errors, kind, could_change):
    answer_with(provider, lambda n, words, _: not words or (ERROR if n >= 30 - errors else n >= broken))
    with run_of(workspace, cases(*numbered(30)), wrap("angry"), bot(), right()) as run:
        [finding] = of_kind(run, kind)
    assert finding.text.endswith(ERRORS_MATTER) == could_change


def test_errors_in_the_baseline_could_undo_a_real_drop(workspace, provider):
    answer_with(provider, lambda n, words, _: n >= 6 if words else ERROR if n >= 27 else True)
    with run_of(workspace, cases(*numbered(30)), wrap("angry"), bot(), right()) as run:
        assert of_kind(run, "broke")[0].text.endswith(f"(6 cases broke, 0 improved). {ERRORS_MATTER}")


def test_two_passes_and_two_errors_are_never_a_bare_hundred_percent(workspace, provider):
    answer_with(provider, lambda n, *_: n < 2 or ERROR)
    with run_of(workspace, cases(*numbered(4)), bot(), right()) as run:
        errors, rate = findings(run)
        assert len(selected(run, errors.selection)) == 2
    assert errors.text.startswith("2 of 4 rows ended in an error.")
    assert rate.text.endswith(
        "2 passed of 2 scored, 2 errors. Errors could change this: with them, 50% to 100% of the rows pass."
    )


def test_responses_that_the_token_cap_ended_are_pointed_out(workspace, provider):
    answer_with(provider, lambda n, *_: n > 1 or "long")
    whole = provider.reply
    provider.reply = lambda body: Say("Well", finish="length") if whole(body) == "long" else whole(body)
    with run_of(workspace, cases(*numbered(5)), bot(), right()) as run:
        [finding] = of_kind(run, "cut off")
        assert [row["prompt"] for row in selected(run, finding.selection)] == ["q0", "q1"]
    assert finding.text.startswith("Bot reached its token cap in 2 rows")


def test_rows_that_were_left_out_are_counted(workspace):
    dry = node("Dry", "filter", value="{{prompt}}", rule="does_not_contain", compared_with="rains")
    flow = chain(cases("He left.", "It rains.", "It snows."), node("Swap", "swap", kind="genders"), dry)
    with run_flow(workspace, flow).open() as run:
        assert summarize(run).rows == 3
        assert [finding.text for finding in of_kind(run, "left out")] == [
            "Swap changed nothing in 2 prompts, so its variants leave those out.",
            "Dry dropped 1 row, which no node after it saw.",
        ]


def test_a_rate_is_the_mean_of_the_cases_own_rates(workspace, provider):
    answer_with(provider, lambda n, words, _: n == 0 or (ERROR if words else False))
    with run_of(workspace, cases(*numbered(2)), wrap("a", "b"), bot(), right()) as run:
        figure = summarize(run).evaluators["Right"].overall
    assert (figure.passed, figure.failed, figure.errors, figure.rate.value) == (3, 1, 2, 0.5)


def test_a_cell_that_later_rows_inherit_counts_once(workspace, provider):
    rows = [row | {"answer": "yes"} for row in numbered(4)]
    with run_of(workspace, cases(*rows, response_column="answer"), right(), wrap("a", "b"), bot()) as run:
        summary = summarize(run)
    assert (summary.rows, summary.evaluators["Right"].overall.passed) == (12, 4)


def test_a_large_runs_saved_summary_follows_a_resume(workspace, provider):
    tries = count()
    answer_with(provider, lambda n, *_: ERROR if next(tries) == 0 else True)
    flow = chain(cases(*numbered(10)), bot(), wrap(*range(200)))
    results = run_flow(workspace, flow)
    first = results.summary()
    assert first == results.summary()
    assert first["rows"] >= 2000 > first["errors"] > 0
    assert results.resume().summary()["errors"] == 0


def test_rates_that_differ_never_read_the_same():
    assert apart(0.7141, 0.7138) == ("71.41%", "71.38%")
    assert apart(0.5, 0.5) == ("50%", "50%")


def test_rates_by_a_column_open_their_rows(workspace):
    with answered(workspace, [n % 2 == 0 or n < 4 for n in range(12)], topic=lambda n: "ab"[n % 2]) as run:
        assert "Cases.topic" in breakdowns.data_columns(run)
        figures = breakdowns.rates_by(run, "Right", "Cases.topic")
        assert [(f.selection.value, f.passed, len(selected(run, f.selection))) for f in figures] == [
            ("a", 6, 6),
            ("b", 2, 6),
        ]
        with pytest.raises(UserError, match=r"no column “Cases\.topik”.*Cases\.topic"):
            breakdowns.rates_by(run, "Right", "Cases.topik")


def test_a_column_with_too_many_values_to_chart_is_refused(workspace):
    with answered(workspace, [True] * 301) as run, pytest.raises(UserError, match="more than 300 different values"):
        breakdowns.rates_by(run, "Right", "prompt")


def test_each_target_has_its_own_mean_tokens_and_no_price_where_none_is_known(workspace, provider):
    answer_with(provider, lambda n, _, model: ERROR if n == 0 else "word " * (n if model == "a" else 100))
    with run_of(workspace, cases(*numbered(6)), bot("a", "b"), right()) as run:
        costs = breakdowns.costs(run, summarize(run), "Right")
        rows = [row for row in selected(run, Selection()) if row["Bot.tokens"] is not None]
    tokens = [np.mean([row["Bot.tokens"] for row in rows if row["target"] == f"mock/{model}"]) for model in "ab"]
    assert [cost.tokens.value for cost in costs] == pytest.approx(tokens)
    assert tokens[0] < tokens[1]
    assert [cost.price for cost in costs] == [None, None]


def test_the_confusion_matrix_is_scikit_learns(workspace):
    random, names = np.random.default_rng(0), ["billing", "card", "refund", "travel"]
    truth = random.choice(names, 200).tolist()
    said = [name if random.random() < 0.6 else str(random.choice([*names, "no idea"])) for name in truth]
    rows = [{"prompt": f"q{n}", "expected": truth[n], "answer": said[n]} for n in range(200)]
    with run_of(workspace, cases(*rows, response_column="answer"), right()) as run:
        found = confusion(run, "Right")
        assert all(len(selected(run, found.rows(*cell))) == rows for cell, rows in found.cells.items())
    matrix = [[found.cells.get((name, answer), 0) for answer in (*names, None)] for name in names]
    assert matrix == confusion_matrix(truth, said, labels=[*names, "no idea"])[:4].tolist()
    precision, recall, _, support = precision_recall_fscore_support(truth, said, labels=names)
    assert [one.precision.value for one in found.classes] == pytest.approx(precision)
    assert [one.recall.value for one in found.classes] == pytest.approx(recall)
    assert [one.rows for one in found.classes] == support.tolist()
