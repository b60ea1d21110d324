import csv
import html
import io
import json
import re
import zipfile
from html.parser import HTMLParser
from urllib.parse import urlencode

import pytest
from markdown_it import MarkdownIt
from python_calamine import CalamineWorkbook

from proofboard.engine.analysis.compare import compare_runs
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.errors import UserError
from proofboard.engine.files.write import CUT_MARK
from proofboard.engine.reports.export import export, export_bytes
from proofboard.engine.reports.html_report import write_html
from proofboard.engine.reports.view import View
from tests.reports.runs import DOUBTED, HOSTILE, HOSTILE_NAME, hostile, intents, judged
from tests.support.command import proofboard
from tests.support.flows import cases, chain, node

BROKE = View(Selection("Right", DOUBTED, "mock/small", change="broke"), sort="case", descending=True)


@pytest.fixture
def run(opened, provider):
    return opened(intents(provider))


def content(run, ending, view=None, summary=False):
    return export_bytes(run, ending, view, summary)[0]


def records(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def sheets(data):
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


class Document(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.texts, self.scripts = [], set(), [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= set(attributes)

    def handle_data(self, data):
        if data.strip():
            (self.scripts if self.cdata_elem in ("script", "style") else self.texts).append(data.strip())


def rendered(markdown):
    return Document(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown.decode()))


def test_the_csv_holds_every_row_with_the_main_columns_first(run):
    rows = records(content(run, ".csv"))
    assert list(rows[0])[:6] == ["case", "variant", "target", "prompt", "response", "expected"]
    assert list(rows[0]) == run.layout.columns
    outcomes = [row["Right.outcome"] for row in rows]
    assert [outcomes.count(one) for one in ("pass", "fail", "error", "unscored")] == [30, 13, 1, 4]
    [failed] = [row for row in rows if row["Bot.error"]]
    assert (failed["case"], failed["response"], failed["Right.score"]) == ("T1", "", "")


def test_a_view_is_exported_with_its_rows_in_its_order_and_its_columns(run):
    assert [row["case"] for row in records(content(run, ".csv", BROKE))] == [f"T{n}" for n in (*range(9, 1, -1), 10, 0)]
    chosen = View(search="no idea", columns=("case", "Cases.desk"))
    assert records(content(run, ".csv", chosen)) == [
        {"case": "T10", "Cases.desk": "A"},
        {"case": "T11", "Cases.desk": "B"},
    ]
    assert content(run, ".csv", View(search="zebra", columns=("case",))).decode("utf-8-sig").strip('"\r\n') == "case"


def test_the_summary_has_a_line_for_each_target_and_variant(run):
    lines = records(content(run, ".csv", summary=True))
    names = ("target", "variant", "passed", "failed", "errors", "unscored", "cases")
    assert [tuple(line[name] for name in names) for line in lines[3:]] == [
        ("mock/small", "all variants", "10", "11", "1", "2", "11"),
        ("mock/small", "original", "10", "0", "1", "1", "10"),
        ("mock/small", DOUBTED, "0", "11", "0", "1", "11"),
    ]
    assert float(lines[3]["low"]) < float(lines[3]["rate"]) == pytest.approx(5 / 11)


def test_the_workbook_and_both_json_files_agree_with_the_csv(run):
    book, report = sheets(content(run, ".xlsx")), json.loads(content(run, ".json"))
    exact = [json.loads(line) for line in content(run, ".jsonl").splitlines()]
    assert list(book) == ["Summary", "Findings", "Rows"]
    assert report["table"] == exact
    assert records(content(run, ".csv")) == [{k: "" if v is None else str(v) for k, v in row.items()} for row in exact]
    assert book["Rows"] == [list(exact[0]), *(["" if v is None else v for v in row.values()] for row in exact)]
    assert book["Summary"][4][:7] == ["Right", "mock/small", "all variants", 10, 11, 1, 2]
    assert [line[0] for line in book["Findings"][2:]] == [finding["text"] for finding in report["findings"]]


def test_the_json_report_says_which_rows_each_finding_rests_on(run):
    report = json.loads(content(run, ".json", summary=True))
    [broke] = [finding for finding in report["findings"] if finding["kind"] == "broke"]
    assert "10 cases broke" in broke["text"]
    assert len(records(content(run, ".csv", View.from_query(broke["rows"])))) == 10
    assert report["evaluators"]["Right"]["errors"] == 1
    assert "table" not in report


def test_markdown_and_html_give_the_findings_and_the_four_counts(run):
    findings = [finding["text"] for finding in json.loads(content(run, ".json"))["findings"]]
    for page in (rendered(content(run, ".md")), Document(content(run, ".html").decode())):
        assert set(findings) <= set(page.texts)
        assert re.search(r"\|45%\|\d+% to \d+%\|11\|10\|11\|1\|2\|", "|".join(page.texts))
        assert "Method" in page.texts


def test_the_html_report_has_charts_examples_and_errors(run):
    page = Document(content(run, ".html").decode())
    assert {"Rates by variant", "What broke it", "Cases that broke", "Example failures", "Errors"} <= set(page.texts)
    assert "ins" in page.tags
    assert any("Too long" in text for text in page.texts)
    assert sum(script.startswith('{"data"') for script in page.scripts) == page.tags.count("figure") > 4


def test_a_report_with_a_comparison_leads_with_what_got_worse(answered):
    before, after = answered(*["yes"] * 10), answered(*["no"] * 8, "yes", "yes")
    write_html(after, file := io.BytesIO(), compare_runs(before, after))
    texts = Document(file.getvalue().decode()).texts
    lead = " ".join(texts[texts.index("Against the earlier run") : texts.index("Findings")])
    assert "Right for said: worse. It went from 100% to 20%" in lead
    assert "8 rows worse" in lead and "Cases: its data changed." in lead
    assert "Against the earlier run" not in Document(content(after, ".html").decode()).texts


def test_a_report_shows_no_template_and_no_cost_where_nothing_had_a_price(answered):
    texts = rendered(content(answered("yes"), ".md")).texts
    assert "Passes when the answer is what is expected" in texts
    assert texts[1].endswith("1 case · 1 row · 0 calls")


def test_a_contest_is_reported_in_wins_ties_and_losses(opened, provider):
    texts = "|".join(rendered(content(opened(judged(provider)), ".md")).texts)
    assert "Win rate|Likely range|Cases|Won|Tied|Lost|Errors|Unscored" in texts
    assert re.search(r"mock/large\|original\|69%\|[^|]+\|4\|3\|5\|0\|0\|0", texts)


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".jsonl", ".json", ".md", ".html"])
def test_a_run_with_no_evaluator_has_every_export(opened, ending):
    data = content(opened(chain(cases("Where is my parcel?"), node("Typos", "typos"))), ending)
    text = str(sheets(data)) if ending == ".xlsx" else data.decode()
    assert ("no evaluator" if ending in (".md", ".html") else "Where is my parcel?") in text


def test_the_command_line_writes_what_the_app_downloads(run, tmp_path):
    address = f"http://localhost:8501/results?{urlencode({'run': run.id} | BROKE.to_query())}"
    asked = [(ending, [], {}) for ending in (".csv", ".xlsx", ".jsonl", ".json", ".md", ".html")]
    asked += [(".csv", ["--summary"], {"summary": True}), (".csv", ["--view", address], {"view": BROKE})]
    for ending, options, same in asked:
        done = proofboard("export", run.id, "--out", path := tmp_path / f"out{ending}", *options)
        assert done.returncode == 0, done.stderr
        read = sheets if ending == ".xlsx" else bytes  # A workbook holds the time at which it was written.
        assert read(path.read_bytes()) == read(content(run, ending, **same)), (ending, options)


def test_text_stays_text_in_spreadsheets_and_is_exact_in_jsonl(answered):
    texts = ["=2+3", "- first point", "@me", "00123", "TRUE", "1.10", "Zoë 東京", 'a "b",\nc']
    run = answered(*texts)
    data, notes = export_bytes(run, ".csv")
    assert data.startswith(b"\xef\xbb\xbf")
    assert [row["response"] for row in records(data)] == ["'=2+3", "'- first point", "'@me", *texts[3:]]
    assert "apostrophe" in notes[0]
    book = content(run, ".xlsx")
    heading, *rows = sheets(book)["Rows"]
    assert [row[heading.index("response")] for row in rows] == texts
    assert {row[heading.index("Right.score")] for row in rows} == {0}
    with zipfile.ZipFile(io.BytesIO(book)) as parts:
        assert not any(b"<f>" in parts.read(name) for name in parts.namelist())
    assert [json.loads(line)["response"] for line in content(run, ".jsonl").splitlines()] == texts


def test_an_answer_too_long_for_excel_is_cut_marked_and_reported(answered):
    run = answered(long := "word " * 8000 + "end")
    (table, csv_notes), (book, notes) = export_bytes(run, ".csv"), export_bytes(run, ".xlsx")
    assert records(table)[0]["response"].endswith(CUT_MARK)
    assert sheets(book)["Rows"][1][4].endswith(CUT_MARK)
    assert "had to be cut" in notes[0]
    assert csv_notes == notes
    assert json.loads(content(run, ".jsonl"))["response"] == long


def test_text_stays_text_in_markdown_and_html(opened, provider):
    run = opened(hostile(provider))
    markdown = rendered(content(run, ".md"))
    assert set(markdown.tags) == {"h1", "h2", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
    assert {HOSTILE_NAME, "mock/<s>$a$</s>", "mock/[b](c)"} <= set(markdown.texts)
    assert not re.search(r"(?<!\\)\$", content(run, ".md").decode())

    page = Document(content(run, ".html").decode())
    assert not {"img", "i", "s", "u", "a"} & set(page.tags)
    assert {HOSTILE_NAME, *HOSTILE[:4]} <= set(page.texts)
    assert page.tags.count("script") == page.tags.count("figure") + 2
    assert [value for name, value in page.attributes if name in ("src", "href")] == ["data:,"]
    assert any(html.unescape(value).startswith("default-src 'none'") for _, value in page.attributes)


def test_a_failed_export_says_why_and_leaves_the_old_file(run, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (path := folder / "rows.csv").write_text("old")
    with pytest.raises(UserError, match="no column"):
        export(run, path, View(sort="nothing"))
    with pytest.raises(UserError, match="names no format"):
        export(run, folder / "rows.pdf")
    with pytest.raises(UserError, match="no folder"):
        export(run, folder / "missing" / "rows.csv")
    assert [(file.name, file.read_text(encoding="utf-8")) for file in folder.iterdir()] == [("rows.csv", "old")]
