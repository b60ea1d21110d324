"""The gates of `proofboard run`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from proofboard.engine.analysis.gates import missed_baseline, missed_gates
from proofboard.engine.analysis.summary import Summary
from proofboard.engine.api import LoadedFlow
from proofboard.engine.errors import UserError
from proofboard.engine.runs.store import DATABASE, Run, open_run


@dataclass(frozen=True)
class Gates:
    fail_under: float | None = None
    baseline: str | None = None
    allowed_drop: float = 0
    targets: dict[str, str] | None = None

    @classmethod
    def read(cls, fail_under: str | None, baseline: str | None, allowed_drop: str, pairs: list[str] | None) -> Self:
        least = None if fail_under is None else _rate(fail_under, "--fail-under")
        return cls(least, baseline, _rate(allowed_drop, "--allowed-drop"), read_pairs(pairs))

    def for_flow(self, flow: LoadedFlow, *, alone: bool) -> Self:
        """With the baseline as a run's folder, settled before the new run can be taken for the latest."""
        if self.baseline is None or (Path(self.baseline) / DATABASE).is_file():
            return self
        own_runs_only = self.baseline == "latest" or not alone
        with open_run(flow.workspace, self.baseline, flow_name=flow.name if own_runs_only else None) as run:
            return replace(self, baseline=str(run.folder))

    def missed(self, run: Run, summary: Summary) -> list[str]:
        missed = [] if self.fail_under is None else missed_gates(summary, self.fail_under)
        if self.baseline is not None:
            from proofboard.engine.analysis.compare import compare_runs

            with Run(Path(self.baseline)) as before:
                missed += missed_baseline(compare_runs(before, run, self.targets), self.allowed_drop)
        return missed


NO_GATES = Gates()


def read_pairs(pairs: list[str] | None) -> dict[str, str] | None:
    if wrong := [pair for pair in pairs or () if "=" not in pair]:
        raise UserError(f"--pair needs the earlier target, “=” and the later one, and got “{wrong[0]}”.")
    return {old.strip(): new.strip() for old, _, new in (pair.partition("=") for pair in pairs)} if pairs else None


def _rate(text: str, option: str) -> float:
    try:
        rate = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        rate = -1
    if not 0 <= rate <= 1:
        raise UserError(f"{option} got “{text}”. Give a rate from 0 to 1, such as 0.9, or a percentage, such as 90%.")
    return rate
