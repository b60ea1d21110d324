"""Cuts a claim into pairs of texts that an entailment model can read. Nothing of an answer is left out.

The model was trained on single sentences. In a long text it overlooks the one that matters, so a long answer is also
read two sentences at a time.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from proofboard.engine import limits
from proofboard.engine.errors import CellError
from proofboard.engine.models.local.agreement import Claim

# Each pair must fit the 512 tokens that the model reads: at most a question, a whole answer and a sentence.
QUESTION_TOKENS = 64
WHOLE_ANSWER_TOKENS = 300
SENTENCE_TOKENS = 120
SHORT_ANSWER_TOKENS = 48

EMPTY_REPLY = "Hello."
_SENTENCE = re.compile(r"\S.*?(?:[.!?][\"'”’)*]*(?=\s+[^\sa-z])|(?=\n)|$)")
_ABBREVIATION_OR_LIST_NUMBER = re.compile(r"(?:^\d+|\b[A-Z]|\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e))\.$")
_YES_OR_NO = re.compile(r"(yes|no)\W*", re.IGNORECASE)

Span = tuple[int, int]
Count = Callable[[str], int]


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to read (a span of) the answer."""

    span: Span
    premise: str
    control: str | None = None
    """The same text without the answer. What this already supports is not the answer's doing."""


def readings(claim: Claim, count: Count) -> list[Reading]:
    answer, length = claim.answer, count(claim.answer)
    _refuse_over("The answer", length, limits.MEANING_ANSWER_TOKENS)
    spans = [(first[0], second[1]) for first, second in pairwise(sentences(answer, count))]
    if length <= SHORT_ANSWER_TOKENS:
        spans = []
    whole = (0, len(answer))
    if length <= WHOLE_ANSWER_TOKENS or not spans:
        spans.append(whole)
    found = [Reading(span, _as_sentence(answer[slice(*span)])) for span in spans]
    if length <= WHOLE_ANSWER_TOKENS and (question := _question(claim, count)):
        found.append(Reading(whole, f"{question} {_as_sentence(answer)}", f"{question} {EMPTY_REPLY}"))
    return found


def statements(claim: Claim, count: Count) -> list[str]:
    """What the answer must support, each on its own."""
    expected = claim.expected
    _refuse_over("The expected text", count(expected), limits.MEANING_EXPECTED_TOKENS)
    if _YES_OR_NO.fullmatch(expected):
        return [f"{_question(claim, count)} {_as_sentence(expected)}".strip()]
    return [_as_sentence(expected[start:end]) for start, end in sentences(expected, count)]


def sentences(text: str, count: Count) -> list[Span]:
    spans: list[Span] = []
    for match in _SENTENCE.finditer(text):
        is_continued = spans and _ABBREVIATION_OR_LIST_NUMBER.search(text[slice(*spans[-1])])
        spans.append((spans.pop()[0] if is_continued else match.start(), match.end()))
    return [piece for start, end in spans for piece in _fitted(text, start, end, count)]


def _fitted(text: str, start: int, end: int, count: Count) -> Iterator[Span]:
    if count(text[start:end]) <= SENTENCE_TOKENS:
        yield start, end
        return
    middle = (start + end) // 2
    cut = max(middle, text.find(" ", middle, (middle + end) // 2))
    yield from _fitted(text, start, cut, count)
    yield from _fitted(text, cut, end, count)


def _question(claim: Claim, count: Count) -> str:
    """The prompt's last question, or else its last sentence. The rest may state the very fact that is expected."""
    ending = claim.question[-2000:]
    parts = [ending[start:end] for start, end in sentences(ending, count)]
    question = next((part for part in reversed(parts) if part.endswith("?")), parts[-1] if parts else "")
    return question if count(question) <= QUESTION_TOKENS else ""


def _as_sentence(text: str) -> str:
    text = " ".join(text.split())
    return text if text.endswith((".", "!", "?")) else f"{text}."


def _refuse_over(what: str, tokens: int, limit: int) -> None:
    if tokens > limit:
        raise CellError(
            f"{what} is {tokens:,} tokens long, and Meaning reads at most {limit:,}. Use a Judge for texts this long."
        )
