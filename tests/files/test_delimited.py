import pytest

from proofboard.engine.errors import UserError
from proofboard.engine.files.table import ReadOptions, read_pasted, read_table
from tests.support.tables import cells, read

CLEAN = [["question", "price"], ["Où est le café, Zoë?", "1,50"], ["Is it “free”?", "2,75"]]
COMMAS = 'question,price\n"Où est le café, Zoë?","1,50"\nIs it “free”?,"2,75"\n'
SEMICOLONS = "question;price\r\nOù est le café, Zoë?;1,50\r\nIs it “free”?;2,75\r\n"
SAVED_AS = {
    "byte-order mark": COMMAS.encode("utf-8-sig"),
    "UTF-16 with tabs": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "semicolons": SEMICOLONS,
    "bars": SEMICOLONS.replace(";", "|"),
    "old Mac line ends": COMMAS.replace("\n", "\r"),
    "Excel's hint": "sep=;\r\n" + SEMICOLONS,
    "space after the separator": SEMICOLONS.replace(";", "; "),
    "space before quotes": 'question, price\n"Où est le café, Zoë?", "1,50"\nIs it “free”?, "2,75"',
    "separator after each row": SEMICOLONS.replace("\r", ";\r"),
    "separator after each row but the header": COMMAS.replace('"\n', '",\n'),
    "rows of separators": COMMAS + ",\n,\n",
    "code fence": f"```csv\n{COMMAS}```\n",
    "Markdown": "| question | price |\n|---|--:|\n| Où est le café, Zoë? | 1,50 |\n| Is it “free”? | 2,75 |\n",
    "spaces in the header": COMMAS.replace("question,price", " question ,price "),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    table = read(tmp_path, "cases.CSV", content)
    assert cells(table) == CLEAN
    assert table.found.notes == []


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("Prices in March\n" + COMMAS, "1 row above the table: “Prices in March”"),
        ("Prices, March\n\n" + COMMAS, "1 row above the table"),
        ("Prices;\n;\n" + SEMICOLONS, "1 row above the table"),
        ("# Exported: Jan 2, 2027\n# Source: shop\n" + COMMAS, "2 rows above the table"),
        ("Author,Ann\nDate,2027-01-02\n\n" + COMMAS, "2 rows above the table"),
        (COMMAS.replace("\nIs", "\n\n \nIs"), "2 empty rows"),
        (COMMAS + "\nPrices include tax\nAsk Ann\n", "2 rows of notes below the table: “Prices include tax”"),
        (COMMAS + "Source: the till\n", "1 row of notes"),
        (COMMAS + 'Total,"4,25"\n', "1 row of notes"),
    ],
)
def test_what_surrounds_the_table_is_skipped_and_said(tmp_path, content, said):
    table = read(tmp_path, "cases.csv", content)
    assert cells(table) == CLEAN
    assert said in " ".join([table.found.summary, *table.found.notes])


def test_a_title_is_found_above_unfamiliar_names(tmp_path):
    assert cells(read(tmp_path, "a.csv", "Sales\ncity,shop\nRome,A\nOslo,B\n"))[0] == ["city", "shop"]


@pytest.mark.parametrize(
    "content",
    [
        "question,expected\nOne?,1\n\nIs this a case?,\n",
        "question,expected\nTell a joke,\nTwo,2\n\nTell another,\n",
        "question,expected\nOne,1\nTwo,2\nTell a joke,\n",
        "question,expected\nOne,1\n\nTwo,2\n\nTell a joke,\n",
        "question,expected\nOne,1\nTotal,the sum\n",
    ],
)
def test_a_last_case_is_not_taken_for_a_note(tmp_path, content):
    assert read(tmp_path, "a.csv", content).count == len(content.replace("\n\n", "\n").splitlines()) - 1


def test_a_case_that_holds_a_column_name_is_not_taken_for_the_header(tmp_path):
    content = "said,kind,remark\nhello,greeting,\n\nwhere is it,question,odd\nbye,greeting,\nwhy,question,\n"
    assert cells(read(tmp_path, "a.csv", content))[:2] == [["said", "kind", "remark"], ["hello", "greeting", ""]]


def test_values_are_kept_as_typed(tmp_path):
    values = ["00123", "N/A", "None", "TRUE", "1.10", " padded ", "=2+3", "1e5"]
    table = read(tmp_path, "a.csv", "id,value\n" + "".join(f"x,{value}\n" for value in values))
    assert [row["value"] for row in table.rows()] == values


@pytest.mark.parametrize("header", ["prompt\n", "Complaint\n", ""])
@pytest.mark.parametrize(
    "prompts",
    [
        ["Hello, are you open?", "Add 1,200 to it", "Halve 3,400"],
        ["Hello, are you open?", "Thanks, goodbye.", "Well, why not?"],
        ["Add 1,200 and 3,400 for me.", "Name a colour", "a; b; c", '"Refund" means what?', "Red,green,blue"],
    ],
)
def test_one_column_of_prompts_keeps_its_commas(tmp_path, header, prompts):
    table = read(tmp_path, "a.csv", header + "\n".join(prompts))
    assert cells(table) == [[header.strip() or "prompt"], *([prompt] for prompt in prompts)]


def test_one_column_saved_by_excel_loses_its_quotes(tmp_path):
    table = read(tmp_path, "a.csv", 'prompt\n"Hello, you"\n"Two\nlines"\nplain\n')
    assert cells(table)[1:] == [["Hello, you"], ["Two\nlines"], ["plain"]]


def test_a_plain_list_has_no_header_unless_it_names_its_column(tmp_path):
    assert cells(read(tmp_path, "a.txt", "hello\ngood morning, bot\n")) == [
        ["prompt"],
        ["hello"],
        ["good morning, bot"],
    ]
    assert cells(read(tmp_path, "a.txt", "Questions\nhello\n")) == [["Questions"], ["hello"]]


def test_a_table_without_names_keeps_its_first_case(tmp_path):
    table = read(tmp_path, "a.csv", "What is the capital of France?,Paris\nWho wrote Emma?,Austen\n")
    assert cells(table)[:2] == [["Column 1", "Column 2"], ["What is the capital of France?", "Paris"]]
    assert "kept as a case" in table.found.notes[0]


def test_missing_and_repeated_names_lose_no_column(tmp_path):
    table = read(tmp_path, "a.csv", ",answer,answer,answer (2),\n0,a,b,c,\n1,d,e,f,\n")
    assert cells(table)[:2] == [["Column 1", "answer", "answer (3)", "answer (2)"], ["0", "a", "b", "c"]]
    assert [note[:16] for note in table.found.notes] == ["Column A has no ", "Column C repeats"]


def test_a_question_can_name_a_column(tmp_path):
    content = "Topic,What should we say?\nreturns,Yes you can.\nhours,No it is not.\n"
    assert read(tmp_path, "a.csv", content).columns == ["Topic", "What should we say?"]


def test_a_header_left_over_from_joining_two_files_is_pointed_out(tmp_path):
    assert "Row 4 repeats the column names" in read(tmp_path, "a.csv", COMMAS * 2).found.notes[0]


def test_short_rows_are_filled_and_said(tmp_path):
    table = read(tmp_path, "a.csv", "question,expected\nOne\nTwo,2\n")
    assert cells(table)[1] == ["One", ""]
    assert "line 2" in table.found.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('question,expected\n"Two\nlines",1\nHello, you,2\n', "a.csv: Line 4 has 3 cells, but the table has 2 columns"),
        ("question,expected,note\nOne,1,\nHello, you,2,\nTwo,2,\n", "Line 3 has 4 cells"),
        ("question,expected\nHello, you,2\nBye, you,3\nSo, what,4\n", "Line 2 has 3 cells"),
        ("city,shop\nRome,A,B\nOslo,C\n", "Line 2 has 3 cells"),
        ('question,expected\nOne,1\n"Never closed,2\nThree,3\n', "On line 3, a cell starts with a quotation mark"),
        ("Sales, March\ncity,shop,owner\nRome,A,Ann\nOslo,B,Bo\n", "Line 2 has 3 cells.*header row"),
        ("", "nothing in it"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "does not look like text"),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, "a.csv", content)


def test_a_missing_or_unknown_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"gone\.csv was not found"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(UserError, match="Save the table as CSV"):
        read(tmp_path, "a.pdf", "x")


@pytest.mark.parametrize(
    ("encoding", "prompt"),
    [
        ("cp1252", "Où est le café, Zoë? Is it “free”?"),
        ("cp1250", "Gdzie jest moje zamówienie? Proszę o zwrot pieniędzy."),
        ("cp1251", "Где мой заказ?"),
        ("cp1253", "Πού είναι η παραγγελία μου;"),
        ("cp1254", "Siparişim nerede? İade etmek istiyorum, teşekkürler."),
        ("cp949", "제 주문은 어디에 있나요?"),
    ],
)
def test_excels_regional_encodings_are_read_and_the_guess_is_said(tmp_path, encoding, prompt):
    table = read(tmp_path, "a.csv", f'question,expected\n"{prompt}",yes\n'.encode(encoding))
    assert cells(table) == [["question", "expected"], [prompt, "yes"]]
    assert "was read as" in table.found.notes[0]


def test_an_accent_far_down_a_file_decides_its_encoding(tmp_path):
    content = "question,expected\n" + "Is it open on Sunday?,no\n" * 20_000 + "Où est le café?,ici\n"
    for encoding in ("utf-8", "cp1252"):
        assert cells(read(tmp_path, "a.csv", content.encode(encoding)))[-1] == ["Où est le café?", "ici"]


def test_the_user_can_correct_each_guess(tmp_path):
    assert cells(read(tmp_path, "a.csv", "prompt\nZażółć gęślą".encode("cp1250"), encoding="cp1250"))[1] == [
        "Zażółć gęślą"
    ]
    assert cells(read(tmp_path, "a.csv", "a,b\nc,d\ne,f", header_row=2)) == [["c", "d"], ["e", "f"]]
    assert read(tmp_path, "a.csv", "a,b\nc,d", header_row=0).count == 2
    assert cells(read(tmp_path, "a.csv", "a,b\nc,d", separator="none")) == [["a,b"], ["c,d"]]
    assert cells(read(tmp_path, "a.csv", "a:b\nc:d", separator=":")) == [["a", "b"], ["c", "d"]]
    assert read(tmp_path, "a.csv", COMMAS + "Note: this is a case\n", keep_footer=True).count == 3


@pytest.mark.parametrize(
    ("correction", "message"),
    [
        ({"header_row": 9}, "Row 9 is empty"),
        ({"separator": "::"}, "cannot be a separator"),
        ({"encoding": "klingon"}, "not an encoding"),
        ({"encoding": "ascii"}, "Choose another encoding"),
    ],
)
def test_a_wrong_correction_is_named(tmp_path, correction, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, "a.csv", COMMAS, **correction)


@pytest.mark.parametrize(
    "text",
    [
        "refund policy,30 days\nopening hours,9 to 5\n",
        "Hello\nWhat time do you open?\n",
        "Card broken,problem\nApp crashes,problem\nThanks,praise\n",
    ],
)
def test_a_first_row_that_could_be_a_case_is_never_taken_for_names_in_silence(tmp_path, text):
    [note] = read(tmp_path, "a.csv", text).found.notes
    assert note.startswith("Row 1 was taken for the column names")
    assert read(tmp_path, "a.csv", text, header_row=1).found.notes == []
    assert read(tmp_path, "a.csv", f"Customer question{',kind' * (',' in text)}\n{text}").found.notes == []


def test_cells_pasted_from_a_spreadsheet():
    pasted = 'Question\tExpected\n"Two\nlines"\tyes, two\n"Refund" means what?\t007\nHalf \ud83d\t\n'
    assert cells(read_pasted(pasted))[1:] == [
        ["Two\nlines", "yes, two"],
        ['"Refund" means what?', "007"],
        ["Half \ufffd", ""],
    ]
    assert read_pasted("Hi\nBye").count == 2
    assert read_pasted("Hi\nBye", ReadOptions(header_row=1)).columns == ["Hi"]
