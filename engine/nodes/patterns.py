"""Users' regular expressions, which may be wrong or may never finish."""

import math
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from proofboard.engine import limits
from proofboard.engine.errors import CellError

if TYPE_CHECKING:
    import regex

READY_MADE = {
    "yes or no": r"(?i)\b(?:yes|no)\b",
    "an email address": r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "a web address": r"\b(?:https?://|www\.)\S+",
    "a phone number": r"(?<![\w-])(?!\d{4}-\d\d-\d\d)\+?\(?\d(?:[ ().-]{0,2}\d){8,14}(?!\d)",
    "a card number": r"(?<!\d)\d(?:[ -]?\d){14,15}(?!\d)",
    "a date such as 2027-01-31": r"\b\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])\b",
}
_SHORTEST_LIMIT = 0.002
_COUNTED = re.compile(r"(\)?)\s*\{\s*(\d{1,12})")


class TimedPattern:
    """`source` may name a ready-made pattern.

    Each search that runs out of time shortens the limit, so that a bad pattern cannot stall a run row after row.
    """

    def __init__(self, source: str, match_case: bool) -> None:
        self._source, self._match_case = READY_MADE.get(source, source), match_case
        self._seconds = limits.PATTERN_SECONDS

    def problems(self) -> Iterator[str]:
        import regex

        counts = [(bool(group), max(1, int(count))) for group, count in _COUNTED.findall(self._source)]
        unrolled = math.prod(count for group, count in counts if group)
        if unrolled * max((count for group, count in counts if not group), default=1) > limits.PATTERN_REPEATS:
            yield f"The pattern repeats a part more than {limits.PATTERN_REPEATS:,} times. Use + or smaller counts."
            return
        try:
            _ = self._compiled
        except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
            yield f"The pattern cannot be read: {error}. To match a sign such as ( or ? itself, put \\ before it."

    def search(self, text: str, *, whole: bool = False) -> "regex.Match[str] | None":
        try:
            return (self._compiled.fullmatch if whole else self._compiled.search)(text, timeout=self._seconds)
        except TimeoutError:
            self._seconds = max(_SHORTEST_LIMIT, self._seconds / 4)
            raise CellError(
                "The pattern took too long on this text. Simplify it, above all any repeat inside a repeat."
            ) from None

    @cached_property
    def _compiled(self) -> "regex.Pattern[str]":
        import regex

        return regex.compile(self._source, 0 if self._match_case else regex.IGNORECASE)
