"""A seeded sample that stays the same when the data is sorted, and nearly the same when cases are added."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable


def choose(cases: Iterable[tuple[str, str]], size: int, seed: int) -> set[int]:
    """The positions of `size` cases, each given as its identity and its group. Groups keep their share."""
    groups: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    seen: Counter[int] = Counter()
    for position, (identity, group) in enumerate(cases):
        ticket = _draw(seed, identity)
        seen[ticket] += 1
        groups[group].append((_draw(seed, f"{ticket} {seen[ticket]}"), position))
    total = seen.total()
    chosen: set[int] = set()
    # Rounding a running total from a random start gives every case the same chance, however small its group.
    running = _draw(seed, "start") % max(total, 1)
    for group in sorted(groups, key=lambda group: _draw(seed, group)):
        running += len(groups[group]) * min(size, total)
        chosen.update(position for _, position in sorted(groups[group])[: running // total - len(chosen)])
    return chosen


def _draw(seed: int, text: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{seed} {text}".encode(), digest_size=8).digest())
