"""A run's rates as a table, as Markdown and as JSON."""

import re
from collections.abc import Iterator, Sequence
from typing import IO, Any

import orjson

from proofboard.engine.analysis.figures import Figure
from proofboard.engine.analysis.findings import findings
from proofboard.engine.analysis.summary import EvaluatorSummary, Summary, summarize
from proofboard.engine.analysis.wording import METHOD
from proofboard.engine.files.write import Rows
from proofboard.engine.reports.facts import facts, run_name
from proofboard.engine.reports.table import stream
from proofboard.engine.reports.view import View
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import percent

ALL_VARIANTS = "all variants"
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|$&~#!@]|:(?=\S)")


def figures_of(evaluator: EvaluatorSummary) -> Iterator[Figure]:
    """Each target's whole, where it has several variants, and then those."""
    for target, whole in evaluator.targets.items():
        variants = [group for group in evaluator.groups if group.selection.target == target]
        yield from [whole, *variants] if len(variants) > 1 else variants


def rates_table(summary: Summary) -> tuple[list[str], list[list[Any]]]:
    lines = [
        {"evaluator": name, "target": figure.selection.target, "variant": figure.selection.variant or ALL_VARIANTS}
        | figure.as_json()
        for name, evaluator in summary.evaluators.items()
        for figure in figures_of(evaluator)
    ]
    columns = list(dict.fromkeys(["evaluator", "target", "variant", *(name for line in lines for name in line)]))
    return columns, [[line.get(name) for name in columns] for line in lines]


def sheets(run: Run) -> dict[str, tuple[Sequence[str], Rows]]:
    summary = summarize(run)
    about = [" · ".join([run_name(run), f"run {run.id}", *facts(run, summary)])]
    sentences = [about, *([finding.text] for finding in findings(run, summary))]
    return {"Summary": rates_table(summary), "Findings": (["Findings"], sentences)}


def rate_headings(evaluator: EvaluatorSummary) -> list[str]:
    if evaluator.node.contest:
        return ["Win rate", "Likely range", "Cases", "Won", "Tied", "Lost", "Errors", "Unscored"]
    return ["Pass rate", "Likely range", "Cases", "Passed", "Failed", "Errors", "Unscored"]


def rate_cells(figure: Figure) -> list[str]:
    """To go under `rate_headings`."""
    rate, ties = figure.headline, figure.ties
    scored = [figure.passed, figure.failed] if ties is None else [figure.passed, ties, figure.failed]
    counts = [figure.cases, *scored, figure.errors, figure.unscored - (ties or 0)]
    likely = f"{percent(rate.low)} to {percent(rate.high)}" if rate else "–"
    return [percent(rate.value if rate else None), likely, *(f"{number:,}" for number in counts)]


def write_markdown(run: Run, file: IO[bytes]) -> None:
    summary = summarize(run)
    lines = [f"# {_inert(run_name(run))}", "", _inert(" · ".join([f"Run {run.id}", *facts(run, summary)]))]
    lines += ["", f"Note: {_inert(summary.note)}"] if summary.note else []
    lines += ["", "## Findings", "", *(f"- {_inert(finding.text)}" for finding in findings(run, summary))]
    for name, evaluator in summary.evaluators.items():
        headings = rate_headings(evaluator)
        lines += ["", f"## {_inert(name)}", "", _inert(evaluator.node.passes_when), ""]
        lines += [_table_line("Target", "Variant", *headings), "|---|---|" + "--:|" * len(headings)]
        for figure in figures_of(evaluator):
            rows = figure.selection
            lines.append(_table_line(rows.target or "", rows.variant or ALL_VARIANTS, *rate_cells(figure)))
    lines += ["", "## Method", "", *(f"- {sentence}" for sentence in METHOD), ""]
    file.write("\n".join(lines).encode())


def write_json(run: Run, file: IO[bytes], view: View | None) -> None:
    """With a view, its rows follow under `table`, written one at a time."""
    summary = summarize(run)
    found = [{"text": one.text, "kind": one.kind, "rows": one.selection.as_query()} for one in findings(run, summary)]
    report = summary.as_json() | {"findings": found, "method": METHOD, "flow_file": run.flow.model_dump(mode="json")}
    file.write(orjson.dumps(report, option=orjson.OPT_INDENT_2).removesuffix(b"\n}"))
    if view:
        columns, rows = stream(run, view)
        file.write(b',\n  "table": [')
        for number, row in enumerate(rows):
            file.write((b",\n    " if number else b"\n    ") + orjson.dumps(dict(zip(columns, row, strict=True))))
        file.write(b"\n  ]")
    file.write(b"\n}\n")


def _table_line(*cells: str) -> str:
    return f"| {' | '.join(map(_inert, cells))} |"


def _inert(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
