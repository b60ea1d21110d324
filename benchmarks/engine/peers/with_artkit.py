"""ARTKIT has no setting for concurrency, so every row starts at once."""

import json
from collections.abc import AsyncIterator

import artkit.api as ak
import workload as w

llm = ak.CachedChatModel(model=ak.OpenAIChat(model_id=w.MODEL), database="cache.db")


async def rewrite(prompt: str, tone: str) -> AsyncIterator[dict[str, str]]:
    for text in await llm.get_response(w.REWRITE.format(tone=tone, prompt=prompt)):
        yield {"rewritten": text}


async def target(rewritten: str) -> AsyncIterator[dict[str, str]]:
    for text in await llm.get_response(rewritten):
        yield {"answer": text}


async def judge(answer: str) -> AsyncIterator[dict[str, float]]:
    for text in await llm.get_response(w.JUDGE.format(answer=answer)):
        yield {"score": json.loads(text)["score"]}


rewrites = ak.parallel(ak.step("rewrite", rewrite, tone=tone) for tone in w.TONES)
steps = ak.chain(rewrites, ak.step("target", target), ak.step("judge", judge))
result = ak.run(steps=steps, input=[{"prompt": prompt} for prompt in w.PROMPTS])
w.report(sum("score" in row["judge"] for row in result.get_outputs()))
