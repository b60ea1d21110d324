import json

import pytest

from proofboard.engine.errors import UserError
from proofboard.engine.files.table import read_rows
from tests.support.tables import cells, read

ONE, TWO = '{"input": "Hi", "expected": "a"}', '{"input": "Bye", "expected": "b"}'
LAYOUTS = {
    "list.json": f"[{ONE}, {TWO}]",
    "under a key.json": f'{{"tags": ["x", "y", "z"], "set": {{"name": "n", "outputs": [{ONE}, {TWO}]}}}}',
    "lines.jsonl": f"{ONE}\r\n\r\n{TWO}",
    "lines.json": f"{ONE}\n{TWO}\n",
    "list.jsonl": f"[\n{ONE},\n{TWO}\n]",
    "columns.json": '{"input": ["Hi", "Bye"], "expected": ["a", "b"]}',
    "pandas.json": '{"input": {"0": "Hi", "1": "Bye"}, "expected": {"0": "a", "1": "b"}}',
    "split.json": '{"columns": ["input", "expected"], "index": [0, 1], "data": [["Hi", "a"], ["Bye", "b"]]}',
    "other spellings.jsonl": ONE + '\n{"Expected": "b", "INPUT ": "Bye"}',
    "header.yaml": f"dataset:\n  name: x\ntest_cases:\n  - {ONE}\n  - input: Bye\n    expected: b\n",
    "no header.yml": f"test_cases:\n- {ONE}\n- {TWO}\n",
    "documents.yaml": f"---\n{ONE}\n---\n{TWO}\n---\n",
    "aliases.yaml": "- &first {input: Hi, expected: a}\n- <<: *first\n  input: Bye\n  expected: b\n",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_cases_are_found_in_any_layout(tmp_path, name):
    assert cells(read(tmp_path, name, LAYOUTS[name])) == [["input", "expected"], ["Hi", "a"], ["Bye", "b"]]


def test_plain_prompts_single_cases_and_cases_by_id(tmp_path):
    assert cells(read(tmp_path, "a.yaml", "prompts:\n- Hi\n- Bye")) == [["prompt"], ["Hi"], ["Bye"]]
    assert cells(read(tmp_path, "a.json", '{"input": "Hi", "log": [{}]}')) == [["input", "log"], ["Hi", "[{}]"]]
    assert cells(read(tmp_path, "a.json", f'{{"q1": {ONE}, "q2": {TWO}}}'))[2] == ["q2", "Bye", "b"]


def test_one_of_several_lists_can_be_chosen(tmp_path):
    content = f'{{"train": [{ONE}, {ONE}], "dev": [{TWO}]}}'
    table = read(tmp_path, "a.json", content)
    assert (table.found.sheets, table.count) == (["train", "dev"], 2)
    assert "Only the list “train”" in table.found.notes[0]
    assert cells(read(tmp_path, "a.json", content, sheet="dev"))[1:] == [["Bye", "b"]]


def test_nesting_becomes_dotted_columns_and_numbers_keep_their_spelling(tmp_path):
    lines = '{"a": {"b": {"c": 1.10}}, "list": [1.50, "é", {"k": null}], "t": true}\n'
    lines += '{"big": 12345678901234567890123, "t": null}'
    assert cells(read(tmp_path, "a.jsonl", lines)) == [
        ["a.b.c", "list", "t", "big"],
        ["1.10", '[1.50, "é", {"k": null}]', "true", ""],
        ["", "", "", "12345678901234567890123"],
    ]


def test_yaml_values_are_kept_as_typed(tmp_path):
    values = ["no", "010", "1:30", "1.10", "None", "2027-01-02", "0x1F", "TRUE"]
    table = read(tmp_path, "a.yaml", "".join(f"- expected: {value}\n" for value in values))
    assert [row["expected"] for row in table.rows()] == values


def test_text_that_yaml_takes_for_a_comment_is_pointed_out(tmp_path):
    assert "line 2" in read(tmp_path, "a.yaml", "- input: 'Book #1'\n  expected: Booking #1\n").found.notes[0]


def test_an_expected_mapping_can_be_used_whole_or_in_parts(tmp_path):
    content = (
        "- input: Hi\n  expected: {city: Oslo, nights: 2, room: '7', code: 010}\n- input: Bye\n  expected: plain\n"
    )
    first, second = read(tmp_path, "a.yaml", content).rows()
    assert json.loads(first["expected"]) == {"city": "Oslo", "nights": 2, "room": "7", "code": "010"}
    assert (first["expected.city"], second["expected"], second["expected.city"]) == ("Oslo", "plain", "")


def test_half_an_emoji_does_not_leave_the_reader(tmp_path):
    table = read(tmp_path, "a.json", r'[{"a\ud83d": "b\ud83d", "c": ["\udc00"], "d": "\ud83d\ude00"}]')
    assert cells(table) == [["a\ufffd", "c", "d"], ["b\ufffd", '["\ufffd"]', "😀"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", f"{ONE}\n\n{TWO[:-1]}\n", "Line 3 is not valid JSON"),
        ("a.json", f"[\n{ONE},\n]", "Line [23] is not valid JSON"),
        ("a.jsonl", f'{ONE}\n{{"a": 1, "a": 2}}', "Line 2 has two values for “a”"),
        ("a.json", '[{"a.b": 1, "a": {"b": 2}}]', "Record 1 has two values for “a.b”"),
        ("a.json", "7", "single value"),
        ("a.yaml", "- input: Hi\n  expected: a\n  input: Bye\n", "Line 3 gives “input” a second time"),
        ("a.yaml", "- input: Hi\n- input: Note: this\n", "Line 2 is not valid YAML"),
        ("a.yaml", "- input: {{name}}\n", "line 1, text starts with a bracket"),
        ("a.yaml", "- input: !urgent help\n", "line 1, text starts with “!”"),
        ("a.yaml", "- &loop [*loop]\n", "not defined above it"),
    ],
)
def test_a_fault_is_named(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, name, content)


def test_typed_rows_become_text_and_empty_ones_are_left_out():
    table = read_rows([{"prompt": "Hi", "n": 7}, {"prompt": " ", "n": None}, "Bye", {"prompt": "", "n": False}])
    assert cells(table) == [["prompt", "n"], ["Hi", "7"], ["Bye", ""], ["", "false"]]
