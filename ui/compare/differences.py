"""What changed in the flow, and what that did to each evaluator and target."""

from pathlib import Path
from typing import Literal

import streamlit as st

from proofboard.engine.analysis.change import Change
from proofboard.engine.analysis.compare import Comparison
from proofboard.engine.analysis.intervals import Estimate
from proofboard.engine.reports import palette
from proofboard.ui.compare.changed_rows import choose_rows
from proofboard.ui.text import plain, show_info

STYLE = Path(__file__).with_name("compare.css")
_BADGES: dict[str, tuple[Literal["orange", "blue", "gray"], str | None, str]] = {
    "": ("gray", None, palette.MUTED),
    "worse": ("orange", ":material/trending_down:", palette.OUTCOMES["fail"]),
    "better": ("blue", ":material/trending_up:", palette.OUTCOMES["pass"]),
}
_REACHES = (0.1, 0.25, 0.5, 1)


def what_changed(comparison: Comparison) -> None:
    with st.container(gap="xxsmall"):
        st.markdown("**What changed in the flow**")
        if not comparison.changes:
            st.caption("Nothing: both runs have the same nodes, settings and data.")
        for change in comparison.changes:
            if change.before is None or change.is_short:
                st.text(str(change), width="stretch")
                continue
            with st.expander(plain(change), type="compact"):
                for place, text in zip(st.columns(2), (change.before, change.after), strict=True):
                    place.code(text or "(blank)", language=None, wrap_lines=True)
    if notes := comparison.notes():
        show_info("\n".join(notes))


def differences(comparison: Comparison) -> None:
    if not comparison.evaluators:
        show_info("These runs share no evaluator. Choose two runs of one flow, or give the evaluators the same name.")
    earlier = {later: earlier for earlier, later in comparison.targets.items()}
    lines = [
        (name, target, change)
        for name, evaluator in comparison.evaluators.items()
        for target, change in (evaluator.targets or {"": evaluator.overall}).items()
    ]
    ends = [abs(end) for *_, c in lines if c.gap for end in (c.gap.difference.low, c.gap.difference.high)]
    reach = next(reach for reach in _REACHES if reach >= max(ends, default=0))
    with st.container(gap="xsmall"):
        for name, target, change in sorted(lines, key=lambda line: line[2].verdict != "worse"):
            swapped = f"{earlier[target]} → {target}" if earlier.get(target, target) != target else target
            with st.container(border=True):
                _line(name, target, swapped, change, reach)


def _line(name: str, target: str, target_title: str, change: Change, reach: float) -> None:
    colour, icon, ink = _BADGES.get(change.verdict, _BADGES[""])
    who, picture, words, rows = st.columns([22, 17, 46, 15], vertical_alignment="center")
    with who.container(gap="xxsmall"):
        st.markdown(f"**{plain(name)}** &nbsp; :small[{plain(target_title)}]" if target else f"**{plain(name)}**")
        st.badge(change.verdict.capitalize(), icon=icon, color=colour)
    if change.gap and not change.nothing_was_asked:
        picture.html(_picture(change.gap.difference, reach, ink))
    with words.container(gap="xxsmall"):
        st.markdown(plain(change.sentence()))
        st.caption(change.counts())
    with rows.container(gap=None):
        for way, number in (("worse", change.worse), ("better", change.better)):
            if number:
                st.button(
                    f"See {number:,} {way}",
                    key=f"see-{way}-{name}-{target}",
                    type="tertiary",
                    icon=":material/table_rows:",
                    on_click=choose_rows,
                    args=(name, target, way),
                )


def _picture(difference: Estimate, reach: float, ink: str) -> str:
    value, low, high = (50 + 50 * end / reach for end in (difference.value, difference.low, difference.high))
    return f"""<div aria-hidden="true"><div class="difference" style="color: {ink}">
        <div class="difference-interval" style="left: {low:.1f}%; width: {high - low:.1f}%"></div>
        <div class="difference-value" style="left: {value:.1f}%"></div></div>
        <div class="difference-ends"><span>−{reach * 100:.0f}</span><span>0</span><span>+{reach * 100:.0f}</span></div>
        </div>"""
