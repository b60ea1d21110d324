from dataclasses import replace
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofboard.engine import limits
from proofboard.engine.analysis.selection import Selection
from proofboard.engine.errors import UserError
from proofboard.engine.reports import paging, table
from proofboard.engine.reports.diff import word_diff
from proofboard.engine.reports.query import cause_of
from proofboard.engine.reports.view import Filter, View
from tests.support.flows import cases, chain, node
from tests.support.provider import error, prompt_of


def page_of(run, view):
    return paging.page(run, view, paging.find(run, view))


def ids_of(page):
    return [line[0] for line in page.ids]


def responses(run, **parts):
    view = View(columns=("response",), **parts)
    found = [response for (response,) in table.stream(run, view)[1]]
    assert paging.find(run, view).lines == len(found)
    assert [response for (response,) in page_of(run, view).rows] == found[: paging.PAGE_ROWS]
    return found


def test_numbers_held_as_text_sort_by_value_and_blanks_come_last(answered):
    run = answered("10", "", "banana", "9", "-1.5", "Apple", "007", "10 apples")
    ascending = ["-1.5", "007", "9", "10", "10 apples", "Apple", "banana"]
    assert responses(run, sort="response") == [*ascending, ""]
    assert responses(run, sort="response", descending=True) == [*reversed(ascending), ""]


def test_sorting_covers_the_whole_run_and_pages_do_not_overlap(answered):
    run = answered(*(str(n % 60) for n in range(120)))
    pages = [page_of(run, View(sort="response", descending=True, page=number)) for number in (1, 2, 3, 4)]
    assert [len(page.ids) for page in pages] == [50, 50, 20, 0]
    assert ids_of(pages[0])[:2] == [60, 120]
    assert sorted(row for page in pages for row in ids_of(page)) == list(range(1, 121))


def test_search_ignores_case_in_any_script_and_reads_no_wildcards(answered):
    run = answered("ZOË came", "zoe came", "ПРИВЕТ", "ΟΔΟΣ", "οδος", "100% sure", "a_b", "axb", "é[*?]", "é\\", "'; --")
    assert responses(run, search="zoë") == ["ZOË came"]
    assert responses(run, search=" привет ") == ["ПРИВЕТ"]
    assert responses(run, search="οδοσ") == ["ΟΔΟΣ", "οδος"]
    assert responses(run, search="%") == ["100% sure"]
    assert responses(run, search="A_B") == ["a_b"]
    assert responses(run, search="É[*?]") == ["é[*?]"]
    assert responses(run, search="É\\") == ["é\\"]
    assert responses(run, search="'; --") == ["'; --"]


def test_search_finds_what_python_finds(answered):
    texts = ["Ab%", "äB_", "Ä]b", "[a-b]", "^ж*", "Ж?\\", "a b", "ß-"]
    run = answered(*texts)

    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    @given(st.text("aAbBäÄжЖß%_*?[]^-\\", min_size=1, max_size=3))
    def check(needle):
        found = responses(run, filters=(Filter("response", "contains", needle),))
        assert found == [text for text in texts if needle.lower() in text.lower()]

    check()


@pytest.mark.parametrize(
    ("test", "value", "found"),
    [
        ("is", "YES", ["yes"]),
        ("is not", "yes", ["12", "3", "", "yes, 4"]),
        ("is at least", "4", ["12"]),
        ("is at most", "3", ["3"]),
        ("is blank", "", [""]),
        ("is not blank", "", ["yes", "12", "3", "yes, 4"]),
    ],
)
def test_column_filters(answered, test, value, found):
    assert responses(answered("yes", "12", "3", "", "yes, 4"), filters=(Filter("Response", test, value),)) == found


def test_a_wrong_view_gets_a_message(answered):
    run = answered("yes")
    with pytest.raises(UserError, match="Did you mean “response”"):
        page_of(run, View(sort="responce"))
    with pytest.raises(UserError, match="no column"):
        page_of(run, View(columns=("1; DROP TABLE rows",)))
    with pytest.raises(UserError, match="not a number"):
        paging.find(run, View(filters=(Filter("response", "is at least", "many"),)))
    with pytest.raises(UserError, match="shorter"):
        paging.find(run, View(search="é" * (limits.SEARCH_CHARACTERS + 1)))


def test_failures_and_errors_are_kept_apart_and_errors_group_by_cause(opened, provider):
    def reply(body):
        prompt = prompt_of(body)
        return error(400, message=f"Refused (req_{prompt[-1] * 24})") if prompt.startswith("bad") else prompt

    provider.reply = reply
    rows = [{"prompt": prompt, "expected": "yes"} for prompt in ("yes", "no", "bad 1", "bad 2")]
    run = opened(chain(cases(*rows), node("Bot", "chat_model", models=["mock/small"]), node("Right", "equals")))
    assert responses(run, only="failures") == ["no"]
    assert responses(run, selection=Selection("Right", outcome="pass")) == ["yes"]
    [(cause, rows_with_it)] = table.error_causes(run)
    assert "Refused" in cause
    assert ids_of(page_of(run, View(cause=cause))) == ids_of(page_of(run, View(only="errors"))) == [3, 4]
    assert rows_with_it == 2


def test_different_causes_stay_apart():
    assert cause_of("Bot: HTTP 500 after 1.25 s") == cause_of("Bot: HTTP 500 after 31.5 s")
    assert cause_of("Bot: hub/Llama-5-70B-Instruct-Turbo failed") != cause_of(
        "Bot: hub/Llama-5-8B-Instruct-Turbo failed"
    )
    assert cause_of("Bot: HTTP 500") != cause_of("Bot: HTTP 400")


def test_side_by_side_puts_each_targets_answer_on_one_line(opened, provider):
    provider.reply = lambda body: f"{body['model']} on {prompt_of(body)}"
    run = opened(chain(cases("tea", "milk"), node("Bot", "chat_model", models=["mock/small", "mock/large"], repeats=2)))
    view = View(side_by_side=True, columns=("prompt", "target", "response"))
    headings, lines = table.stream(run, view)
    assert headings == ["prompt", "response [mock/small]", "response [mock/large]"]
    assert list(lines) == [
        [drink, f"small on {drink}", f"large on {drink}"] for drink in ("tea", "tea", "milk", "milk")
    ]
    found = View(side_by_side=True, columns=view.columns, search="large on milk")
    assert paging.find(run, found).lines == 2
    assert page_of(run, found).rows == [["milk", "small on milk", "large on milk"]] * 2
    opened_by_cell = [table.read_rows(run, ["response"], [row])[row][0] for row in page_of(run, found).ids[0][1:]]
    assert opened_by_cell == ["small on milk", "large on milk"]


@pytest.mark.parametrize("descending", [False, True])
def test_the_pages_of_a_view_found_by_several_threads_spell_its_export(answered, monkeypatch, descending):
    monkeypatch.setattr(paging, "_ROWS_WORTH_A_THREAD", 7)
    run = answered(*(["", "no", "yes", str(n % 9), f"Word {n % 5}"][n % 5] for n in range(230)))
    view = View(only="failures", sort="response", descending=descending, columns=("case", "response"))
    found = paging.find(run, view)
    pages = [paging.page(run, replace(view, page=number), found).rows for number in range(1, found.pages + 1)]
    assert [len(rows) for rows in pages] == [50, 50, 50, 34]
    assert [row for rows in pages for row in rows] == list(table.stream(run, view)[1])


def test_search_finds_the_first_wording_of_a_prompt_that_was_changed(opened, provider):
    bot = node("Bot", "chat_model", models=["mock/small"])
    run = opened(chain(cases("parcel", "invoice"), node("Typos", "typos", kinds=["swap"]), bot))
    assert [variant for (variant,) in page_of(run, View(search="parcel", columns=("variant",))).rows] == [
        "original",
        "typos: swap",
    ]


def test_the_usual_columns_include_what_the_view_is_about(answered):
    run = answered("yes")
    assert "Cases.id" not in table.usual_columns(run, View())
    assert "Cases.id" in table.usual_columns(run, View(filters=(Filter("Cases.id", "is", "0"),)))


def test_the_frame_keeps_text_as_text(answered):
    frame = table.frame(answered("00123", "yes", "N/A"))
    assert frame.columns.names == ["node", "field"]
    assert list(frame["row", "response"]) == ["00123", "yes", "N/A"]
    assert frame["Right", "score"].to_dict() == {1: 0, 2: 1, 3: 0}


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.text(), st.text(), st.booleans(), st.integers(1, 999))
def test_a_view_survives_the_address(first, second, flag, number):
    parts = {"filters": (Filter(first, "is", second),), "columns": (first, second), "descending": flag, "page": number}
    view = View(Selection(first, variant=second), search=first, only="errors", cause=second, sort=first, **parts)
    assert View.from_query(view.to_query()) == view
    assert View.from_address(f"http://localhost:8501/results?run=x&{urlencode(view.to_query())}") == view


def test_a_mangled_address_keeps_its_sound_parts():
    assert View.from_query({"search": "tea", "page": "x", "only": "some", "filters": "[[1"}) == View(search="tea")


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text("ab 東\n"), st.text("ab 東\n"))
def test_a_word_diff_spells_both_texts(before, after):
    pieces = word_diff(before, after)
    assert "".join(text for change, text in pieces if change != "added") == before
    assert "".join(text for change, text in pieces if change != "removed") == after


def test_a_word_diff_marks_whole_words():
    pieces = word_diff("Where is my parcel?", "Where is my pracel?")
    assert pieces == [("same", "Where is my "), ("removed", "parcel?"), ("added", "pracel?")]
