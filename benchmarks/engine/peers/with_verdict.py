"""Verdict, with one row for each case and tone, and its own limiter off. It has no cache."""

import pandas as pd
import workload as w
from verdict import Pipeline, Unit
from verdict.common.judge import JudgeUnit
from verdict.dataset import DatasetWrapper
from verdict.scale import DiscreteScale
from verdict.schema import Schema
from verdict.util import ratelimit


class TextUnit(Unit):  # type: ignore[misc]
    _char = "Text"

    class ResponseSchema(Schema):  # type: ignore[misc]
        text: str


ratelimit.disable()
pipeline = (
    Pipeline()
    >> TextUnit(name="rewrite").prompt(w.REWRITE.format(tone="{source.tone}", prompt="{source.question}"))
    >> TextUnit(name="target").prompt("{previous.text}")
    >> JudgeUnit(DiscreteScale((1, 5)), explanation=True).prompt("Is this answer helpful?\n{previous.text}")
)
frame = pd.DataFrame([{"question": prompt, "tone": tone} for prompt in w.PROMPTS for tone in w.TONES])
options = {"max_workers": w.AT_ONCE} if w.AT_ONCE else {}
results, leaves = pipeline.run_from_dataset(DatasetWrapper(frame, columns=["question", "tone"]), **options)
w.report(int(results[leaves].notna().all(axis=1).sum()) if leaves else 0)
