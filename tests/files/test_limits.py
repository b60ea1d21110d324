"""Files past a limit are refused, in a process whose memory and processor time are capped."""

import json
import subprocess
import sys
import tracemalloc
import zipfile

import pytest
import xlsxwriter

from proofboard.engine import limits
from proofboard.engine.files.table import read_table
from tests.support.tables import workbook

CAPPED_READER = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (600 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from proofboard.engine.errors import UserError
from proofboard.engine.files.table import read_table
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        print(json.dumps([path.name, f"read {read_table(path).count}"]))
    except UserError as error:
        print(json.dumps([path.name, str(error)]))
"""


def rewritten(path, change):
    """A small workbook whose sheet's XML is replaced by the pieces that `change` makes of it."""
    with zipfile.ZipFile(workbook(path, Data=[["question"], ["Hi"]])) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            with archive.open(name, "w") as part:
                part.writelines(change(content) if name.endswith("sheet1.xml") else [content])


def open_document(path, last_cell):
    """Two rows, then the empty million that LibreOffice writes, and a last cell."""
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table")
    )
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    gap = '<table:table-cell table:number-columns-repeated="80"/>'
    rows = (
        f"<table:table-row>{cell}{gap}</table:table-row>" * 2
        + f'<table:table-row table:number-rows-repeated="1000000">{gap}</table:table-row>'
        + f"<table:table-row>{gap}{cell * last_cell}</table:table-row>"
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet = f'<office:spreadsheet><table:table table:name="Data">{rows}</table:table></office:spreadsheet>'
        archive.writestr("content.xml", f"<office:document-content {spaces}>{sheet}</office:document-content>")


def write_oversized_files(folder):
    for name, size in (("huge.csv", limits.DATA_FILE_BYTES), ("huge.xlsx", limits.DATA_FILE_BYTES)):
        with (folder / name).open("wb") as file:
            file.truncate(size + 1)
    rewritten(folder / "unpacks.xlsx", lambda xml: [xml, *[b" " * limits.MB] * (limits.WORKBOOK_UNPACKED_BYTES >> 20)])
    rewritten(folder / "far cell.xlsx", lambda xml: [xml.replace(b'r="A2"', b'r="CA1048576"')])
    rewritten(folder / "claims a range.xlsx", lambda xml: [xml.replace(b"A1:A2", b"A1:XFD1048576")])
    styled = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
    rewritten(folder / "far format.xlsx", lambda xml: [xml.replace(b"</sheetData>", styled)])
    with xlsxwriter.Workbook(folder / "repeats a text.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["x" * 32_000] * 25_000)
    open_document(folder / "far cell.ods", last_cell=True)
    open_document(folder / "far format.ods", last_cell=False)
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 12)]
    texts = {
        "aliases.yaml": "\n".join(["a0: &a0 []", *levels]),
        "deep.yaml": "[" * 100_000,
        "deep.json": "[" * 100_000 + "]" * 100_000,
        "deep.jsonl": '{"a":' * 60 + "1" + "}" * 60,
        "wide.csv": ",".join(f"c{n}" for n in range(100_000)) + "\nx\n",
        "wide.jsonl": "".join(f'{{"key {n}": 1}}\n' for n in range(100_000)),
        "long name.json": json.dumps([{"k" * 1_000_000: dict.fromkeys(range(900), 1)}]),
        "long cell.csv": "prompt\n" + "x" * (limits.DATA_CELL_CHARACTERS + 1),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on memory.")
def test_files_past_a_limit_are_refused_within_the_caps(tmp_path):
    write_oversized_files(tmp_path)
    done = subprocess.run([sys.executable, "-c", CAPPED_READER, tmp_path], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    said = dict(map(json.loads, done.stdout.splitlines()))
    expected = {
        "larger than": ["huge.csv", "huge.xlsx"],
        "unpacks to more than": ["unpacks.xlsx", "repeats a text.xlsx"],
        "spans more than": ["far cell.xlsx", "far cell.ods"],
        "read 1": ["claims a range.xlsx", "far format.xlsx", "far format.ods"],
        "aliases repeat": ["aliases.yaml"],
        "levels deep": ["deep.yaml", "deep.json", "deep.jsonl"],
        "1,000 columns": ["wide.csv", "wide.jsonl"],
        "longer than": ["long cell.csv", "long name.json"],
    }
    assert {name: said[name] for words, names in expected.items() for name in names if words not in said[name]} == {}


@pytest.mark.parametrize(("name", "line"), [("a.csv", "question,{}\n"), ("a.jsonl", '{{"question": "{}"}}\n')])
def test_rows_stream(tmp_path, name, line):
    path = tmp_path / name
    path.write_text(line.format("expected") + line.format("x" * 2_000) * 3_000)
    table = read_table(path)
    tracemalloc.start()
    try:
        assert sum(1 for _ in table.rows()) >= 3_000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 10
    finally:
        tracemalloc.stop()
