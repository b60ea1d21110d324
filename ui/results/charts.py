"""One chart at a time, from those that apply to the run. A click on a mark narrows the table to its rows."""

from dataclasses import replace

import streamlit as st

from proofboard.engine.analysis.selection import Selection
from proofboard.engine.errors import UserError
from proofboard.engine.reports.charts import catalog
from proofboard.engine.reports.charts.catalog import Analysis, Wanted
from proofboard.engine.reports.charts.drawing import CONFIG, Chart
from proofboard.engine.reports.summaries import ALL_VARIANTS
from proofboard.engine.runs.store import Run
from proofboard.ui.results.address import bound_choice, choice, current_view, show_rows
from proofboard.ui.results.memory import remembered
from proofboard.ui.text import plain, show_warning


def chart_card(run: Run, analysis: Analysis) -> Wanted:
    """It opens on the rates by variant where one evaluator has variants, and else on all outcomes."""
    applying, only = remembered(catalog.charts_of, run, analysis), analysis.summary.evaluators[analysis.scored[0]]
    kinds, has_variants = list(applying), len(only.groups) > len(only.targets)
    kind = choice("chart", kinds, "rates" if has_variants and len(analysis.scored) == 1 else "outcomes")
    lead = next((finding.evaluator for finding in analysis.findings if finding.evaluator), None)
    name = choice("of", applying[kind], lead)
    st.pills(
        "Chart",
        kinds,
        format_func=catalog.TITLES.__getitem__,
        required=True,
        size="small",
        label_visibility="collapsed",
        **bound_choice("chart", kind),
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="chart-subject"):
        wanted = Wanted(kind, name)
        if kind != "outcomes":
            _select("of", "Evaluator", applying[kind], name, "{}")
            wanted = _choose_subject(run, analysis, wanted)
        takeaway = st.container(key="takeaway")
    try:
        chart = remembered(catalog.draw, run, analysis, wanted)
    except UserError as error:
        show_warning(error)
        return wanted
    about = analysis.summary.evaluators.values() if kind == "outcomes" else [analysis.summary.evaluators[name]]
    rules = plain("\n".join(f"{one.name}. {one.node.passes_when}." for one in about))
    if chart is None:
        st.caption("There is nothing to draw. Outcomes shows what was scored.")
        return wanted
    if chart.takeaway:
        takeaway.markdown(plain(chart.takeaway))
    _show(chart, f"{catalog.TITLES[kind]}. {chart.note}", (run.id, wanted))
    st.caption(plain(f"{chart.note} Click for the rows."), help=rules)
    return wanted


def _choose_subject(run: Run, analysis: Analysis, wanted: Wanted) -> Wanted:
    evaluator = analysis.summary.evaluators[wanted.evaluator]
    if wanted.kind == "rates":
        cuts = remembered(catalog.cuts_for, run, analysis, evaluator.name)
        wanted = replace(wanted, by=choice("by", cuts))
        _select("by", "By", cuts, wanted.by, "by {}")
    if wanted.kind in catalog.FOR_ONE_TARGET:
        wanted = replace(wanted, target=choice("for", list(evaluator.targets)))
        _select("for", "Target", list(evaluator.targets), wanted.target, "for {}")
    variants = [ALL_VARIANTS, *dict.fromkeys(group.selection.variant or "" for group in evaluator.groups)]
    if wanted.can_narrow_to_a_variant and len(variants) > 2:
        _select("under", "Variant", variants, variant := choice("under", variants), "under {}")
        wanted = replace(wanted, variant=None if variant == ALL_VARIANTS else variant)
    return wanted


def _select(name: str, label: str, options: list[str], value: str, wording: str) -> None:
    if len(options) > 1:
        st.selectbox(
            label,
            options,
            format_func=wording.format,
            label_visibility="collapsed",
            width=min(230, 60 + 7 * max(len(wording.format(option)) for option in options)),
            **bound_choice(name, value),
        )
    elif name == "of":
        st.markdown(f"**{plain(value)}**", width="content")


def _show(chart: Chart, description: str, subject: object) -> None:
    selection = current_view().selection
    key = f"figure-{hash((subject, selection))}"  # A new key drops plotly's own memory of what was clicked.
    st.plotly_chart(
        chart.figure(selection),
        key=key,
        height=int(chart.layout["height"]),
        config=CONFIG,
        selection_mode="points",
        on_select=lambda: _clicked(chart, key),
        alt=description,
    )


def _clicked(chart: Chart, key: str) -> None:
    """A second click on the same mark lets all rows back in."""
    points = st.session_state[key]["selection"]["points"]
    mark = points[0]["customdata"] if points else None
    clicked = Selection() if mark is None else chart.selections[mark]
    if mark in chart.other_runs:
        st.query_params["run"] = chart.other_runs[mark]
    elif clicked == current_view().selection:
        clicked = Selection()
    show_rows(clicked)
