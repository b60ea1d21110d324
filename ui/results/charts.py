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


def chart_card(run: Run, analysis: Analysis) -> Wanted:
    """It opens on the rates by variant where one evaluator has variants, and else on all outcomes."""
    lead = next((finding.evaluator for finding in analysis.findings if finding.evaluator), None)
    name = choice("of", analysis.scored, lead)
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
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall", key="chart-subject"):
        wanted = Wanted(kind, name) if kind == "outcomes" else _choose_subject(run, analysis, kind, name)
        note = st.container()
    try:
        chart = remembered(catalog.draw, run, analysis, wanted)
    except UserError as error:
        show_warning(error)
        return wanted
    about = analysis.summary.evaluators.values() if kind == "outcomes" else [evaluator]
    rules = plain("\n".join(f"{one.name} passes when {one.node.pass_rule}" for one in about))
    note.caption(
        plain(chart.note) if chart else "There is nothing to draw. Outcomes shows what was scored.", help=rules
    )
    if chart:
        _show(chart, f"{catalog.TITLES[kind]}. {chart.note}", (run.id, wanted))
    return wanted


def _choose_subject(run: Run, analysis: Analysis, kind: str, name: str) -> Wanted:
    by = target = ""
    _select("of", "Evaluator", analysis.scored, name, "{}")
    if kind == "rates":
        cuts = remembered(catalog.cuts_for, run, analysis, name)
        _select("by", "By", cuts, by := choice("by", cuts), "by {}")
    if kind in catalog.FOR_ONE_TARGET:
        targets = list(analysis.summary.evaluators[name].targets)
        _select("for", "Target", targets, target := choice("for", targets), "for {}")
    return Wanted(kind, name, by, target)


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
    clicked = chart.selections[points[0]["customdata"]] if points else Selection()
    show_rows(Selection() if clicked == current_view().selection else clicked)
