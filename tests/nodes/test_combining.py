"""Pool and Pairwise, which combine verdicts and answers."""

import json
import re

import pytest

from tests.nodes.scoring import answered, table
from tests.support.flows import cases, chain, graph, node, problems_of, rows_of, run_flow
from tests.support.provider import error, prompt_of


def pooled(workspace, voters, **settings):
    paths = (f"Cases > {voter['id']} > Pool" for voter in voters)
    [row] = rows_of(run_flow(workspace, graph([answered("Paris"), *voters, node("Pool", "pool", **settings)], *paths)))
    return row


@pytest.fixture
def voter(provider):
    """Makes a judge whose model's name is its score."""
    provider.reply = lambda body: json.dumps({"verdict": body["model"]}) if body["model"] != "down" else error(400)

    def make(name, score, **settings):
        return node(name, "judge", model=f"mock/{score}", criterion="Funny?", scale="range", **settings)

    return make


@pytest.mark.parametrize(
    ("settings", "outcome", "score"),
    [
        ({"method": "mean"}, "pass", 0.6),
        ({"method": "mean", "pass_mark": 0.7}, "fail", 0.6),
        ({"method": "median"}, "pass", 0.8),
        ({"method": "weighted", "weights": [{"evaluator": "low", "weight": 4}]}, "fail", 0.3),
        ({"method": "majority"}, "pass", 2 / 3),
        ({"method": "all"}, "fail", 2 / 3),
        ({"method": "any"}, "pass", 2 / 3),
    ],
)
def test_scores_are_brought_to_one_scale(workspace, voter, settings, outcome, score):
    voters = [voter("Low", 1), voter("High", 8, lowest=0, highest=10), node("Exact", "equals", expected="Paris")]
    row = pooled(workspace, voters, **settings)
    assert (row["Pool.outcome"], row["Pool.score"], row["Pool.spread"]) == (outcome, pytest.approx(score), 1)


def test_a_low_score_for_a_fault_counts_as_good(workspace, voter):
    row = pooled(workspace, [voter("A", 1, pass_when="no"), voter("B", 5)], method="mean")
    assert (row["Pool.score"], row["Pool.spread"]) == (1, 0)


@pytest.mark.parametrize(
    ("scores", "outcome", "votes"),
    [
        ([5, 5, 5, 1, "down"], "pass", "4 of 5 voted"),
        ([5, 1], "fail", "2 of 2 voted"),
        ([5, 5, "down", "down"], "error", "Only 2 of 4 voted"),
    ],
)
def test_more_than_half_must_vote(workspace, voter, scores, outcome, votes):
    row = pooled(workspace, [voter(f"J{number}", score) for number, score in enumerate(scores)])
    assert row["Pool.outcome"] == outcome
    assert (row["Pool.votes"] or row["Pool.error"]).startswith(votes)


def test_an_evaluator_with_nothing_to_check_abstains(workspace):
    blank = [node("A", "equals"), node("B", "contains")]
    assert pooled(workspace, blank, method="all")["Pool.outcome"] == "unscored"
    assert pooled(workspace, [*blank, node("C", "equals", expected="Paris")])["Pool.outcome"] == "pass"


def test_a_pool_needs_voters_and_its_weights_their_names(workspace):
    assert "nothing to combine" in problems_of(workspace, chain(answered("x"), node("Pool", "pool")))[0]
    pool = node("Pool", "pool", method="weighted", weights=[{"evaluator": "Exakt"}])
    assert "Did you mean “Exact”?" in problems_of(workspace, chain(answered("x"), node("Exact", "equals"), pool))[0]


def contest(workspace, provider, models, choose):
    """Each target answers with its own name, and the judge's verdict is `choose(answer A, answer B)`."""

    def reply(body):
        if body["model"] != "judge":
            return {"down": error(400), "mute": " "}.get(body["model"], body["model"])
        answers = re.findall(r"<answer_.-\w+>\n(.*)", "\n".join(turn["content"] for turn in body["messages"]))
        return json.dumps({"reason": "So.", "verdict": choose(*answers)})

    provider.reply = reply
    bots = node("Bot", "chat_model", models=[f"mock/{model}" for model in models])
    rows = table(workspace, cases("Hi"), bots, node("Best", "pairwise", model="mock/judge"))
    return [(row["Best.result"] or row["Best.outcome"], row["Best.score"]) for row in rows]


def longer(a, b):
    return "A" if len(a) > len(b) else "B" if len(a) < len(b) else "tie"


@pytest.mark.parametrize(
    ("models", "choose", "results"),
    [
        (["a", "bb"], longer, [("loss", 0), ("win", 1)]),
        (["bb", "a"], longer, [("win", 1), ("loss", 0)]),
        (["a", "bb"], lambda a, b: "A", [("tie", 0.5)] * 2),
        (["a", "b"], longer, [("tie", 0.5)] * 2),
        (["bb", "ccc", "a"], longer, [("loss", 0.5), ("win", 1), ("loss", 0)]),
        (["bb", "cc", "a"], longer, [("tie", 0.75), ("tie", 0.75), ("loss", 0)]),
        (["mute", "a"], longer, [("loss", 0), ("win", 1)]),
        (["down", "a"], longer, [("error", None)] * 2),
        (["a", "bb"], lambda a, b: "both", [("error", None)] * 2),
    ],
)
def test_a_win_needs_both_orders(workspace, provider, models, choose, results):
    assert contest(workspace, provider, models, choose) == results


def test_only_rows_of_one_case_variant_and_repeat_meet(workspace, provider):
    provider.reply = lambda body: None if body["model"] == "judge" else f"{body['model']} on {prompt_of(body)}"
    bots = node("Bot", "chat_model", models=["mock/a", "mock/b"], repeats=2)
    table(
        workspace,
        cases("One", "Two"),
        node("W", "wrap", templates="{{prompt}}!"),
        bots,
        node("Best", "pairwise", model="mock/judge"),
    )
    duels = [re.findall(r"\n([ab]) on (.*)", prompt_of(body)) for body in provider.requests if body["model"] == "judge"]
    assert len(duels) == 2 * 2 * 2 * 2
    assert all(first[0] != second[0] and first[1] == second[1] for first, second in duels)
