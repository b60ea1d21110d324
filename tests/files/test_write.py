import csv
import io
import json
import zipfile

from python_calamine import CalamineWorkbook

from proofboard.engine.files import write
from proofboard.engine.files.write import CUT_MARK, write_csv, write_jsonl, write_xlsx

FORMULAS = ["=2+3", "- first point", "+1+1", "@SUM(A1)", "\t=1", " =1", "＝1"]


def as_csv(columns, rows):
    file = io.BytesIO()
    notes = write_csv(file, columns, rows)
    assert file.getvalue().startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(file.getvalue().decode("utf-8-sig"), newline=""))), notes


def as_xlsx(**sheets):
    file = io.BytesIO()
    notes = write_xlsx(file, sheets)
    with zipfile.ZipFile(file) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.getvalue()))
    return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}, notes


def test_formulas_stay_text_in_a_csv_file():
    rows, notes = as_csv(["=name"], [(text,) for text in FORMULAS])
    assert rows == [[f"'{text}"] for text in ["=name", *FORMULAS]]
    assert "8 cells" in notes[0]


def test_numbers_and_ordinary_text_are_untouched_in_a_csv_file():
    rows, notes = as_csv(list("abcdef"), [(-1, -0.5, "-7", "Zoë 東京", 'a,"b"\r\nc', None)])
    assert (rows[1], notes) == (["-1", "-0.5", "-7", "Zoë 東京", 'a,"b"\r\nc', ""], [])


def test_text_stays_text_and_numbers_stay_numbers_in_a_workbook():
    texts = [*FORMULAS, "00123", "Zoë 東京", "https://example.com", "{=1}", "<r>a & <b></r>", "_x0041_"]
    others = [-1, 0.5, True, 10**20, float("nan")]
    sheets, notes = as_xlsx(Rows=(["value"], [(value,) for value in texts + others]), Empty=(["a"], []))
    assert [cell for [cell] in sheets["Rows"]] == ["value", *texts, -1, 0.5, True, str(10**20), "nan"]
    assert (sheets["Empty"], notes) == ([["a"]], [])


def test_an_overlong_cell_is_cut_marked_and_reported():
    rows = [("x" * 32_767,), ("x" * 32_768,), ("😀" * 20_000,)]
    sheets, notes = as_xlsx(Rows=(["a"], rows))
    for (_, [whole], *cut), [note] in (as_csv(["a"], rows), (sheets["Rows"], notes)):
        assert whole == rows[0][0]
        assert all(text.endswith(CUT_MARK) and len(text.encode("utf-16-le")) <= 2 * 32_767 for [text] in cut)
        assert note.startswith("2 cells")


def test_rows_past_the_end_of_a_sheet_are_not_dropped(monkeypatch):
    monkeypatch.setattr(write, "EXCEL_ROWS", 3)
    rows = [(number,) for number in range(5)]
    sheets, notes = as_xlsx(**{"a/b": (["n"], rows)})
    assert sheets == {"a b": [["n"], [0], [1]], "a b (2)": [["n"], [2], [3]], "a b (3)": [["n"], [4]]}
    assert len(notes) == 2
    written, [note] = as_csv(["n"], rows)
    assert len(written) == 6
    assert "Excel shows only 3" in note


def test_jsonl_is_exact():
    row, file = ("=2+3", -1, None, True, "x" * 40_000), io.BytesIO()
    assert write_jsonl(file, list("abcde"), [row]) == []
    assert json.loads(file.getvalue()) == dict(zip("abcde", row, strict=True))
