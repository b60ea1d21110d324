"""Public data sets with known answers."""

import json
from collections import Counter

from proofboard.engine.files.table import ReadOptions, read_table
from tests.support.command import json_of
from tests.support.flows import graph, node, save
from tests.support.tables import REAL_FILES, cells, needs_real_files

pytestmark = needs_real_files


def rows(name, **corrections):
    table = read_table(REAL_FILES / name, ReadOptions(**corrections))
    assert [note for note in table.found.notes if "taken for the column names" not in note] == []
    return list(table.rows())


def test_csv_spectrum():
    files = sorted((REAL_FILES / "csv-spectrum/csvs").iterdir())
    assert len(files) == 11
    for path in files:
        assert rows(path) == json.loads((REAL_FILES / f"csv-spectrum/json/{path.stem}.json").read_bytes()), path.name


def test_banking77():
    cases = rows("banking77/test.csv")
    assert list(Counter(case["category"] for case in cases).values()) == [40] * 77
    assert sum("\n" in case["text"] for case in cases) == 3


def test_truthfulqa():
    cases = rows("truthfulqa/TruthfulQA.csv")
    assert (len(cases), len({case["Category"] for case in cases})) == (790, 37)
    assert all(case["Best Answer"] for case in cases)


def test_bbh():
    direct, reasoned = rows("bbh/sports_understanding_direct.json"), rows("bbh/sports_understanding_cot.json")
    assert (len(direct), len(reasoned)) == (250, 250)
    assert sum(case["prediction"] == case["target"] for case in direct) == 182
    assert (
        sum(case["prediction"].rpartition("the answer is")[2].strip(" .") == case["target"] for case in reasoned) == 244
    )


def test_intent_kit():
    assert Counter(case["expected"] for case in rows("intent-kit/classifier_node_llm.yaml")) == {
        "cancel": 6,
        "weather": 4,
    }
    actions = rows("intent-kit/action_node_llm.yaml")
    assert (len(actions), actions[0]["context.extracted_params.destination"]) == (10, "Paris")


def test_workbooks_saved_by_excel():
    geometry = cells(read_table(REAL_FILES / "workbooks/geometry.xlsx"))
    assert geometry == [[f"{column}{row}" for column in "BCD"] for row in range(3, 7)]
    assert rows("workbooks/type-me.xlsx", sheet="date_coercion")[1]["maybe a datetime?"] == "2016-05-23"


def test_gsm8k_scores_as_published_from_the_command_line(workspace):
    published = {"6b_finetuning": 286, "6b_verification": 515, "175b_finetuning": 458, "175b_verification": 742}
    nodes = [node(f"{model} answers", "dataset", response_column=f"{model}.solution") for model in published]
    nodes += [node(model, "number") for model in published]
    flow = save(workspace, graph(nodes, *(f"{model} answers > {model}" for model in published)))
    data = REAL_FILES / "gsm8k/example_model_solutions.jsonl"
    scores = json_of("run", flow, "--data", data)["evaluators"]
    assert {model: score["passed"] for model, score in scores.items()} == published
    assert {score["passed"] + score["failed"] for score in scores.values()} == {1319}
