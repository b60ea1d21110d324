import re
from collections.abc import Iterator, Sequence
from typing import Literal

from proofboard.engine.errors import CellError
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.flow.template import variables
from proofboard.engine.nodes.evaluator import NO_ANSWER, AnswerEvaluator, Verdict
from proofboard.engine.nodes.matching import count_words
from proofboard.engine.nodes.numerals import numbers_in
from proofboard.engine.nodes.phrases import shorten
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting

_METERS = {"seconds": "seconds", "tokens": "tokens", "cost": "price"}
_UNITS = {"cost": "dollars"}
_WRITTEN_UNITS: dict[str, dict[str, float]] = {
    "words": {"words?": 1, "k": 1000},
    "characters": {"char(?:acter)?s?": 1, "k": 1000},
    "seconds": {"s|sec(?:ond)?s?": 1, "ms|millisec(?:ond)?s?": 0.001, "m|min(?:ute)?s?": 60},
    "tokens": {"tokens?": 1, "k": 1000},
    "cost": {"usd|dollars?": 1, "¢|cents?": 0.01},
}
_LIMIT = re.compile(r"\D*+\d[\d.,]*+(?:[eE]-?\d++)?\s*+(?P<unit>[^\W\d]*+¢?)\D*+")


@register
class Limits(AnswerEvaluator):
    """Checks an answer's length, time, tokens or cost against a limit.

    Time, tokens (in and out) and cost (in US dollars) are those of the target, over the whole conversation if there was
    one. A reused answer keeps its first figures. A row whose limit is blank is unscored.
    """

    type_name = "limits"
    title = "Limits"

    measure: Literal["words", "characters", "seconds", "tokens", "cost"] = setting("words", "What to measure")
    at_most: str = setting("", "At most", "A number, or a column such as {{max_response_time}}.", widget="template")
    at_least: str = setting("", "At least", "A number, or a column.", widget="template", advanced=True)

    def summary(self) -> str:
        bounds = {"at least": self.at_least, "at most": self.at_most}
        stated = " and ".join(f"{name} {shorten(bound, 40)}" for name, bound in bounds.items() if bound.strip())
        return stated if stated[-1:].isalpha() else f"{stated or 'at most …'} {self._unit}"

    def pass_rule(self) -> str:
        return f"{self.subject} {'takes' if self.measure in _METERS else 'has'} {self.summary()}"

    def columns(self) -> Sequence[str]:
        return (*super().columns(), "measured")

    def problems(self, placed: PlacedNode) -> Iterator[str]:
        yield from super().problems(placed)
        if not (self.at_most.strip() or self.at_least.strip()):
            yield "It has no limit. Fill in “At most”."
        for bound in (self.at_least, self.at_most):
            if bound.strip() and not variables(bound) and self._read(bound) is None:
                yield f"The limit “{shorten(bound)}” is not one number of {self._unit}. Write it in digits alone."
        if self.measure in _METERS and not any(node.node.group == "target" for node in placed.ancestors):
            yield f"Only a target's {self.measure} can be measured. Wire a target before it, or measure words."

    async def evaluate(self, row: Row) -> Verdict:
        answer, low, high = self.answer(row).strip(), self._bound(row, self.at_least), self._bound(row, self.at_most)
        if low is None and high is None:
            return Verdict(None, "This row has no limit.")
        if not answer:
            return Verdict(False, NO_ANSWER)
        measured = self._measured(row, answer)
        reason = ""
        if low is not None and measured < low:
            reason = f"{measured:,.10g} {self._unit} is below the limit of {low:,.10g}."
        elif high is not None and measured > high:
            reason = f"{measured:,.10g} {self._unit} is above the limit of {high:,.10g}."
        return Verdict(not reason, reason, more={"measured": measured})

    @property
    def _unit(self) -> str:
        return _UNITS.get(self.measure, self.measure)

    def _bound(self, row: Row, template: str) -> float | None:
        if not (text := row.fill(template).strip()):
            return None
        if (limit := self._read(text)) is None:
            raise CellError(f"The limit “{shorten(text)}” is not one number of {self._unit}. Correct it in the data.")
        return limit

    def _read(self, text: str) -> float | None:
        """None also for a unit that does not fit, as “2 hours” must not be taken for 2 seconds."""
        if (written := _LIMIT.fullmatch(text)) and len(numbers := numbers_in(text, 2)) == 1:
            for unit, factor in {"|or|max": 1, **_WRITTEN_UNITS[self.measure]}.items():
                if re.fullmatch(unit, written["unit"], re.IGNORECASE):
                    return round(float(numbers[0]) * factor, 12)
        return None

    def _measured(self, row: Row, answer: str) -> float:
        if self.measure not in _METERS:
            return count_words(answer) if self.measure == "words" else len(answer)
        cell = row.cell_of(row.makers()[-1])
        if cell is None or (measured := cell.fields.get(_METERS[self.measure])) is None:
            remedy = "Enter the model's price on the Connections page." if self.measure == "cost" else "Measure words."
            raise CellError(f"The target reported no {self.measure} for this answer. {remedy}")
        return float(measured)
