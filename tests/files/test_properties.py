import csv
import io
import json
from contextlib import suppress

import orjson
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from proofboard.engine.errors import UserError
from proofboard.engine.files.table import read_pasted
from proofboard.engine.files.write import write_jsonl, write_xlsx
from tests.support.tables import cells, read

quick = settings(derandomize=True, database=None, deadline=None, max_examples=60)
AWKWARD = ["00123", "N/A", "None", "null", "TRUE", "1.10", "no", "=2+3", '"', ",", ";", "\r\n", " x ", "Total", "# a"]
texts = st.sampled_from(AWKWARD) | st.text(
    st.characters(exclude_categories=["Cs", "Cc", "Cn"], include_characters="\n\t")
)


@st.composite
def tables(draw):
    columns = draw(st.lists(st.from_regex(r"[a-zé東]{1,6}", fullmatch=True), min_size=1, max_size=4, unique=True))
    row = st.lists(texts, min_size=len(columns), max_size=len(columns)).filter(lambda row: "".join(row).strip())
    return [columns, *draw(st.lists(row, min_size=1, max_size=6))]


def records(table):
    return [dict(zip(table[0], row, strict=True)) for row in table[1:]]


def as_delimited(table, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(table)
    return text.getvalue()


def as_xlsx(table):
    write_xlsx(file := io.BytesIO(), {"Cases": (table[0], table[1:])})
    return file.getvalue()


SAVE = {
    "a.csv": lambda table: as_delimited(table, ",").encode("utf-8-sig"),
    "a.tsv": lambda table: as_delimited(table, "\t").encode("utf-16"),
    "a.xlsx": as_xlsx,
    "a.json": lambda table: json.dumps(records(table)),
    "a.yaml": lambda table: yaml.safe_dump(records(table), sort_keys=False),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@pytest.mark.parametrize("name", SAVE)
@quick
@given(table=tables())
def test_any_table_survives_import_and_exact_export(folder, name, table):
    imported = cells(read(folder, name, SAVE[name](table), header_row=1, keep_footer=True))
    assert imported == table
    write_jsonl(exported := io.BytesIO(), imported[0], imported[1:])
    assert cells(read(folder, "exported.jsonl", exported.getvalue())) == table


@quick
@given(table=tables(), separator=st.sampled_from(",;\t"))
def test_without_corrections_no_row_goes_missing_unsaid(table, separator):
    table = [["question", *table[0][1:]], *table[1:]]
    imported = read_pasted(as_delimited(table, separator))
    assert cells(imported) == table[: len(table) - imported.found.footer_rows]
    assert bool(imported.found.footer_rows) == any("below the table" in note for note in imported.found.notes)


PIECES = [*"{}[]:,;\"'\n\r\t -&*#?1", "a", "question", '"a"', "\\ud83d", "null", "- ", ": ", "sep=", "```", "<<", "\0"]


@settings(quick, max_examples=200)
@given(text=st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_a_storable_table_or_a_message(folder, text):
    for name in ("a.csv", "a.txt", "a.json", "a.jsonl", "a.yaml"):
        with suppress(UserError):
            table = cells(read(folder, name, text, encoding="utf-8"))
            assert orjson.loads(orjson.dumps(table)) == table
