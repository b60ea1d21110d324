"""Classification: what was answered for what, and each class's precision and recall."""

from collections import Counter
from dataclasses import replace
from math import sqrt

from proofboard.engine.analysis.confusion import Confusion
from proofboard.engine.analysis.wording import with_interval
from proofboard.engine.reports.charts.bars import SHARES, bar_chart
from proofboard.engine.reports.charts.drawing import Chart, hover, label
from proofboard.engine.reports.charts.matrix import Square, matrix_chart
from proofboard.engine.reports.charts.rates import share_bar
from proofboard.engine.wording import count, percent

_MOST_CLASSES = 16
_NO_CLASS = "(no class)"
_SCORED_ONLY = "Only scored rows count."


def confusion_chart(confusion: Confusion) -> Chart:
    names = confusion.readable(_MOST_CLASSES)
    classes = {figure.name: figure for figure in confusion.classes}
    answers: list[str | None] = [*names, *([None] if any((name, None) in confusion.cells for name in names) else [])]
    squares = []
    for line, expected in enumerate(names):
        for column, answer in enumerate(answers):
            rows, shade = confusion.cells.get((expected, answer), 0), None
            if rows:
                shade = sqrt(rows / classes[expected].rows) * (1 if answer == expected else -1)
            said = "an answer that is no class" if answer is None else f"“{answer}”"
            hovering = hover(f"Expected “{expected}”", f"Got {said}", count(rows, "row"))
            text = f"{rows:,}" if rows else ""
            squares.append(Square(line, column, text, shade, confusion.rows(expected, answer), hovering))
        whole, hovering = classes[expected], hover(f"Expected “{expected}”", "With any answer")
        squares.append(Square(line, len(answers), f"{whole.rows:,}", None, whole.selection, hovering))
    note = f"Expected classes run down, answers across. {_SCORED_ONLY}"
    if len(names) < len(classes):
        note += f" These are the most confused of {len(classes)} classes; Precision lists them all."
    return matrix_chart(
        note, names, [*(_NO_CLASS if answer is None else answer for answer in answers), "(all)"], squares
    )


def precision_chart(confusion: Confusion) -> Chart:
    given, bars = Counter[str | None](), []
    for (_, answer), rows in confusion.cells.items():
        given[answer] += rows
    for figure in sorted(confusion.classes, key=lambda figure: figure.recall.value if figure.recall else 1):
        name, right = figure.name, confusion.cells.get((figure.name, figure.name), 0)
        giving = replace(figure.selection, column=confusion.answer_column)
        for panel, share, rows, selection, verb in (
            ("Recall", figure.recall, figure.rows, figure.selection, "Expected"),
            ("Precision", figure.precision, given[name], giving, "Given"),
        ):
            measured = f"{panel}: {with_interval(share)}" if share else None
            hovering = hover(name, measured, f"{verb} in {count(rows, 'row')}")
            text = label(f"{percent(share.value)} · {right:,} of {rows:,}" if share else f"never {verb.lower()}")
            bars.append(share_bar(name, panel, share, selection, hovering, text))
    subtitles = {"Recall": "When expected, how often it was given", "Precision": "When given, how often it was right"}
    return bar_chart(f"The classes that are missed most often come first. {_SCORED_ONLY}", bars, SHARES, subtitles)
