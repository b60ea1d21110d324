import html
import re
from collections import defaultdict
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plotly.graph_objects import Figure

from proofboard.engine.analysis.selection import Selection
from proofboard.engine.reports import paging, palette, table
from proofboard.engine.reports.charts import catalog
from proofboard.engine.reports.charts.catalog import Wanted
from proofboard.engine.reports.charts.drawing import label
from proofboard.engine.reports.view import View
from tests.reports.runs import DOUBTED, HOSTILE, hostile, intents, judged
from tests.support.flows import cases, chain, node

SMALL, LARGE = "mock/small", "mock/large"


def draw(run, kind, evaluator="Right", **wanted):
    return catalog.draw(run, catalog.analyse(run), Wanted(kind, evaluator, **wanted))


def every_chart(run):
    analysis = catalog.analyse(run)
    for kind, names in catalog.charts_of(run, analysis).items():
        for name in names:
            cuts = catalog.cuts_for(run, analysis, name) if kind == "rates" else ["variant"]
            targets = analysis.summary.evaluators[name].targets if kind in catalog.FOR_ONE_TARGET else [""]
            for wanted in (Wanted(kind, name, by, target) for by in cuts for target in targets):
                yield catalog.draw(run, analysis, wanted)


def marks(chart, kind="bar", colour=None):
    """Each as its rows, and its own entry in each of the trace's lists."""
    return [
        (chart.selections[mark], {name: part[place] for name, part in trace.items() if isinstance(part, list)})
        for trace in chart.data
        if trace["type"] == kind and colour in (None, trace["marker"]["color"])
        for place, mark in enumerate(trace["customdata"])
    ]


def behind(run, selection):
    return paging.find(run, View(selection))


def names_in(axis):
    return [html.unescape(name) for name in axis["ticktext"]]


def words_of(chart):
    return " | ".join(re.sub("<[^>]+>", " ", note["text"]) for note in chart.layout["annotations"])


@pytest.fixture
def run(opened, provider):
    return opened(intents(provider))


def test_outcomes_keep_the_four_apart_and_each_part_opens_its_share_of_the_rows(run):
    chart = draw(run, "outcomes")
    shown = {(rows.target, rows.outcome): behind(run, rows).rows for rows, _ in marks(chart)}
    assert shown == {
        **{(LARGE, "pass"): 20, (LARGE, "fail"): 2, (LARGE, "unscored"): 2},
        **{(SMALL, "pass"): 10, (SMALL, "fail"): 11, (SMALL, "error"): 1, (SMALL, "unscored"): 2},
    }
    assert all(bar["x"] == pytest.approx(shown[rows.target, rows.outcome] / 24) for rows, bar in marks(chart))
    assert "10 passed · 11 failed · 1 error · 2 unscored" in words_of(chart)


@pytest.mark.parametrize("by", ["variant", "target", "Cases.desk", "Cases.expected"])
def test_each_rate_is_the_mean_over_the_cases_in_the_rows_that_it_opens(run, by):
    dots = marks(draw(run, "rates", by=by), "scatter")
    assert len(dots) == {"variant": 4, "target": 2, "Cases.desk": 4, "Cases.expected": 6}[by]
    for rows, dot in dots:
        passes = defaultdict(list)
        for case, outcome in table.stream(run, View(rows, columns=("case", "Right.outcome")))[1]:
            if outcome in ("pass", "fail"):
                passes[case].append(outcome == "pass")
        assert dot["x"] == pytest.approx(sum(sum(own) / len(own) for own in passes.values()) / len(passes))


def test_whiskers_span_the_interval_of_the_summary(run):
    chart = draw(run, "rates")
    groups = {figure.selection: figure.rate for figure in catalog.analyse(run).summary.evaluators["Right"].groups}
    drawn = {
        chart.selections[mark]: (x - below, x + above)
        for trace in chart.data
        if (ends := trace.get("error_x"))
        for mark, x, below, above in zip(
            trace["customdata"], trace["x"], ends["arrayminus"], ends["array"], strict=True
        )
    }
    assert drawn == {rows: pytest.approx((rate.low, rate.high)) for rows, rate in groups.items()}


def test_the_lowest_rate_is_named_and_coloured(run):
    for kind in ("rates", "heatmap"):
        assert draw(run, kind).takeaway.startswith(f"Lowest: “{DOUBTED}” for mock/small, at 0% (likely 0% to")
    flagged = marks(draw(run, "rates"), "scatter", palette.OUTCOMES["fail"])
    assert [rows for rows, _ in flagged] == [Selection("Right", DOUBTED, SMALL)]


def test_nothing_is_called_the_lowest_where_all_are_level(opened):
    rows = [{"prompt": f"q{n}", "said": "yes", "expected": "yes", "desk": "AB"[n % 2]} for n in range(4)]
    run = opened(chain(cases(*rows, response_column="said"), node("Right", "equals")))
    assert draw(run, "rates", by="Cases.desk").takeaway == ""


def test_a_columns_worst_values_come_first_and_can_be_seen_under_one_variant(run):
    chart = draw(run, "rates", by="Cases.expected", variant="original")
    assert names_in(chart.layout["yaxis"]) == ["card", "loan", "pin", "(blank)"]
    assert chart.takeaway.startswith("Lowest: “card” for mock/large, at 83%")
    assert {rows.variant for rows, _ in marks(chart)} == {"original"}
    assert names_in(draw(run, "rates", by="Cases.desk").layout["yaxis"]) == ["A", "B"]


def test_heatmap_squares_stand_at_their_variant_and_target(run):
    chart = draw(run, "heatmap")
    lines, columns = names_in(chart.layout["yaxis"]), names_in(chart.layout["xaxis"])
    for rows, square in marks(chart):
        assert (rows.variant, rows.target) == (lines[square["y"]], columns[round(square["base"])])
    texts = {(rows.variant, rows.target): square["text"].split()[0] for rows, square in marks(chart)}
    assert texts == {
        **{("original", LARGE): "91%*", (DOUBTED, LARGE): "91%*"},
        **{("original", SMALL): "100%*", (DOUBTED, SMALL): "0%*"},
    }


def test_what_broke_it_opens_the_cases_that_it_counts(run):
    [(rows, bar)] = marks(draw(run, "broke"))
    assert (rows.target, bar["base"], bar["x"]) == (SMALL, -10, 10)  # Case 1 had an error, and case 11 is unscored.
    found = behind(run, rows)
    assert (found.cases, found.outcomes) == (10, {"pass": 0, "fail": 10, "error": 0, "unscored": 0})


def test_each_square_of_the_confusion_matrix_opens_as_many_rows_as_it_says(run):
    chart = draw(run, "confusion", target=SMALL)
    assert all(behind(run, rows).rows == int(square["text"] or 0) for rows, square in marks(chart))
    filled = [(rows, square["text"]) for rows, square in marks(chart) if square["text"]]
    assert [(rows.value, text) for rows, text in filled if not rows.answer_column] == [
        ("card", "11"),
        ("loan", "8"),
        ("pin", "2"),
    ]
    assert {(rows.value, rows.answer): text for rows, text in filled if rows.answer_column} == {
        **{("card", "card"): "5", ("loan", "loan"): "4", ("pin", "pin"): "1"},
        **{("card", "pin"): "6", ("loan", "pin"): "4", ("pin", None): "1"},
    }


def test_recall_opens_the_rows_that_expect_a_class_and_precision_those_that_give_it(run):
    chart = draw(run, "precision", target=SMALL)
    for rows, dot in (dots := marks(chart, "scatter")):
        found = behind(run, rows)
        assert dot["x"] == pytest.approx(found.outcomes["pass"] / found.rows)
        assert f"{found.outcomes['pass']} of {found.rows}" in words_of(chart)
    assert [behind(run, rows).rows for rows, _ in dots if rows.value == "pin"] == [2, 11]


def test_scores_repeats_and_wins(opened, provider):
    run = opened(judged(provider))
    scores = marks(draw(run, "scores", "Polite"), colour=palette.SERIES[0])
    assert [(bar["x"], behind(run, rows).rows) for rows, bar in scores] == [(8, 8), (0, 0), (5, 5), (3, 3)]

    repeats = marks(draw(run, "stability", "Polite"))
    assert all(behind(run, rows).cases == bar["x"] * 4 for rows, bar in repeats)
    small = {(rows.change, rows.outcome): bar["x"] * 4 for rows, bar in repeats if rows.target == SMALL}
    assert small == {("stable", "pass"): 2, ("unstable", None): 1, ("stable", "fail"): 1}

    wins = draw(run, "wins", "Better")
    assert all(behind(run, rows).rows == bar["x"] * 8 for rows, bar in marks(wins))
    assert "3 won · 5 tied · 0 lost" in words_of(wins)


def test_quality_stands_against_the_mean_tokens_of_its_rows(run):
    [trace] = [t for t in draw(run, "costs").data if t["xaxis"] == "x2" and LARGE in t["name"]]
    tokens = [tokens for (tokens,) in table.stream(run, View(Selection(target=LARGE), columns=("Bot.tokens",)))[1]]
    assert trace["x"] == [pytest.approx(sum(tokens) / 24)]
    assert trace["y"] == [pytest.approx(10 / 11)]


def test_a_point_of_the_trend_opens_its_own_run(answered):
    earlier = answered("yes", "no")
    assert "trend" not in catalog.charts_of(earlier, catalog.analyse(earlier))
    first, last = sorted([earlier, answered("yes", "yes")], key=lambda run: run.id)
    chart = draw(last, "trend")
    assert chart.data[0]["y"] == ([0.5, 1] if first is earlier else [1, 0.5])
    assert chart.other_runs == {chart.data[0]["customdata"][0]: first.id}


def test_only_the_charts_that_say_something_are_offered(opened, provider):
    run = opened(judged(provider))
    both = ["Polite", "Better"]
    assert catalog.charts_of(run, catalog.analyse(run)) == {
        **{"outcomes": both, "rates": both, "costs": both},
        **{"wins": ["Better"], "scores": ["Polite"], "stability": ["Polite"]},
    }


def test_the_chosen_rows_are_outlined(run):
    chart, chosen = draw(run, "outcomes"), Selection("Right", target=SMALL, outcome="error")
    for selection, outlined in ((chosen, 1), (replace(chosen, target=LARGE), 0)):
        assert sum(w > 0 for t in chart.figure(selection)["data"] for w in t["marker"]["line"]["width"]) == outlined


def test_a_run_of_nothing_but_errors_can_be_drawn(opened, provider):
    flow = intents(provider)
    provider.reply = lambda body: {"error": {"message": "Blocked", "code": "content_filter"}}
    run = opened(flow, limit=2)
    assert {rows.outcome for rows, _ in marks(draw(run, "outcomes"))} == {"error"}
    assert all(not marks(chart, "scatter") for chart in every_chart(run) if chart)


def texts_in(part):
    if isinstance(part, dict | list):
        return [text for one in (part.values() if isinstance(part, dict) else part) for text in texts_in(one)]
    return [part] if isinstance(part, str) else []


def test_plotly_takes_every_chart_and_finds_no_markup_but_ours(opened, provider):
    run = opened(hostile(provider))
    charts = list(every_chart(run))
    assert len(charts) >= 8
    for chart in charts:
        Figure(chart.figure())
        for text in texts_in(chart.figure()):
            assert not re.search("[<>$]", re.sub(r'<br>|</?b>|<span style="[^"<>]*">|</span>', "", text)), text
    by_column = next(chart for chart in charts if chart.selections[0].value in HOSTILE)
    assert {behind(run, rows).rows for rows, _ in marks(by_column)} == {4}


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.text("ab <>&$#;-/", min_size=1, max_size=40).filter(str.strip))
def test_a_label_reads_as_its_text(text):
    assert not re.search("[<>$]", label(text))
    assert html.unescape(label(text)) == " ".join(text.split())


def test_long_names_that_differ_at_the_end_keep_their_ends():
    assert label("gateway/" + "model-" * 30 + "eu", 30, 2) != label("gateway/" + "model-" * 30 + "us", 30, 2)
