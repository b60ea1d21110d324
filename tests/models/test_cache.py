import asyncio
import pickle
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from proofboard.engine.errors import CellError
from proofboard.engine.models.cache import cache_size, clear_cache
from proofboard.engine.models.calls import Asking, NotCached, Unfit, UnfitReply
from tests.support.asking import ask, ask_all, numbered, request, until, using
from tests.support.provider import HANG, Provider, Say, error


def is_number(reply):
    if not reply.text.isdigit():
        raise Unfit("Reply with a number.")


def change_rows(workspace, statement, *values):
    with closing(sqlite3.connect(workspace.cache / "cache.db")) as database, database:
        assert database.execute(statement, values).rowcount


def test_three_repeats_are_three_calls_and_running_again_makes_none(workspace, provider):
    provider.script = ["one", "two", "three"]
    for _ in range(2):
        assert [ask(workspace, sample=repeat).text for repeat in "123"] == ["one", "two", "three"]
    assert len(provider.requests) == 3


def test_any_change_of_model_message_or_setting_is_a_miss(workspace, provider):
    plain = request()
    changes = [
        {},
        {"model": "mock/large"},
        {"messages": [{"role": "user", "content": "Hello "}]},
        {"messages": [{"role": "system", "content": "Hello"}]},
        {"temperature": 0},
        {"top_p": 0},
        {"max_tokens": 9},
        {"effort": "low"},
        {"schema": {"type": "object"}},
    ]
    assert not any(ask(workspace, replace(plain, **change)).reused for change in changes)
    assert all(ask(workspace, replace(plain, **change)).reused for change in changes)


def test_another_endpoint_is_a_miss(workspace, connect):
    ask(workspace)
    with Provider() as other:
        connect(url=other.url)
        assert not ask(workspace).reused


def test_a_reused_answer_is_marked_and_keeps_its_first_latency_at_no_new_cost(workspace, provider, connect):
    connect(prices={"small": (1, 2)})
    provider.reply = lambda body: Say("a\r\nb" * 20_000, thinking="Hm")
    [first], paid = ask_all(workspace, [request()])
    [again], free = ask_all(workspace, [request()])
    assert again == replace(first, reused=True)
    assert (paid.calls, paid.reused, paid.spent) == (1, 0, first.price)
    assert (free.calls, free.reused, free.spent) == (0, 1, 0)


@pytest.mark.parametrize("trouble", [lambda: error(500), lambda: Say("", "content_filter"), lambda: "unreadable"])
def test_a_failure_is_not_reused(workspace, provider, trouble):
    provider.reply = lambda body: trouble()
    with pytest.raises(CellError):
        ask(workspace, attempts=1, check=is_number)
    provider.reply = lambda body: "7"
    assert ask(workspace, check=is_number).text == "7"


def test_an_unfit_reply_is_asked_for_again_with_the_reason_and_only_the_fit_one_is_kept(workspace, provider, connect):
    connect(prices={"small": (1, 1)})
    provider.script = ["seven", "7"]
    [reply], gateway = ask_all(workspace, [request()], Asking(check=is_number))
    _, said, correction = provider.requests[1]["messages"]
    assert said["content"] == "seven"
    assert "Reply with a number." in correction["content"]
    assert gateway.calls == 2
    assert reply.price == pytest.approx(gateway.spent) == (reply.tokens_in + reply.tokens_out) / 1e6
    assert ask(workspace, check=is_number) == replace(reply, reused=True)


def test_after_three_unfit_replies_the_last_is_kept_in_the_error(workspace, provider):
    provider.script = ["a", "b", "c", "7"]
    with pytest.raises(UnfitReply, match="3 tries") as raised:
        ask(workspace, check=is_number)
    assert raised.value.reply.text == "c"


def test_a_cached_answer_that_fails_a_new_check_is_asked_again(workspace, provider):
    provider.script = ["seven", "7"]
    ask(workspace)
    assert ask(workspace, check=is_number).text == "7"


def test_my_own_system_is_asked_again(workspace, provider, connect):
    connect(own_system=True)
    provider.script = ["old", "redeployed"]
    assert [ask(workspace).text, ask(workspace).text] == ["old", "redeployed"]


def test_asking_afresh_replaces_the_answer_and_asking_without_the_cache_does_not(workspace, provider):
    provider.script = ["first", "fresh", "uncached"]
    ask(workspace)
    assert ask(workspace, fresh=True).text == "fresh"
    assert ask_all(workspace, [request()], use_cache=False)[0][0].text == "uncached"
    assert ask(workspace).text == "fresh"


def test_equal_requests_in_flight_share_one_call(workspace, provider):
    replies, gateway = ask_all(workspace, [request()] * 5)
    assert [reply.reused for reply in replies] == [False, True, True, True, True]
    assert (len(provider.requests), gateway.calls, gateway.reused) == (1, 1, 4)


def test_when_the_shared_call_is_cancelled_a_follower_takes_over(workspace, provider):
    provider.script = [HANG, "taken over"]

    async def work(gateway):
        leader, follower = (asyncio.create_task(gateway.ask(request(), Asking())) for _ in range(2))
        await until(lambda: provider.requests)
        leader.cancel()
        return await follower

    assert using(workspace, work).text == "taken over"


def test_an_estimate_reads_the_cache_and_never_calls(workspace, provider):
    ask(workspace)
    [hit, miss], _ = ask_all(workspace, [request(), request("New")], only_cached=True)
    assert hit.reused
    assert isinstance(miss, NotCached)
    assert miss.request == request("New")
    assert len(provider.requests) == 1


@pytest.mark.parametrize("kept_bytes", [0, 100, 4096 * 2])
def test_a_damaged_cache_is_started_anew(workspace, provider, kept_bytes):
    ask_all(workspace, numbered(20))
    file = workspace.cache / "cache.db"
    file.write_bytes(file.read_bytes()[:kept_bytes].ljust(file.stat().st_size, b"\xff"))
    assert not ask(workspace).reused
    assert ask(workspace).reused


def test_a_changed_byte_in_an_answer_is_a_miss_and_not_a_wrong_answer(workspace, provider):
    provider.reply = lambda body: "Paris"
    ask(workspace)
    file = workspace.cache / "cache.db"
    assert b"Paris" in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(b"Paris", b"Parma"))
    assert ask(workspace).text == "Paris"


def test_a_pickle_in_the_cache_is_never_loaded(workspace, provider, tmp_path):
    class Planted:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    ask(workspace)
    change_rows(workspace, "UPDATE Cache SET mode = 4, value = ?", pickle.dumps(Planted()))
    assert not ask(workspace).reused
    assert not (tmp_path / "ran").exists()


def test_an_answer_is_kept_although_another_run_was_writing(workspace, provider):
    async def work(gateway):
        await gateway.ask(request("Opens the cache"), Asking())
        with closing(sqlite3.connect(workspace.cache / "cache.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            asked = asyncio.create_task(gateway.ask(request(), Asking()))
            await until(lambda: gateway.calls == 2)
        await asked

    using(workspace, work)
    assert ask(workspace).reused


def test_clearing_the_cache_gives_the_space_back(workspace, provider):
    provider.reply = lambda body: "x" * 100_000
    ask_all(workspace, numbered(10))
    assert cache_size(workspace) > 1_000_000
    clear_cache(workspace)
    assert cache_size(workspace) < 100_000
    assert not ask(workspace, numbered(1)[0]).reused
