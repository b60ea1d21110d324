"""Named ways to reach models and apps. They live in the workspace, with their secrets in a file apart."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from proofboard.engine.errors import UserError
from proofboard.engine.models.connection import Connection, fits_header, tidied
from proofboard.engine.models.local.catalog import CHAT_MODELS
from proofboard.engine.models.presets import ANTHROPIC, OPENAI, is_retired, origin, preset_at
from proofboard.engine.models.secrecy import HIDDEN, without_secrets
from proofboard.engine.names import find_name, suggest
from proofboard.engine.stored import refuse_newer, write_atomically
from proofboard.engine.workspace import Workspace

__all__ = ["BUILT_IN", "Connection", "Connections"]

FORMAT = 1
BUILT_IN = ("openai", "anthropic", "local")
_SECRET_PARTS = ("key", "headers", "secret_query", "secret_fields")


class Connections:
    """The workspace's connections, as they were when first asked for or last changed here."""

    def __init__(self, workspace: Workspace) -> None:
        self._home = workspace.home
        self._file = workspace.home / "connections.json"
        self._keys_file = workspace.home / "keys.json"
        self._loaded: dict[str, Connection] | None = None

    def all(self) -> list[Connection]:
        """The built-in model comes last."""
        return sorted(self._by_name.values(), key=lambda connection: connection.kind == "local")

    def get(self, name: str) -> Connection | None:
        return self._by_name.get(name) or self._by_name.get(find_name(name, self._by_name) or "")

    def save(self, connection: Connection, key: str | None = None) -> Connection:
        """Adds or replaces. With no `key` the pasted one is kept, unless the address now names another server."""
        connection = tidied(connection, key)
        with self._editing() as by_name:
            if old := self.get(connection.name):
                connection = replace(connection, name=old.name)
                if key is None:
                    connection = replace(connection, key=old.key if origin(old.url) == origin(connection.url) else "")
            by_name[connection.name] = connection
        return connection

    def add(self, connection: Connection, key: str | None = None) -> Connection:
        if self._is_taken(connection.name):
            raise UserError(f"There is already a connection called “{connection.name.strip()}”. Choose another name.")
        return self.save(connection, key)

    def free_name(self, wanted: str) -> str:
        return next(name for name in chain([wanted], (f"{wanted}-{n}" for n in count(2))) if not self._is_taken(name))

    def _is_taken(self, name: str) -> bool:
        """A connection that exists from the start is free until it has a key or was changed."""
        known = self.get(name.strip())
        return known is not None and not (known == _starting_connections().get(known.name) and self.problem(known))

    def move(self, connection: Connection, url: str, pasted: str) -> Connection:
        """Saves an address and perhaps a key. No key from before, pasted or in a variable, goes to another server."""
        is_same = not pasted and origin(url.strip()) == origin(connection.url)
        return self.save(replace(connection, url=url, key_env=connection.key_env if is_same else None), pasted or None)

    def change(self, name: str, edit: Callable[[Connection], Connection]) -> None:
        """Edits the connection as it is stored now, so that what another tab changed is kept."""
        with self._editing() as by_name:
            if name in by_name:
                by_name[name] = tidied(edit(by_name[name]))

    def delete(self, name: str) -> None:
        """A connection that exists from the start goes back to how it began."""
        with self._editing() as by_name:
            by_name.pop(name, None)

    def key(self, connection: Connection) -> str:
        return self.find_key(connection)[0]

    def find_key(self, connection: Connection) -> tuple[str, str]:
        """The key in use, and the variable that it came from (blank for a pasted one)."""
        if connection.key_env:
            found = self._variable(connection.key_env)
            return (found, connection.key_env) if found else (connection.key, "")
        if connection.key:
            return connection.key, ""
        # A service's usual variable is read only for the service's own address.
        variable = _usual_variable(connection)
        return self._variable(variable) if variable else "", variable

    def problem(self, connection: Connection) -> str | None:
        """Why the connection cannot be used yet."""
        key, variable = self.key(connection), connection.key_env or _usual_variable(connection)
        if variable and not key:
            return f"“{connection.name}” has no key. Paste one on the Connections page, or set {variable}."
        if HIDDEN in connection.url:
            return f"The secret part of the address of “{connection.name}” is missing. Give its whole address again."
        if not fits_header(key):
            return f"The key in {variable} holds characters that no key has. Copy it again from your provider."
        return None

    def model_problem(self, model: str) -> str | None:
        prefix, _, name = model.partition("/")
        if not prefix.strip() or not name.strip():
            example = (self.usable_models() or ["openai/gpt-6-luna"])[0]
            return f"“{model}” is not a full model name. Write the connection, a slash and the model: {example}."
        if (connection := self.get(prefix)) is None:
            return _no_such(prefix, [known.name for known in self.all() if known.kind != "app"])
        if connection.kind == "app":
            return f"“{prefix}” is an app, not a model. Use it in an app node, or choose a model."
        if connection.kind == "local" and name not in connection.models:
            return f"“{name}” is not a built-in model. {suggest(name, connection.models)}"
        if is_retired(connection.url, name):
            return f"“{name}” has been retired by its provider. Choose a current model."
        return self.problem(connection)

    def app_problem(self, name: str) -> str | None:
        if (connection := self.get(name)) is None:
            return _no_such(name, [known.name for known in self.all() if known.kind == "app"])
        if connection.kind != "app":
            return f"“{name}” offers models and is not an app. Add your app on the Connections page."
        return self.problem(connection)

    def usable_models(self) -> list[str]:
        return [
            f"{connection.name}/{model}"
            for connection in self.all()
            if not self.problem(connection)
            for model in connection.models
            if not is_retired(connection.url, model)
        ]

    def _variable(self, name: str) -> str:
        if value := os.environ.get(name, "").strip():
            return value
        for file in (self._home / ".env", Path(".env")):
            if file.is_file():
                from dotenv import dotenv_values

                with file.open(encoding="utf-8-sig", errors="replace") as text:
                    if value := (dotenv_values(stream=text, interpolate=False).get(name) or "").strip():
                        return value
        return ""

    @property
    def _by_name(self) -> dict[str, Connection]:
        if self._loaded is None:
            self._loaded = _starting_connections() | self._read()
        return self._loaded

    def _read(self) -> dict[str, Connection]:
        stored, secrets = _read_entries(self._file), _read_entries(self._keys_file)
        try:
            entries = []
            for name, entry in stored.items():
                secret = secrets.get(name, {})
                # A secret is for one server, even if the address is later changed in the file.
                is_own = origin(secret.get("url", "")) == origin(entry.get("url", ""))
                whole = secret.get("url", "")
                address = {"url": whole} if without_secrets(whole) == entry.get("url") else {}
                entries.append((secret if is_own else {}) | entry | address | {"name": name})
            connections = _reader().validate_python(entries) if entries else []
            return {connection.name: tidied(connection) for connection in connections}
        except (ValueError, AttributeError, TypeError):
            raise _damaged(self._file) from None  # The cause would show the secrets.

    def _write(self, connections: dict[str, Connection]) -> None:
        starting = _starting_connections()
        entries = {name: asdict(known) for name, known in connections.items() if known != starting.get(name)}
        secrets = {}
        for name, entry in entries.items():
            del entry["name"]
            url, entry["url"] = entry["url"], connections[name].shown_url
            parts = {part: value for part in _SECRET_PARTS if (value := entry.pop(part))}
            if parts or url != entry["url"]:
                secrets[name] = {"url": url} | parts
        for file, content in ((self._keys_file, secrets), (self._file, entries)):
            write_atomically(file, json.dumps({"format": FORMAT, "connections": content}, indent=2).encode())

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Connection]]:
        from filelock import FileLock

        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self._home / ".connections.lock"):
            self._loaded = None
            by_name = dict(self._by_name)
            yield by_name
            self._write(by_name)
            self._loaded = None


@cache
def _reader() -> TypeAdapter[list[Connection]]:
    return TypeAdapter(list[Connection])


def _usual_variable(connection: Connection) -> str:
    preset = preset_at(connection.url)
    return preset.key_env if preset and connection.kind != "app" else ""


def _starting_connections() -> dict[str, Connection]:
    makers = {p.name: Connection(p.name, p.kind, p.url, models=list(p.models)) for p in (OPENAI, ANTHROPIC)}
    return makers | {"local": Connection("local", "local", models=list(CHAT_MODELS))}


def _no_such(name: str, known: list[str]) -> str:
    remedy = "Add it on the Connections page, or with proofboard connect."
    return f"There is no connection called “{name}”. {remedy} {suggest(name, known)}".strip()


def _read_entries(file: Path) -> dict[str, Any]:
    try:
        document = json.loads(file.read_bytes())
        refuse_newer(file.name, document["format"], FORMAT)
        return dict(document["connections"])
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        raise _damaged(file) from None


def _damaged(file: Path) -> UserError:
    return UserError(f"{file} cannot be read. Repair it, or delete it and add your connections again.")
