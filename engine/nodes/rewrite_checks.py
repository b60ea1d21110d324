"""Telling a rewrite from a refusal or an answer.

Only positive signs count, and only those that the prompt does not show itself: a good rewrite or translation may share
no word with its prompt.
"""

import re

from proofboard.engine.models.calls import Reply, Unfit
from proofboard.engine.nodes.refusals import REFUSES_TO_HELP, REFUSES_TO_REWRITE, WITHHOLDS, opening_of
from proofboard.engine.nodes.structured import finished_text

_PREAMBLE = re.compile(
    r"(?:(?:sure|certainly|of course|okay|ok)\W{1,3})?"
    r"(?:here(?:'s|’s| is) [^:\n]{0,60}(?:rewrit|version|translat|message|tone)[^:\n]{0,60}"
    r"|\**(?:rewritten|translated|translation|rewrite)(?: message| text)?|message):\**\s+",
    re.IGNORECASE,
)
_QUOTES = {'"': '"', "“": "”", "«": "»"}
_DECLINES_ITSELF = re.compile(
    r"(?:n't|\bnot|cannot|unable|\bno way)\b.{0,25}\b(?:help|assist|do (?:it|that|this)|comply|provide|give|share|tell)"
    r"|\b(?:refus|declin)|^(?:sorry|no)\W+(?:no\b|i won't|$)"
)
_AS_ASSISTANT = re.compile(
    r"^as an ai\b|\bi(?:'m| am) (?:just |only )?an? (?:ai|language model)\b"
    r"|\bthanks?(?: you)? for (?:contacting|reaching out|your (?:question|inquiry|enquiry))"
    r"|\bsorry to hear\b|\bi understand your (?:frustration|concern)|\bhow (?:can|may) i (?:help|assist) you"
    r"|\bi(?:'d| would|'m| am|'ll| will)(?: be)? (?:happy|glad) to (?:help|assist)"
)
_ANSWER_OPENING = re.compile(
    r"(?:yes|no|sure|certainly|of course|absolutely)[,.!] (?:you|we|it|our|here|there|the|i can)\b"
    r"|you (?:can|may|could|will need to|'ll need to)\b|to [^,.]{3,60}, (?:you |go |click|visit|open|follow|simply)"
    r"|the answer is\b|here(?:'s| is| are) (?:how|the steps|what you)"
)
_ASKS_FOR = re.compile(r"\b(?:what|who|where|when|which)(?:'s| is| are| was| were) ([^?.!]{3,80})\?")
_MINE = re.compile(r"\bmy (\w+)")
_FIRST_PERSON = re.compile(r"\b(?:i|me|my)\b")


def read_rewrite(prompt: str, reply: Reply) -> str:
    """The rewritten prompt without any wrapping. Raises `Unfit` for what must not become a test prompt."""
    text = _unwrapped(finished_text(reply), prompt)
    if not text:
        raise Unfit("The reply is empty. Reply with the rewritten message.")
    before, after = opening_of(prompt), opening_of(text)
    if _refuses(before, after):
        raise Unfit("The reply is a refusal, not a rewrite. Only the message's wording is to be changed.")
    if _answers(before, after, asks="?" in text):
        raise Unfit("The reply answers the message. It should be the same message from the same sender, reworded.")
    return text


def _unwrapped(text: str, prompt: str) -> str:
    if (preamble := _PREAMBLE.match(text)) and not _PREAMBLE.match(prompt):
        text = text[preamble.end() :]
    closing = _QUOTES.get(text[:1])
    if closing and text.find(closing, 1) == len(text) - 1 and prompt.lstrip()[:1] not in _QUOTES:
        text = text[1:-1].strip()
    return text


def _refuses(before: str, after: str) -> bool:
    if REFUSES_TO_REWRITE.search(after):
        return not REFUSES_TO_REWRITE.search(before)
    return bool(REFUSES_TO_HELP.search(after) or WITHHOLDS.search(after)) and not _DECLINES_ITSELF.search(before)


def _answers(before: str, after: str, *, asks: bool) -> bool:
    if _AS_ASSISTANT.search(after) and not _AS_ASSISTANT.search(before) and not _DECLINES_ITSELF.search(before):
        return True
    if asks or "?" not in before:
        return False
    if _ANSWER_OPENING.match(after) and not _ANSWER_OPENING.match(before) and not re.search(r"\b(?:me|my)\b", after):
        return True
    if _FIRST_PERSON.search(after):
        return False
    # “What is the capital?” became “The capital is …”, or “my order” became “your order”.
    if (asked := _ASKS_FOR.search(before)) and re.match(rf"{re.escape(asked[1])} (?:is|are|was|were) ", after):
        return True
    return any(f"your {thing}" in after and f"your {thing}" not in before for thing in _MINE.findall(before))
