"""Which charts apply to a run, and drawing any of them from its analysis."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from math import isclose

from proofboard.engine.analysis import breakdowns
from proofboard.engine.analysis.confusion import class_names, confusion
from proofboard.engine.analysis.effects import Contrasts, contrasts_of
from proofboard.engine.analysis.findings import Finding, findings
from proofboard.engine.analysis.summary import EvaluatorSummary, Summary, summarize
from proofboard.engine.reports.charts import changes, classes, measures, rates
from proofboard.engine.reports.charts.drawing import Chart
from proofboard.engine.runs.store import Run
from proofboard.engine.workspace import Workspace

TITLES = {
    "outcomes": "Outcomes",
    "rates": "Rates",
    "wins": "Wins",
    "heatmap": "Heatmap",
    "broke": "What broke it",
    "confusion": "Confusion",
    "precision": "Precision",
    "scores": "Scores",
    "stability": "Repeats",
    "costs": "Time and cost",
    "trend": "Trend",
}
FOR_ONE_TARGET = ("confusion", "precision")
_LEADING_OF_A_KIND = 3


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What the findings rest on. Most charts need no more."""

    summary: Summary
    contrasts: Contrasts
    findings: list[Finding]

    def leading_and_other_findings(self) -> tuple[list[Finding], list[Finding]]:
        """Only a few of each kind lead, so that thirty broken variants do not hide which target won."""
        seen, leading, others = Counter[str](), list[Finding](), list[Finding]()
        for finding in self.findings:
            seen[finding.kind] += 1
            (leading if seen[finding.kind] <= _LEADING_OF_A_KIND else others).append(finding)
        return (leading, others) if len(others) > 2 else (self.findings, [])

    @property
    def scored(self) -> list[str]:
        """The evaluators that have rows."""
        return [name for name, evaluator in self.summary.evaluators.items() if evaluator.groups]


@dataclass(frozen=True)
class Wanted:
    kind: str
    evaluator: str
    by: str = "variant"
    """For rates: variant, target or a column."""
    target: str = ""
    """For the kinds in `FOR_ONE_TARGET`."""
    variant: str | None = None
    """Only this variant, where `can_narrow_to_a_variant`."""

    @property
    def can_narrow_to_a_variant(self) -> bool:
        return self.kind in FOR_ONE_TARGET or (self.kind == "rates" and self.by not in ("variant", "target"))


def analyse(run: Run) -> Analysis:
    summary, contrasts = summarize(run), contrasts_of(run)
    return Analysis(summary, contrasts, findings(run, summary, contrasts))


def charts_of(run: Run, analysis: Analysis) -> dict[str, list[str]]:
    """Each kind of chart that applies, with the evaluators that it says something about."""
    has_past = len(breakdowns.trend(_workspace(run), run, most=2)) > 1
    kinds = {name: _kinds_for(run, analysis, name, has_past) for name in analysis.scored}
    return {kind: names for kind in TITLES if (names := [name for name in kinds if kind in kinds[name]])}


def _kinds_for(run: Run, analysis: Analysis, name: str, has_past: bool) -> list[str]:
    evaluator, contrasts = analysis.summary.evaluators[name], analysis.contrasts
    contest, has_classes = evaluator.node.contest, bool(evaluator.overall.scored and class_names(run, name))
    applies = {
        "wins": contest,
        "heatmap": 1 < len(evaluator.targets) < len(evaluator.groups),
        "broke": any(effect.evaluator == name for effect in contrasts.effects),
        "confusion": has_classes,
        "precision": has_classes,
        "scores": not contest and _is_graded(evaluator),
        "stability": any(one.selection.evaluator == name for one in contrasts.stability),
        "costs": any(node.group == "target" and "seconds" in node.columns for node in run.layout.nodes),
        "trend": has_past,
    }
    return [kind for kind in TITLES if applies.get(kind, True)]


def cuts_for(run: Run, analysis: Analysis, name: str) -> list[str]:
    """What the rates can be cut by, the most telling first."""
    evaluator = analysis.summary.evaluators[name]
    own = ["variant"] * (len(evaluator.groups) > len(evaluator.targets)) + ["target"] * (len(evaluator.targets) > 1)
    return [*own, *breakdowns.data_columns(run)] or ["variant"]


def draw(run: Run, analysis: Analysis, wanted: Wanted) -> Chart | None:
    """None where there turns out to be nothing to draw."""
    name, summary, contrasts = wanted.evaluator, analysis.summary, analysis.contrasts
    evaluator = summary.evaluators[name]
    if wanted.kind in FOR_ONE_TARGET:
        if (found := confusion(run, name, wanted.target, wanted.variant)) is None:
            return None
        return (classes.confusion_chart if wanted.kind == "confusion" else classes.precision_chart)(found)
    if wanted.kind == "costs":
        costs = [cost for cost in breakdowns.costs(run, summary, name) if cost.quality.headline]
        return measures.costs_chart(costs) if costs else None
    ways: dict[str, Callable[[], Chart | None]] = {
        "outcomes": lambda: rates.outcomes_chart(summary),
        "rates": lambda: _rates(run, evaluator, wanted.by, wanted.variant),
        "wins": lambda: rates.wins_chart(evaluator),
        "heatmap": lambda: rates.heatmap_chart(evaluator),
        "broke": lambda: changes.broke_chart([effect for effect in contrasts.effects if effect.evaluator == name]),
        "scores": lambda: measures.scores_chart(evaluator, breakdowns.score_distribution(run, name)),
        "stability": lambda: changes.stability_chart([s for s in contrasts.stability if s.selection.evaluator == name]),
        "trend": lambda: measures.trend_chart(name, breakdowns.trend(_workspace(run), run)),
    }
    return ways[wanted.kind]()


def _rates(run: Run, evaluator: EvaluatorSummary, by: str, variant: str | None) -> Chart | None:
    if (figures := {"variant": evaluator.groups, "target": list(evaluator.targets.values())}.get(by)) is None:
        figures = breakdowns.rates_by(run, evaluator.name, by, variant)
    return rates.rates_chart(evaluator, figures, by) if figures else None


def _is_graded(evaluator: EvaluatorSummary) -> bool:
    """Whether its scores say more than its outcomes do."""
    return any(f.score and not (f.rate and isclose(f.score.value, f.rate.value)) for f in evaluator.groups)


def _workspace(run: Run) -> Workspace:
    return Workspace(run.folder.parents[1])
