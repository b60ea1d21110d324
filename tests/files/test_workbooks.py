from datetime import date, datetime

import pytest
import xlsxwriter

from proofboard.engine.errors import UserError
from proofboard.engine.files.table import ReadOptions, read_table
from tests.support.tables import cells, read, workbook

TABLE = [["question", "expected"], ["Open on Sunday?", "no"], ["Price?", "8"]]


def test_cells_read_as_excel_shows_them(tmp_path):
    values = [7, 0.1 + 0.2, 1e-7, 12345678901234, "00123", True, date(2027, 1, 2), datetime(2027, 1, 2, 9, 30)]
    table = read_table(workbook(tmp_path / "a.xlsx", Data=[["id", "value"], *(["x", value] for value in values)]))
    shown = ["7", "0.3", "0.0000001", "12345678901234", "00123", "TRUE", "2027-01-02", "2027-01-02 09:30:00"]
    assert [row["value"] for row in table.rows()] == shown


def test_a_number_format_that_is_not_applied_is_said(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        plain, sheet = book.add_worksheet("Plain"), book.add_worksheet("Q&A")
        for column, code in enumerate(["General", "0%", "0.0%", "000", "0.00", '0" %"', "#,##0"]):
            for one in (plain, sheet):
                one.write(0, column, f"answer {column}")
                one.write(1, column, 7 if one is sheet else "7", book.add_format({"num_format": code}))
    assert read_table(tmp_path / "a.xlsx", ReadOptions(sheet="Plain")).found.notes == []
    percent, zeros = read_table(tmp_path / "a.xlsx", ReadOptions(sheet="Q&A")).found.notes
    assert percent.startswith("Numbers in columns B and C are read without their percent format")
    assert zeros.startswith("Numbers in column D are read without their leading zeros")


def test_formulas_give_their_value_and_merged_cells_fill_their_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["question", "expected", "topic"])
        sheet.write_column("A2", ["One", "Two"])
        sheet.write_formula("B2", "=2+3", None, 5)
        sheet.write_formula("B3", "=NA()", None, "#N/A")
        sheet.merge_range("C2:C3", "sums")
    assert cells(read_table(tmp_path / "a.xlsx"))[1:] == [["One", "5", "sums"], ["Two", "#N/A", "sums"]]


def test_a_table_is_found_among_a_title_margins_and_notes(tmp_path):
    rows = [["Support questions"], [], *(["", *row] for row in TABLE), [], ["", "Collected in March"]]
    table = read_table(workbook(tmp_path / "a.xlsx", Data=rows))
    assert cells(table) == TABLE
    assert table.found.summary == "From “Data”, column names in row 3, 1 empty row skipped."
    assert ["above" in table.found.notes[0], "below" in table.found.notes[-1]] == [True, True]


def test_the_sheet_with_the_cases_is_chosen_and_another_can_be(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Empty=[], About=[["Author", "Ann"], ["Month", "March"]], Cases=TABLE)
    table = read_table(path)
    assert cells(table) == TABLE
    assert table.found.sheets == ["Empty", "About", "Cases"]
    assert "Only the sheet “Cases”" in table.found.notes[0]
    assert read_table(path, ReadOptions(sheet="about ")).columns == ["Author", "Ann"]
    with pytest.raises(UserError, match=r"no sheet called “Casse”\. Did you mean “Cases”"):
        read_table(path, ReadOptions(sheet="Casse"))


def test_a_damaged_workbook_is_named(tmp_path):
    whole = workbook(tmp_path / "whole.xlsx", Data=TABLE).read_bytes()
    for content in (b"", b"question,expected\n", whole[:2000], whole[:900] + bytes(200) + whole[1100:]):
        with pytest.raises(UserError, match="damaged"):
            read(tmp_path, "a.xlsx", content)
