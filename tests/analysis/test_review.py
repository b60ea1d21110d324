"""Checking an evaluator against labels."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from proofboard.engine import load
from proofboard.engine.analysis.review.columns import label_columns
from proofboard.engine.analysis.review.examples import add_example
from proofboard.engine.analysis.review.review import Review, sample_of
from proofboard.engine.errors import UserError
from tests.analysis.runs import answer_with, answered, bot, judge, judge_with, numbered, right, run_of, wrap
from tests.support.flows import cases, chain, run_flow

LABELS = Path(__file__).parents[1] / "fixtures/format-1/labels"


def reviewing(workspace, run, evaluator="Right", target="answer"):
    return Review(workspace, run, evaluator, target), sample_of(run, evaluator, target)


def number_of(item):
    return int(item.texts["prompt"].split()[0][1:])


def test_kappa_and_the_table_are_scikit_learns(workspace):
    random = np.random.default_rng(0)
    verdicts = random.random(120) < 0.7
    labels = np.where(random.random(120) < 0.8, verdicts, ~verdicts)
    with answered(workspace, verdicts.tolist(), label=lambda n: str(labels[n])) as run:
        review = Review(workspace, run, "Right", "answer")
        assert label_columns(run, review.evaluator)[:2] == ["Cases.label", "Cases.answer"]
        found = review.assess_column("Cases.label")
    assert found.agreement.kappa == pytest.approx(cohen_kappa_score(verdicts, labels))
    table = [[found.agreement.table[verdict, label] for label in (False, True)] for verdict in (False, True)]
    assert table == confusion_matrix(verdicts, labels).tolist()
    assert len(found.disagreements) == (verdicts != labels).sum()
    assert found.corrected.value == pytest.approx(labels.mean())


def test_on_a_scale_the_rank_correlation_is_scipys(workspace, provider):
    random = np.random.default_rng(0)
    scores = random.integers(1, 6, 40)
    labels = (scores + random.integers(-2, 3, 40)).clip(1, 5)
    judge_with(provider, lambda n: int(scores[n]))
    with answered(workspace, ["fine"] * 40, judge(scale="range"), label=lambda n: str(labels[n])) as run:
        review, sample = reviewing(workspace, run, "Polite")
        assert (review.scale, review.pass_mark) == ([1, 2, 3, 4, 5], 4)
        for item in sample:
            review.give(item, float(labels[number_of(item)]))
        for found in (review.assess_column("Cases.label"), review.assess_labels(sample)):
            assert found.agreement.rank_correlation == pytest.approx(spearmanr(scores, labels).statistic)
            assert found.agreement.kappa == pytest.approx(cohen_kappa_score(scores >= 4, labels >= 4))


def test_scores_on_another_scale_than_the_evaluators_get_a_pass_mark_of_their_own(workspace):
    with answered(workspace, [n >= 3 for n in range(5)], stars=lambda n: str(n + 1)) as run:
        review = Review(workspace, run, "Right", "answer")
        found = review.assess_column("Cases.stars")
        assert (found.pass_mark, found.agreement.kappa) == (4, 1)
        assert len(review.assess_column("Cases.stars", pass_mark=2).disagreements) == 2


def test_kappa_is_not_given_where_all_rows_have_one_outcome(workspace):
    with answered(workspace, [True] * 5, label=lambda n: "pass" if n else "") as run:
        agreement = Review(workspace, run, "Right", "answer").assess_column("Cases.label").agreement
    assert (agreement.rows, agreement.kappa, agreement.kappa_in_words) == (4, None, "needs both outcomes")


@pytest.mark.parametrize(("values", "message"), [(["yes", "maybe"], "holds “maybe”"), (["yes", "3"], "mixes scores")])
def test_a_column_that_holds_no_labels_is_refused(workspace, values, message):
    with answered(workspace, [True, True], label=values.__getitem__) as run, pytest.raises(UserError, match=message):
        Review(workspace, run, "Right", "answer").assess_column("Cases.label")


def test_the_sample_is_random_has_each_case_once_before_any_twice_and_hides_the_verdict(workspace, provider):
    answer_with(provider, lambda n, *_: n < 20)
    with run_of(workspace, cases(*numbered(40)), wrap("a"), bot(), right()) as run:
        _, sample = reviewing(workspace, run, target="mock/a")
    first = [number_of(item) for item in sample[:40]]
    assert len(sample) == 80
    assert sorted(first) == list(range(40))
    assert 4 < sum(n < 20 for n in first[:20]) < 16
    assert {heading for item in sample for heading in item.texts} == {"prompt", "response", "expected"}


def test_the_corrected_rate_allows_for_a_lenient_evaluator(workspace):
    with answered(workspace, [n < 180 for n in range(200)]) as run:
        review, sample = reviewing(workspace, run)
        for item in sample[:60]:
            review.give(item, number_of(item) < 100)
        found = review.assess_labels(sample)
    assert found.corrected.low < 0.5 < found.corrected.high < found.rate.low


def test_a_skip_is_no_label_and_undo_takes_back_the_last(workspace):
    with answered(workspace, [True] * 5) as run:
        review, sample = reviewing(workspace, run)
        for item, label in zip(sample, (True, None, False), strict=False):
            review.give(item, label)
        assert review.assess_labels(sample).agreement.table == {(True, True): 1, (True, False): 1}
        review.take_back(sample)
        assert review.assess_labels(sample).agreement.table == {(True, True): 1}


def test_labels_survive_a_replay_where_the_answer_is_unchanged(workspace, provider):
    answer_with(provider, lambda *_: True)
    first = run_flow(workspace, chain(cases(*numbered(10)), bot(), right()))
    with first.open() as run:
        review, sample = reviewing(workspace, run, target="mock/a")
        for item in sample:
            review.give(item, True)
    with first.replay(edit=(sample[4].row, "Bot.response", "another answer")).open() as run:
        review, later = reviewing(workspace, run, target="mock/a")
        found = review.assess_labels(later)
    assert (found.agreement.rows, found.sampled) == (9, 4)
    assert "no longer a random sample" in found.notes()[0]


def test_an_example_reaches_the_judge_and_leaves_the_agreement(workspace, provider):
    judge_with(provider, lambda _: "yes")
    with answered(workspace, [f"answer {n}" for n in range(10)], judge()) as run:
        review, sample = reviewing(workspace, run, "Polite")
        for place, item in enumerate(sample):
            review.give(item, place != 2)
        assert [one.row for one in review.assess_labels(sample).disagreements] == [sample[2].row]
        for _ in range(2):
            add_example(run, review.evaluator, sample[2].example, False)
        found = review.assess_labels(sample)
        assert (found.agreement.rows, found.examples, found.disagreements, found.sampled) == (9, 1, [], 10)
    with load(workspace.flows / "flow.json").run().open() as run:
        review, later = reviewing(workspace, run, "Polite")
        found = review.assess_labels(later)
        assert len(run.flow.node("Polite").settings["examples"]) == 1
    assert (found.agreement.rows, found.examples, found.sampled) == (9, 1, 7)
    assert [sample[2].texts["response"] in json.dumps(body) for body in provider.requests[10:]] == [True] * 10


def test_labels_in_format_1_open(workspace):
    shutil.copytree(LABELS, workspace.home / "labels")
    with answered(workspace, [True, True, False, False]) as run:
        review, sample = reviewing(workspace, run)
        assert review.assess_labels(sample).agreement.table == {(True, True): 1, (True, False): 1, (False, False): 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"format": 2, "labels": []}', "newer Proofboard"), ('{"format": 1, "la', "cannot be read")],
)
def test_labels_that_are_newer_or_damaged_are_refused_and_left_untouched(workspace, content, message):
    with answered(workspace, [True]) as run:
        review, sample = reviewing(workspace, run)
        review.labels.path.write_text(content, encoding="utf-8")
        for action in (lambda: review.assess_labels(sample), lambda: review.give(sample[0], True), review.labels.clear):
            with pytest.raises(UserError, match=message):
                action()
    assert review.labels.path.read_text(encoding="utf-8") == content
