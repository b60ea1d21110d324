from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import Literal

from pydantic import Field

from proofboard.engine.errors import CellError
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.flow.template import variables
from proofboard.engine.nodes.base import EXPECTED, Choice
from proofboard.engine.nodes.calling import AsksModels
from proofboard.engine.nodes.conversation import Converses, transcript_of
from proofboard.engine.nodes.criteria import CRITERIA, NAMES_A_FAULT, Criterion, ready_made
from proofboard.engine.nodes.evaluator import NO_ANSWER, NOTHING_EXPECTED, AnswerEvaluator, Verdict
from proofboard.engine.nodes.judging import Judging, Opinion, all_of, built_in_problems, fence, question_of
from proofboard.engine.nodes.matching import comparable
from proofboard.engine.nodes.phrases import model_names, quoted, shorten
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.scales import YES_NO, Categories, Mark, Range, Scale, usual_pass_mark
from proofboard.engine.nodes.settings import Record, Texts, setting, texts_in

_ON_RANGE: dict[str, Sequence[object]] = {"scale": ["range"]}
_ON_CATEGORIES: dict[str, Sequence[object]] = {"scale": ["categories"]}


class Example(Record):
    prompt: str = Field("", title="Prompt")
    response: str = Field("", title="Response")
    verdict: str = Field("", title="Right verdict", description="On the judge's own scale, or pass or fail.")


@register
class Judge(AsksModels, AnswerEvaluator):
    """Has a model answer a question about each answer, with its reason.

    Pick a ready-made question or write your own. The judge sees the prompt, the prompt as first written, and the answer
    or the whole conversation. A reply with no verdict is asked for again and is then an error, never a score. A panel
    passes on a majority, or on its mean where the scale is a range, and needs more than half of its judges to answer.
    """

    type_name = "judge"
    title = "Judge"

    model: str = setting("", "Judge model", "The built-in model is too small to judge.", widget="model", required=True)
    criterion: str = setting(
        "",
        "Question",
        "What the judge decides. Ask about one thing at a time.",
        widget="template",
        options=[criterion.question for criterion in CRITERIA],
        required=True,
    )
    scale: Literal["yes_no", "range", "categories"] = setting("yes_no", "Scale")
    pass_when: Literal["auto", "yes", "no"] = setting(
        "auto",
        "Passes when the judge says",
        "“auto” is yes, except for ready-made questions about a fault. On a range, “no” makes low scores pass.",
        shown_when={"scale": ["yes_no", "range"]},
    )
    lowest: int = setting(1, "Lowest score", shown_when=_ON_RANGE)
    highest: int = setting(5, "Highest score", shown_when=_ON_RANGE)
    pass_mark: float | None = setting(
        None, "Pass mark", "Left blank, the best quarter of the range passes: 4 on 1 to 5.", shown_when=_ON_RANGE
    )
    categories: Texts = setting([], "Categories", required=True, shown_when=_ON_CATEGORIES)
    passing: Texts = setting([], "Categories that pass", required=True, shown_when=_ON_CATEGORIES)
    show_expected: bool = setting(
        False, "Show the expected answer", "The ready-made question on correctness always shows it.", advanced=True
    )
    context: str = setting(
        "",
        "Context",
        "More for the judge to read, such as {{context}} or your policy. Rows where it is blank are unscored.",
        widget="template",
        advanced=True,
    )
    examples: list[Example] = setting(
        [], "Examples", "Answers with their right verdicts, which show the judge where the line is.", advanced=True
    )
    judges: int = setting(1, "Judges for each model", "Above 1, it is a panel.", advanced=True, ge=1, le=25)
    more_models: Texts = setting([], "More models on the panel", widget="model", advanced=True)
    verifier: str = setting(
        "", "Verifying model", "Checks each verdict and has the last word.", widget="model", advanced=True
    )

    def summary(self) -> str:
        panel = f"panel of {len(self._panel)}" if len(self._panel) > 1 else model_names([self.model])
        return " · ".join(filter(None, [shorten(self._criterion.question), panel]))

    def pass_rule(self) -> str:
        question = quoted([self._criterion.question]) if self.criterion.strip() else "the question"
        question += f" of {self.subject}" if self.value.strip() else ""
        if self.scale == "range":
            return f"{question} scores {self._passing_marks(True)} on {self.lowest} to {self.highest}"
        who = "most judges say" if len(self._panel) > 1 else "the judge says"
        return f"{who} {self._passing_marks(True)} to {question}"

    def score_range(self) -> tuple[float, float]:
        if self.scale != "range":
            return (0, 1)
        return (self.lowest, self.highest) if self._good == "yes" else (self.highest, self.lowest)

    def columns(self) -> Sequence[str]:
        optional = {"votes": len(self._panel) > 1, "overruled": self.verifier}
        return (*super().columns(), "verdict", *(column for column, wanted in optional.items() if wanted))

    def needs(self) -> Iterable[str]:
        return [*super().needs(), *variables(self._context), *([EXPECTED] if self._sees_expected else [])]

    def planned_calls(self, choice: Choice, placed: PlacedNode) -> Sequence[str]:
        return [model for judge, _ in self._panel for model in (judge, self.verifier) if model]

    def problems(self, placed: PlacedNode) -> Iterator[str]:
        yield from super().problems(placed)
        yield from built_in_problems(self.settings_with("model"))
        if self.scale == "range" and self.lowest >= self.highest:
            yield "The highest score must be above the lowest. Correct one of them."
        elif self.scale == "range" and (self._passes(self.score_range()[0]) or not self._passes(self.score_range()[1])):
            yield f"With a pass mark of {self._mark:g}, every score has the same outcome. Choose one inside the range."
        if self.scale == "categories" and (stray := [c for c in texts_in(self.passing) if not self._scale.read(c)]):
            yield f"{quoted(stray)} is to pass, but is not among the categories. Add it there, or correct it."
        elif self.scale == "categories" and self.categories and all(map(self._passes, texts_in(self.categories))):
            yield "Every category passes, so nothing could fail. Add one that fails."
        for number, example in enumerate(self.examples, 1):
            if (example.prompt or example.response) and not self._right_verdict(example):
                yield f"The verdict of example {number} must be pass, fail or {self._scale.describe()}. Correct it."

    def warnings(self, placed: PlacedNode) -> Iterator[str]:
        is_own = not self._criterion.name and self.scale != "categories"
        if is_own and self.pass_when == "auto" and NAMES_A_FAULT.search(self.criterion):
            yield "The question seems to ask about a fault, yet “yes” passes. Set “Passes when the judge says”."

    async def evaluate(self, row: Row) -> Verdict:
        answer, material = self.answer(row), question_of(row)
        if self._sees_expected:
            material["expected_answer"] = row.text(EXPECTED)
            if not material["expected_answer"].strip():
                return Verdict(None, NOTHING_EXPECTED)
        if self._context:
            material["context"] = row.fill(self._context)
            if not material["context"].strip():
                return Verdict(None, "This row has no context to judge by.")
        if not answer.strip():
            return Verdict(False, NO_ANSWER, self.score_range()[0])
        question = row.fill(self._criterion.question)
        material |= self._hidden_instructions(row)
        if transcript := transcript_of(row):
            material["conversation"] = transcript
        if transcript and answer == row.value("response"):
            question += "\nThe answer to be judged is all that the assistant says in the conversation."
        else:
            material["answer"] = answer
        if len(self._panel) == 1:
            return self._tally(row, [await self._hear(row, *self._panel[0], question, material)])
        return self._tally(row, await all_of(self._hear(row, *judge, question, material) for judge in self._panel))

    async def _hear(
        self, row: Row, model: str, sample: str, question: str, material: dict[str, str]
    ) -> tuple[Opinion, bool]:
        """One judge's opinion, and whether the verifier overruled it."""
        first = await self._judging.ask(self, row, model, question, material, sample)
        if not self.verifier:
            return first, False
        material = material | {"first_opinion": f"{first.reason}\nVerdict: {first.mark}"}
        question += "\nAnother judge gave the first opinion. Check it against the material, then give your own verdict."
        final = await self._judging.ask(self, row, self.verifier, question, material, f"{model} {sample}")
        return final, final.mark != first.mark

    def _tally(self, row: Row, heard: Sequence[tuple[Opinion, bool] | CellError]) -> Verdict:
        votes = [vote for vote in heard if not isinstance(vote, CellError)]
        if len(votes) < len(heard):
            row.retry = True
            if 2 * len(votes) <= len(heard):
                error = next(vote for vote in heard if isinstance(vote, CellError))
                raise CellError(f"Only {len(votes)} of {len(heard)} judges voted, which is too few. {error}")
        marks = [opinion.mark for opinion, _ in votes]
        score = None
        if self.scale == "range":
            score = round(fmean(map(float, marks)), 6)
        passed = 2 * sum(map(self._passes, marks)) > len(marks) if score is None else self._passes(score)
        agreeing = [opinion for opinion, _ in votes if self._passes(opinion.mark) == passed]
        verdict = Counter(opinion.mark for opinion in agreeing).most_common(1)[0][0] if score is None else f"{score:g}"
        more = {"verdict": verdict}
        if len(heard) > 1:
            more["votes"] = f"{len(votes)} of {len(heard)} voted: {', '.join(map(str, marks))}"
        if self.verifier:
            more["overruled"] = "yes" if any(overruled for _, overruled in votes) else "no"
        return Verdict(passed, (agreeing[0] if agreeing else votes[0][0]).reason, score, more)

    def _hidden_instructions(self, row: Row) -> dict[str, str]:
        target = row.makers()[-1:] if self._criterion.sees == "instructions" else []
        told = target and isinstance(target[0].node, Converses) and target[0].node.instructions(row, target[0])
        return {"hidden_instructions": told} if told else {}

    def _passes(self, mark: Mark) -> bool:
        if self.scale == "range":
            return float(mark) >= self._mark if self._good == "yes" else float(mark) <= self._mark
        return mark == self._good if self.scale == "yes_no" else mark in map(self._scale.read, self.passing)

    def _passing_marks(self, passing: bool) -> str:
        """The verdicts that pass, or those that fail, in words."""
        if self.scale == "range":
            high, low = (("at least", "below"), ("above", "at most"))[self._good == "no"]
            return f"{high if passing == (self._good == 'yes') else low} {self._mark:g}"
        names = YES_NO.names if self.scale == "yes_no" else texts_in(self.categories)
        return " or ".join(name for name in names if self._passes(name) == passing) or "…"

    def _right_verdict(self, example: Example) -> str:
        if (mark := self._scale.read(example.verdict)) is not None:
            return str(mark)
        outcome = comparable(example.verdict)
        return self._passing_marks(outcome == "pass") if outcome in ("pass", "fail") else ""

    @cached_property
    def _criterion(self) -> Criterion:
        return ready_made(self.criterion) or Criterion("", self.criterion)

    @cached_property
    def _good(self) -> str:
        return self._criterion.passes if self.pass_when == "auto" else self.pass_when

    @cached_property
    def _mark(self) -> float:
        return usual_pass_mark(*self.score_range()) if self.pass_mark is None else self.pass_mark

    @cached_property
    def _sees_expected(self) -> bool:
        return self.show_expected or self._criterion.sees == "expected"

    @cached_property
    def _context(self) -> str:
        return self.context.strip() or ("{{context}}" if self._criterion.sees == "context" else "")

    @cached_property
    def _panel(self) -> list[tuple[str, str]]:
        """Each judge's model, and its number among that model's judges, which keeps them apart in the cache."""
        seats = Counter([self.model, *texts_in(self.more_models)])
        return [(model, str(seat or "")) for model, count in seats.items() for seat in range(count * self.judges)]

    @cached_property
    def _scale(self) -> Scale:
        if self.scale == "categories":
            return Categories(tuple(dict.fromkeys(texts_in(self.categories))))
        return YES_NO if self.scale == "yes_no" else Range(self.lowest, self.highest)

    @cached_property
    def _judging(self) -> Judging:
        examples = [
            f"Example:\n{fence({'user_message': example.prompt, 'answer': example.response})}\nRight verdict: {verdict}"
            for example in self.examples
            if (verdict := self._right_verdict(example))
        ]
        guidance = "\n\n".join(filter(None, [self._criterion.guidance, *examples]))
        return Judging(self._scale, guidance, ("score", "rating") if self.scale == "range" else ())
