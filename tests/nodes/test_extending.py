"""The manual's own node works once installed, and the reference is current."""

import json
import os
import re
import runpy
import tomllib
from pathlib import Path

import pytest

from proofboard.engine.nodes.base import Step
from proofboard.engine.nodes.registry import node_type, node_types, register
from tests.nodes.scoring import answered
from tests.support.command import proofboard
from tests.support.flows import chain, node, save

ROOT = Path(__file__).parents[2]


@pytest.fixture
def installed(tmp_path):
    """An environment with the manual's package laid out as pip leaves it, and beside it one that is broken."""
    page = (ROOT / "docs/writing-a-node.md").read_text(encoding="utf-8")
    module, project = (re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1] for language in ("python", "toml"))
    site = tmp_path / "site"
    (about := site / "no_shouting-1.0.dist-info").mkdir(parents=True)
    (site / "no_shouting.py").write_text(module, encoding="utf-8")
    [(group, entries)] = tomllib.loads(project)["project"]["entry-points"].items()
    lines = [f"[{group}]", "broken = not_there", *(f"{name} = {value}" for name, value in entries.items())]
    (about / "entry_points.txt").write_text("\n".join(lines), encoding="utf-8")
    (about / "METADATA").write_text("Name: no-shouting\nVersion: 1.0\n", encoding="utf-8")
    return os.environ | {"PYTHONPATH": str(site)}


def test_the_manuals_node_is_listed_and_runs(workspace, installed):
    listing = proofboard("nodes", env=installed)
    assert "few words in capitals" in listing.stdout and "not_there" in listing.stderr

    flow = save(workspace, chain(answered("I am OK", "GO AWAY", "NO, NO, NO"), node("Calm", "no_shouting", most=2)))
    counts = json.loads(proofboard("run", flow, "--json", env=installed).stdout)["evaluators"]["Calm"]
    assert (counts["passed"], counts["failed"]) == (2, 1)


def test_a_package_cannot_take_a_built_in_name():
    equals = node_type("equals")
    with pytest.raises(ValueError, match="is taken"):
        register(type("Mine", (Step,), {"type_name": "equals", "title": "Mine", "__module__": "mine"}))
    assert node_type("equals") is equals


@pytest.mark.parametrize("type_name", node_types())
def test_a_node_just_dropped_is_whole_and_lives_in_the_file_of_its_name(type_name):
    node_class = node_type(type_name)
    assert node_class.__module__.endswith(f".{node_class.group}s.{type_name}")
    assert node_class.help().partition("\n")[0].endswith(".")
    assert isinstance(node_class().summary(), str)
    assert node_class.group != "evaluator" or node_class().pass_rule()


def test_the_reference_is_current():
    reference = runpy.run_path(str(ROOT / "scripts/make_reference.py"))["reference"]()
    assert (ROOT / "docs/nodes.md").read_text(encoding="utf-8") == reference, "Run scripts/make_reference.py."
