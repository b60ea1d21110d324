"""Keeping keys out of every text that is stored or shown."""

import base64
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from urllib.parse import quote, unquote

from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.secrecy import HIDDEN, SHORTEST_SECRET, is_secret, secrets_in_address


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
    for part in secrets_in_address(connection.url) if connection.kind == "app" else ():
        yield from (part, unquote(part))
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
