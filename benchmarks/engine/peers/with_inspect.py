"""Inspect, with one sample for each case and tone."""

import json
from typing import Any

import inspect_ai
import workload as w
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.solver import generate, solver


def rewrite() -> Any:
    async def solve(state: Any, generate: Any) -> Any:
        request = w.REWRITE.format(tone=state.metadata["tone"], prompt=state.input_text)
        state.user_prompt.text = (await get_model().generate(request, cache=True)).completion
        return state

    return solve


def judge() -> Any:
    async def score(state: Any, target: Any) -> Any:
        output = await get_model().generate(w.JUDGE.format(answer=state.output.completion), cache=True)
        return Score(value=json.loads(output.completion)["score"])

    return score


samples = [Sample(input=prompt, metadata={"tone": tone}) for prompt in w.PROMPTS for tone in w.TONES]
task = inspect_ai.Task(samples, solver=[solver(rewrite)(), generate(cache=True)], scorer=scorer([mean()])(judge)())
# Live logging and live scores are off: its documented switches for less overhead.
tuned = {"max_connections": w.AT_ONCE, "log_realtime": False, "score_display": False} if w.AT_ONCE else {}
[log] = inspect_ai.eval(
    task, model=f"openai/{w.MODEL}", model_args={"responses_api": False}, display="none", ctl_server=False, **tuned
)
w.report(log.results.completed_samples if log.results else 0)
