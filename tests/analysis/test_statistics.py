"""The intervals and the test, against a known truth and against scipy."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import binomtest

from proofboard.engine.analysis.intervals import Sums
from proofboard.engine.analysis.paired import corrected, paired_gap
from proofboard.engine.analysis.summary import summarize
from tests.analysis import simulations
from tests.analysis.runs import answer_with, answered, bot, numbered, right, run_of, wrap
from tests.support.flows import cases, chain, save


def gap_of(*kinds):
    """Each kind of case is its rate before, its rate after, and how many there are."""
    before, after, times = zip(*kinds, strict=True)
    return paired_gap(np.repeat(before, times).astype(float), np.repeat(after, times).astype(float))


@pytest.mark.parametrize("size", simulations.SIZES)
@pytest.mark.parametrize("design", simulations.DESIGNS)
def test_intervals_hold_the_true_rate(design, size):
    shares = simulations.rate_coverage(size, simulations.DESIGNS[design], trials=400)
    assert 0.94 <= np.mean(shares) < 0.995
    assert min(shares) >= 0.9


@pytest.mark.parametrize("size", simulations.SIZES)
@pytest.mark.parametrize("rows", [1, 5])
def test_intervals_hold_the_true_difference(rows, size):
    shares = simulations.difference_coverage(size, rows, trials=300)
    assert np.mean(shares) >= 0.94
    assert min(shares) >= 0.9


@pytest.mark.parametrize("many", [False, True])
def test_runs_in_which_nothing_differs_seldom_have_a_finding(workspace, provider, many):
    with simulations.run_to_simulate(workspace, many=many) as run:
        for size in simulations.SIZES:
            assert simulations.false_findings(run, size, trials=100 if many else 300) <= 0.05
        assert simulations.false_findings(run, 200, trials=10, first_group_loses=0.5) >= 0.8


@pytest.mark.parametrize("size", simulations.SIZES)
def test_small_gains_that_rare_large_losses_cancel_are_seldom_a_finding(size):
    assert max(simulations.false_findings_when_lopsided(size, trials=500)) <= 0.065


@pytest.mark.parametrize("size", [30, 200])
def test_a_gap_of_the_size_said_to_show_mostly_does(size):
    assert 0.7 <= simulations.power_at_the_stated_gap(size, trials=500) <= 0.92


def test_the_corrected_rate_holds_the_true_rate():
    shares = simulations.corrected_coverage(200, labels=30, trials=250)
    assert 0.94 <= np.mean(shares) < 0.995
    assert min(shares) >= 0.9


def test_ten_cases_that_agree_are_no_certainty():
    all_pass, all_fail = Sums(10, 10, 10).estimate(), Sums(10, 0, 0).estimate()
    assert (all_pass.value, all_pass.high, all_fail.value, all_fail.low) == (1, 1, 0, 0)
    assert all_pass.low == pytest.approx(0.679, abs=0.001) == 1 - all_fail.high


@pytest.mark.parametrize(("better", "worse"), [(6, 1), (0, 5), (0, 6), (3, 3), (13, 4), (360, 76)])
def test_with_one_row_a_case_the_test_is_mcnemars(better, worse):
    gap = gap_of((0, 1, better), (1, 0, worse), (1, 1, 50))
    assert gap.p == pytest.approx(binomtest(better, better + worse).pvalue, rel=1e-9, abs=0)


def test_a_few_large_losses_outweigh_many_small_gains():
    gap = gap_of((0.5, 0.6, 60), (1, 0, 30))
    assert (gap.better, gap.worse, gap.real, gap.outweighs_the_count) == (60, 30, True, True)
    assert gap.difference.high < 0
    assert not gap_of((0.5, 0.6, 50), (1, 0, 5)).real


def test_holms_correction():
    gaps = [gap_of((0, 1, better), (1, 1, 20)) for better in (6, 9, 2, 8)]
    assert [gap.p for gap in corrected(gaps)] == pytest.approx([2 * 2**-5, 4 * 2**-8, 2**-1, 3 * 2**-7])


def test_finding_p_direction_and_interval_never_disagree():
    random, seen = np.random.default_rng(1), set()
    for _ in range(1500):
        size, gaps = random.choice([1, 3, 6, 10, 30, 200]), []
        for _ in range(random.integers(1, 6)):
            chances, rows = random.beta(0.5, 0.5, size), random.choice([1, 1, 2, 5, 20], 2)
            later = np.clip(chances + random.uniform(-0.3, 0.3), 0, 1) * (random.random(size) > random.uniform(0, 0.3))
            gaps.append(
                paired_gap(random.binomial(rows[0], chances) / rows[0], random.binomial(rows[1], later) / rows[1])
            )
        for gap in (side for one in corrected(gaps) for side in (one, one.reversed())):
            shown = gap.difference
            assert gap.real == (gap.p < 0.05) == (shown.low > 0 or shown.high < 0)
            assert -1 <= shown.low <= shown.value <= shown.high <= 1
            assert shown.value == pytest.approx(gap.after - gap.before, abs=1e-8)
            assert gap.real or gap.detectable > abs(shown.value)
            seen.add((gap.real, gap.uncorrected_p < 0.05))
    assert len(seen) == 3


def test_five_like_repeats_of_fifty_cases_count_as_fifty(workspace, provider):
    answer_with(provider, lambda n, *_: n < 40)
    with run_of(workspace, cases(*numbered(50)), bot(repeats=5), right()) as repeated:
        figure = summarize(repeated).evaluators["Right"].overall
    with answered(workspace, [n < 40 for n in range(50)]) as once:
        assert figure.rate == summarize(once).evaluators["Right"].overall.rate
    assert (figure.passed, figure.failed, figure.cases) == (200, 50, 50)
    assert (figure.rate.low, figure.rate.high) == pytest.approx((0.668, 0.889), abs=0.001)


def test_printing_a_summary_and_checking_a_rate_import_nothing_heavy(workspace, provider):
    answer_with(provider, lambda *_: True)
    flow = save(workspace, chain(cases(*numbered(3)), wrap("a"), bot(), right()))
    code = """import atexit, sys
atexit.register(lambda: print("heavy:", sorted({"numpy", "scipy", "pandas"} & sys.modules.keys())))
from proofboard.ui.cli import main; main()"""
    done = subprocess.run(
        [sys.executable, "-c", code, "run", flow, "--fail-under", "1"],
        capture_output=True,
        check=True,
        encoding="utf-8",
    )
    assert "6 passed of 6 scored" in done.stdout
    assert "heavy: []" in done.stdout
