"""Runs SmolLM2 on a batch of prompts. Everything here happens off the event loop."""

import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

import ctranslate2

from proofboard.engine import limits
from proofboard.engine.errors import CellError
from proofboard.engine.models.calls import Message, Reply
from proofboard.engine.models.local.batching import Job
from proofboard.engine.models.local.tokens import Tokens

START, END = "<|im_start|>", "<|im_end|>"
PUBLISHERS_SYSTEM_PROMPT = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
DEFAULT_REPLY_TOKENS = 256

# Reading prompts cannot be interrupted, and every token of a batch takes memory.
BATCH_TOKENS = 12_000
BATCH_UNSHARED_TOKENS = 1536
# What a prompt has beyond the shortest of its batch is read slowly, a token at a time.
BATCH_LENGTH_GAP = 48
LONG_SYSTEM_CHARACTERS = 150


@dataclass(slots=True)
class _Draft:
    job: Job
    written: list[int] = field(default_factory=list)

    @property
    def cap(self) -> int:
        return min(self.job.request.max_tokens or DEFAULT_REPLY_TOKENS, limits.BUILT_IN_REPLY_TOKENS)

    @property
    def sampling(self) -> dict[str, float]:
        request = self.job.request
        if not request.temperature:
            return {}
        top_p = 1 if request.top_p is None else max(request.top_p, 1e-6)
        return {"sampling_topk": 0, "sampling_temperature": request.temperature, "sampling_topp": top_p}

    def extend(self, step: Any, tokens: Tokens, seconds: float) -> None:
        job = self.job
        # One token past the cap tells a reply that was cut off from one that just fits.
        if step.is_last or len(self.written) >= self.cap:
            reply = Reply(tokens.join(self.written), job.model, seconds=seconds, price=0.0, cut_off=step.token != END)
            reply.tokens_in, reply.tokens_out = len(job.tokens), len(self.written)
            job.settle(reply)
            return
        self.written.append(step.token_id)
        if job.on_text:
            job.tell(job.on_text, tokens.join(self.written))


class Generator:
    def __init__(self, folder: Path) -> None:
        self._tokens = Tokens(folder)
        self._model = ctranslate2.Generator(str(folder))

    def answer(self, jobs: list[Job]) -> None:
        batch: list[_Draft] = []
        for job in _with_one_system_prompt(jobs):
            job.tokens = job.tokens or self._prompt(job.request.messages)
            draft = _Draft(job)
            if len(job.tokens) > limits.BUILT_IN_PROMPT_TOKENS:
                job.settle(_too_long(len(job.tokens)))
            elif not batch or _go_together([*batch, draft]):
                batch.append(draft)
        if batch:
            self._generate(batch)

    def _prompt(self, messages: list[Message]) -> list[str]:
        """The publisher's chat template, built from tokens so that no text can pose as a change of speaker."""
        if not messages or messages[0]["role"] != "system":
            messages = [{"role": "system", "content": PUBLISHERS_SYSTEM_PROMPT}, *messages]
        split = self._tokens.split
        prompt = []
        for message in messages:
            prompt += [START, *split(f"{message['role']}\n{message['content']}"), END, *split("\n")]
        return [*prompt, START, *split("assistant\n")]

    def _generate(self, batch: list[_Draft]) -> None:
        shared, tokens, began = _shared_start(batch), self._tokens, time.perf_counter()

        # This must not hold `self`: were ctranslate2's thread the last to let go of the model, the process would abort.
        def on_step(step: Any) -> bool:
            draft = batch[step.batch_id]
            if draft.job.wanted:
                draft.extend(step, tokens, time.perf_counter() - began)
            return not draft.job.wanted

        self._model.generate_batch(
            [draft.job.tokens[len(shared) :] for draft in batch],
            static_prompt=shared or None,
            cache_static_prompt=False,
            include_prompt_in_result=False,
            max_length=limits.BUILT_IN_REPLY_TOKENS + BATCH_LENGTH_GAP + 1,
            callback=on_step,
            **batch[0].sampling,
        )


def _with_one_system_prompt(jobs: list[Job]) -> list[Job]:
    """A long one is read once if the whole batch has it, and for every prompt if a single one lacks it."""
    systems = [
        next((turn["content"] for turn in job.request.messages[:1] if turn["role"] == "system"), "") for job in jobs
    ]
    counts = Counter(systems)
    groups = [text if len(text) > LONG_SYSTEM_CHARACTERS and counts[text] > 1 else "" for text in systems]
    return [job for job, group in zip(jobs, groups, strict=True) if group == groups[0]]


def _shared_start(batch: list[_Draft]) -> list[str]:
    """Usually the system prompt, which is then read once for the whole batch."""
    columns = zip(*(draft.job.tokens[:-2] for draft in batch), strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def _go_together(batch: list[_Draft]) -> bool:
    lengths = [len(draft.job.tokens) for draft in batch]
    return (
        batch[0].sampling == batch[-1].sampling
        and max(lengths) - min(lengths) <= BATCH_LENGTH_GAP
        and sum(lengths) + sum(draft.cap for draft in batch) <= BATCH_TOKENS
        and sum(lengths) - len(batch) * len(_shared_start(batch)) <= BATCH_UNSHARED_TOKENS
    )


def _too_long(tokens: int) -> CellError:
    return CellError(
        f"This prompt is {tokens:,} tokens long, and the built-in model reads at most "
        f"{limits.BUILT_IN_PROMPT_TOKENS:,}. Shorten it, or choose a larger model."
    )
