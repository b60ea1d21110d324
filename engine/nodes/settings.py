"""How a node declares a setting. Its form, its checks and its reference entry all follow from this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

T = TypeVar("T")

Widget = Literal["auto", "long_text", "template", "model", "app", "column", "data"]
"""`auto` follows the setting's type. Each of the others also serves a list of its kind.

A `template` may hold `{{names}}`, a `model` is `connection/model-name` and an `app` is a connection: all three are
checked before a run. A `column` is one of a source's own, and `data` belongs to the data picker.
"""

Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
"""A list of texts, for which a flow file may also give a single one."""


class Record(BaseModel):
    """One line of a setting that is drawn as a grid."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


@dataclass(frozen=True)
class Setting:
    title: str
    help: str
    widget: Widget
    options: Sequence[str]
    required: bool
    advanced: bool
    shown_when: dict[str, Sequence[object]]


def setting(
    default: T,
    title: str,
    help: str = "",
    *,
    widget: Widget = "auto",
    options: Sequence[str] = (),
    required: bool = False,
    advanced: bool = False,
    shown_when: dict[str, Sequence[object]] | None = None,
    ge: float | None = None,
    le: float | None = None,
) -> T:
    """Every setting has a default, so that a node just dropped is whole; `required` ones must then be filled in.

    `options` are ready-made choices beside free text (a closed choice is a `Literal`). `advanced` settings are folded
    away. `shown_when` names other settings, and their values for which this one applies.
    """
    field = Field(default, title=title, description=help or None, ge=ge, le=le)
    cast(Any, field).metadata.append(Setting(title, help, widget, options, required, advanced, shown_when or {}))
    return field


@cache
def settings_of(node_class: type[BaseModel]) -> dict[str, Setting]:
    """A node type's settings, by the name that they have in the flow file."""
    return {
        name: next(
            (entry for entry in field.metadata if isinstance(entry, Setting)),
            Setting(name.replace("_", " ").capitalize(), "", "auto", (), False, False, {}),
        )
        for name, field in node_class.model_fields.items()
    }


def applies(node: BaseModel, declared: Setting) -> bool:
    return all(getattr(node, name) in values for name, values in declared.shown_when.items())


def texts_in(value: object) -> Iterator[str]:
    """Every text that is not blank in a setting's value, however nested."""
    if isinstance(value, str):
        if value.strip():
            yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)
