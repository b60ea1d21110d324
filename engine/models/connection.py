"""One connection's settings, and what makes them fit to be stored."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import urlsplit

from proofboard.engine.errors import UserError
from proofboard.engine.models.presets import ANTHROPIC, OPENAI, Kind
from proofboard.engine.models.secrecy import without_secrets
from proofboard.engine.names import fold

_SERVER = re.compile(r"(.*@)?([\w-]{1,63}(\.[\w-]{1,63})*\.?|\[[\da-fA-F:.]+\])(:\d+)?")


@dataclass(frozen=True)
class Connection:
    name: str
    kind: Kind
    url: str = ""
    key_env: str | None = None
    """The environment variable that holds the key."""
    max_in_flight: int | None = None
    rpm: int | None = None
    own_system: bool = False
    """What answers at this address may change, so its answers are never reused."""
    models: list[str] = field(default_factory=list)
    """The names that pick lists offer. Others may be typed."""
    prices: dict[str, tuple[float, float]] = field(default_factory=dict)
    """US dollars per million tokens in and out, by model name."""

    method: str = "POST"
    body: str = ""
    """An app's request, as a JSON template that holds {{prompt}}."""
    body_as: Literal["json", "form", "query"] = "json"
    answer_path: str = ""

    key: str = field(default="", repr=False)
    """A pasted key. `Connections.key` gives the one in use."""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    secret_query: dict[str, str] = field(default_factory=dict, repr=False)
    secret_fields: list[tuple[list[str | int], str]] = field(default_factory=list, repr=False)
    """Paths in an app's body, with the values that are put there as the request is sent."""

    @property
    def shown_url(self) -> str:
        """The address for a page, a message or connections.json. An app's may hold a token, which is left out."""
        return without_secrets(self.url) if self.kind == "app" else self.url


def tidied(connection: Connection, key: str | None = None) -> Connection:
    """The connection as it is stored. Raises `UserError` for what cannot work."""
    name, key = connection.name.strip(), (connection.key if key is None else key).strip()
    if not re.fullmatch(r"\w[\w .-]{0,59}", name):
        raise UserError("Give the connection a name of up to 60 letters, digits, spaces, dots or dashes.")
    if connection.kind == "local" or is_built_in(name):
        raise UserError("“local” is the built-in model and cannot be changed. Choose another name and kind.")
    if any(limit is not None and limit < 1 for limit in (connection.max_in_flight, connection.rpm)):
        raise UserError("A limit must be 1 or more. Leave it blank to have it found for you.")
    if not all(0 <= price < float("inf") for pair in connection.prices.values() for price in pair):
        raise UserError("A price must be 0 or more, in US dollars per million tokens.")
    if connection.key_env and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", connection.key_env):
        raise UserError("Give the name of the variable that holds the key, such as MY_API_KEY, not the key itself.")
    if not all(map(fits_header, (key, *connection.headers, *connection.headers.values()))):
        raise UserError("The key or a header holds a line break or an unusual character. Copy it again.")
    if not all(
        re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", word, re.ASCII) for word in (connection.method, *connection.headers)
    ):
        raise UserError("The request's method or the name of a header cannot be sent. Copy the command again.")
    return replace(connection, name=name, key=key, url=_tidy_url(connection), key_env=connection.key_env or None)


def _tidy_url(connection: Connection) -> str:
    maker = {"openai": OPENAI, "anthropic": ANTHROPIC}.get(connection.kind)
    url = connection.url.strip() or (maker.url if maker else "")
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not (is_address and _SERVER.fullmatch(parts.netloc) and url.isprintable()):
        raise UserError("The address must start with https:// or http://, such as http://localhost:8000/v1.")
    if "YOUR-RESOURCE" in url:
        raise UserError("Replace YOUR-RESOURCE in the address with the name of your Azure resource.")
    if parts.username is not None:
        raise UserError("Take the user name and password out of the address, and give the password as the key.")
    if connection.kind == "app":
        return url
    if parts.query:
        raise UserError("Take the part from “?” onwards out of the address. A key has a field of its own.")
    # People paste the whole route, and the SDKs add it again.
    route = r"(/v1(/messages)?)?/*$" if connection.kind == "anthropic" else r"(/chat/completions|/responses)?/*$"
    return re.sub(route, "", url, count=1)


def is_built_in(model: str) -> bool:
    """Whether a full model name is on the connection `local`, however that is spelt."""
    return fold(model.partition("/")[0]) == "local"


def fits_header(text: str) -> bool:
    return text.isascii() and text.isprintable()
