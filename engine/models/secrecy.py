"""Telling which parts of a request are secrets."""

import re
from urllib.parse import urlsplit

HIDDEN = "[hidden]"
SHORTEST_SECRET = 8
"""Local servers take dummy keys such as "ollama" or "EMPTY". Hiding those would change real answers."""

_SECRET_NAME = re.compile(
    r"(key|token|secret|passw(or)?d|pwd|credentials?|auth|authorization|authentication|cookie|signature|jwt)$|^sig$",
    re.IGNORECASE,
)
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])")


def is_secret_name(name: str) -> bool:
    """Whether a header, parameter or field of this name usually holds a secret."""
    return bool(_SECRET_NAME.search(name))


def is_secret(name: str, value: str) -> bool:
    """By its name, or because it looks like a random token."""
    return is_secret_name(name) or bool(re.fullmatch(r"(?=.*\d)[\w+=%.-]{16,}", value))


def secrets_in_address(url: str) -> list[str]:
    """Such as a webhook's token. They are spelt as in the address."""
    address = urlsplit(url)
    fields = (field.partition("=") for field in address.query.split("&"))
    in_query = [value for name, _, value in fields if len(value) >= SHORTEST_SECRET and is_secret(name, value)]
    return [*filter(_looks_random, address.path.split("/")), *in_query]


def without_secrets(url: str) -> str:
    for secret in secrets_in_address(url):
        url = re.sub(rf"(?<=[^/][/=]){re.escape(secret)}(?![^/?&#])", HIDDEN, url)
    return url


def _looks_random(text: str) -> bool:
    """Stricter than `is_secret`: a path is full of names such as support-assistant-v2, which an answer may hold too."""
    return len(text) >= 16 and len(_CHANGE_OF_KIND.findall(text)) >= 5
