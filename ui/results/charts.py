"""One chart at a time, from those that apply to the run. A click on a mark narrows the table to its rows."""

import streamlit as st

from proofboard.engine.analysis.selection import Selection
from proofboard.engine.errors import UserError
from proofboard.engine.reports.charts import catalog
from proofboard.engine.reports.charts.catalog import Analysis, Wanted
from proofboard.engine.reports.charts.drawing import CONFIG, Chart
from proofboard.engine.runs.store import Run
from proofboard.ui.results.address import bound_choice, choice, current_view, show_rows
from proofboard.ui.results.memory import remembered
from proofboard.ui.text import plain, show_warning


def choose_chart(run: Run, analysis: Analysis) -> Wanted:
    """At first, the chart of what broke the run's worst-hit evaluator, or else an overview."""
    lead = next((finding for finding in analysis.findings if finding.evaluator), None)
    name = choice("of", analysis.scored, lead and lead.evaluator)
    evaluator, kinds = analysis.summary.evaluators[name], remembered(catalog.kinds_for, run, analysis, name)
    has_variants = len(evaluator.groups) > len(evaluator.targets)
    kind = choice("chart", kinds, "rates" if has_variants and len(analysis.scored) == 1 else "outcomes")
    st.pills(
        "Chart",
        kinds,
        format_func=catalog.TITLES.__getitem__,
        required=True,
        size="small",
        label_visibility="collapsed",
        **bound_choice("chart", kind),
    )
    by, target = "", ""
    if kind == "outcomes":
        return Wanted(kind, analysis.scored[0])
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall", key="chart-subject"):
        _select("of", "Evaluator", analysis.scored, name, "{}")
        if kind == "rates":
            cuts = remembered(catalog.cuts_for, run, analysis, name)
            _select("by", "By", cuts, by := choice("by", cuts), "by {}")
        if kind in catalog.FOR_ONE_TARGET:
            targets = list(evaluator.targets)
            _select("for", "Target", targets, target := choice("for", targets), "for {}")
        rule = plain(f"{name} passes when {evaluator.node.pass_rule}")
        st.caption(rule, wrap=False, width="stretch")
    return Wanted(kind, name, by, target)


def _select(name: str, label: str, options: list[str], value: str, wording: str) -> None:
    if len(options) > 1:
        st.selectbox(
            label,
            options,
            format_func=wording.format,
            label_visibility="collapsed",
            width=min(260, 60 + 7 * max(len(wording.format(option)) for option in options)),
            **bound_choice(name, value),
        )


def show_chart(run: Run, analysis: Analysis, wanted: Wanted) -> None:
    try:
        chart = remembered(catalog.draw, run, analysis, wanted)
    except UserError as error:
        show_warning(error)
        return
    if chart is None:
        st.caption("None of these rows was scored, so there is nothing to draw. Outcomes shows why.")
        return
    selection = current_view().selection
    key = f"chart-{hash((run.id, wanted, selection))}"
    st.plotly_chart(
        chart.figure(selection),
        key=key,
        height=int(chart.layout["height"]),
        config=CONFIG,
        selection_mode="points",
        on_select=lambda: _clicked(chart, key),
        alt=f"{catalog.TITLES[wanted.kind]}. {chart.note}",
    )
    st.caption(plain(chart.note))


def _clicked(chart: Chart, key: str) -> None:
    """A second click on the same mark lets all rows back in."""
    points = st.session_state[key]["selection"]["points"]
    clicked = chart.selections[points[0]["customdata"]] if points else Selection()
    show_rows(Selection() if clicked == current_view().selection else clicked)
