"""Having a model write a number of different cases."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field

from proofboard.engine.names import fold

CASES_IN_CALL = 10
_ROUNDS = 8
_BARREN_ROUNDS = 2
_SHOWN_AGAIN = 40
# Calls made side by side cannot see each other's cases, so each is steered another way.
_ANGLES = (
    "the most common needs",
    "specific situations with concrete details",
    "rare situations and exceptions",
    "things that have gone wrong",
    "short, informal wording",
    "long wording with some background",
    "comparisons and choices",
    "mistaken assumptions",
)

Case = dict[str, str]
Ask = Callable[[str, str], Awaitable[list[Case]]]
"""Gets a message and the call's number in the cache, and gives the cases in the reply."""


@dataclass
class Brief:
    """One thing to write about: the description, a persona or a passage."""

    text: str
    columns: Case = field(default_factory=dict)
    written: list[Case] = field(default_factory=list)
    barren_rounds: int = 0


def share_out(briefs: Sequence[Brief], wanted: int) -> list[tuple[Brief, int, int]]:
    """One round's calls, each with its brief, its number within that brief and how many cases it asks for."""
    neediest = sorted(briefs, key=lambda brief: len(brief.written))
    each, extra = divmod(wanted, len(neediest) or 1)
    shares = ((brief, each + (place < extra)) for place, brief in enumerate(neediest))
    return [
        (brief, number, min(CASES_IN_CALL, share - start))
        for brief, share in shares
        for number, start in enumerate(range(0, share, CASES_IN_CALL))
    ]


async def write_cases(briefs: Sequence[Brief], wanted: int, ask: Ask) -> list[Case]:
    """No two have the same prompt. There are fewer than `wanted` if the model runs out of ideas."""
    seen: set[str] = set()
    for round_number in range(_ROUNDS):
        calls = share_out([brief for brief in briefs if brief.barren_rounds < _BARREN_ROUNDS], wanted - len(seen))
        # Every call is awaited, so that what was paid for is cached even if another fails.
        replies = await asyncio.gather(
            *(ask(_message(brief, number, size), f"{round_number}.{number}") for brief, number, size in calls),
            return_exceptions=True,
        )
        for brief, number, _ in calls:
            brief.barren_rounds += number == 0
        for (brief, _, size), reply in zip(calls, replies, strict=True):
            if isinstance(reply, BaseException):
                raise reply
            for _, case in zip(range(size), _new(reply, seen), strict=False):
                brief.written.append(case | brief.columns)
                brief.barren_rounds = 0
    return [case for brief in briefs for case in brief.written]


def _new(cases: list[Case], seen: set[str]) -> Iterator[Case]:
    """Prompts that differ only in letter case, spacing or the marks between their words are the same."""
    for case in cases:
        if (essence := fold(re.sub(r"[.,;:!?…。？！\"'“”’](?!\d)", "", case["prompt"]))) not in seen:
            seen.add(essence)
            yield case


def _message(brief: Brief, number: int, size: int) -> str:
    parts = [brief.text, f"Write {size} of them, each about something different."]
    if number:
        parts.append(f"This is set {number + 1}. In it, lean towards {_ANGLES[number % len(_ANGLES)]}.")
    if brief.written:
        earlier = "\n".join(f"- {case['prompt'][:200]}" for case in brief.written[-_SHOWN_AGAIN:])
        parts.append(f"These exist already. Do not repeat or reword them:\n{earlier}")
    return "\n\n".join(parts)
