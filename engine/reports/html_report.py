"""One HTML file to send on. It holds its own chart library and may fetch nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import IO

from jinja2 import Environment, StrictUndefined

from proofboard.engine.analysis.compare import Comparison
from proofboard.engine.analysis.summary import EvaluatorSummary
from proofboard.engine.analysis.wording import METHOD, subject
from proofboard.engine.reports import examples, palette, summaries, table
from proofboard.engine.reports.charts import catalog
from proofboard.engine.reports.charts.catalog import Analysis, Wanted
from proofboard.engine.reports.charts.changes import effect_in_words
from proofboard.engine.reports.charts.drawing import CONFIG, Chart
from proofboard.engine.reports.facts import facts, run_name
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count

_MOST_CUTS = _MOST_EFFECTS = _FAILURES_FOR_A_TARGET = 3
_MOST_CAUSES = 10
_TALLEST_CHART = 700


@dataclass(frozen=True)
class _Section:
    evaluator: EvaluatorSummary
    charts: list[tuple[str, Chart, bool]]
    """With its heading, and whether it is folded away."""
    changes: list[tuple[str, str, examples.Change]]
    failures: list[examples.Example]


def write_html(run: Run, file: IO[bytes], comparison: Comparison | None = None) -> None:
    """A `comparison` of an earlier run with this one leads the report."""
    analysis = catalog.analyse(run)
    summary, applying = analysis.summary, catalog.charts_of(run, analysis)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    page = template.render(
        title=run_name(run),
        summary=summary,
        facts=facts(run, summary),
        comparison=comparison,
        subject=subject,
        findings=analysis.leading_and_other_findings(),
        sections=[_section(run, analysis, name, applying) for name in analysis.scored],
        causes=table.error_causes(run)[:_MOST_CAUSES] if summary.errors else [],
        nodes=run.layout.nodes,
        method=METHOD,
        summaries=summaries,
        count=count,
        palette=palette,
        config=CONFIG,
        plotly=files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8"),
    )
    file.write(page.encode())


def _section(run: Run, analysis: Analysis, name: str, applying: dict[str, list[str]]) -> _Section:
    evaluator, kinds = analysis.summary.evaluators[name], [kind for kind in applying if name in applying[kind]]
    charts = [
        (title, chart, not leads or chart.layout["height"] > _TALLEST_CHART)
        for title, wanted, leads in _charts(run, analysis, name, kinds)
        if (chart := catalog.draw(run, analysis, wanted))
    ]
    effects = [effect for effect in analysis.contrasts.effects if effect.evaluator == name and effect.gap.real]
    drops = sorted((e for e in effects if e.gap.difference.value < 0), key=lambda e: e.gap.difference.value)
    changes = [
        (" · ".join(filter(None, [effect.variant, effect.target])), effect_in_words(effect), change)
        for effect in drops[:_MOST_EFFECTS]
        for change in examples.changed_cases(run, effect.rows("broke"), 1)
    ]
    each = max(1, _FAILURES_FOR_A_TARGET * 2 // max(2, len(evaluator.targets)))
    failures = [example for target in evaluator.targets for example in examples.failures(run, name, target, each)]
    return _Section(evaluator, sorted(charts, key=lambda chart: chart[2]), changes, failures)


def _charts(run: Run, analysis: Analysis, name: str, kinds: list[str]) -> Iterator[tuple[str, Wanted, bool]]:
    """With its heading, and whether it leads.

    The table of rates stands in for the outcomes, and the rates by variant for the heatmap.
    """
    targets = analysis.summary.evaluators[name].targets
    for kind in kinds:
        if kind == "rates":
            cuts = [by for by in catalog.cuts_for(run, analysis, name) if by != "target"][:_MOST_CUTS]
            for by in cuts:
                yield f"Rates by {by}", Wanted(kind, name, by), by == cuts[0] and "wins" not in kinds
        elif kind in catalog.FOR_ONE_TARGET:
            for target in targets:
                title = catalog.TITLES[kind] + (f" for {target}" if len(targets) > 1 else "")
                yield title, Wanted(kind, name, target=target), len(targets) == 1
        elif kind not in ("outcomes", "heatmap"):
            yield catalog.TITLES[kind], Wanted(kind, name), kind in ("wins", "broke", "scores")
