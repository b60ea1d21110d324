"""A provider on loopback that costs little CPU, gives every request the same reply each time, and counts them."""

import argparse
import asyncio
import hashlib
import json
import math
import random
import time
from collections import Counter
from typing import Any

from aiohttp import web

Json = dict[str, Any]


def fitting(schema: Json, seed: int) -> Any:
    if "enum" in schema:
        return schema["enum"][seed % len(schema["enum"])]
    if schema.get("type", "object") == "object":
        return {name: fitting(part, seed) for name, part in schema["properties"].items()}
    return {"string": f"verdict {seed:x}", "boolean": seed % 4 > 0}.get(schema["type"], 1 + seed % 5)


def message_for(body: Json, seed: int) -> Json:
    """Each tool asks its judge in its own way: with a tool call, with a schema, or in words."""
    if tools := body.get("tools"):
        tool = tools[0]["function"]
        function = {"name": tool["name"], "arguments": json.dumps(fitting(tool["parameters"], seed))}
        return {"content": None, "tool_calls": [{"id": f"call_{seed:x}", "type": "function", "function": function}]}
    if form := (body.get("response_format") or {}).get("json_schema") or body.get("output_config", {}).get("format"):
        return {"content": json.dumps(fitting(form["schema"], seed))}
    asked = str(body.get("messages")).lower()
    if "json" in asked and "score" in asked:
        return {"content": json.dumps({"score": seed % 5 / 4, "pass": seed % 5 > 0, "reason": f"verdict {seed:x}"})}
    return {"content": f"Reply {seed:x}: " + "the quick brown fox jumps over the lazy dog. " * 5}


def reply_to(path: str, body: Json, seed: int, tokens_in: int) -> tuple[Json, int]:
    message = message_for(body, seed)
    tokens_out = len(message["content"] or "") // 4
    reply: Json = {"answer": message["content"]}
    if path.endswith("/messages"):
        usage = {"input_tokens": tokens_in, "output_tokens": tokens_out}
        reply = {"content": [{"type": "text", "text": message["content"]}], "stop_reason": "end_turn", "usage": usage}
    elif path.endswith("/completions"):
        usage = {"prompt_tokens": tokens_in, "completion_tokens": tokens_out, "total_tokens": tokens_in + tokens_out}
        choice = {"index": 0, "message": message | {"role": "assistant"}, "finish_reason": "stop"}
        reply = {"object": "chat.completion", "created": 1, "choices": [choice], "usage": usage}
    return reply | {"id": f"{seed:x}", "model": body.get("model")}, tokens_in + tokens_out


class Provider:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.counts: Counter[str] = Counter()
        self.allowance, self.refilled = float(options.burst), time.monotonic()
        self.first = self.last = 0.0

    def admit(self, cost: int) -> tuple[bool, dict[str, str]]:
        """A token bucket, with the headers that OpenAI sends."""
        options, now = self.options, time.monotonic()
        rate = options.per_minute / 60
        self.allowance, self.refilled = min(options.burst, self.allowance + (now - self.refilled) * rate), now
        admitted, wait = self.allowance >= cost, (cost - self.allowance) / rate
        self.allowance -= cost * admitted
        headers = {
            f"x-ratelimit-limit-{options.unit}": str(options.per_minute),
            f"x-ratelimit-remaining-{options.unit}": str(int(self.allowance)),
            f"x-ratelimit-reset-{options.unit}": f"{math.ceil((options.burst - self.allowance) / rate * 1000)}ms",
        }
        if not admitted:
            headers |= {"retry-after": str(math.ceil(wait)), "retry-after-ms": str(math.ceil(wait * 1000))}
        return admitted, {} if options.no_headers else headers

    async def answer(self, request: web.Request) -> web.Response:
        options, raw = self.options, await request.read()
        self.first = self.first or time.monotonic()
        seed = int.from_bytes(hashlib.blake2b(raw, digest_size=8).digest())
        reply, tokens = reply_to(request.path, json.loads(raw), seed, len(raw) // 4)
        cost = tokens if options.unit == "tokens" else 1
        admitted, headers = self.admit(cost) if options.per_minute else (True, {})
        if not admitted:
            self.counts["refused"] += 1
            error = {"message": "Rate limit reached", "type": options.unit, "code": "rate_limit_exceeded"}
            return web.json_response({"error": error}, status=429, headers=headers)
        if options.latency:
            # By arrival, so that every tool meets the same delays whatever its prompts are.
            stretch = random.Random(self.counts["calls"]).lognormvariate(0, options.jitter)
            self.counts["calls"] += 1
            await asyncio.sleep(options.latency * stretch)
        else:
            self.counts["calls"] += 1
        self.counts["units"] += cost
        self.last = time.monotonic()
        return web.json_response(reply, headers=headers)

    async def report(self, _: web.Request) -> web.Response:
        """The counts since the last report. `ideal` is the shortest span that the rate limit allows."""
        options, counts = self.options, self.counts
        paced = (counts["units"] - options.burst) * 60 / options.per_minute if options.per_minute else 0
        found = {"calls": counts["calls"], "refused": counts["refused"], "span": self.last - self.first}
        self.counts, self.first, self.last = Counter(), 0, 0
        return web.json_response(found | {"ideal": paced + options.latency})


async def serve(options: argparse.Namespace) -> None:
    provider, app = Provider(options), web.Application()
    app.add_routes([web.get("/report", provider.report), web.post("/{path:.*}", provider.answer)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=4096).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0, help="seconds for a reply; the median, with --jitter")
    parser.add_argument("--jitter", type=float, default=0, help="sigma of a lognormal factor on the latency")
    parser.add_argument("--per-minute", type=int, default=0, help="the rate limit")
    parser.add_argument("--burst", type=int, default=50)
    parser.add_argument("--unit", choices=["requests", "tokens"], default="requests")
    parser.add_argument("--no-headers", action="store_true", help="refuse without saying what the limit is")
    asyncio.run(serve(parser.parse_args()))
