"""Flows past a limit are refused, and the largest allowed are planned, with memory and processor time capped."""

import json
import subprocess
import sys

import pytest

from proofboard.engine import limits
from tests.support.flows import cases, chain, graph, node, save

CAPPED_PLANNER = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1000 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
from proofboard.engine import UserError, load
for path in pathlib.Path(sys.argv[1]).glob("*.json"):
    try:
        print(json.dumps([path.stem, " ".join(load(path).problems()) or "runnable"]))
    except UserError as error:
        print(json.dumps([path.stem, str(error)]))
"""
DATA = cases("Hello")


def checks(number):
    return [node(f"E{n}", "extract", source="{{prompt}}", after="a") for n in range(number)]


def bot(models, **settings):
    return node("Bot", "chat_model", models=[f"mock/{n}" for n in range(models)], repeats=100, **settings)


def ladder(rungs):
    """Each rung doubles the paths, but not the rows."""
    wires = [f"E{n} > E{n + 2 - n % 2 + side}" for n in range(2 * rungs - 2) for side in (0, 1)]
    return graph([DATA, *checks(2 * rungs)], "Cases > E0", "Cases > E1", *wires)


FLOWS = {
    "large file": (chain(DATA) | {"description": "x" * limits.FLOW_FILE_BYTES}, "larger than"),
    "many nodes": (chain(DATA, *checks(limits.NODES_IN_FLOW)), "more than 1,000 nodes"),
    "fan-out": (chain(DATA, *(node(f"T{n}", "typos") for n in range(200))), "more than 50,000 cells"),
    "many models": (chain(DATA, bot(100_000)), "at most 50 items"),
    "wide fan-out": (chain(DATA, bot(50, more_system_prompts=list(map(str, range(50))))), "more than 50,000 cells"),
    "many rows": (chain(cases(*map(str, range(20_001))), bot(10)), "at most 20,000,000"),
    "many columns": (chain(DATA, *checks(limits.NODES_IN_FLOW - 1)), "at most 1,900"),
    "long chain": (chain(DATA, *checks(500)), "runnable"),
    "ladder": (ladder(200), "runnable"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")
def test_large_flows_are_refused_or_planned_within_the_caps(workspace, provider):
    for name, (flow, _) in FLOWS.items():
        save(workspace, flow, name)
    printed = subprocess.check_output([sys.executable, "-c", CAPPED_PLANNER, workspace.flows], text=True)
    said = dict(map(json.loads, printed.splitlines()))
    assert {name: said[name][:200] for name, (_, words) in FLOWS.items() if words not in said[name]} == {}
