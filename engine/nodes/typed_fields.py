"""The typed fields that a user lists for a model to fill in."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

from pydantic import Field

from proofboard.engine.models.calls import Reply, Unfit
from proofboard.engine.names import find_name
from proofboard.engine.nodes.scales import YES_NO, Categories
from proofboard.engine.nodes.settings import Record
from proofboard.engine.nodes.structured import as_text, finished_text, object_schema, objects_in

_JSON_TYPES = {"text": "string", "number": "number", "whole_number": "integer", "yes_no": "boolean"}
_IN_WORDS = {
    "text": "text",
    "number": "a number",
    "whole_number": "a whole number",
    "yes_no": "true or false",
    "list": "a list of texts",
}
_LARGEST_WHOLE = 2**53


class TypedField(Record):
    name: str = Field("", title="Name")
    type: Literal["text", "number", "whole_number", "yes_no", "list"] = Field("text", title="Type")
    description: str = Field("", title="Description")
    choices: str = Field("", title="Choices", description="For a text with fixed values: those, with commas between.")

    def categories(self) -> Categories | None:
        names = tuple(filter(None, map(str.strip, self.choices.split(","))))
        return Categories(names) if names and self.type == "text" else None

    def form(self) -> dict[str, Any]:
        if categories := self.categories():
            return categories.schema()
        return (
            {"type": "array", "items": {"type": "string"}} if self.type == "list" else {"type": _JSON_TYPES[self.type]}
        )

    def wanted(self) -> str:
        return categories.describe() if (categories := self.categories()) else _IN_WORDS[self.type]

    def read(self, value: Any) -> Any:
        """None where the value is not of its type."""
        if categories := self.categories():
            return categories.read(value)
        match self.type:
            case "text":
                return None if isinstance(value, dict | list) else "" if value is None else as_text(value)
            case "list":
                return list(map(as_text, value)) if isinstance(value, list) else None
            case "yes_no":
                return None if (said := YES_NO.read(value)) is None else said == "yes"
        with suppress(ValueError):
            if math.isfinite(number := float(as_text(value))) and abs(number) < _LARGEST_WHOLE:
                return int(number) if number.is_integer() else number if self.type == "number" else None
        return None


def schema_for(fields: Sequence[TypedField]) -> dict[str, Any]:
    return object_schema({field.name: field.form() for field in fields})


def instructions_for(fields: Sequence[TypedField]) -> str:
    lines = (f'- "{field.name}": {field.wanted()}. {field.description}'.strip() for field in fields)
    return "\n".join(["Reply with one JSON object and nothing else. It has these fields:", *lines])


def read_fields(fields: Sequence[TypedField], reply: Reply) -> dict[str, Any]:
    """Raises `Unfit` with everything that is wrong."""
    if not (objects := objects_in(finished_text(reply))):
        raise Unfit("The reply holds no JSON object.")
    values, faults = {}, []
    for field in fields:
        if (key := find_name(field.name, objects[-1])) is None:
            faults.append(f"The field “{field.name}” is missing.")
        elif (value := field.read(objects[-1][key])) is None:
            faults.append(f"The field “{field.name}” must be {field.wanted()}.")
        else:
            values[field.name] = value
    if faults:
        raise Unfit(" ".join(faults))
    return values
