"""Summaries and lists, as the command line prints them."""

from proofboard.engine.analysis.figures import Figure
from proofboard.engine.analysis.summary import Summary, summarize
from proofboard.engine.analysis.wording import counts_of, with_interval
from proofboard.engine.nodes.registry import node_types
from proofboard.engine.reports.facts import facts
from proofboard.engine.runs.store import Run, each_run
from proofboard.engine.wording import count
from proofboard.engine.workspace import Workspace
from proofboard.ui.terminal.output import in_columns, say, show, show_json


def show_summary(run: Run, summary: Summary) -> None:
    show(f"{summary.flow}: run {summary.run} {_status(summary)}.", f"{', '.join(facts(run, summary))}.")
    show(*(f"{node} left out {count(rows, 'row')}." for node, rows in summary.left_out.items()))
    for name, evaluator in summary.evaluators.items():
        lines = []
        for target, whole in evaluator.targets.items():
            variants = [figure for figure in evaluator.groups if figure.selection.target == target]
            lines.append(_line(target or "all rows", whole))
            lines += [_line(f"- {figure.selection.variant}", figure) for figure in variants if len(variants) > 1]
        show("", f"{name}. {evaluator.node.passes_when}.", *in_columns(lines, indent="  "))


def list_runs(as_json: bool) -> None:
    summaries = [summarize(run) for run in each_run(Workspace())]
    if as_json:
        show_json([summary.as_json() for summary in summaries])
    elif summaries:
        lines = [
            (s.run, f"{s.created.astimezone():%Y-%m-%d %H:%M}", s.flow, s.name, _status(s), f"{s.rows:,}")
            for s in summaries
        ]
        show(*in_columns([("Run", "Started", "Flow", "Name", "Status", "Rows"), *lines]))
    else:
        say("There are no runs yet. Start one with: proofboard run FLOW")


def list_nodes(as_json: bool) -> None:
    types = node_types()
    if as_json:
        about = [
            {"type": name, "title": n.title, "group": n.group, "help": n.help(), "settings": n.model_json_schema()}
            for name, n in types.items()
        ]
        show_json(about)
    else:
        show(*in_columns((name, node.group, node.help().partition("\n")[0]) for name, node in types.items()))


def _status(summary: Summary) -> str:
    return f"{summary.status} with {count(summary.errors, 'error')}" if summary.errors else summary.status


def _line(name: str, figure: Figure) -> tuple[str, str, str]:
    return name, with_interval(figure.headline) if figure.headline else "nothing scored", counts_of(figure)
