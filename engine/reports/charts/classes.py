"""Classification: what was answered for what, and each class's precision and recall."""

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
    note = "Expected classes run down, answers across."
    if len(names) < len(classes):
        note += f" These are the most confused of {len(classes)}."
    return matrix_chart(note, names, [_NO_CLASS if answer is None else answer for answer in answers], squares)


def precision_chart(confusion: Confusion) -> Chart:
    bars = [
        share_bar(
            figure.name,
            panel,
            share,
            figure.selection,
            hover(
                figure.name,
                f"{panel}: {with_interval(share) if share else missing}",
                f"Expected in {count(figure.rows, 'row')}",
            ),
            label(percent(share.value if share else None)),
        )
        for figure in sorted(confusion.classes, key=lambda figure: figure.recall.value if figure.recall else 1)
        for panel, share, missing in (
            ("Recall", figure.recall, "never expected"),
            ("Precision", figure.precision, "never answered"),
        )
    ]
    subtitles = {"Recall": "When expected, how often it was given", "Precision": "When given, how often it was right"}
    return bar_chart("The classes that are missed most often come first.", bars, SHARES, subtitles)
