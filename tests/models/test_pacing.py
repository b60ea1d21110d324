"""Times here are simulated, so they are the same on any machine."""

import random

import pytest

from proofboard.engine.errors import CellError
from proofboard.engine.models.calls import Asking, Unavailable
from proofboard.engine.models.dialects import Answer
from tests.support.simulation import Limit, Service, simulate

LIMITS = [
    (("requests", 3000, 50), 17.2),
    (("requests", 600, 600), 30.2),
    (("tokens", 300_000, 5000), 17.2),
    (("tokens", 60_000, 60_000), 30.2),
]


@pytest.fixture(autouse=True)
def _same_jitter():
    random.seed(1)


def seconds_for(service, calls, **settings):
    seconds, outcomes = simulate(service, calls, **settings)
    assert [type(outcome) for outcome in outcomes] == [Answer] * calls
    return seconds


@pytest.mark.parametrize("headers", ["x-ratelimit-{part}-{what}", "anthropic-ratelimit-{what}-{part}"])
@pytest.mark.parametrize(("limit", "ideal"), LIMITS)
def test_a_limit_in_the_headers_is_kept_and_used(limit, ideal, headers):
    service = Service((Limit(*limit),), headers)
    assert seconds_for(service, 900) < 1.1 * ideal
    assert service.refused < 0.005 * 900


@pytest.mark.parametrize("hint", ["retry-after-ms", "retry-after", None])
@pytest.mark.parametrize(("limit", "ideal"), LIMITS)
def test_a_limit_that_shows_only_in_refusals_is_found(limit, ideal, hint):
    service = Service((Limit(*limit),), headers=None, hint=hint)
    assert seconds_for(service, 900) < 1.25 * ideal
    assert service.refused < 0.02 * 900


def test_the_token_estimate_is_corrected_from_usage():
    service = Service((Limit("tokens", 900_000, 15_000),), tokens_per_estimate=3)
    assert seconds_for(service, 900) < 1.1 * 17.2
    assert service.refused < 0.005 * 900


def test_a_free_tier_that_starts_anew_each_minute_loses_nothing():
    assert seconds_for(Service((Limit("requests", 15),), headers=None, latency=1), 150) < 1.25 * 600


def test_a_typed_rate_is_never_exceeded():
    service = Service((Limit("requests", 600, 2),), headers=None)
    assert seconds_for(service, 300, rpm=600) == pytest.approx(30, rel=0.02)
    assert service.refused == 0


def test_the_calls_at_once_are_found():
    assert seconds_for(Service(), 1800) < seconds_for(Service(), 1800, max_in_flight=64)


def test_a_server_that_queues_is_not_flooded():
    service = Service(serves_at_once=4, latency=2)
    assert seconds_for(service, 1000) < 1.05 * 500
    assert service.max_in_flight <= 16


def test_my_own_system_is_not_flooded():
    service = Service()
    seconds_for(service, 500, own_system=True)
    assert service.max_in_flight == 16


@pytest.mark.parametrize(
    "status",
    [
        lambda now, chance: 429 if chance < 0.2 else None,
        lambda now, chance: 429 if chance < 0.5 else None,
        lambda now, chance: 429 if now < 5 else None,
        lambda now, chance: 429 if 1 < now % 10 < 5 else None,
        lambda now, chance: 503 if 1 < now < 5 else None,
    ],
)
def test_storms_and_short_outages_lose_nothing_and_do_not_slow_a_run_for_good(status):
    assert seconds_for(Service(status=status), 900) < 180


@pytest.mark.parametrize(("status", "patience"), [(503, 45), (429, 400)])
def test_an_outage_in_the_middle_of_a_run_stops_it_and_fails_no_cell(status, patience):
    seconds, outcomes = simulate(Service(status=lambda now, chance: status if now > 2 else None), 3000)
    assert {type(outcome) for outcome in outcomes} == {Answer, Unavailable}
    assert seconds < patience


def test_a_provider_that_hangs_stops_the_run():
    seconds, outcomes = simulate(Service(latency=1e6), 500, Asking(timeout=10))
    assert {type(outcome) for outcome in outcomes} == {Unavailable}
    assert seconds < 35


def test_quick_errors_among_slow_answers_are_no_outage():
    service = Service(latency=20, status=lambda now, chance: 500 if chance < 0.2 else None)
    _, outcomes = simulate(service, 500, Asking(attempts=1), max_in_flight=64)
    assert {type(outcome) for outcome in outcomes} == {Answer, CellError}


@pytest.mark.parametrize("trouble", [{"distance": 0.05}, {"stall": 0.03}, {"latency": 0.05}])
@pytest.mark.parametrize(("limit", "ideal"), [*LIMITS[:2], (("requests", 600, 10), 89.2)])
def test_a_far_or_busy_server_is_not_taken_for_one_that_refuses_at_random(limit, ideal, trouble):
    service = Service((Limit(*limit),), headers=None, hint=None, **trouble)
    assert seconds_for(service, 900) < 1.1 * ideal
    assert service.refused < 0.1 * 900


def test_a_server_that_refuses_more_than_ten_at_once_is_not_pestered():
    service = Service(allows_at_once=10, latency=1)
    assert seconds_for(service, 900) < 1.6 * 90
    assert service.refused < 0.03 * 900
