"""What changes a verdict: an augmentor, or just asking again."""

from collections.abc import Sequence
from dataclasses import replace

from proofboard.engine.analysis.effects import Effect
from proofboard.engine.analysis.stability import Stability
from proofboard.engine.analysis.wording import with_interval
from proofboard.engine.reports import palette
from proofboard.engine.reports.charts.bars import SHARES, Bar, Part, bar_chart, stacked
from proofboard.engine.reports.charts.drawing import Chart, hover
from proofboard.engine.wording import count, percent


def effect_in_words(effect: Effect) -> str:
    gap = effect.gap
    text = (
        f"Against “{effect.baseline}”, {gap.worse:,} of {count(gap.cases, 'case')} broke and {gap.better:,} improved: "
        f"from {percent(gap.before)} to {percent(gap.after)}. "
    )
    text += "That is more than chance explains." if gap.real else "That could be chance."
    if effect.flips_by_itself:
        text += f" Asked twice with no change, {percent(effect.flips_by_itself.value)} of the cases flip by themselves."
    return text


def broke_chart(effects: Sequence[Effect]) -> Chart:
    bars = []
    for effect in effects:
        gap = effect.gap
        colours, hovering = (
            palette.OUTCOMES if gap.real else palette.PALE,
            hover(effect.variant, effect_in_words(effect)),
        )
        chance = "" if gap.real else ", could be chance"
        parts = [
            Part(-gap.worse, 0, colours["fail"], effect.rows("broke"), hovering, f"broke{chance}"),
            Part(0, gap.better, colours["pass"], effect.rows("improved"), hovering, f"improved{chance}"),
        ]
        texts = [f"{gap.worse:,} | {gap.better:,}", f"{gap.worse:,} broke · {gap.better:,} improved"]
        short, long = (f"<b>{text}</b>" if gap.real else text for text in texts)
        bars.append(Bar(effect.variant, effect.target, [part for part in parts if part.start != part.end], short, long))
    worse, better = max(e.gap.worse for e in effects), max(e.gap.better for e in effects)
    room = max(worse, better, 1) / 20
    axis = {
        "range": [-worse - room, better + room],
        "tickvals": [0],
        "showticklabels": False,
        "gridcolor": palette.MUTED,
    }
    return bar_chart("Cases that broke (left) and improved (right) once the prompt was changed.", bars, axis)


def stability_chart(stability: Sequence[Stability]) -> Chart:
    bars = []
    for one in stability:
        varying, colours = one.selection, palette.OUTCOMES
        rows = replace(varying, change=None)
        parts = [
            (one.always_pass, colours["pass"], rows, "always pass"),
            (one.varies, palette.SERIES[6], varying, "vary"),
            (one.always_fail, colours["fail"], rows, "always fail"),
        ]
        counts = f"{one.always_pass:,} always pass · {one.varies:,} vary · {one.always_fail:,} always fail"
        hovering = hover(rows.describe(), counts, f"Two repeats disagree {with_interval(one.flip_rate)} of the time")
        bars.append(
            Bar(rows.variant or "", rows.target or "", stacked(parts, hovering), f"{one.varies:,} vary", counts)
        )
    return bar_chart("Cases by whether repeats of the same prompt get the same verdict.", bars, SHARES)
