"""What changes a verdict: an augmentor, or just asking again."""

from collections.abc import Sequence
from dataclasses import replace

from proofboard.engine.analysis.effects import Effect
from proofboard.engine.analysis.stability import Stability
from proofboard.engine.analysis.wording import from_to, outweighing, with_interval
from proofboard.engine.reports import palette
from proofboard.engine.reports.charts.bars import SHARES, Bar, Part, bar_chart, stacked
from proofboard.engine.reports.charts.drawing import Chart, hover
from proofboard.engine.wording import count, percent

_LEAST_CASES_ACROSS = 10  # One broken case must not fill the chart.


def effect_in_words(effect: Effect) -> str:
    gap = effect.gap
    text = (
        f"Against “{effect.baseline}”, {gap.worse:,} of {count(gap.cases, 'case')} broke and {gap.better:,} improved"
        f"{outweighing(gap)}: {from_to(gap)}. "
    )
    text += "That is more than chance explains." if gap.real else "That could be chance."
    if effect.flips_by_itself:
        text += f" Asked twice with no change, {percent(effect.flips_by_itself.value)} of the cases flip by themselves."
    return text


def broke_chart(effects: Sequence[Effect]) -> Chart:
    bars = []
    for effect in effects:
        gap, hovering = effect.gap, hover(effect.variant, effect_in_words(effect))
        colours = palette.OUTCOMES if gap.real else palette.PALE
        parts = [
            Part(-gap.worse, 0, colours["fail"], effect.rows("broke"), hovering),
            Part(0, gap.better, colours["pass"], effect.rows("improved"), hovering),
        ]
        texts = [f"{gap.worse:,} ↓  {gap.better:,} ↑", f"{gap.worse:,} broke · {gap.better:,} improved"]
        short, long = (f"<b>{text}</b>" if gap.real else text for text in texts)
        bars.append(Bar(effect.variant, effect.target, [part for part in parts if part.start != part.end], short, long))
    worse, better = max(effect.gap.worse for effect in effects), max(effect.gap.better for effect in effects)
    longest = max(worse, better, _LEAST_CASES_ACROSS)
    axis = {"range": [-longest * 1.05, max(better, longest / 4) * 1.05], "tickvals": [0], "showticklabels": False}
    note = "Cases whose verdict changed with the prompt. Where a bar is pale, that could be chance."
    key = {"↓ broke": palette.OUTCOMES["fail"], "↑ improved": palette.OUTCOMES["pass"]}
    return bar_chart(note, bars, axis | {"gridcolor": palette.MUTED}, key=key)


def stability_chart(stability: Sequence[Stability]) -> Chart:
    key = {"always pass": palette.OUTCOMES["pass"], "vary": palette.MIXED, "always fail": palette.OUTCOMES["fail"]}
    bars = []
    for one in stability:
        rows = one.selection
        parts = [
            (one.always_pass, key["always pass"], replace(rows, change="stable", outcome="pass")),
            (one.varies, key["vary"], rows),
            (one.always_fail, key["always fail"], replace(rows, change="stable", outcome="fail")),
        ]
        varies = count(one.varies, "varies", "vary")
        counts = f"{one.always_pass:,} always pass · {varies} · {one.always_fail:,} always fail"
        hovering = hover(rows.variant, counts, f"Two repeats disagree: {with_interval(one.flip_rate)}")
        bars.append(Bar(rows.variant or "", rows.target or "", stacked(parts, hovering), varies, counts))
    return bar_chart("Cases by whether repeats of the same prompt get the same verdict.", bars, SHARES, key=key)
