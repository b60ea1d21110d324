import pytest

from proofboard.engine.errors import Halt
from proofboard.engine.models.calls import Reply
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.presets import ANTHROPIC, OPENAI
from proofboard.engine.models.prices import price_of, rates_of
from tests.support.asking import ask_all, numbered, request
from tests.support.provider import Say

A_CENT_A_TOKEN_OUT = {"small": (0, 10_000)}


@pytest.mark.parametrize("tokens_in", [1000, 900_000])
@pytest.mark.parametrize(
    ("maker", "model"), [(maker, model) for maker in (OPENAI, ANTHROPIC) for model in maker.models]
)
def test_prices_agree_with_the_price_list(maker, model, tokens_in):
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=tokens_in, output_tokens=70, cache_read_tokens=300, cache_write_tokens=200)
    listed = calc_price(usage, model, provider_id=maker.name).total_price
    rates = rates_of(Connection(maker.name, maker.kind, maker.url), model)
    assert rates.price(tokens_in, 70, 300, 200) == pytest.approx(float(listed))


def test_a_price_is_known_only_where_the_provider_is(workspace, connect):
    connect("company", url="https://llm.example.com/v1", prices={"ours": (2, 4)})
    connections = Connections(workspace)
    assert price_of(connections, "local/SmolLM2-360M-Instruct", 10, 10) == 0
    assert price_of(connections, "company/ours", 1_000_000, 500_000) == 4
    for unknown in ("mock/gpt-4o-mini", "company/gpt-4o-mini", "openai/no-such-model", "absent/gpt-6-luna"):
        assert price_of(connections, unknown, 10, 10) is None


def test_an_unknown_price_is_never_zero(workspace, provider):
    [reply], gateway = ask_all(workspace, [request()])
    assert (reply.price, gateway.price_unknown) == (None, True)


def test_a_budget_needs_a_price(workspace, provider):
    [outcome], _ = ask_all(workspace, [request()], budget=5)
    assert isinstance(outcome, Halt)
    assert "Enter its price" in str(outcome)
    assert not provider.requests


@pytest.mark.parametrize("max_tokens", [None, 10, 20])
def test_a_budget_is_used_and_passed_by_less_than_one_call(workspace, provider, connect, max_tokens):
    connect(prices=A_CENT_A_TOKEN_OUT, max_in_flight=50)
    provider.reply = lambda body: "x" * 36  # Ten tokens.
    outcomes, gateway = ask_all(workspace, numbered(50, max_tokens=max_tokens), budget=0.95)
    assert [type(outcome) for outcome in outcomes].count(Reply) == len(provider.requests) == 10
    assert gateway.spent == pytest.approx(1)
    assert "budget" in str(outcomes[-1])


def test_cached_answers_need_no_budget(workspace, provider, connect):
    connect(prices=A_CENT_A_TOKEN_OUT)
    ask_all(workspace, [request()])
    [old, new], _ = ask_all(workspace, [request(), request("New")], budget=0)
    assert old.reused
    assert isinstance(new, Halt)


@pytest.mark.parametrize(
    "said",
    [
        Say("", "length", "x" * 400),
        Say("x" * 400, "content_filter"),
        {"choices": [{"message": {"content": "x" * 400}}]},
    ],
)
def test_replies_that_are_useless_or_report_no_usage_still_count(workspace, provider, connect, said):
    connect(prices=A_CENT_A_TOKEN_OUT)
    provider.script = [said]
    assert ask_all(workspace, [request()])[1].spent >= 1
