"""What changed, then a card for each evaluator and target: how it moved, and on request the rows that moved it."""

from pathlib import Path
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from proofboard.engine.analysis.change import Change
from proofboard.engine.analysis.compare import Comparison
from proofboard.engine.analysis.intervals import Estimate
from proofboard.engine.reports import palette
from proofboard.engine.runs.store import Run
from proofboard.ui.compare.changed_rows import changed_rows
from proofboard.ui.compare.flow_changes import what_changed
from proofboard.ui.results.downloads import download_comparison
from proofboard.ui.text import plain, show_info

STYLE = Path(__file__).with_name("compare.css")
_BADGES: dict[str, tuple[Literal["orange", "blue", "gray"], str | None, str]] = {
    "": ("gray", None, palette.MUTED),
    "worse": ("orange", ":material/trending_down:", palette.OUTCOMES["fail"]),
    "better": ("blue", ":material/trending_up:", palette.OUTCOMES["pass"]),
}
_REACHES = (0.1, 0.25, 0.5, 1)
_ADDRESS = ("evaluator", "target", "rows")


def differences(before: Run, after: Run, comparison: Comparison) -> None:
    if not (lines := comparison.worst_first()):
        show_info(
            "These runs share no evaluator, so there is nothing to compare. To see whether a flow got worse, run it "
            "twice and choose those runs. To compare two flows, give their evaluators the same name."
        )
        return
    with st.container(horizontal=True, wrap=False):
        with st.container():
            what_changed(comparison)
        download_comparison(after, comparison)
    earlier = {later: earlier for earlier, later in comparison.targets.items()}
    ends = [abs(end) for *_, c in lines if c.gap for end in (c.gap.difference.low, c.gap.difference.high)]
    reach = next(reach for reach in _REACHES if reach >= max(ends, default=0))
    chosen = tuple(map(st.query_params.get, _ADDRESS))
    if len(lines) == 1 and "rows" not in st.query_params:  # A lone card leaves room for its rows.
        name, target, change = lines[0]
        chosen = (name, target, "worse" if change.worse else "better")
    with st.container(gap="xsmall"):
        if len(lines) > 1:
            st.markdown(f"**{plain(comparison.headline())}**")
        for name, target, change in lines:
            ways = {way: rows for way, rows in (("worse", change.worse), ("better", change.better)) if rows}
            shown = next((way for way in ways if chosen == (name, target, way)), None)
            title = f"{earlier[target]} → {target}" if earlier.get(target, target) != target else target
            with st.container(border=True, gap="xsmall"):
                *places, buttons = st.columns([22, 17, 47, 14], vertical_alignment="center")
                _figures(places, name, title, change, reach)
                with buttons.container(gap=None):
                    for way, rows in ways.items():
                        _rows_button((name, target, way), rows, is_open=way == shown)
                if shown:
                    changed_rows(before, after, comparison.evaluators[name], target, shown)


def _figures(places: list[DeltaGenerator], name: str, target: str, change: Change, reach: float) -> None:
    colour, icon, ink = _BADGES.get(change.verdict, _BADGES[""])
    who, picture, words = places
    with who.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f"**{plain(name)}**", width="content")
            st.badge(change.verdict.capitalize(), icon=icon, color=colour)
        if target:
            st.markdown(f":small[{plain(target)}]")
    if change.gap and not change.nothing_was_asked:
        picture.html(_picture(change.gap.difference, reach, ink))
    with words.container(gap="xxsmall"):
        st.markdown(plain(change.sentence()))
        st.caption(change.counts())


def _rows_button(address: tuple[str, str, str], rows: int, *, is_open: bool) -> None:
    wanted = dict(zip(_ADDRESS, address, strict=True)) | ({"rows": "none"} if is_open else {})
    st.button(
        f"{'Hide' if is_open else 'See'} {rows:,} {address[2]}",
        key=f"see-{address}",
        type="tertiary",
        icon=f":material/{'expand_less' if is_open else 'expand_more'}:",
        size="small",
        on_click=lambda: st.query_params.update(wanted),
    )


def _picture(difference: Estimate, reach: float, ink: str) -> str:
    value, low, high = (50 + 50 * end / reach for end in (difference.value, difference.low, difference.high))
    return f"""<div aria-hidden="true" class="difference-picture"><div class="difference" style="color: {ink}">
        <div class="difference-interval" style="left: {low:.1f}%; width: {high - low:.1f}%"></div>
        <div class="difference-value" style="left: {value:.1f}%"></div></div>
        <div class="difference-ends"><span>−{reach * 100:.0f}</span><span>0</span><span>+{reach * 100:.0f}</span></div>
        </div>"""
