import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from proofboard.engine.errors import CellError
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.names import fold
from proofboard.engine.nodes.evaluator import NO_ANSWER, NOTHING_EXPECTED, AnswerEvaluator, Verdict
from proofboard.engine.nodes.matching import comparable, translation_warnings
from proofboard.engine.nodes.numerals import numbers_in
from proofboard.engine.nodes.phrases import shorten
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting
from proofboard.engine.nodes.structured import NOT_JSON, as_text, fill_json, json_in, parse_json

_AMOUNT = re.compile(r"-?[$€£]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?(?:e[-+]?\d{1,3})?")
_MISSING = object()


@register
class Fields(AnswerEvaluator):
    """Checks that the answer is JSON, and compares it with the expected fields one by one.

    The score is the share of fields that are right, and a pass needs them all. Texts are compared as by Equals, numbers
    by value and lists in order. Broken JSON is never repaired. A field whose expected column is blank is not checked.
    """

    type_name = "fields"
    title = "Fields"

    check: Literal["expected_fields", "valid_json"] = setting("expected_fields", "What to check")
    expected: str = setting(
        "{{expected}}",
        "Expected",
        'A column that holds a mapping, or JSON such as {"city": "{{city}}"}.',
        widget="template",
        required=True,
        shown_when={"check": ["expected_fields"]},
    )
    allow_extra: bool = setting(True, "Allow further fields", advanced=True, shown_when={"check": ["expected_fields"]})
    allow_text: bool = setting(True, "Allow text or a code fence around the JSON", advanced=True)

    def summary(self) -> str:
        return "valid JSON" if self.check == "valid_json" else shorten(self.expected)

    def pass_rule(self) -> str:
        if self.check == "valid_json":
            return f"{self.subject} is a valid JSON object or list"
        return f"{self.subject} is JSON with every field of {shorten(self.expected)} right"

    def warnings(self, placed: PlacedNode) -> Iterable[str]:
        return translation_warnings(placed) if self.check == "expected_fields" else ()

    async def evaluate(self, row: Row) -> Verdict:
        answer = self.answer(row)
        expected = None if self.check == "valid_json" else self._expected(row)
        if self.check == "expected_fields" and not expected:
            return Verdict(None, NOTHING_EXPECTED)
        given = json_in(answer) if self.allow_text else parse_json(answer)
        if not isinstance(given, dict | list):
            return Verdict(False, "It is not a valid JSON object or list." if answer.strip() else NO_ANSWER)
        faults = list(self._compare(given, expected, "")) if expected else [""]
        wrong = [fault for fault in faults if fault]
        return Verdict(not wrong, " ".join(wrong[:10]), 1 - len(wrong) / len(faults))

    def _expected(self, row: Row) -> Any:
        if isinstance(typed := parse_json(self.expected), dict | list):
            return fill_json(typed, lambda name: row.text(name).strip() or None)
        if not (text := row.fill(self.expected)).strip():
            return None
        if (expected := parse_json(text)) is NOT_JSON or not isinstance(expected, dict | list):
            raise CellError(
                f'The expected value “{shorten(text)}” has no fields. Write it like {{"city": "Oslo"}}, or use Equals.'
            )
        return expected

    def _compare(self, given: Any, expected: Any, path: str) -> Iterator[str]:
        """One text for each field: what is wrong with it, or blank."""
        if isinstance(expected, dict) and expected:
            fields = given if isinstance(given, dict) else {}
            by_fold = {fold(name): name for name in reversed(fields)}
            names = {name: name if name in fields else by_fold.get(fold(name)) for name in expected}
            for name, found in names.items():
                yield from self._compare(_MISSING if found is None else fields[found], expected[name], f"{path}.{name}")
            used = set(names.values())
            for name in () if self.allow_extra else fields:
                if name not in used:
                    yield f"{f'{path}.{name}'[1:]} is not expected."
        elif given is _MISSING:
            yield "" if expected in (None, "") else f"{path[1:]} is missing."
        elif self._same(given, expected):
            yield ""
        else:
            yield f"{path[1:] or 'It'} is “{shorten(as_text(given))}”, not “{shorten(as_text(expected))}”."

    def _same(self, given: Any, expected: Any) -> bool:
        if isinstance(expected, list) and isinstance(given, list):
            pairs = zip(given, expected, strict=False)
            return len(given) == len(expected) and not any(any(self._compare(*pair, "")) for pair in pairs)
        one, other = ("" if value is None else comparable(as_text(value)) for value in (given, expected))
        # Two texts are compared as typed, since the version "1.10" is not "1.1".
        has_number = not (isinstance(given, str) and isinstance(expected, str))
        if has_number and _AMOUNT.fullmatch(one) and _AMOUNT.fullmatch(other):
            return numbers_in(one) == numbers_in(other)
        return one == other
