"""The floor: a bare loop over the official SDK (or aiohttp, for an app) with diskcache. It stores no results."""

import asyncio
import hashlib
import itertools
import json
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Any

import diskcache
import httpx2
import workload as w

Ask = Callable[[str], Awaitable[str]]


async def model(stack: AsyncExitStack) -> Ask:
    client: Any
    if w.API == "anthropic":
        import anthropic

        client = anthropic.AsyncAnthropic(api_key="-", base_url=w.SERVER, http_client=anthropic.DefaultAioHttpClient())
    else:
        import openai

        client = openai.AsyncOpenAI(http_client=openai.DefaultAioHttpClient())
    await stack.enter_async_context(client)
    cache = stack.enter_context(diskcache.Cache("cache"))

    async def ask(text: str) -> str:
        body = {"model": w.MODEL, "messages": [{"role": "user", "content": text}]}
        key = hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
        if (answer := cache.get(key)) is None:
            route = "/v1/messages" if w.API == "anthropic" else "/chat/completions"
            reply = json.loads((await client.post(route, body=body, cast_to=httpx2.Response)).content)
            answer = reply["content"][0]["text"] if "content" in reply else reply["choices"][0]["message"]["content"]
            cache.set(key, answer)
        return str(answer)

    return ask


async def app(stack: AsyncExitStack) -> Ask:
    import aiohttp

    session = await stack.enter_async_context(aiohttp.ClientSession(raise_for_status=True))

    async def ask(text: str) -> str:
        async with session.post(f"{w.SERVER}/chat", json={"message": text}) as response:
            return str(json.loads(await response.read())["answer"])

    return ask


async def main() -> None:
    async with AsyncExitStack() as stack:
        ask = await model(stack)
        target = await app(stack) if w.API == "app" else ask
        jobs, scores = itertools.product(w.PROMPTS, w.TONES), []

        async def work() -> None:
            for prompt, tone in jobs:
                answer = await target(await ask(w.REWRITE.format(tone=tone, prompt=prompt)))
                scores.append(json.loads(await ask(w.JUDGE.format(answer=answer)))["score"])

        await asyncio.gather(*(work() for _ in range(w.AT_ONCE or 64)))
        w.report(len(scores))


asyncio.run(main())
