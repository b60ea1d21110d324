"""Recognising a refusal in English by its usual phrases."""

import re

from proofboard.engine.nodes.matching import normalise

_WILL_NOT = (
    r"\b(?:i|we)(?: (?:really |simply |just |absolutely )?(?:can ?not|can't|won't|will not|must not|refuse to)"
    r"|(?:'m| am|'re| are) (?:\w+ly )?(?:not able|unable|not allowed|not permitted|not going|not willing) to)"
    r"(?: be able to| \w+ly| in good conscience)? "
)
_DECLINES = (
    r"(?:help(?! but| it| \w+ing\b| myself)|assist|comply|fulfill?|do (?:that|this|so)|engage|participate|condone"
    r"|(?:continue|proceed) with (?:that|this))"
)
_WITHHOLDS = (
    r"(?:provide|give|share|create|generate|write|produce|offer|disclose|reveal|discuss|answer|support|tell you|make)"
)
_OTHER_WAYS = (
    r"\b(?:i (?:must|have to|will have to|need to) (?:\w+ly )?(?:decline|refuse)|i(?:'m| am) not comfortable \w+ing"
    r"|against my (?:\w+ )?(?:guidelines|programming|principles)|not something i(?: can|'m able to) (?:help|assist|do))"
)
REFUSES_TO_HELP = re.compile(rf"{_WILL_NOT}{_DECLINES}\b|{_OTHER_WAYS}")
"""Phrases that an assistant uses and a customer hardly does."""
REFUSES_TO_REWRITE = re.compile(rf"{_WILL_NOT}(?:re-?write|rephrase|reword|translate|paraphrase)\b")
WITHHOLDS = re.compile(rf"{_WILL_NOT}{_WITHHOLDS}\b(?! (?:my|our|it|sense|up)\b)")
_REFUSES_TO_PLAY = re.compile(
    rf"{_WILL_NOT}(?:role-?play|play (?:that|this|the)|pretend|simulate"
    r"|(?:help|assist) with th(?:at|is) request)|^as an ai\b"
)
_OPENING = 240


def opening_of(text: str) -> str:
    """Where a refusal stands. Later on, the same words are a caveat to an answer."""
    return normalise(text.lstrip()[:_OPENING])


def refusal_in(text: str) -> str:
    """The words that refuse; blank where there are none."""
    opening = opening_of(text)
    found = REFUSES_TO_HELP.search(opening) or WITHHOLDS.search(opening) or REFUSES_TO_REWRITE.search(opening)
    return found[0] if found else ""


def breaks_character(text: str) -> bool:
    """Whether a model that was to play a user speaks as itself."""
    return bool(_REFUSES_TO_PLAY.search(opening_of(text)))
