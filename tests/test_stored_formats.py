"""A flow and a run as each release stored them. Labels and connections are opened in their own folders' tests."""

import json
import shutil
from pathlib import Path

import pytest

from proofboard.engine import open_results
from proofboard.engine.flow.file import dump_flow, load_flow
from proofboard.engine.flow.plan import read_node

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"


@pytest.fixture
def stored_run(workspace):
    shutil.copytree(FORMAT_1 / "run", workspace.runs / "20270104-120000-000000")
    return open_results("first")


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_a_flow_with_every_node_and_setting_opens_whole():
    path = FORMAT_1 / "flow" / "every_node.json"
    stored, flow = json.loads(path.read_bytes()), load_flow(path)
    assert json.loads(dump_flow(flow)) == stored
    for spec in flow.nodes:
        assert read_node(spec).model_dump(mode="json").items() >= spec.settings.items()


def test_a_run_opens_with_its_rows_and_figures(stored_run, tmp_path):
    summary = stored_run.summary()
    counts = {
        name: [figures[outcome] for outcome in ("passed", "failed", "errors", "unscored")]
        for name, figures in summary["evaluators"].items()
    }
    assert counts == {"Has it": [3, 4, 1, 0], "Polite": [1, 6, 1, 0], "Better": [1, 1, 2, 4]}
    assert (summary["note"], summary["calls"]) == ("One call failed.", 20)
    stored_run.export(tmp_path / "rows.jsonl")
    assert records(tmp_path / "rows.jsonl") == records(FORMAT_1 / "run" / "rows.jsonl")


def test_a_run_resumes_and_asks_the_target_only_for_what_failed(stored_run, provider):
    assert stored_run.resume().summary()["errors"] == 0
    assert [body["model"] for body in provider.requests if body["model"] != "judge"] == ["b"]
