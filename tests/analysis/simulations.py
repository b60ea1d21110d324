"""Seeded simulations with a known truth. `python -m tests.analysis.simulations` prints docs/statistics.md's figures."""

import sqlite3
import tempfile
from pathlib import Path

import numpy as np

from proofboard.engine.analysis.figures import Tally
from proofboard.engine.analysis.findings import findings
from proofboard.engine.analysis.groups import FAIL, PASS
from proofboard.engine.analysis.paired import paired_gap
from proofboard.engine.analysis.review.agreement import Judgement, corrected_rate
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.workspace import Workspace
from tests.analysis.runs import bot, numbered, right, run_of, wrap
from tests.support.flows import cases
from tests.support.provider import Provider

RATES = np.linspace(0.05, 0.95, 19)
SIZES = (10, 30, 200)
DESIGNS = {
    "One row a case": (1, 1, 1, 1),
    "5 repeats, all alike": (1, 5, 1, 1),
    "4 variants × 3 repeats, strongly correlated": (4, 3, 0.6, 0.5),
    "4 variants × 3 repeats, weakly correlated": (4, 3, 0.1, 0.2),
}
"""Variants, repeats, the correlation within a case, and the further one within a variant."""


def _around(random, means, correlation):
    """Chances with these means, such that two draws from one of them have this correlation."""
    if correlation == 1:
        return (random.random(means.shape) < means).astype(float)
    weight, means = 1 / correlation - 1, means.clip(1e-9, 1 - 1e-9)
    return random.beta(means * weight, (1 - means) * weight)


def draw(random, rate, size, design):
    """Passes by case, variant and repeat. `size` may have more dimensions before the cases."""
    variants, repeats, by_case, by_variant = design
    chances = _around(random, np.full(size, rate), by_case)
    chances = _around(random, np.repeat(chances[..., None], variants, -1), by_variant)
    return random.random((*chances.shape, repeats)) < chances[..., None]


def rate_of(passes):
    """The product's estimate, from passes by case and row."""
    tally, rows = Tally(), passes.shape[1]
    for passed, times in enumerate(np.bincount(passes.sum(axis=1)).tolist()):
        if times:
            tally.add_case([str(PASS)] * passed + [str(FAIL)] * (rows - passed), times)
    return tally.rates.estimate()


def rate_coverage(size, design, trials):
    """For each true rate, the share of intervals that hold it."""
    random, shares = np.random.default_rng(size), []
    for rate in RATES:
        runs = draw(random, rate, (trials, size), design).reshape(trials, size, -1)
        shares.append(np.mean([e.low <= rate <= e.high for e in map(rate_of, runs)]))
    return shares


def difference_coverage(size, rows, trials):
    """Of a drop, where some cases break outright and the others flip by chance."""
    random, shares = np.random.default_rng(size), []
    for rate in (0.2, 0.5, 0.9):
        for breaking in (0, 0.05, 0.2, 0.5):
            chances = _around(random, np.full((trials, size), rate), 0.7)
            before = random.binomial(rows, chances) / rows
            after = random.binomial(rows, chances * (random.random(chances.shape) >= breaking)) / rows
            estimates = [paired_gap(*pair).difference for pair in zip(before, after, strict=True)]
            shares.append(np.mean([e.low <= -rate * breaking <= e.high for e in estimates]))
    return shares


def power_at_the_stated_gap(size, trials):
    """How often a gap of the size that "only gaps of about ... show" names is found."""
    random, found = np.random.default_rng(size), 0
    for _ in range(trials):
        chances = _around(random, np.full(size, 0.95), 0.5)
        before, again, later = (random.random((3, size)) < chances).astype(float)
        breaking = paired_gap(before, again).detectable / 0.95
        found += paired_gap(before, later * (random.random(size) >= breaking)).real
    return found / trials


def corrected_coverage(size, labels, trials):
    """For judges that pass good answers and fail bad ones with various success, and various true rates."""
    random, shares = np.random.default_rng(labels), []
    for passes_good, fails_bad in ((0.98, 0.98), (0.95, 0.7), (0.75, 0.9), (0.6, 0.6)):
        for rate in (0.05, 0.3, 0.6, 0.8, 0.95):
            held = 0
            for good, luck in zip(random.random((trials, size)) < rate, random.random((trials, size)), strict=True):
                judged = np.where(good, luck < passes_good, luck >= fails_bad)
                pairs = zip(judged[:labels].tolist(), good[:labels].tolist(), strict=True)
                sample = [Judgement(n, n, passed, None, label) for n, (passed, label) in enumerate(pairs)]
                estimate = corrected_rate(rate_of(judged[:, None]), sample)
                held += estimate.low <= rate <= estimate.high
            shares.append(held / trials)
    return shares


def run_to_simulate(workspace, *, many):
    """A real run, moved into memory. `many` is 2 evaluators, 2 targets, 4 variants and 2 repeats: 14 comparisons."""
    nodes = [wrap("a", "b", "c"), bot("a", "b", repeats=2), right("One"), right("Two")]
    run = run_of(workspace, cases(*numbered(1)), *(nodes if many else [wrap("a"), bot(), right()]))
    memory = sqlite3.connect(":memory:")
    run.db.backup(memory)
    run.close()
    run.db = memory
    return run


def false_findings(run, size, trials, first_group_loses=0):
    """The share of runs in which `findings` names a difference, though every variant and target is equally good."""
    random, false = np.random.default_rng(size), 0
    groups = [group for [group] in run.db.execute("SELECT id FROM groups")]
    [repeats] = run.db.execute("SELECT max(repeat) + 1 FROM scores").fetchone()
    for _ in range(trials):
        design = (len(groups), repeats, random.uniform(0.05, 0.6), random.uniform(0.05, 0.9))
        passes = draw(random, random.uniform(0.1, 0.9), size, design)
        passes[:, 0] &= random.random((size, 1)) >= first_group_loses
        scores = [
            (cell, groups[group], case, repeat, cell, "pass" if passed else "fail", passed)
            for cell, ((case, group, repeat), passed) in enumerate(
                zip(np.ndindex(passes.shape), passes.ravel().tolist(), strict=True)
            )
        ]
        run.db.execute("DELETE FROM scores")
        run.db.executemany("INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, 0)", scores)
        false += any(finding.kind in ("broke", "improved", "targets") for finding in findings(run))
    return false / trials


def false_findings_when_lopsided(size, trials):
    """Where most cases gain a little, and a few lose so much that the mean stays the same."""
    random, shares = np.random.default_rng(size), []
    for gain in (0.02, 0.05, 0.1, 0.2, 0.33):
        before = np.full(size, 1 - gain)
        afters = (random.random((trials, size)) >= gain).astype(float)
        shares.append(np.mean([paired_gap(before, after).real for after in afters]))
    return shares


def _print_figures():
    def line(title, cells):
        print(f"| {title} | {' | '.join(cells)} |", flush=True)

    def coverage(shares):
        return f"{np.mean(shares):.1%} ({min(shares):.1%})"

    for title, design in DESIGNS.items():
        line(f"Rate: {title}", (coverage(rate_coverage(size, design, 2000)) for size in SIZES))
    for rows in (1, 5):
        line(f"Difference, {rows} rows a case", (coverage(difference_coverage(size, rows, 2000)) for size in SIZES))
    for labels in (10, 30, 100):
        line(f"Corrected, {labels} labels", [coverage(corrected_coverage(200, labels, 1000))])
    line("Stated gap is found", (f"{power_at_the_stated_gap(size, 2000):.0%}" for size in SIZES))
    line("False finding, lopsided", (f"{max(false_findings_when_lopsided(size, 4000)):.1%}" for size in SIZES))
    with tempfile.TemporaryDirectory() as folder, Provider() as provider:
        workspace = Workspace(Path(folder))
        Connections(workspace).save(Connection("mock", "compatible", provider.url))
        for many in (False, True):
            with run_to_simulate(workspace, many=many) as run:
                title = f"False finding, {'14 comparisons' if many else '1 comparison'}"
                line(title, (f"{false_findings(run, size, 1000):.1%}" for size in SIZES))


if __name__ == "__main__":
    _print_figures()
