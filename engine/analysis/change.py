"""What became of one evaluator's rows between two runs."""

from dataclasses import astuple, dataclass
from typing import Any

from proofboard.engine.analysis.grid import Integers
from proofboard.engine.analysis.intervals import bounds_json
from proofboard.engine.analysis.paired import Gap
from proofboard.engine.analysis.wording import ERRORS_MATTER, from_to, points, what_would_show
from proofboard.engine.wording import count, percent

_COUNTS = ("better", "worse", "same", "not_asked_again", "not_scored", "errors", "only_before", "only_after")


@dataclass(frozen=True, eq=False)
class Change:
    """Counts are of rows. The gap is over cases, and None where no pair is scored on both sides."""

    gap: Gap | None
    extremes: list[Gap]
    """The gap if every error went one way, and if every error went the other."""
    better_rows: Integers
    worse_rows: Integers
    """Each line holds a row's id in the earlier run and in the later one."""
    same: int
    not_asked_again: int
    """Those of `same` whose answer was reused, and so could not have changed."""
    not_scored: int
    """Pairs with an error or nothing to check on either side."""
    errors: int
    """Those of `not_scored` with an error."""
    no_longer_scored: int
    """Those of `not_scored` that passed, and now have nothing to check."""
    only_before: int
    only_after: int

    @property
    def better(self) -> int:
        return len(self.better_rows)

    @property
    def worse(self) -> int:
        return len(self.worse_rows)

    @property
    def nothing_was_asked(self) -> bool:
        return self.not_asked_again == self.same + self.better + self.worse > 0

    @property
    def verdict(self) -> str:
        """In two or three words."""
        if self.gap is None:
            return "nothing to compare"
        if self.nothing_was_asked:
            return "not asked again"
        if self.gap.real:
            return "worse" if self.gap.difference.value < 0 else "better"
        if self.better or self.worse:
            return "could be chance"
        return "partly not asked again" if self.not_asked_again else "same outcomes"

    def sentence(self) -> str:
        text = self._finding()
        if self.not_asked_again and not self.nothing_was_asked:
            text += " The reused answers could not have changed, so the true difference may be larger."
        return text + (ERRORS_MATTER if self.gap and self.gap.overturned_by(self.extremes) else "")

    def _finding(self) -> str:
        if (gap := self.gap) is None:
            return "No row is scored in both runs, so there is nothing to compare."
        if self.nothing_was_asked:
            return (
                "Every answer was reused, so this says nothing on whether the target has changed. "
                "To find out, run it with “Ask the models again” or --no-cache."
            )
        value, low, high = (points(end, signed=True) for end in astuple(gap.difference))
        moved = f"{from_to(gap)} ({value} points, likely {low} to {high})"
        if (self.better - self.worse) * gap.difference.value < 0:
            moved += ", since each case counts once however many rows it has"
        if gap.real:
            return f"It went {moved}. That is more than chance would explain."
        if not gap.difference.value:
            return f"It is at {percent(gap.after)} in both runs. The true difference is likely {low} to {high} points."
        among = f" among {gap.comparisons} comparisons" if gap.comparisons > 1 else ""
        return f"It went {moved}. That could be chance{among}: {what_would_show(gap)}."

    def counts(self) -> str:
        """What became of every row."""
        parts = {
            "not asked again": self.not_asked_again,
            "with an error": self.errors,
            "unscored": self.not_scored - self.errors,
            "only in the earlier run": self.only_before,
            "only in the later run": self.only_after,
        }
        always = (
            f"{count(self.worse, 'row')} worse, {self.better:,} better, {self.same - self.not_asked_again:,} the same"
        )
        return ", ".join([always, *(f"{rows:,} {words}" for words, rows in parts.items() if rows)])

    def as_json(self) -> dict[str, Any]:
        found = {name: getattr(self, name) for name in _COUNTS}
        found |= bounds_json("difference", self.gap.difference if self.gap else None)
        names = ("p", "uncorrected_p", "real", "before", "after", "cases")
        return found | {name: self.gap and getattr(self.gap, name) for name in names} | {"verdict": self.verdict}
