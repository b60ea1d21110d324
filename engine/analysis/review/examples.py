"""Teaching a judge: a row that it got wrong becomes one of its examples."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from proofboard.engine.errors import UserError
from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.file import load_flow
from proofboard.engine.flow.graph import Flow
from proofboard.engine.runs.schema import StoredNode
from proofboard.engine.runs.store import Run

Example = tuple[str, str]
"""A prompt and an answer."""


def takes_examples(evaluator: StoredNode) -> bool:
    return evaluator.type == "judge"


def examples_in(flow: Flow, evaluator: StoredNode) -> set[Example]:
    spec = flow.node(evaluator.id)
    examples = spec.settings.get("examples") if spec and takes_examples(evaluator) else None
    listed = [example for example in examples if isinstance(example, dict)] if isinstance(examples, list) else []
    return {(str(example.get("prompt", "")), str(example.get("response", ""))) for example in listed}


def examples_now(run: Run, evaluator: StoredNode) -> set[Example]:
    """Those that the judge had in the run, and those that its flow has been given since."""
    examples = examples_in(run.flow, evaluator)
    with suppress(UserError):  # A run outlives its flow.
        examples |= examples_in(load_flow(Path(run.about.flow_path)), evaluator)
    return examples


def add_example(run: Run, evaluator: StoredNode, example: Example, label: bool | float) -> None:
    """To the flow's file. The judge sees it from the next run on."""
    if not (path := Path(run.about.flow_path)).is_file():
        raise UserError(f"The flow of this run is no longer at {path}. Put it back, or run the flow that you use now.")
    verdict = ("pass" if label else "fail") if isinstance(label, bool) else f"{label:g}"
    FlowEditor(path).apply(_AddExample(evaluator, example, verdict))


@dataclass(frozen=True)
class _AddExample:
    judge: StoredNode
    example: Example
    verdict: str

    def apply(self, flow: Flow) -> None:
        if (spec := flow.node(self.judge.id)) is None or spec.type != self.judge.type:
            raise UserError(f"“{self.judge.name}” is no longer in the flow. Run the flow again, and review that run.")
        if self.example not in examples_in(flow, self.judge):
            added = {"prompt": self.example[0], "response": self.example[1], "verdict": self.verdict}
            spec.settings = spec.settings | {"examples": [*(spec.settings.get("examples") or ()), added]}
