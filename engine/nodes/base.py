"""What a node is: one class, whose fields are its settings and whose docstring is its help."""

import inspect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import BaseModel

from proofboard.engine.flow.template import variables
from proofboard.engine.nodes.settings import Record, Widget, applies, setting, settings_of, texts_in
from proofboard.engine.workspace import Workspace

if TYPE_CHECKING:
    from proofboard.engine.flow.placed import PlacedNode
    from proofboard.engine.models.gateway import Gateway
    from proofboard.engine.nodes.row import Row

Group = Literal["source", "augmentor", "target", "step", "evaluator"]
Fields = dict[str, Any]
"""A cell's values by column: text, numbers or None."""
CUT_OFF = "cut off"
"""A target's column that says “yes” where the token cap ended the response."""

# Roles are names that any node can fill. Those in braces cannot clash with a column or be typed in a template.
PROMPT, RESPONSE, EXPECTED = "prompt", "response", "expected"
FIRST_PROMPT = "{first prompt}"
ANSWER = "{answer}"
"""What gets scored: an extracted value, else the response, else what a step wrote."""
EXTRACTED, WRITTEN = "{extracted}", "{written}"
KEPT = "{kept}"
"""Filled by a step that decides which rows go on."""


@dataclass(frozen=True, slots=True)
class Choice:
    """One of the rows that an augmentor or a target makes from each row it gets."""

    key: str
    """Part of the row's identity: it must not depend on position or display names."""
    label: str
    """The variant (`tone: angry`) or the target, as results name it. Repeats share a label."""
    value: Any = field(default=None, compare=False)
    repeat: int = 0


class Node(BaseModel):
    model_config = Record.model_config

    type_name: ClassVar[str]
    title: ClassVar[str]
    group: ClassVar[Group]

    @classmethod
    def help(cls) -> str:
        """Its first line goes in the palette."""
        return inspect.cleandoc(cls.__doc__ or "")

    def summary(self) -> str:
        """Its settings in a few words, for the canvas."""
        return ""

    def columns(self) -> Sequence[str]:
        """The fields that `run` gives."""
        return ()

    def roles(self) -> dict[str, str]:
        """Which of its columns fills which role."""
        return {}

    def needs(self) -> Iterable[str]:
        """The names that `run` reads, to be checked before the run."""
        return [name for template in self.settings_with("template") for name in variables(template)]

    def planned_calls(self, choice: Choice, placed: "PlacedNode") -> Sequence[str]:
        """The model (or app) of each call that one cell makes if all goes well."""
        return ()

    def waits(self) -> bool:
        """Whether `run` waits for anything. Cells that do not wait run without a task of their own."""
        return False

    def problems(self, placed: "PlacedNode") -> Iterable[str]:
        """What keeps it from running, each with its remedy. Blank, unknown and unreachable things are found for it."""
        return ()

    def warnings(self, placed: "PlacedNode") -> Iterable[str]:
        """What may surprise the user, though the flow can run."""
        return ()

    async def run(self, row: "Row") -> Fields:
        """Make one cell, or raise `CellError`."""
        raise NotImplementedError

    def settings_with(self, widget: Widget) -> list[str]:
        """The texts in those of its settings that apply and have this widget."""
        return [
            text
            for name, declared in settings_of(type(self)).items()
            if declared.widget == widget and applies(self, declared)
            for text in texts_in(getattr(self, name))
        ]


@dataclass(frozen=True)
class Place:
    """Where a flow's files are looked for."""

    folder: Path
    workspace: Workspace
    data: Path | None = None
    """A file that the user gave for this run, in place of each dataset's own. It may lie anywhere."""


@dataclass(frozen=True)
class Shape:
    """What a source will give, as far as is known before the run."""

    columns: list[str]
    roles: dict[str, str]
    count: int
    id_column: str = ""
    version: str = ""
    """Changes whenever the data does."""
    notes: list[str] = field(default_factory=list)
    """What was skipped in reading it."""


class Source(Node):
    group = "source"

    def shape(self, place: Place) -> Shape:
        """Raises `UserError` for what the user must correct."""
        raise NotImplementedError

    async def cases(self, place: Place, gateway: "Gateway", sample: str, fresh: bool) -> Iterable[dict[str, str]]:
        """The cases, lazily where there may be many. `sample` and `fresh` are for its calls, if it makes any."""
        raise NotImplementedError


class RowMaker(Node):
    def choices(self) -> Sequence[Choice]:
        """The rows it makes from each row. `row.choice` tells `run` which one is being made."""
        raise NotImplementedError


class Augmentor(RowMaker):
    group = "augmentor"

    keep_original: bool = setting(
        True, "Also pass on the original", "Gives every variant a baseline to be compared with.", advanced=True
    )


class Target(RowMaker):
    group = "target"


class Step(Node):
    group = "step"
