"""`proofboard run`, `resume` and `replay`: seeing a run to its end, and saying how it went."""

from contextlib import suppress
from pathlib import Path

from proofboard.engine.analysis.summary import summarize
from proofboard.engine.api import LoadedFlow, Results, load, open_results
from proofboard.engine.errors import UserError
from proofboard.engine.flow.plan import Plan
from proofboard.engine.runs.schema import Options
from proofboard.ui.terminal.gates import NO_GATES, Gates
from proofboard.ui.terminal.listings import show_summary
from proofboard.ui.terminal.output import Exit, say, show_json
from proofboard.ui.terminal.progress import showing_progress


def run_flows(
    paths: list[Path], options: Options, gates: Gates, *, data: Path | None, name: str, out: Path | None, as_json: bool
) -> Exit:
    """All that can be wrong with any of the flows is found before the first call."""
    flows = [load(file, data=data) for path in paths for file in _flow_files(path)]
    plans = [_runnable(flow, named=len(flows) > 1) for flow in flows]
    flow_gates = [gates.for_flow(flow, alone=len(flows) == 1) for flow in flows]
    outs = [out and (out if len(flows) == 1 else out.with_stem(f"{out.stem}-{flow.path.stem}")) for flow in flows]
    if out and len(set(outs)) < len(outs):
        raise UserError("Two of the flows have the same file name, so their exports would too. Run them separately.")
    check_out(out)

    status, budget = Exit.FINISHED, options.budget
    for flow, plan, own_gates, own_out in zip(flows, plans, flow_gates, outs, strict=True):
        targets = [placed.id for placed in plan.nodes.values() if placed.node.group == "target"]
        changes = {"fresh": targets if gates.baseline else [], "budget": budget}
        results = flow.prepare(options.model_copy(update=changes), plan, name=name)
        status = max(status, finish(results, own_gates, out=own_out, as_json=as_json))
        with results.open() as run:
            budget = budget and max(0, budget - run.progress.spent)  # One budget covers all the flows.
    return status


def resume_run(name: str, budget: float | None, *, out: Path | None, as_json: bool) -> Exit:
    check_out(out)
    results = open_results(name)
    if budget is not None:
        results.set_budget(budget)
    return finish(results, out=out, as_json=as_json)


def finish(results: Results, gates: Gates = NO_GATES, *, out: Path | None, as_json: bool) -> Exit:
    interrupted = True
    with suppress(KeyboardInterrupt), showing_progress() as on_progress:
        results.resume(on_progress=on_progress)
        interrupted = False
    with results.open() as run:
        summary = summarize(run)
        missed = gates.missed(run, summary)
        errors = "\n".join(f"Error in {error}" for error in run.first_errors()) if summary.errors else ""
        if as_json:
            show_json(summary.as_json())
        else:
            show_summary(run, summary)
    if out:
        say(*results.export(out), f"Wrote {out}.")
    say(*(f"Gate missed. {gate}" for gate in missed))
    if summary.status == "finished" and not summary.errors:
        return Exit.GATE_MISSED if missed else Exit.FINISHED
    say(results.stop_reason or errors, f"To go on: proofboard resume {results.id}")
    if interrupted:
        raise SystemExit(Exit.UNFINISHED)
    return Exit.UNFINISHED


def check_out(out: Path | None) -> None:
    if out:
        from proofboard.engine.reports.export import check_export_path

        check_export_path(out)


def _flow_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # A folder may hold its flows' data as JSON too. A flow that is broken must still be reported, not passed over.
    if files := [file for file in sorted(path.glob("*.json")) if b'"nodes"' in file.read_bytes().replace(b"\0", b"")]:
        return files
    raise UserError(f"There is no flow in the folder {path}. Name a flow file, or a folder that holds some.")


def _runnable(flow: LoadedFlow, *, named: bool) -> Plan:
    plan, prefix = flow.plan(), f"{flow.path.name}, " if named else ""
    say(*(f"Note. {prefix}{warning}" for warning in plan.warnings))
    if plan.problems:
        raise UserError(*(f"{prefix}{problem}" for problem in plan.problems))
    return plan
