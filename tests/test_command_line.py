"""The command line's contract: its exit statuses and what it prints."""

import csv
import json
import subprocess
import sys

import pytest

from proofboard.engine.models.connections import Connection, Connections
from tests.support.command import json_of, proofboard
from tests.support.flows import cases, chain, node, run_flow, save
from tests.support.provider import error, prompt_of

CASES = cases(*({"prompt": f"question {n}", "expected": "yes"} for n in range(4)))
BOT = node("Bot", "chat_model", models=["mock/good", "mock/poor"], attempts=1)
FLOW = chain(CASES, BOT, node("Right", "equals"))


@pytest.fixture
def flow(workspace, provider):
    provider.reply = lambda body: "no" if body["model"] == "poor" and prompt_of(body) < "question 2" else "yes"
    return save(workspace, FLOW)


def test_a_run_prints_one_line_of_json_and_exports(flow, tmp_path):
    summary = json_of("run", flow, "--out", tmp_path / "out.csv", "--name", "first")
    expected = {"status": "finished", "rows": 8, "calls": 8, "reused": 0, "cost": None}
    assert summary.items() >= expected.items()
    right = summary["evaluators"]["Right"]
    assert (right["passed"], right["failed"], right["errors"], right["unscored"], right["rate"]) == (6, 2, 0, 0, 0.75)
    assert [(g["target"], g["variant"], g["rate"]) for g in right["groups"]] == [
        ("mock/good", "original", 1),
        ("mock/poor", "original", 0.5),
    ]
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["Right.outcome"] for row in csv.DictReader(file)].count("fail") == 2
    assert json_of("runs") == [summary]

    assert proofboard("export", "first", "--out", tmp_path / "out.jsonl").returncode == 0
    assert len((tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()) == 8


def test_a_gate_applies_to_each_target(flow):
    missed = proofboard("run", flow, "--fail-under", "70%")
    assert missed.returncode == 1
    assert "mock/poor" in missed.stderr and "2 passed of 4 scored" in missed.stdout
    assert proofboard("run", flow, "--fail-under", "0.5").returncode == 0


def test_errors_are_never_hidden_behind_a_perfect_rate(flow, provider):
    provider.reply = lambda body: error(500) if prompt_of(body) < "question 2" else "yes"
    done = proofboard("run", flow, "--fail-under", "0.5")
    assert done.returncode == 3 and "2 passed of 2 scored, 2 errors" in done.stdout
    provider.reply = lambda body: "yes"
    assert proofboard("resume", "latest").returncode == 0


def test_a_baseline_asks_the_targets_again_and_finds_the_regression(flow, workspace, provider):
    before = run_flow(workspace, FLOW).id
    provider.reply = lambda body: "no" if prompt_of(body) < "question 2" else "yes"
    assert proofboard("run", flow, "--baseline", "latest").returncode == 1
    assert len(provider.requests) == 16
    change = json_of("compare", before, "latest")["evaluators"]["Right"]
    assert (change["better"], change["worse"], change["same"], change["difference"]) == (0, 2, 6, -0.25)
    assert "2 rows worse" in proofboard("compare", before, "latest").stdout
    assert proofboard("run", flow, "--baseline", workspace.runs / before, "--allowed-drop", "0.5").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--out", "report.pdf"], "names no format"),
        (["--fail-under", "90"], "such as 90%"),
        (["--baseline", "nothing"], "There is no run"),
        (["--data", "missing.csv"], "missing.csv"),
        (["missing.json"], "cannot be opened"),
    ],
)
def test_wrong_input_is_refused_before_any_call(flow, provider, arguments, words):
    done = proofboard("run", flow, *arguments)
    assert (done.returncode, done.stdout, provider.requests) == (2, "", [])
    assert words in done.stderr


def test_a_folder_runs_each_of_its_flows_on_other_data(flow, workspace, tmp_path):
    save(workspace, FLOW | {"name": "Second"}, "second")
    (workspace.flows / "data.json").write_text('[{"prompt": "a"}]')
    (data := tmp_path / "other.csv").write_text("prompt;expected\nquestion 9;yes\n")
    done = proofboard("run", workspace.flows, "--data", data, "--json", "--out", tmp_path / "out.csv")
    assert [json.loads(line)["rows"] for line in done.stdout.splitlines()] == [2, 2]
    assert sorted(path.name for path in tmp_path.glob("out*")) == ["out-flow.csv", "out-second.csv"]


def test_check_estimates_less_what_the_cache_holds_and_calls_nothing(flow, workspace, provider):
    assert "8 rows, 8 calls.\nEstimated cost: unknown" in proofboard("check", flow).stdout
    assert not provider.requests
    run_flow(workspace, FLOW, limit=1)
    for model in ("good", "poor"):
        proofboard("connect", "mock", "--price", model, "0", "1000")
    assert "6 calls (2 more are in the cache).\nEstimated cost: $1.50." in proofboard("check", flow).stdout


def test_a_budget_stops_the_run_until_it_is_raised(workspace, provider):
    Connections(workspace).save(Connection("mock", "compatible", provider.url, prices={"good": (0, 1e6)}))
    flow = save(workspace, chain(CASES, node("Bot", "chat_model", models=["mock/good"])))
    provider.reply = lambda body: "yes"
    stopped = json_of("run", flow, "--budget", "2")
    assert (stopped["status"], stopped["calls"], stopped["cost"]) == ("stopped", 2, 2)
    assert json_of("resume", "latest")["calls"] == 2
    assert json_of("resume", "latest", "--budget", "10")["status"] == "finished"


def test_replay_edits_a_row_by_its_number(flow, workspace):
    run_flow(workspace, FLOW)
    summary = json_of("replay", "latest", "--edit", "2", "Bot.response", "yes")
    assert (summary["calls"], summary["evaluators"]["Right"]["passed"]) == (0, 7)


def test_connect_changes_only_what_it_is_given(workspace):
    proofboard("connect", "mine", "--kind", "compatible", "--url", "http://127.0.0.1:1/v1", "--rpm", "60")
    proofboard("connect", "mine", "--max-in-flight", "2")
    saved = Connections(workspace).get("mine")
    assert (saved.url, saved.rpm, saved.max_in_flight) == ("http://127.0.0.1:1/v1", 60, 2)


def test_nodes_lists_every_type_of_the_contract():
    assert {about["type"] for about in json_of("nodes")} >= {
        *("dataset", "generate", "tone", "typos", "noise", "translate", "dialect", "adversarial", "persona", "rewrite"),
        *("encode", "swap", "wrap", "simulated_user", "chat_model", "http_app", "prompt", "extract", "filter"),
        *("equals", "contains", "number", "pattern", "fields", "limits", "meaning", "refusal", "judge", "pool"),
        "pairwise",
    }


def test_a_cached_run_imports_no_heavy_library(flow, workspace):
    run_flow(workspace, FLOW)
    command = [sys.executable, "-X", "importtime", "-c", "from proofboard.ui.cli import main; main()", "run", flow]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    assert imported.isdisjoint({"openai", "anthropic", "aiohttp", "pandas", "numpy", "scipy", "streamlit", "plotly"})
