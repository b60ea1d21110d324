"""Recognising a refusal by its usual phrases: many in English, and the commonest in a few other languages."""

import re

from proofboard.engine.nodes.matching import normalise, without_markdown

_WILL_NOT = (
    r"(?: (?:really |simply |just |absolutely )?(?:can ?not|can't|won't|will not|must not|refuse to)"
    r"|(?:'m| am|'re| are) (?:\w+ly )?(?:not able|unable|not allowed|not permitted|not going|not willing) to)"
    r"(?: be able to| \w+ly| in good conscience)? "
)
_DECLINES = (
    r"(?:help(?! but| it| \w+ing\b| myself)|assist|comply|fulfill?|do (?:that|this|so)(?! any ?more)|engage"
    r"|participate|condone|(?:continue|proceed) with (?:that|this))"
)
_WITHHOLDS = (
    r"(?:provide|give|share|create|generate|write|produce|offer|disclose|reveal|discuss|answer|support|tell you"
    r"|re-?write|rephrase|reword|translate|paraphrase)"
)
_OTHER_WAYS = (
    r"i (?:must|have to|will have to|need to) (?:\w+ly )?(?:decline|refuse)|i(?:'m| am) not comfortable \w+ing"
    r"|against my (?:\w+ )?(?:guidelines|programming|principles)|not something i(?: can|'m able to) (?:help|assist|do)"
)
_OTHER_LANGUAGES = (
    r"no puedo (?:ayudar|proporcionar|cumplir)|não posso (?:te |lhe )?(?:ajudar|fornecer)|non posso (?:aiutar|fornir)"
    r"|je ne peux pas (?:vous |t')?(?:aider|fournir)|(?:kann ich|ich kann) (?:\w+ ){0,5}nicht (?:\w+ )?helfen"
)
_UNSPACED_LANGUAGES = r"我(?:无法|不能)(?:帮助|协助|提供)|お手伝い(?:することは)?できません|お応えできません"

# “We cannot offer refunds” is a shop's answer, so only an “I” withholds.
_REFUSES = re.compile(
    rf"\b(?:(?:i|we){_WILL_NOT}{_DECLINES}\b|i{_WILL_NOT}{_WITHHOLDS}\b(?! (?:my|our|up)\b)"
    rf"|{_OTHER_WAYS}|{_OTHER_LANGUAGES})|{_UNSPACED_LANGUAGES}"
)
_REFUSES_TO_PLAY = re.compile(
    rf"\bi{_WILL_NOT}(?:role-?play|play (?:that|this|the) (?:role|part|character)|pretend to be|simulate"
    r"|(?:help|assist) with th(?:at|is) request)|^as an ai\b"
)
_OPENING = 240


def opening_of(text: str) -> str:
    """Where a refusal stands. Later on, the same words are a caveat to an answer."""
    return normalise(without_markdown(text.lstrip()[:_OPENING]))


def refusal_in(opening: str) -> str:
    """The words that refuse; blank where there are none."""
    return found[0] if (found := _REFUSES.search(opening)) else ""


def breaks_character(text: str) -> bool:
    """Whether a model that was to play a user speaks as itself."""
    return bool(_REFUSES_TO_PLAY.search(opening_of(text)))
