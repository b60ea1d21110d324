"""A case's identity."""

import random

import pytest

from proofboard.engine import UserError
from tests.support.flows import cases, chain, graph, node, rows_of, run_flow

CHECK = node("Check", "equals", value="{{prompt}}", expected="x")


def ids(workspace, rows, limit=None, **settings):
    results = run_flow(workspace, chain(cases(*rows, **settings), CHECK), limit=limit)
    return [(row["case"], row["prompt"], row.get("Cases.topic")) for row in rows_of(results)]


def test_ids_survive_reordering_and_added_cases(workspace):
    rows = [{"prompt": f"q{n % 6}", "topic": f"t{n % 4}"} for n in range(14)]
    before = ids(workspace, rows)
    random.Random(1).shuffle(rows)
    after = ids(workspace, [*rows, {"prompt": "new", "topic": "t0"}])
    assert len({case for case, *_ in before}) == 14
    assert set(before) < set(after)


def test_an_id_column_names_the_case_whatever_its_prompt(workspace):
    assert ids(workspace, [{"prompt": "a", "key": "007"}], id_column="key")[0][0] == "007"


def test_an_id_given_twice_is_refused(workspace):
    with pytest.raises(UserError, match="“7”"):
        ids(workspace, [{"prompt": "a", "key": "7"}, {"prompt": "b", "key": "7"}], id_column="key")


def test_a_limit_takes_a_seeded_random_sample(workspace):
    rows = [{"prompt": f"q{n}", "topic": f"t{n // 100}"} for n in range(1000)]
    sample = ids(workspace, rows, limit=100)
    assert len(sample) == 100
    assert len({topic for *_, topic in sample}) == 10
    assert sorted(ids(workspace, rows[::-1], limit=100)) == sorted(sample)


def test_two_sources_share_a_case_only_where_it_is_the_same(workspace):
    first = cases({"prompt": "a", "key": "1"}, {"prompt": "b", "key": "2"}, name="A", id_column="key")
    second = cases({"prompt": "a", "key": "1"}, {"prompt": "c", "key": "2"}, name="B", id_column="key")
    with run_flow(workspace, graph([first, second, CHECK], "A > Check", "B > Check")).open() as run:
        assert run.db.execute("SELECT count(*), count(DISTINCT unit) FROM scores").fetchone() == (4, 3)
