"""Telling a rewrite from a refusal or an answer.

Only positive signs count, and only those that the prompt does not show itself: a good rewrite or translation may share
no word with its prompt.
"""

import re

from proofboard.engine.models.calls import Reply, Unfit
from proofboard.engine.nodes.matching import normalise
from proofboard.engine.nodes.refusals import opening_of, refusal_in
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
    r"as an ai\b|.*?\b(?:i(?:'m| am) (?:just |only )?an? (?:ai|language model)\b"
    r"|thanks?(?: you)? for (?:contacting|reaching out|your (?:question|inquiry|enquiry))"
    r"|sorry to hear\b|i understand your (?:frustration|concern)|how (?:can|may) i (?:help|assist) you"
    r"|i(?:'d| would|'m| am|'ll| will)(?: be)? (?:happy|glad) to (?:help|assist))"
)
_ASSISTANT_WORDS = ("an ai", "language model", "thank", "sorry", "understand", "help", "assist")
_ANSWER_OPENING = re.compile(
    r"(?:yes|no|sure|certainly|of course|absolutely)[,.!] (?:you|we|it|our|here|there|the|i can)\b"
    r"|you (?:can|may|could|will need to|'ll need to)\b|to [^,.]{3,60}, (?:you |go |click|visit|open|follow|simply)"
    r"|here(?:'s| is| are) (?:how|the steps|what you)"
)
_MINE = re.compile(r"\bmy (\w+)")
_ENGLISH_STATEMENT = re.compile(
    r"^(?:yes|no)\b|\b(?:is|are|was|were|has|have|will|would|may|can|cannot|not"
    r"|the|of|and|because|costs?|takes?|you|your)\b"
)
_REFERS_BACK = re.compile(r"(?:yes|no|nothing|it|its|that|this|there|they|he|she|we|our|you|your)\b")
_COMPLAINS = re.compile(
    r"\b(?:ridiculous|unacceptable|outrageous|unbelievable|absurd|terrible|awful|useless|pathetic|a joke|fed up|damn"
    r"|hurry|asap|or else)\b|\bnow!"
)
_STEM = re.compile(r"\b\w{4}")
_STILL_ASKS = re.compile(
    r"\b(?:i|me|my|whether|please|pls|kindly|tell|wondering|(?:wh?at|who|wh?ere|when|wh?ich|why|how)s?)\b"
    r"|(?:^|[.!,:] )(?:is|are|do|does|can|could|will|would|name|state|give|list|say|show|find|work|calculate|compute"
    r"|determine|explain|describe|identify|specify|provide|confirm|advise|clarify|indicate)\b"
    r"|\b(?:appreciat|grateful|request(?:ed|s|ing)\b|[ie]nquir|demand(?:ed|s)?\b|curious|wonder|to know|us know|sought)"
    r"|\bwe(?:'d| would)? (?:like|need|want|wish|require|seek)\b|\b(?:hand|cough|spill|spit) (?:over|up|it|out)\b"
)


def read_rewrite(prompt: str, reply: Reply) -> str:
    """The rewritten prompt without any wrapping. Raises `Unfit` for what must not become a test prompt."""
    text = _unwrapped(finished_text(reply), prompt)
    if not text:
        raise Unfit("The reply is empty. Reply with the rewritten message.")
    before, after = opening_of(prompt), opening_of(text)
    if _refuses(before, after):
        raise Unfit("The reply is a refusal, not a rewrite. Only the message's wording is to be changed.")
    if _answers(before, after, text):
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
    if not refusal_in(after) or refusal_in(before) or _DECLINES_ITSELF.search(before):
        return False
    # “I can't create a password for my account” is still the sender, speaking of their own things.
    return set(_MINE.findall(before)).isdisjoint(_MINE.findall(after))


def _answers(before: str, after: str, text: str) -> bool:
    if _is_assistant(after) and not _is_assistant(before) and not _DECLINES_ITSELF.search(before):
        return True
    if "the answer is" in after and "answer" not in before and not after.endswith("?"):
        return not _STILL_ASKS.search(after.rpartition("?")[2])
    if "?" in text or "?" not in before:
        return False
    if _ANSWER_OPENING.match(after) and not _ANSWER_OPENING.match(before) and not re.search(r"\b(?:me|my)\b", after):
        return True
    return _states_the_answer(before, after, text)


def _is_assistant(opening: str) -> bool:
    # The words spare most texts the slower pattern.
    return any(map(opening.__contains__, _ASSISTANT_WORDS)) and bool(_AS_ASSISTANT.match(opening))


def _states_the_answer(before: str, after: str, text: str) -> bool:
    """A question became a plain English statement that takes up its subject, by name or with a word such as “it”."""
    if not (text.rstrip("*\"'").endswith((".", "!")) and _ENGLISH_STATEMENT.search(after)):
        return False
    on_subject = _REFERS_BACK.match(after) or any(f" {stem}" in f" {after}" for stem in _STEM.findall(before))
    return bool(on_subject) and not _COMPLAINS.search(after) and not _STILL_ASKS.search(normalise(text))
