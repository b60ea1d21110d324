"""What the run shows, in sentences. A click on one shows its chart and its rows."""

import streamlit as st

from proofboard.engine.analysis.findings import Finding
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.reports.charts.catalog import Analysis
from proofboard.engine.wording import count
from proofboard.ui.results.address import current_view, show_rows
from proofboard.ui.text import plain

_ICONS = {
    "incomplete": "hourglass_top",
    "errors": "warning",
    "broke": "trending_down",
    "improved": "trending_up",
    "targets": "trophy",
    "rate": "percent",
    "unstable": "shuffle",
    "chance": "casino",
}


def findings_list(analysis: Analysis) -> None:
    leading, others = analysis.leading_and_other_findings()
    if analysis.scored:
        title = count(len(analysis.findings), "finding")
        st.markdown(f"**{title}** &nbsp; :gray[:small[Click one to see its chart and its rows.]]")
    elif not leading:
        st.caption("Nothing was scored, so there is nothing to find. The rows below show what each node made.")
    _buttons(leading, 0)
    if others:
        more = st.expander(count(len(others), "more finding"), type="compact", key="more-findings", on_change="rerun")
        if more.open:
            with more, st.container(gap="xxsmall"):
                _buttons(others, len(leading))


def _buttons(findings: list[Finding], first: int) -> None:
    selection = current_view().selection
    for number, finding in enumerate(findings, first):
        chosen = finding.selection == selection != Selection()
        # The key carries what the style sheet needs.
        with st.container(key=f"finding-{finding.tone}-{'chosen' if chosen else 'other'}-{number}"):
            st.button(
                plain(finding.text),
                key=f"open-finding-{number}",
                icon=f":material/{_ICONS.get(finding.kind, 'info')}:",
                type="tertiary",
                width="stretch",
                wrap=True,
                on_click=_open,
                args=[finding],
            )


def _open(finding: Finding) -> None:
    show_rows(finding.selection)
    for name in ("by", "for", "under"):
        st.query_params.pop(name, None)
    st.query_params["chart"] = finding.chart or "outcomes"
    if finding.evaluator:
        st.query_params["of"] = finding.evaluator
