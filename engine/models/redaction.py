"""Keeping keys out of every text that is stored or shown."""

import base64
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from urllib.parse import quote

from proofboard.engine.models.connections import Connection, Connections

HIDDEN = "[hidden]"
_SECRET_NAME = re.compile(
    r"(key|token|secret|passw(or)?d|pwd|credentials?|auth|authorization|authentication|cookie|signature|jwt)$|^sig$",
    re.IGNORECASE,
)
SHORTEST_SECRET = 8
"""Local servers take dummy keys such as "ollama" or "EMPTY". Hiding those would change real answers."""


def is_secret_name(name: str) -> bool:
    """Whether a header, parameter or field of this name usually holds a secret."""
    return bool(_SECRET_NAME.search(name))


def redactor(connections: Connections, *unsaved: Connection) -> Callable[[str], str]:
    """A function that hides every connection's secrets in a text, also in their JSON and URL spellings."""
    spellings = {
        spelling
        for connection in (*connections.all(), *unsaved)
        for secret in _secrets(connection, connections.key(connection))
        if len(secret) >= SHORTEST_SECRET
        for spelling in (secret, json.dumps(secret)[1:-1], secret.replace("/", r"\/"), quote(secret, safe=""))
    }
    longest_first = sorted(spellings, key=len, reverse=True)

    def redact(text: str) -> str:
        for spelling in longest_first:
            text = text.replace(spelling, HIDDEN)
        return text

    return redact


def kept_apart(connection: Connection) -> list[str]:
    """The names of what is stored with the keys, those that are likely to be secrets first."""
    fields = {str(path[-1]): value for path, value in connection.secret_fields}
    kept = connection.secret_query | fields | connection.headers
    return sorted(kept, key=lambda name: not is_secret(name, kept[name]))


def _secrets(connection: Connection, key: str) -> Iterator[str]:
    yield from (key, connection.key)
    yield from (value for _, value in connection.secret_fields)
    yield from (value for name, value in connection.secret_query.items() if is_secret(name, value))
    for name, value in connection.headers.items():
        if name.lower() == "cookie":
            yield value
            cookies = (cookie.strip().partition("=") for cookie in value.split(";"))
            yield from (content for cookie, _, content in cookies if is_secret(cookie, content))
        elif is_secret(name, value):
            scheme, _, token = value.partition(" ")
            yield token or value
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    yield base64.b64decode(token).decode().partition(":")[2]


def is_secret(name: str, value: str) -> bool:
    """By its name, or because it looks like a random token."""
    return is_secret_name(name) or bool(re.fullmatch(r"(?=.*\d)[\w+=%.-]{16,}", value))
