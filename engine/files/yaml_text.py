"""YAML with every value as typed: `no`, `010` and `1:30` stay text, and no tag builds an object."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.files.parts import Found
from proofboard.engine.files.records import TOO_DEEP, Bare

_JSON_LITERAL = re.compile(r"true|false|-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_HASH_IN_TEXT = re.compile(r"""^[ -]*+\w++: [^"'#\n]+? (#\d++)""", re.MULTILINE)  # As in `expected: Booking #1`.
_VALUE_COST = 20  # What a value counts for beside its characters, so that empty lists cannot be repeated for free.


def parse_yaml(text: str, found: Found) -> Any:
    """The document, or the records of all of them where there are several."""
    try:
        documents = _Builder(yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))).documents()
    except yaml.MarkedYAMLError as error:
        if "nesting" in str(error.problem):
            raise UserError(TOO_DEEP) from error
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(
            f"Line {line} is not valid YAML ({error.problem}). "
            "Indent with spaces, and put quotes around text that holds a colon or starts with a symbol."
        ) from error
    except yaml.YAMLError as error:
        raise UserError("It holds control characters, which YAML does not allow. Remove them.") from error
    if cut := _HASH_IN_TEXT.search(text):
        line = text.count("\n", 0, cut.start()) + 1
        found.notes.append(
            f"On line {line}, YAML takes “{cut[1]}” for a comment. If it is text, put the value in quotes."
        )
    if len(documents) == 1:
        return documents[0]
    return [record for document in documents for record in (document if isinstance(document, list) else [document])]


class _Builder:
    """Builds values from the parser's events, where depth and the size of aliases can be checked as they grow."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0
        self._repeated = 0

    def documents(self) -> list[Any]:
        values = (self._value(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent))
        return [value for value in values if value is not None]

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if event.tag and event.tag.startswith("!"):  # YAML would drop the word, as in `expected: !important`.
            raise UserError(f"On line {_line(event)}, text starts with “!”. Put quotes around it.")
        before = self._size
        self._size += _VALUE_COST
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value)
            value = event.value if event.style else _plain(event.value)
        elif depth > limits.NESTING:
            raise UserError(TOO_DEEP)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1) for item in self._children()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - before
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for event in self._children():
            key = self._value(event, depth)
            if isinstance(key, dict | list):
                raise UserError(f"On line {_line(event)}, text starts with a bracket. Put quotes around it.")
            key = str(key if key is not None else getattr(event, "value", ""))
            value = self._value(next(self._events), depth)
            parents = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(parent, dict) for parent in parents):
                for parent in reversed(parents):
                    inherited.update(parent)
            elif key in own:
                raise UserError(
                    f"Line {_line(event)} gives “{key}” a second time. Start each case with a dash, or remove one."
                )
            else:
                own[key] = value
        return inherited | own

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise UserError(
                f"Line {_line(event)} refers to “*{event.anchor}”, which is not defined above it. "
                "If it is text, put quotes around it."
            )
        value, size = self._anchors[event.anchor]
        self._size += size
        self._repeated += size
        if self._repeated > limits.YAML_ALIAS_BYTES:
            raise UserError(
                f"By line {_line(event)}, its aliases repeat more than {limits.YAML_ALIAS_BYTES // limits.MB} MB "
                "of data. Use fewer aliases."
            )
        return value


def _plain(text: str) -> str | None:
    if text in ("", "~", "null"):
        return None
    return Bare(text) if _JSON_LITERAL.fullmatch(text) else text


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
