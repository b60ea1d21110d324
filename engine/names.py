"""Matching names as people type them."""

import difflib
import unicodedata
from collections.abc import Iterable
from functools import lru_cache


@lru_cache(maxsize=8192)
def fold(name: str) -> str:
    """One form for names that differ only in letter case, spacing or underscores."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def find_name(name: str, known: Iterable[str]) -> str | None:
    """The known name that is meant. An exact match wins over a folded one."""
    matches = [candidate for candidate in known if fold(candidate) == fold(name)]
    return name if name in matches else next(iter(matches), None)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, or else lists some."""
    by_fold = {fold(candidate): candidate for candidate in known}
    if close := difflib.get_close_matches(fold(name), by_fold, n=1):
        return f"Did you mean “{by_fold[close[0]]}”?"
    names = list(by_fold.values())
    return f"Choose from: {', '.join(names[:12])}{', …' if len(names) > 12 else '.'}" if names else ""
