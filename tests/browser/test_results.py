import csv
import re

import pytest
from playwright.sync_api import expect

from tests.reports.runs import DOUBTED, HOSTILE, HOSTILE_NAME, hostile, intents
from tests.support.flows import cases, chain, node, run_flow
from tests.support.results import ResultsPage


@pytest.fixture
def results(page):
    return ResultsPage(page)


def rows_in(download):
    with download.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_from_a_finding_to_its_chart_its_rows_one_row_and_a_download(workspace, provider, page, results, tmp_path):
    run = run_flow(workspace, intents(provider))
    results.open(run.id)
    expect(results.chart).to_contain_text(f"Lowest: “{DOUBTED}” for mock/small")

    results.click_finding("10 cases broke")
    expect(results.chart.get_by_role("radio", name="What broke it")).to_be_checked()
    expect(results.tally).to_have_text("10 of 48 rows in 10 cases: 0 passed, 10 failed, 0 errors, 0 unscored")
    expect(page.locator(".st-key-changed-case ins")).to_contain_text("You got this wrong last time")

    results.sort_by_first_column()
    results.sort_by_first_column()
    expect(page.get_by_role("button", name="Sorted by case, descending")).to_be_visible()
    results.open_row(1)
    expect(results.detail).to_contain_text(f"case: T8 · variant: {DOUBTED} · target: mock/small")
    expect(results.detail).to_contain_text("It is “pin”, not “loan”.")
    results.detail.get_by_text("Exact request and reply").click()
    expect(results.detail.get_by_test_id("stCode").first).to_contain_text("Question 8 here You got this wrong")
    results.click_first_step()
    expect(results.detail.get_by_role("radio", name="Cases")).to_be_checked()
    results.close_row()

    download = results.download()
    assert re.fullmatch(r"Test-flow-[\d-]+-view\.csv", download.suggested_filename)
    rows = rows_in(download)
    assert [row["case"] for row in rows] == [f"T{n}" for n in (*range(9, 1, -1), 10, 0)]
    assert {(row["variant"], row["target"], row["Right.outcome"]) for row in rows} == {(DOUBTED, "mock/small", "fail")}

    page.get_by_role("button", name="Export").click()
    run.export(tmp_path / "all.csv")
    assert results.download("All rows (CSV)").path().read_bytes() == (tmp_path / "all.csv").read_bytes()

    results.open(run.id, row=run.frame().index[0])
    results.detail.get_by_text("Edit this cell and replay").click()
    results.detail.get_by_role("textbox", name="New response").fill("card")
    results.detail.get_by_test_id("stFormSubmitButton").get_by_role("button").click()
    expect(page.locator(".st-key-findings")).to_contain_text("21 passed of 22 scored")
    assert results.address["run"] != run.id


def test_charts_narrow_the_table_and_the_view_survives_in_the_address(workspace, provider, page, results):
    results.open(run_flow(workspace, intents(provider)).id, chart="heatmap")
    results.click_mark(point=2)
    expect(results.tally).to_have_text("12 of 48 rows in 12 cases: 10 passed, 0 failed, 1 error, 1 unscored")
    results.click_mark(point=2)
    expect(results.tally).to_have_text("48 rows in 12 cases")

    results.show("Errors")
    expect(page.locator(".st-key-causes")).to_contain_text(re.compile("1 row · Bot.*Too long"))

    results.choose_chart("Outcomes")
    results.click_mark(trace=1, point=1)
    expect(results.tally).to_contain_text("11 of 48 rows")
    results.search("QUESTION 1")
    results.prepare_filter("idea")()
    expect(results.tally).to_contain_text("1 of 48 rows")

    page.reload()
    expect(results.tally).to_have_text("1 of 48 rows in 1 case: 0 passed, 1 failed, 0 errors, 0 unscored")
    expect(page.get_by_role("textbox", name="Search")).to_have_value("QUESTION 1")
    expect(results.chart.get_by_role("radio", name="Outcomes")).to_be_checked()
    results.settle()
    assert [row["case"] for row in rows_in(results.download())] == ["T10"]

    results.after(page.get_by_role("button", name="response contains “idea”").click)
    expect(results.tally).to_contain_text("2 of 48 rows")


def test_text_that_looks_like_markup_is_shown_as_typed_and_fetches_nothing(workspace, provider, page, results):
    run, asked = run_flow(workspace, hostile(provider)), []
    page.context.on("request", lambda request: asked.append(request.url))
    markup = "img[src*=fetched], a[href*=':9/'], .katex, s, u, i, em, script:has-text('ran')"

    def assert_shown(place, *texts):
        """Word joiners, which keep Streamlit from reading codes into a label, cannot be seen."""
        for text in texts:
            expect(place).to_contain_text(re.compile("\u2060?".join(map(re.escape, text)).replace("/", r"\/")))
        expect(place.locator(markup)).to_have_count(0)

    results.open(run.id, by=f"Cases.{HOSTILE_NAME}")
    assert_shown(page.locator(".st-key-findings"), HOSTILE_NAME, "mock/<s>$a$</s>", "mock/[b](c)")
    assert_shown(results.chart, HOSTILE_NAME, "mock/<s>$a$</s>", HOSTILE[0], "<b>x</b>", "DROP TABLE")
    results.click_mark(trace=1)
    assert_shown(page.locator(".st-key-chip-selection"), HOSTILE_NAME, "![a](http://127.0.0.1:9/fetched.png)")
    expect(results.tally).to_contain_text("4 of 48 rows")

    results.open(run.id, search="1 <b>X</b>")
    results.open_row(0)
    assert_shown(results.detail, HOSTILE[1], HOSTILE[2], HOSTILE_NAME)
    results.click_first_step(clicks=2)
    assert_shown(results.detail, HOSTILE[1])
    results.close_row()

    page.get_by_role("button", name="Export").click()
    report = results.download("Report (HTML)")
    assert re.fullmatch(r"\w[\w-]+\.html", report.suggested_filename)
    report.save_as(path := workspace.home / report.suggested_filename)
    assert not [url for url in asked if ":9/" in url]

    page.goto("about:blank")
    asked.clear()
    page.goto(path.as_uri())
    expect(page.locator(".chart .point").first).to_be_attached()
    assert_shown(page.locator("h1"), HOSTILE_NAME)
    assert_shown(page.locator("figure").first, "mock/<s>$a$</s>")
    expect(page.locator("img, a, s, u, i")).to_have_count(0)
    assert page.title() == f"../{HOSTILE_NAME}"
    assert asked == [path.as_uri()]
    assert len(page.context.pages) == 1


def test_each_state_without_findings_says_what_to_do(workspace, page, results):
    page.goto("/results")
    expect(page.get_by_role("link", name="Choose a flow to run")).to_be_visible()

    flow = chain(cases(*(f"Parcel number {n}" for n in range(30))), node("Typos", "typos"))
    run = run_flow(workspace, flow)
    results.open(run.id)
    expect(page.get_by_text("the flow has no evaluator")).to_be_visible()
    results.turn_to(2)
    for line, by_its_button in ((1, False), (1, False), (0, True)):  # Closing one must not open another.
        results.open_row(line, by_its_button)
        expect(results.detail.get_by_text(f"Row {52 + line}")).to_be_visible()
        results.close_row()

    results.open(run.id, search="zebra")
    expect(page.get_by_text("No row matches")).to_be_visible()
    results.open(run.id, sort="gone")
    expect(page.get_by_text("This run has no column “gone”")).to_be_visible()
    results.after(page.get_by_role("button", name="Sorted by gone").click)
    expect(results.grid).to_be_visible()

    results.open("deleted")
    expect(page.get_by_text("There is no run “deleted”")).to_be_visible()
    assert results.address["run"] == run.id
