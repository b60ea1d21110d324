from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Literal

from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.nodes.evaluator import NO_ANSWER, NOTHING_EXPECTED, Verdict
from proofboard.engine.nodes.matching import MatchesExpected
from proofboard.engine.nodes.numerals import Percentage, ends_in_time_or_date, numbers_in, show
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting


@register
class Number(MatchesExpected):
    """Checks that the last number in the answer has the expected value.

    7, 7.00 and $7 are equal, and 70% is both 70 and 0.7. It reads thousands separators, signs, fractions,
    “1.5 million” and “$5k”, but not times, dates or numbers spelt out in words. The column `read` shows what it found.
    To match all of several values, it reads as many numbers.
    """

    type_name = "number"
    title = "Number"

    tolerance: float = setting(0.0, "Tolerance", "How far off the number may be.", ge=0)
    tolerance_in: Literal["units", "percent"] = setting(
        "units", "Tolerance is in", "Percent is of the expected value.", advanced=True
    )
    pick: Literal["last", "first"] = setting("last", "Which number of the answer", advanced=True)
    decimal_comma: bool = setting(
        False, "Decimal comma", "Reads 1,234 as a little over one, and 1.234 as over a thousand.", advanced=True
    )

    def pass_rule(self) -> str:
        margin = f" ± {self.tolerance:g}{'%' if self.tolerance_in == 'percent' else ''}" if self.tolerance else ""
        return f"the {self.pick} number in {self.subject} is {self.wanted()}{margin}"

    def columns(self) -> Sequence[str]:
        return (*super().columns(), "read")

    def warnings(self, placed: PlacedNode) -> Iterable[str]:
        return ()  # Numbers survive translation.

    async def evaluate(self, row: Row) -> Verdict:
        answer, values = self.answer(row), self.expected_values(row)
        expected = [number for value in values for number in numbers_in(value, decimal_comma=self.decimal_comma)]
        if not expected:
            return Verdict(None, "The expected text holds no number in digits." if values else NOTHING_EXPECTED)
        if any(map(ends_in_time_or_date, values)):
            return Verdict(None, "A time, a date or a ratio is expected, which is not one number. Use Contains.")
        count = len(expected) if self.match == "all" else 1
        read = numbers_in(answer, count, from_end=self.pick == "last", decimal_comma=self.decimal_comma)
        if not read:
            return Verdict(False, "The answer holds no number in digits." if answer.strip() else NO_ANSWER)
        if self.match == "all":
            passed = len(read) == count and all(map(self._is_near, sorted(read), sorted(expected)))
        else:
            passed = self.passes([self._is_near(read[0], number) for number in expected])
        shown, wanted = ", ".join(map(show, read)), ", ".join(map(show, expected))
        reason = f"Read {shown}; {'forbidden' if self.match == 'none' else 'expected'} {wanted}."
        return Verdict(passed, reason, more={"read": shown})

    @cached_property
    def _tolerance(self) -> Decimal:
        return Decimal(str(self.tolerance))

    def _is_near(self, number: Decimal, expected: Decimal) -> bool:
        margin = self._tolerance * abs(expected) / 100 if self.tolerance_in == "percent" else self._tolerance
        if abs(number - expected) <= margin:
            return True
        # Only a share below 1 stands for a percentage, or “100% sure” would be the answer 1.
        match isinstance(number, Percentage), isinstance(expected, Percentage):
            case True, False:
                return abs(expected) < 1 and abs(number / 100 - expected) <= margin
            case False, True:
                return abs(number) < 1 and abs(number * 100 - expected) <= margin
        return False
