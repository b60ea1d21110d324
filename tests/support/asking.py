"""Asking a gateway from a test that is not itself async."""

import asyncio

from proofboard.engine.models.calls import Asking, Request
from proofboard.engine.models.gateway import Gateway


def request(prompt="Hello", model="mock/small", **settings):
    return Request(model, [{"role": "user", "content": prompt}], **settings)


def using(workspace, work, **options):
    """What the coroutine `work(gateway)` returns."""

    async def main():
        async with Gateway(workspace, **options) as gateway:
            return await work(gateway)

    return asyncio.run(main())


def ask(workspace, asked=None, **asking):
    return using(workspace, lambda gateway: gateway.ask(asked or request(), Asking(**asking)))


def ask_all(workspace, requests, asking=None, **options):
    """Asks them all at once. Gives each one's reply or exception, and the gateway."""

    async def work(gateway):
        asked = (gateway.ask(each, asking or Asking()) for each in requests)
        return await asyncio.gather(*asked, return_exceptions=True), gateway

    return using(workspace, work, **options)


def numbered(count, model="mock/small", **settings):
    return [request(f"Question {number}", model, **settings) for number in range(count)]


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.002)
