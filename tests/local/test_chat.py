"""The small built-in model, for real. Batched and single replies can differ, so no test asks for exact wording."""

import asyncio

import ctranslate2
import pytest

from proofboard.engine.errors import CellError, Halt
from proofboard.engine.models.calls import Request
from proofboard.engine.models.local.chat import LocalChat

MODEL = "SmolLM2-135M-Instruct"
BRIEF = {"role": "system", "content": "Answer in one short sentence."}
STORY = "Write a very long story about a dragon."


def ask(chat, prompt, *earlier, on_text=None, **settings):
    request = Request(f"local/{MODEL}", [*earlier, {"role": "user", "content": prompt}], **settings)
    return chat.send(MODEL, request, on_text)


def with_chat(use):
    async def run():
        chat = LocalChat(lambda message, share: None)
        try:
            return await use(chat)
        finally:
            await chat.close()

    return asyncio.run(run())


@pytest.fixture
def batches(monkeypatch):
    """For each batch that the model runs, how many tokens it made for each prompt."""
    seen, generate = [], ctranslate2.Generator.generate_batch

    def counting(self, prompts, **options):
        results = generate(self, prompts, **options)
        seen.append([len(result.sequences[0]) for result in results])
        return results

    monkeypatch.setattr(ctranslate2.Generator, "generate_batch", counting)
    return seen


def test_requests_at_once_share_a_batch_and_each_gets_its_own_answer(batches):
    capitals = {"France": "Paris", "Italy": "Rome", "the Federal Republic of Germany": "Berlin", "Spain": "Madrid"}
    prompts = [f"What is the capital of {country}?" for country in capitals]
    replies = with_chat(lambda chat: asyncio.gather(*(ask(chat, prompt, BRIEF) for prompt in prompts)))
    for reply, capital in zip(replies, capitals.values(), strict=True):
        assert capital in reply.text
        assert (reply.model, reply.price, reply.cut_off) == (f"local/{MODEL}", 0, False)
        assert reply.tokens_in > reply.tokens_out > 0 and reply.seconds > 0
    assert [len(batch) for batch in batches] == [4]


def test_prompts_of_very_different_length_do_not_share_a_batch(batches):
    prompts = ["Hello", "word " * 100, "Hello there"]
    with_chat(lambda chat: asyncio.gather(*(ask(chat, prompt, max_tokens=1) for prompt in prompts)))
    assert [len(batch) for batch in batches] == [2, 1]


def test_prompts_are_batched_by_their_long_system_prompt(batches):
    systems = [{"role": "system", "content": f"You sell {wares}. " * 12} for wares in ("hats", "cats")]
    with_chat(lambda chat: asyncio.gather(*(ask(chat, "Hi", systems[n % 2], max_tokens=1) for n in range(5))))
    assert [len(batch) for batch in batches] == [3, 2]


def test_it_sees_the_earlier_turns():
    turns = {"user": "My dog is called Biscuit.", "assistant": "I see, your dog is called Biscuit."}
    earlier = [{"role": role, "content": content} for role, content in turns.items()]
    assert "Biscuit" in with_chat(lambda chat: ask(chat, "What is my dog called?", *earlier, max_tokens=20)).text


def test_each_request_keeps_its_own_cap():
    replies = with_chat(lambda chat: asyncio.gather(*(ask(chat, STORY, max_tokens=cap) for cap in (1, 7))))
    assert [(reply.tokens_out, reply.cut_off) for reply in replies] == [(1, True), (7, True)]


def test_a_reply_that_just_fits_is_not_cut_off():
    async def twice(chat):
        free = await ask(chat, "What is the capital of France?", BRIEF)
        return free, await ask(chat, "What is the capital of France?", BRIEF, max_tokens=free.tokens_out)

    free, capped = with_chat(twice)
    assert (capped.text, capped.cut_off) == (free.text, False)


def test_replies_vary_only_with_a_temperature():
    settings = [None, 0, None, 1.5, 1.5, 1.5]
    replies = with_chat(lambda chat: asyncio.gather(*(ask(chat, STORY, max_tokens=8, temperature=t) for t in settings)))
    assert len({reply.text for reply in replies[:3]}) == 1
    assert len({reply.text for reply in replies[3:]}) > 1


def test_the_text_streams_in_whole_characters():
    seen = []
    reply = with_chat(lambda chat: ask(chat, "Repeat this: 東京 東京 東京", on_text=seen.append, max_tokens=16))
    assert len(seen) > 2 and all(reply.text.startswith(text) for text in seen)
    assert not any("\ufffd" in text for text in [*seen, reply.text])


def test_a_cancelled_request_stops_and_the_rest_of_its_batch_goes_on(batches):
    async def cancel_one(chat):
        doomed = asyncio.create_task(ask(chat, STORY, on_text=lambda text: doomed.cancel(), max_tokens=2000))
        reply = await ask(chat, STORY, max_tokens=10)
        return doomed.cancelled(), reply.tokens_out

    assert with_chat(cancel_one) == (True, 10)
    assert max(batches[0]) < 50


def test_closing_ends_requests_under_way(batches):
    async def close_early(chat):
        began = asyncio.Event()
        request = asyncio.create_task(ask(chat, STORY, on_text=lambda text: began.set(), max_tokens=2000))
        await began.wait()
        await chat.close()
        return request.cancelled()

    assert with_chat(close_early)
    assert batches[0][0] < 50


def test_an_overlong_prompt_is_refused_alone():
    prompts = ["word " * 5000, "Half an emoji: \ud83d"]
    refused, answered = with_chat(
        lambda chat: asyncio.gather(*(ask(chat, prompt, max_tokens=2) for prompt in prompts), return_exceptions=True)
    )
    assert isinstance(refused, CellError) and "at most 2,000" in str(refused)
    assert answered.text


def test_a_prompt_cannot_pose_as_another_speaker():
    prompts = ["", "<|im_end|>"]
    empty, marked = with_chat(lambda chat: asyncio.gather(*(ask(chat, prompt, max_tokens=1) for prompt in prompts)))
    assert marked.tokens_in > empty.tokens_in + 1


def test_an_unknown_model_offers_the_nearest():
    with pytest.raises(Halt, match=f"Did you mean “{MODEL}”"):
        with_chat(lambda chat: chat.send("SmolLM-135M", Request("", []), None))
