"""Which of a run's rows and columns are shown, and in what order. A view fits in a page's address."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self
from urllib.parse import parse_qsl

import orjson
from pydantic import TypeAdapter, ValidationError

from proofboard.engine.analysis.selection import Selection

Only = Literal["all", "failures", "errors"]
Test = Literal["contains", "is", "is not", "is at least", "is at most", "is blank", "is not blank"]


class Filter(NamedTuple):
    column: str
    test: Test
    value: str = ""

    def __str__(self) -> str:
        return f"{self.column} {self.test}" + ("" if self.test.endswith("blank") else f" “{self.value}”")


@dataclass(frozen=True)
class View:
    selection: Selection = Selection()  # noqa: RUF009 (it is frozen)
    """The rows behind a finding, a bar or a cell."""
    search: str = ""
    filters: tuple[Filter, ...] = ()
    only: Only = "all"
    cause: str = ""
    """Only the rows whose error has this cause."""
    sort: str = ""
    descending: bool = False
    columns: tuple[str, ...] = ()
    """Left empty, an export has them all and the page chooses."""
    side_by_side: bool = False
    """One line for each case and variant, with every target's answer."""
    page: int = 1

    @property
    def narrows(self) -> bool:
        return self.unordered() != View(side_by_side=self.side_by_side)

    @property
    def shows_errors(self) -> bool:
        return self.only == "errors" or self.selection.outcome == "error"

    def unordered(self) -> Self:
        """Only what decides which rows there are."""
        return replace(self, sort="", descending=False, columns=(), page=1)

    def to_query(self) -> dict[str, str]:
        changed = {name: value for name in _PARTS if (value := getattr(self, name)) != getattr(View, name)}
        return self.selection.as_query() | {
            name: value if isinstance(value, str) else orjson.dumps(value, default=tuple).decode()
            for name, value in changed.items()
        }

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        """A part that was mangled on its way is left out."""
        view = cls(Selection.from_query(query))
        for name in _PARTS.keys() & query.keys():
            adapter = TypeAdapter(_PARTS[name])
            read = adapter.validate_python if isinstance(getattr(View, name), str) else adapter.validate_json
            with suppress(ValidationError):
                view = replace(view, **{name: read(query[name])})
        return view

    @classmethod
    def from_address(cls, address: str) -> Self:
        """From a copied address of the Results page, or the part of it after the question mark."""
        return cls.from_query(dict(parse_qsl(address.strip().split("?", 1)[-1], keep_blank_values=True)))


_PARTS = {name: kind for name, kind in View.__annotations__.items() if name != "selection"}
