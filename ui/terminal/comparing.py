"""`proofboard compare`."""

from proofboard.engine.analysis.compare import compare_runs
from proofboard.engine.analysis.wording import subject
from proofboard.engine.runs.store import open_run
from proofboard.engine.workspace import Workspace
from proofboard.ui.terminal.gates import read_pairs
from proofboard.ui.terminal.output import show, show_json


def compare_by_name(before: str, after: str, pairs: list[str] | None, as_json: bool) -> None:
    with open_run(Workspace(), before) as earlier, open_run(Workspace(), after) as later:
        comparison = compare_runs(earlier, later, read_pairs(pairs))
    if as_json:
        show_json(comparison.as_json())
        return
    show(f"From run {comparison.before} to run {comparison.after}.")
    show(*(f"- {change}" for change in comparison.changes), *(f"Note. {note}" for note in comparison.notes()))
    if all(comparison.unpaired_targets):
        show("Say which target took which one's place with --pair OLD=NEW.")
    for name, evaluator in comparison.evaluators.items():
        for target, change in evaluator.targets.items():
            show("", subject(name, target), f"  {change.sentence()}", f"  {change.counts()}.")
