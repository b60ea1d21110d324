"""Reading a pasted curl command into an app's connection. It is parsed, never run, and no file is read."""

import base64
import json
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, Literal
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.models.connection import Connection, tidied
from proofboard.engine.models.json_paths import Path, leaves, replaced, texts
from proofboard.engine.models.secrecy import HIDDEN, is_secret, is_secret_name
from proofboard.engine.models.shell_words import shell_words

_MEANINGS = {
    "method": "-X --request",
    "header": "-H --header",
    "data": "-d --data --data-raw --data-binary --data-ascii",
    "field": "--data-urlencode",
    "json": "--json",
    "user": "-u --user",
    "cookie": "-b --cookie",
    "user-agent": "-A --user-agent",
    "referer": "-e --referer",
    "bearer": "--oauth2-bearer",
    "url": "--url",
    "upload": "-F --form --form-string -T --upload-file -K --config",
    "ignored": "-o --output -m --max-time --connect-timeout --retry -w --write-out -x --proxy --cacert -c --cookie-jar "
    "--max-redirs --resolve -D --dump-header -E --cert --key",
}
_TAKES_VALUE = {option: meaning for meaning, options in _MEANINGS.items() for option in options.split()}
_CONVERSATION = re.compile(r"(conversation|session|thread|chat)([_-]?id)?", re.IGNORECASE)
_SET_FOR_EACH_CALL = ("host", "content-length", "accept-encoding", "connection", "transfer-encoding")


@dataclass(frozen=True)
class Captured:
    connection: Connection
    """Holds the secrets. It has no body until the question's place is known."""
    body: Any
    """The command's own, with the secrets hidden."""

    def questions(self) -> dict[Path, str]:
        """The texts that could be the question, the likeliest first."""
        return {path: text for path, text in texts(self.body).items() if text != HIDDEN}

    def conversation_ids(self) -> list[Path]:
        """Sent unchanged, one of these would make every case a turn of the same chat."""
        return [
            path for path, text in texts(self.body).items() if text and path and _CONVERSATION.fullmatch(str(path[-1]))
        ]

    def asking_at(self, question: Path, *, new_conversations: bool = True) -> Connection:
        body = self.body
        for path in self.conversation_ids() if new_conversations else ():
            body = replaced(body, path, "{{conversation id}}")
        template = json.dumps(replaced(body, question, "{{prompt}}"), indent=2, ensure_ascii=False)
        return replace(self.connection, body=template)

    def renewing(self, old: Connection) -> Connection:
        """An existing app with this command's address and secrets."""
        kept = ("name", "body", "answer_path", "max_in_flight", "rpm")
        return replace(self.connection, **{setting: getattr(old, setting) for setting in kept})


def read_curl(command: str, name: str = "app") -> Captured:
    if len(command) > limits.CURL_CHARACTERS:
        raise UserError(f"The command is longer than {limits.CURL_CHARACTERS:,} characters. Copy a shorter request.")
    given = _options(shell_words(command.encode(errors="replace").decode()))
    try:
        address = urlsplit(_address(given))
    except ValueError:
        raise UserError("The address in the command cannot be read. Copy the command again.") from None
    if address.username is not None:
        given["user"].append(f"{unquote(address.username)}:{unquote(address.password or '')}")
    headers, query = _headers(given), dict(parse_qsl(address.query, keep_blank_values=True))
    secret_query = {
        field: query.pop(field)
        for field in list(query)
        if is_secret(field, query[field]) and not _CONVERSATION.fullmatch(field)
    }
    body, body_as = _body(given, content_type := headers.pop("content-type", ""))
    if body_as == "json" and "+json" in content_type:
        headers["content-type"] = content_type
    if body_as == "query":
        body, query = query | body, {}
    body, secret_fields = _without_secrets(body)
    _refuse_variables(*headers.values(), *secret_query.values(), *(value for _, value in secret_fields), address.netloc)
    url = address._replace(netloc=address.netloc.rpartition("@")[2], query=urlencode(query), fragment="").geturl()
    method = (given["method"] or ["GET" if body_as == "query" else "POST"])[-1].upper()
    connection = Connection(
        name, "app", url, method=method, body_as=body_as, headers=headers, secret_query=secret_query,
        secret_fields=secret_fields,
    )  # fmt: skip
    captured = Captured(tidied(connection), body)
    if not captured.questions():
        raise UserError("The command sends no text that could be a question. Copy the request that sends a message.")
    return captured


def _options(words: list[str]) -> defaultdict[str, list[str]]:
    if not words or words[0].lower() not in ("curl", "curl.exe"):
        raise UserError(
            "That is not a curl command, which starts with the word curl. "
            "In the browser, right-click the request and choose Copy as cURL; in Postman, choose Code, then cURL."
        )
    given: defaultdict[str, list[str]] = defaultdict(list)
    rest = iter(words[1:])
    for word in rest:
        option, attached = word, ""
        if re.match(r"-[^-]", word):  # Short options run together, as in -sXPOST.
            at = next((at for at, letter in enumerate(word) if f"-{letter}" in _TAKES_VALUE), len(word))
            given["flags"] += word[1:at]
            option, attached = f"-{word[at : at + 1]}", word[at + 1 :]
        if option in _TAKES_VALUE:
            given[_TAKES_VALUE[option]].append(attached or next(rest, ""))
        else:
            given["flags" if word.startswith("-") else "loose"].append(word)
    if given["upload"] or any(text.startswith("@") for text in given["data"] + given["json"] + given["header"]):
        raise UserError("The command sends a file or a multipart form. Paste one that holds its JSON itself.")
    return given


def _address(given: dict[str, list[str]]) -> str:
    found = given["url"] or sorted(given["loose"], key=lambda word: "://" not in word)
    if not found:
        raise UserError("The command has no address. Copy the whole command again.")
    return found[0] if "://" in found[0] else f"http://{found[0]}"


def _headers(given: dict[str, list[str]]) -> dict[str, str]:
    lines = [f"{name}: {value}" for name in ("cookie", "user-agent", "referer") for value in given[name]]
    lines += [f"authorization: Basic {base64.b64encode(user.encode()).decode()}" for user in given["user"]]
    lines += [f"authorization: Bearer {token}" for token in given["bearer"]]
    pairs = (line.partition(":") for line in lines + given["header"])
    headers = {name.strip().lower(): value.strip() for name, _, value in pairs if name.strip() and value.strip()}
    return {name: value for name, value in headers.items() if name not in _SET_FOR_EACH_CALL}


def _body(given: dict[str, list[str]], content_type: str) -> tuple[Any, Literal["json", "form", "query"]]:
    fields = [f"{name}={quote(value)}" for name, _, value in (field.partition("=") for field in given["field"])]
    data = "&".join(given["json"] + given["data"] + fields)
    if not data or {"G", "--get"} & set(given["flags"]):
        return dict(parse_qsl(data, keep_blank_values=True)), "query"
    if "=" in data and "json" not in content_type and "multipart" not in content_type and data.lstrip()[0] not in "{[":
        return dict(parse_qsl(data, keep_blank_values=True)), "form"
    try:
        return json.loads(data), "json"
    except (ValueError, RecursionError):
        raise UserError("The command's body is neither JSON nor a form. Copy the whole command again.") from None


def _without_secrets(body: Any) -> tuple[Any, list[tuple[list[str | int], str]]]:
    secrets = [
        (list(path), value)
        for path, value in leaves(body)
        if path and value and isinstance(value, str) and is_secret_name(str(path[-1]))
    ]
    for path, _ in secrets:
        body = replaced(body, tuple(path), HIDDEN)
    return body, secrets


def _refuse_variables(*values: str) -> None:
    """Filling them in would let a pasted command choose which of the user's keys goes where."""
    for value in values:
        if variable := re.search(r"(?:^|\s)(\$\{?[A-Za-z_]\w*\}?|%[A-Z_]{3,}%)(?:$|\s)", value):
            raise UserError(f"The command uses the variable {variable[1]}. Replace it with its value.")
