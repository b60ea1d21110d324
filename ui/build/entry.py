"""One setting of one node, as its widget sees it: its declaration, its type, and its value in the file."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.edits import ChangeSettings
from proofboard.engine.flow.plan import Plan
from proofboard.engine.nodes.base import Node
from proofboard.engine.nodes.settings import Setting, settings_of
from proofboard.ui.build.bound import Bound, bound
from proofboard.ui.text import plain


@dataclass(frozen=True)
class Kind:
    """A type, taken apart."""

    item: Any
    """The type of the value, or of each item where there are many."""
    many: bool = False
    optional: bool = False

    @classmethod
    def of(cls, annotation: Any) -> "Kind":
        origin, parts = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return cls.of(parts[0])
        if origin in (Union, UnionType) and len(parts) == 2 and NoneType in parts:
            inner = cls.of(next(part for part in parts if part is not NoneType))
            return cls(inner.item, inner.many, optional=True)
        if origin is list and not (inner := cls.of(parts[0])).many:
            return cls(inner.item, many=True)
        return cls(annotation)

    @property
    def choices(self) -> tuple[Any, ...]:
        return get_args(self.item) if get_origin(self.item) is Literal else ()

    @property
    def is_record(self) -> bool:
        return isinstance(self.item, type) and issubclass(self.item, BaseModel)


def read_leniently(node_class: type[Node], settings: Mapping[str, Any]) -> tuple[Node, set[str]]:
    """The node with defaults in place of the settings that are wrong or unknown, and the names of those."""
    try:
        return node_class.model_validate(settings), set()
    except ValidationError as error:
        wrong = {str(detail["loc"][0]) for detail in error.errors() if detail["loc"]} & settings.keys()
    if not wrong:  # Each is right alone, and they do not go together.
        return node_class.model_construct(None, **settings), set()
    node, more = read_leniently(node_class, {name: settings[name] for name in settings.keys() - wrong})
    return node, wrong | more


@dataclass(frozen=True)
class Entry:
    editor: FlowEditor
    plan: Plan
    node_id: str
    node_class: type[Node]
    name: str

    @property
    def declared(self) -> Setting:
        return settings_of(self.node_class)[self.name]

    @property
    def kind(self) -> Kind:
        return Kind.of(self.node_class.model_fields[self.name].annotation)

    @property
    def default(self) -> Any:
        return to_jsonable_python(self.node_class.model_fields[self.name].get_default(call_default_factory=True))

    @property
    def labels(self) -> dict[str, Any]:
        """To be passed to the widget."""
        return {"label": plain(self.declared.title), "help": plain(self.declared.help) or None}

    @property
    def generality(self) -> int:
        """0 for a node's own setting, and higher the further up it is inherited from."""
        return sum(self.name in getattr(base, "model_fields", ()) for base in self.node_class.__mro__[1:])

    def limit(self, side: Literal["ge", "le"]) -> Any:
        found = (getattr(entry, side, None) for entry in self.node_class.model_fields[self.name].metadata)
        return next((limit for limit in found if limit is not None), None)

    def read(self) -> Any:
        """As in the file now. A wrong value is given only where its widget can show it to be corrected."""
        spec = self.editor.flow.node(self.node_id)
        if spec is None or self.name not in spec.settings:
            return self.default
        node, wrong = read_leniently(self.node_class, {self.name: spec.settings[self.name]})
        value = spec.settings[self.name] if wrong else to_jsonable_python(getattr(node, self.name))
        return value if not wrong or self.can_show(value) else self.default

    def can_show(self, value: Any) -> bool:
        kind = self.kind
        form = str if kind.item is str else dict if kind.is_record else None
        items = value if kind.many else [value]
        return form is not None and isinstance(items, list) and all(isinstance(item, form) for item in items)

    def write(self, value: Any) -> None:
        self.editor.apply(ChangeSettings(self.node_id, {self.name: None if value == self.default else value}))

    def bound(
        self,
        part: object = None,
        *,
        show: Callable[[Any], Any] = lambda value: value,
        store: Callable[[Any], Any] = lambda value: value,
        decode: Callable[[Any, Any], Any] = lambda first, state: state,
    ) -> AbstractContextManager[Bound]:
        """`show` turns the setting's value into the widget's, and `store` the widget's into the setting's."""
        identity = (self.editor.path, self.node_id, self.name, part)
        return bound(identity, lambda: show(self.read()), lambda value: self.write(store(value)), decode)
