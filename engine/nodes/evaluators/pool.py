from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median
from typing import Literal

from pydantic import Field

from proofboard.engine.errors import CellError
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.names import find_name, fold, suggest
from proofboard.engine.nodes.cell import State
from proofboard.engine.nodes.evaluator import Evaluator, Verdict
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row, UpstreamError
from proofboard.engine.nodes.settings import Record, setting

_BY_OUTCOME = {"majority": "more than half of", "all": "all of", "any": "at least one of"}


class Weight(Record):
    evaluator: str = Field("", title="Evaluator", description="Its name on the canvas.")
    weight: float = Field(1, title="Weight", gt=0)


@dataclass(slots=True)
class _Vote:
    passed: bool
    score: float
    """From 0, the voter's worst, to 1, its best."""
    weight: float


@register
class Pool(Evaluator):
    """Combines the evaluators that are wired into it into one verdict.

    Each score is first brought to a scale from 0 (that evaluator's worst) to 1 (its best), and `spread` is the distance
    between the highest and the lowest. Evaluators with nothing to check abstain. More than half of the others must have
    answered, or the cell is an error.
    """

    type_name = "pool"
    title = "Pool"

    method: Literal["majority", "mean", "median", "weighted", "all", "any"] = setting(
        "majority", "Method", "Majority, all and any count passes. Mean, median and weighted combine scores."
    )
    pass_mark: float = setting(
        0.5, "Pass mark", "From 0 to 1.", shown_when={"method": ["mean", "median", "weighted"]}, ge=0, le=1
    )
    weights: list[Weight] = setting(
        [], "Weights", "An evaluator that is not listed has a weight of 1.", shown_when={"method": ["weighted"]}
    )

    def summary(self) -> str:
        return self.method

    def pass_rule(self) -> str:
        if self.method in _BY_OUTCOME:
            return f"{_BY_OUTCOME[self.method]} its evaluators pass{'es' if self.method == 'any' else ''}"
        average = "weighted mean" if self.method == "weighted" else self.method
        return f"the {average} of its evaluators' scores, from 0 to 1, is at least {self.pass_mark:g}"

    def columns(self) -> Sequence[str]:
        return (*super().columns(), "votes", "spread")

    def problems(self, placed: PlacedNode) -> Iterator[str]:
        names = [voter.name for voter in placed.parents if isinstance(voter.node, Evaluator)]
        if not names:
            yield "It has nothing to combine. Draw a wire into it from each evaluator that should vote."
        for listed in self.weights if self.method == "weighted" and names else ():
            if not find_name(listed.evaluator, names):
                yield f"“{listed.evaluator}” has a weight, but is not wired into it. {suggest(listed.evaluator, names)}"

    def warnings(self, placed: PlacedNode) -> Iterator[str]:
        if len(voters := [voter for voter in placed.parents if isinstance(voter.node, Evaluator)]) == 1:
            yield f"Only “{voters[0].name}” votes. Draw a wire into it from each evaluator that should."

    async def evaluate(self, row: Row) -> Verdict:
        votes, errors = self._collect(row)
        voted = f"{len(votes)} of {len(votes) + len(errors)} voted"
        if errors and len(votes) <= len(errors):
            raise CellError(f"Only {voted}, which is too few. {errors[0]}")
        if not votes:
            return Verdict(None, "None of its evaluators had anything to check.")
        scores, passes = [vote.score for vote in votes], sum(vote.passed for vote in votes)
        if self.method in _BY_OUTCOME:
            score = passes / len(votes)
            passed = {"majority": score > 0.5, "all": score == 1, "any": score > 0}[self.method]
        else:
            score = round(median(scores) if self.method == "median" else fmean(scores, [v.weight for v in votes]), 9)
            passed = score >= self.pass_mark
        more = {"votes": voted, "spread": round(max(scores) - min(scores), 9)}
        return Verdict(passed, f"{voted}, and {passes} passed it.", score, more)

    def _collect(self, row: Row) -> tuple[list[_Vote], list[UpstreamError]]:
        votes, errors = [], []
        for voter in row.placed.parents:
            if not isinstance(voter.node, Evaluator) or (cell := row.cell_of(voter)) is None:
                continue
            if cell.state is State.ERROR:
                errors.append(UpstreamError.of(voter, cell))
            elif cell.fields["outcome"] in ("pass", "fail"):
                worst, best = voter.node.score_range()
                score = (float(cell.fields["score"]) - worst) / (best - worst)
                votes.append(_Vote(cell.fields["outcome"] == "pass", score, self._weights.get(fold(voter.name), 1)))
        return votes, errors

    @cached_property
    def _weights(self) -> dict[str, float]:
        return {fold(listed.evaluator): listed.weight for listed in self.weights if self.method == "weighted"}
