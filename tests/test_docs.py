"""The manual's examples run, and its links and generated schema are current."""

import json
import re
import shlex
import shutil
from pathlib import Path

import jsonschema
import pytest
import yaml

from proofboard.engine.flow.json_schema import flow_schema
from proofboard.engine.models.connections import Connection, Connections
from tests.support.command import proofboard
from tests.support.flows import rows_of, run_flow

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.fixture
def checkout(tmp_path, monkeypatch, provider):
    """The current folder has the first sample, with the mock in place of the built-in model."""
    shutil.copytree(ROOT / "sample_flows", tmp_path / "sample_flows")
    sample = tmp_path / "sample_flows" / "support_bot.json"
    sample.write_text(sample.read_text(encoding="utf-8").replace('"local/', '"mock/'), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_example_flow_runs(workspace, provider):
    Connections(workspace).save(Connection("openai", "openai", provider.url), key="FAKE")
    rows = rows_of(run_flow(workspace, json.loads(example("flow-format.md", "json"))))
    assert [row["variant"] for row in rows] == ["original", "tone: angry", "tone: formal"]
    assert {row["Polite.outcome"] for row in rows} <= {"pass", "fail"}


def test_the_example_commands_run(checkout):
    for line in example("command-line.md", "sh").splitlines():
        done = proofboard(*shlex.split(line)[1:])
        assert done.returncode == 0, (line, done.stderr)
    assert (checkout / "results.csv").exists() and (checkout / "report.html").exists()


def test_the_example_workflow_misses_its_gate_and_leaves_a_report(checkout):
    steps = yaml.safe_load(example("command-line.md", "yaml"))["jobs"]["test-the-bot"]["steps"]
    [command] = [step["run"] for step in steps if step.get("run", "").startswith("proofboard")]
    shutil.copytree(
        "sample_flows", "flows", ignore=lambda _, names: [name for name in names if not name.startswith("support_bot")]
    )
    proofboard("connect", "mock", "--price", "SmolLM2-360M-Instruct", "1", "1")
    assert proofboard(*shlex.split(command)[1:]).returncode == 1
    assert list(checkout.glob(steps[-1]["with"]["path"]))


def test_the_example_program_runs(checkout):
    exec(example("python.md", "python"), {})
    assert (checkout / "report.html").exists()


def test_the_schema_is_current():
    stored = json.loads((ROOT / "docs" / "flow.schema.json").read_text(encoding="utf-8"))
    assert stored == flow_schema(), "Run scripts/make_reference.py."


def test_the_schema_takes_the_samples_and_refuses_a_wrong_setting():
    validator = jsonschema.Draft202012Validator(flow_schema())
    flow = json.loads(example("flow-format.md", "json"))
    for path in ROOT.glob("sample_flows/*.json"):
        validator.validate(json.loads(path.read_text(encoding="utf-8")))
    validator.validate(flow)
    flow["nodes"][2]["settings"]["repeats"] = "often"
    assert not validator.is_valid(flow)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (path or page.name)
        if not target.exists() or (heading and heading not in anchors(target)):
            broken.append(f"{path}#{heading}")
    assert not broken


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
