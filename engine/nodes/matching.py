"""Comparing texts as a reader would, and what the evaluators that do so share."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.nodes.evaluator import AnswerEvaluator
from proofboard.engine.nodes.phrases import one_line, shorten
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting

_PLAIN_MARKS = dict(zip("‘’“”‐‑", "''\"\"--", strict=True)) | dict.fromkeys("\u00ad\u200b\ufeff", "")
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words, nor Korean before endings.
# These two take long to compile, so that is left until a text needs them.
_UNSPACED = (
    "[\u0e00-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af]"
)
_IDEOGRAPH = "[\u3041-\u30ff\u3400-\u9fff]"
_NUMBER_GOES_ON = re.compile(r"(?!\.0{1,2}(?!\d))[.,]\d")
_NUMBER_BEGAN = re.compile(r"(?:\d[.,]|(?<![\w%°)\]-])[-−]|(?<![\w.)])\.)\Z")
_NEGATED = re.compile(r"['’]t\b", re.IGNORECASE)
_NON = re.compile(r"\bnon-\Z", re.IGNORECASE)
_EMPHASIS = re.compile(
    r"(?<![A-Za-z\d*_`])(\*{1,3}|_{1,2}|`)(?![\s*_`])((?:(?! _)[^\n*`]){1,500}?)(?<!\s)\1(?![A-Za-z\d])"
)
# Sorting the accents on one letter takes quadratic time, so an endless run of them is taken in parts.
_MANY_SIGNS = re.compile(r"([^\w\s]{64})")
_ESCAPED = re.compile(r"\\(?=[_$])")


def normalise(text: str, match_case: bool = False) -> str:
    """One form for texts that differ only in spacing, in the style of their quotation marks, or in letter case."""
    if not text.isascii():
        for mark, plain in _PLAIN_MARKS.items():  # Many times quicker than str.translate.
            text = text.replace(mark, plain)
    if not text.isascii():
        text = "".join([unicodedata.normalize("NFC", part) for part in _MANY_SIGNS.split(text)])
    return one_line(text if match_case else text.casefold())


def without_markdown(text: str) -> str:
    """As a chat window shows it: without the marks for bold, italics and code."""
    if "*" in text or "_" in text or "`" in text or "\\" in text:
        return _EMPHASIS.sub(r"\2", _ESCAPED.sub("", text))
    return text


def comparable(text: str, match_case: bool = False) -> str:
    """The form in which whole texts are compared: bold type and a final full stop are forgiven too."""
    text = normalise(without_markdown(text), match_case)
    return text[:-1].rstrip() if len(text) > 1 and text[-1] in ".。।" else text


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether this stretch is no part of a longer word or number, as “can” is in “can't” and “5” in “2.5” or “-5”."""
    first, last, before, after = text[start], text[end - 1], text[max(0, start - 1) : start], text[end : end + 1]
    if before.strip() and _joins(first):
        if _joins(before) or (first.isdigit() and _NUMBER_BEGAN.search(text, max(0, start - 2), start)):
            return False
        if before == "-" and (_NON.search(text, max(0, start - 4), start) or _is_in_label(text, start, end, start - 2)):
            return False
    if after.strip() and _joins(last):
        if _joins(after) or _NEGATED.match(text, end) or (last.isdigit() and _NUMBER_GOES_ON.match(text, end)):
            return False
        return not (after == "-" and _is_in_label(text, start, end, end + 1))
    return True


def _is_in_label(text: str, start: int, end: int, beyond: int) -> bool:
    """“Leeds” is found in “Leeds-based”, but a label such as “card-lost” not in “virtual-card-lost”."""
    return "-" in text[start:end] and 0 <= beyond < len(text) and _joins(text[beyond])


def has_words(text: str, words: str) -> bool:
    start = text.find(words) if words else -1
    while start >= 0 and not is_whole(text, start, start + len(words)):
        start = text.find(words, start + 1)
    return start >= 0


def count_words(text: str) -> int:
    """In Chinese and Japanese, each character counts as a word."""
    spaced = text if text.isascii() else re.sub(_IDEOGRAPH, r" \g<0> ", text)
    return sum(any(map(str.isalnum, word)) for word in spaced.split())


def _joins(character: str) -> bool:
    if character.isascii():
        return character.isalnum() or character == "_"
    return unicodedata.category(character)[0] in "LNM" and not re.match(_UNSPACED, character)


def split_values(text: str, separator: str) -> list[str]:
    """The items of a list such as `["a", "b"]`, or of a text with separators."""
    if "[" in text and text.lstrip().startswith("["):
        try:
            items = json.loads(text, parse_int=str, parse_float=str)
            return [item if isinstance(item, str) else json.dumps(item) for item in items if item is not None]
        except (ValueError, RecursionError):
            pass
    return text.split(separator) if separator else [text]


def translation_warnings(placed: PlacedNode) -> Iterator[str]:
    for earlier in placed.ancestors:
        if earlier.node.type_name == "translate":
            yield (
                f"“{earlier.name}” translates the prompts, so answers may come in another language and be scored "
                "wrongly by this check. Use a Judge for those rows."
            )


class MatchesExpected(AnswerEvaluator):
    expected: str = setting(
        "{{expected}}",
        "Expected",
        "A column such as {{expected}}, or fixed text. For several values, put each on a line of its own.",
        widget="template",
        required=True,
    )
    match: Literal["all", "any", "none"] = setting(
        "all", "How many must match", "“any” accepts one of several values. “none” forbids them all."
    )
    separator: str = setting(
        "",
        "Separator",
        'What stands between several values in one cell. A list such as ["a", "b"] needs none.',
        options=(";", "|", ","),
        advanced=True,
    )

    @cached_property
    def _lines(self) -> list[str]:
        # Split before filling, so that a cell with a line break stays one value.
        return [line for line in self.expected.splitlines() if line.strip()]

    def expected_values(self, row: Row) -> list[str]:
        separator = self.separator
        return [value for line in self._lines for value in split_values(row.fill(line), separator) if value.strip()]

    def wanted(self) -> str:
        """What is expected, in words, for a pass rule."""
        named = shorten(", ".join(self._lines))
        if self.match == "all" and len(self._lines) < 2:
            return named
        return f"{self.match} of {named}"

    def summary(self) -> str:
        return self.wanted()

    def passes(self, found: list[bool]) -> bool:
        return all(found) if self.match == "all" else any(found) == (self.match == "any")

    def warnings(self, placed: PlacedNode) -> Iterable[str]:
        return translation_warnings(placed)
