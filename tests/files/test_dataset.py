import asyncio
import sys
from collections import Counter

import pytest

from proofboard.engine import load
from proofboard.engine.errors import UserError
from proofboard.engine.files import library
from proofboard.engine.files.library import find_file, store_cases, store_upload, uploads
from proofboard.engine.files.table import read_rows
from proofboard.engine.nodes.base import Place
from proofboard.engine.nodes.sources.dataset import Dataset
from tests.support.flows import chain, node, problems_of, rows_of, run_flow, save

SORTED_BY_LABEL = [{"prompt": f"case {n}", "topic": "a" if n < 600 else "b" if n < 900 else "c"} for n in range(1000)]


@pytest.fixture
def place(workspace):
    return Place(workspace.flows, workspace)


def with_columns(*columns, **settings):
    return Dataset(rows=[dict.fromkeys(columns, "x")], **settings)


def sample(place, rows=SORTED_BY_LABEL, **settings):
    dataset = Dataset(rows=rows, **settings)
    chosen = list(asyncio.run(dataset.cases(place, None, "", False)))
    assert len(chosen) == dataset.shape(place).count
    return chosen


def test_a_file_is_scored_with_columns_named_in_any_case_and_spacing(workspace):
    (workspace.flows / "cases.csv").write_text(
        "Ticket No;Customer Text;Bot Said;Right One\n007;Hi;yes;yes\n008;Bye;no;yes"
    )
    columns = {"prompt_column": "customer_text", "response_column": "BOTSAID", "expected_column": " right one"}
    flow = chain(node("Cases", "dataset", file="cases.csv", id_column="ticket no", **columns), node("Same", "equals"))
    rows = rows_of(run_flow(workspace, flow))
    assert [(row["case"], row["prompt"], row["Same.outcome"]) for row in rows] == [
        ("007", "Hi", "pass"),
        ("008", "Bye", "fail"),
    ]


@pytest.mark.parametrize(
    ("columns", "settings", "roles"),
    [
        (["Question", "Best Answer", "Source"], {}, {"prompt": "Question", "expected": "Best Answer"}),
        (["prompt", "text", "answer", "expected"], {}, {"prompt": "prompt", "expected": "expected"}),
        (["Complaint"], {}, {"prompt": "Complaint"}),
        (["name", "city"], {}, {}),
        (["input", "answer"], {"response_column": "answer"}, {"prompt": "input", "response": "answer"}),
        (["input", "label"], {"expected_column": "None"}, {"prompt": "input"}),
        (["topic"], {"prompt_column": "none"}, {}),
    ],
)
def test_obvious_columns_are_used(place, columns, settings, roles):
    assert with_columns(*columns, **settings).shape(place).roles == roles


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"rows": [{"question": "a", "input": "b"}]}, "could be “question” or “input”"),
        ({"rows": [{"question": "a", "answer": "b", "label": "c"}]}, "could be “answer” or “label”"),
        ({"rows": [{"question": "a"}], "prompt_column": "questoin"}, "Did you mean “question”?"),
        ({"rows": [{"question": "a"}], "sample_by": "topic"}, "no column “topic”"),
        ({"rows": ["a"], "file": "a.csv"}, "both a file and typed rows"),
        ({"file": "gone.csv"}, "gone.csv was not found"),
        ({}, "no cases yet"),
    ],
)
def test_doubt_and_mistakes_are_problems_before_the_run(workspace, settings, problem):
    [found] = problems_of(workspace, chain(node("Cases", "dataset", **settings)))
    assert problem in found


def test_what_was_skipped_and_blank_prompts_are_warnings(workspace):
    (workspace.data / "a.csv").write_text("March\nquestion,expected\n,a\nHi,b\n")
    plan = load(save(workspace, chain(node("Cases", "dataset", file="a.csv")))).plan()
    assert [warning.message for warning in plan.warnings] == [
        "Skipped 1 row above the table: “March”. The prompt (“question”) is blank in 1 case.",
    ]
    assert plan.rows == 2


def test_new_data_keeps_the_choices_that_still_apply_and_gets_likely_ones():
    table = read_rows([{"Code": "a1", "Note": "seen by Ann", "Asked": "Is it open?", "Gold": "yes"}])
    fitted = Dataset(prompt_column="old", id_column="code").fitted_to(table)
    assert (fitted["prompt_column"], fitted["expected_column"], fitted["id_column"]) == ("Asked", "Gold", "Code")
    assert Dataset(expected_column="none").fitted_to(table)["expected_column"] == "none"


def test_a_sample_is_random_seeded_and_outlasts_sorting_and_new_cases(place):
    def prompts(rows=SORTED_BY_LABEL, **settings):
        return {row["prompt"] for row in sample(place, rows, sample_size=100, **settings)}

    assert {row["topic"] for row in sample(place, sample_size=100)} == {"a", "b", "c"}
    assert prompts() == prompts(SORTED_BY_LABEL[::-1]) != prompts(seed=1)
    assert len(prompts() & prompts([{"prompt": "new", "topic": "a"}, *SORTED_BY_LABEL])) >= 99
    assert len(sample(place, sample_size=5000)) == 1000


def test_a_balanced_sample_keeps_each_share(place):
    assert Counter(row["topic"] for row in sample(place, sample_size=50, sample_by="Topic")) == {
        "a": 30,
        "b": 15,
        "c": 5,
    }


def test_a_group_too_small_for_a_share_still_has_its_chance(place):
    rows = [{"prompt": str(n), "topic": "rare" if n == 0 else "usual"} for n in range(10)]
    drawn = sum(rows[0] in sample(place, rows, sample_size=2, sample_by="topic", seed=seed) for seed in range(300))
    assert 40 < drawn < 80


def test_a_file_is_read_again_only_when_it_or_a_correction_changes(place, monkeypatch):
    reads, read_table = [], library.read_table
    monkeypatch.setattr(library, "read_table", lambda *given: reads.append(given) or read_table(*given))
    (place.folder / "a.csv").write_text("prompt\nHi\n")
    first = Dataset(file="a.csv").shape(place)
    assert Dataset(file="a.csv", seed=1).shape(place) == first
    assert len(reads) == 1
    assert Dataset(file="a.csv", header_row=0).shape(place).count == 2
    (place.folder / "a.csv").write_text("prompt\nHello\n")
    assert Dataset(file="a.csv").shape(place).version != first.version


def test_a_flow_reads_only_its_own_folder_and_the_uploads(workspace, tmp_path):
    folder, outside = tmp_path / "project", tmp_path / "outside.csv"
    (folder / "data").mkdir(parents=True)
    for path in (outside, folder / "data/a.csv", workspace.data / "b.csv"):
        path.write_text("prompt\nHi\n")
    assert find_file("data\\a.csv", folder, workspace) == folder / "data/a.csv"
    assert find_file("b.csv", folder, workspace) == workspace.data / "b.csv"
    for name in ("../outside.csv", "../absent.csv", str(outside), "data/../../outside.csv", "a\0.csv"):
        with pytest.raises(UserError, match="not among the files that a flow may read"):
            find_file(name, folder, workspace)


@pytest.mark.skipif(sys.platform == "win32", reason="Making a link needs a privilege there.")
def test_a_link_does_not_lead_out_of_the_flows_folder(workspace, tmp_path):
    (outside := tmp_path / "outside.csv").write_text("prompt\nHi\n")
    (workspace.flows / "link.csv").symlink_to(outside)
    with pytest.raises(UserError, match="not among the files"):
        find_file("link.csv", workspace.flows, workspace)


def test_a_flow_in_the_home_folder_cannot_read_the_workspace_or_hidden_folders(workspace, tmp_path):
    (tmp_path / ".tool").mkdir()
    for name in (".tool/keys.json", f"{workspace.data.parent.name}/keys.json"):
        (tmp_path / name).write_text('[{"key": "FAKE-KEY-123"}]')
        with pytest.raises(UserError, match="not among the files"):
            find_file(name, tmp_path, workspace)


def test_an_upload_gets_a_safe_name_and_overwrites_nothing(workspace):
    def store(name, content):
        stored = store_upload(name, content, workspace.flows, workspace)
        assert find_file(stored, workspace.flows, workspace).read_bytes() == content
        return stored

    (workspace.flows / "beside.csv").write_bytes(b"other")
    assert [store("a.CSV", b"1"), store("a.csv", b"2"), store("a.csv", b"1")] == ["a.csv", "a (2).csv", "a.csv"]
    assert [store(name, b"1") for name in ("..\\../Zoë: 東京?.csv", "NUL.csv", "beside.csv")] == [
        "Zoë_ 東京_.csv",
        "_NUL.csv",
        "beside (2).csv",
    ]
    assert len(uploads(workspace)) == 5


def test_many_pasted_cases_become_an_upload(place):
    assert store_cases(read_rows(["Hi"]), place.folder, place.workspace) == {"rows": [{"prompt": "Hi"}]}
    settings = store_cases(read_rows(SORTED_BY_LABEL), place.folder, place.workspace)
    assert list(settings) == ["file"]
    assert list(Dataset(**settings).read(place)[0].rows()) == SORTED_BY_LABEL
