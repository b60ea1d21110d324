"""The latest run, drawn on the nodes. It has an unseen component of its own, so a refresh cannot disturb an edit."""

from dataclasses import replace

import streamlit as st

from proofboard.engine.analysis.summary import EvaluatorSummary, summarize
from proofboard.engine.flow.plan import Plan
from proofboard.engine.runs.latest import Latest
from proofboard.engine.runs.schema import NodeProgress
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count, percent
from proofboard.ui.canvas.bundled import bundled
from proofboard.ui.canvas.view import Drawn
from proofboard.ui.results.memory import remembered

_REFRESH_SECONDS = 0.7
_MOST_ROWS_FOR_LIVE_RATES = 10_000  # A rate takes a pass over the run. A larger one shows counts until it ends.
_MOST_TARGETS = 3


def show_progress(plan: Plan, latest: Latest | None) -> None:
    @st.fragment(run_every=_REFRESH_SECONDS if latest and latest.running else None)
    def refreshed() -> None:
        bundled("showProgress")(key="canvas-progress", data=_by_node(plan, latest) if latest else {})

    refreshed()


def _by_node(plan: Plan, latest: Latest) -> dict[str, Drawn]:
    with Run(plan.place.workspace.runs / latest.id) as run:
        latest = replace(latest, progress=run.progress)
        has_rates = not latest.running or latest.progress.rows <= _MOST_ROWS_FOR_LIVE_RATES
        evaluators = remembered(summarize, run).evaluators.values() if has_rates else ()
        summaries = {evaluator.node.id: evaluator for evaluator in evaluators}
        nodes = {node.id: node for node in run.layout.nodes}
    return {
        node_id: {
            **_counts(progress, scores=nodes[node_id].group == "evaluator", contest=nodes[node_id].contest),
            "rates": _rates(summaries[node_id], so_far=progress.done < progress.total) if node_id in summaries else [],
            "busy": latest.running and progress.done < progress.total,
            "outOfDate": node_id in latest.out_of_date,
        }
        for node_id, progress in latest.nodes.items()
    }


def _counts(progress: NodeProgress, *, scores: bool, contest: bool) -> Drawn:
    rest = progress.done - progress.passed - progress.failed - progress.errors
    parts = {"passed": progress.passed, "failed": progress.failed, "unscored" if scores else "done": rest}
    words = {"passed": "won", "failed": "lost", "unscored": "tied or unscored"} if contest else {}
    counts = [f"{number:,} {words.get(kind, kind)}" for kind, number in parts.items() if number]
    if progress.done < progress.total:
        counts = [f"{progress.done:,} of {progress.total:,}", *(counts if scores else ())]
    return {
        "counts": counts,
        "errors": count(progress.errors, "error") if progress.errors else "",
        "bar": [
            {"kind": kind, "share": number / max(progress.total, 1)}
            for kind, number in (parts | {"errors": progress.errors}).items()
        ],
    }


def _rates(summary: EvaluatorSummary, *, so_far: bool) -> list[tuple[str, str]]:
    """One for each target, worst first: a rate over all of them would hide a bad one."""
    rates = sorted((figure.headline.value, target) for target, figure in summary.targets.items() if figure.headline)
    if len(summary.targets) == 1:
        label = f"{'Win' if summary.node.contest else 'Pass'} rate{' so far' if so_far else ''}"
        return [(label, percent(rate)) for rate, _ in rates]
    lines = [(target, percent(rate)) for rate, target in rates]
    if len(lines) > _MOST_TARGETS:
        lines[_MOST_TARGETS - 1 :] = [(f"{len(lines) - _MOST_TARGETS + 1} others", f"≥ {lines[_MOST_TARGETS - 1][1]}")]
    return lines
