from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal

from proofboard.engine.errors import CellError
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.flow.template import variables
from proofboard.engine.names import find_name
from proofboard.engine.nodes.base import KEPT, Fields, Step
from proofboard.engine.nodes.matching import comparable, has_words, normalise
from proofboard.engine.nodes.numerals import numbers_in
from proofboard.engine.nodes.phrases import shorten
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import NothingToRead, Row
from proofboard.engine.nodes.settings import setting

_COMPARING = ("is", "is_not", "contains", "does_not_contain", "is_at_least", "is_at_most")


@register
class Filter(Step):
    """Lets only some rows go on, such as those that failed a check or those of one topic.

    Texts are compared as by Equals and Contains. Scores that were given before the filter still count.
    """

    type_name = "filter"
    title = "Filter"

    value: str = setting(
        "{{outcome}}",
        "Keep rows where",
        "A column, such as {{topic}}. {{outcome}} is that of the nearest evaluator before it.",
        widget="template",
        required=True,
    )
    rule: Literal[
        "is", "is_not", "contains", "does_not_contain", "is_at_least", "is_at_most", "is_blank", "is_not_blank"
    ] = setting("is", "Rule")
    compared_with: str = setting(
        "fail",
        "Compared with",
        "Text, a number or a column.",
        widget="template",
        required=True,
        shown_when={"rule": _COMPARING},
    )

    def summary(self) -> str:
        other = self.compared_with if self.rule in _COMPARING else ""
        return shorten(f"keeps rows where {self.value} {self.rule.replace('_', ' ')} {other}", 80)

    def columns(self) -> Sequence[str]:
        return ("kept",)

    def roles(self) -> dict[str, str]:
        return {KEPT: "kept"}

    def problems(self, placed: PlacedNode) -> Iterator[str]:
        if not variables(self.value):
            yield "“Keep rows where” names no column, so all rows would fare alike. Insert one, such as {{outcome}}."
        if self.rule.startswith("is_at") and not variables(self.compared_with) and not numbers_in(self.compared_with):
            yield f"“{shorten(self.compared_with)}” is not a number. Write it in digits, or choose another rule."

    def warnings(self, placed: PlacedNode) -> Iterator[str]:
        evaluators = [node.name for node in placed.ancestors if node.node.group == "evaluator"]
        in_data = any(node.shape and find_name("outcome", node.columns) for node in placed.ancestors)
        if evaluators and in_data and find_name("outcome", variables(self.value)):
            yield f"{{{{outcome}}}} is the data's column here. For a verdict, write {{{{{evaluators[-1]}.outcome}}}}."

    async def run(self, row: Row) -> Fields:
        value, other = _filled(row, self.value), _filled(row, self.compared_with) if self.rule in _COMPARING else ""
        if not (kept := self._holds(value, other)):
            row.drop()
        return {"kept": "yes" if kept else "no"}

    def _holds(self, value: str, other: str) -> bool:
        match self.rule:
            case "is" | "is_not" | "is_blank" | "is_not_blank":
                return (comparable(value) == comparable(other)) != ("not" in self.rule)
            case "contains" | "does_not_contain":
                return has_words(normalise(value), normalise(other)) != ("not" in self.rule)
        if not (value.strip() and other.strip()):
            return False
        return _number(value) >= _number(other) if self.rule == "is_at_least" else _number(value) <= _number(other)


def _filled(row: Row, template: str) -> str:
    try:
        return row.fill(template)
    except NothingToRead:
        return ""


def _number(text: str) -> Decimal:
    if not (numbers := numbers_in(text)):
        raise CellError(f"“{shorten(text)}” is not a number, so the rule cannot be applied. Choose another rule.")
    return numbers[0]
