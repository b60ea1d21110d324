"""Time what needs no model, on a small and a large file, from the command line and from Python. Linux and macOS.

Each time is also given as a ratio to a floor: a process that reads the same file with Python's csv module and writes it
out again.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.large_run import write_cases
from benchmarks.processes import measure
from proofboard.engine.workspace import Workspace
from tests.support.flows import chain, node, save

COMMAND = Path(sys.executable).with_name("proofboard")
FLOOR = "import csv; csv.writer(open('copy.csv', 'w')).writerows(csv.reader(open('cases.csv')))"
API = "from proofboard.engine import load, open_results; "
CELLS_FOR_A_CASE = {"run": 3, "run, defaults": 5}
STEPS = {
    "help": ("--help", ""),
    "import": ("check before.json", "load('before.json').problems()"),
    "run": ("run before.json --name before", "load('after.json').run()"),
    "export csv": ("export before --out rows.csv", "open_results().export('rows.csv')"),
    "export xlsx": ("export before --out rows.xlsx", ""),
    "export html": ("export before --out report.html", ""),
    "compare": ("compare before latest", "open_results('before').compare(open_results())"),
    "frame": ("", "open_results().frame()"),
    "run, defaults": ("run defaults.json", "load('defaults.json').run()"),
}


def write_flows(workspace: Workspace, cases: int) -> None:
    """Typos, then two checks of the question. Without the original, each case is one row."""
    write_cases(workspace.flows / "cases.csv", cases)
    only_mistyped = {"count": 2, "keep_original": False}
    for name, typos in {"before": only_mistyped, "after": only_mistyped | {"seed": 1}, "defaults": {}}.items():
        flow = chain(
            node("Cases", "dataset", file="cases.csv", prompt_column="question", expected_column="topic"),
            node("Typos", "typos", **typos),
            node("Topic kept", "contains", value="{{prompt}}"),
            node("Unchanged", "equals", value="{{prompt}}", expected="{{question}}"),
        )
        save(workspace, flow, name)


def time_steps(cases: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        workspace, environment = Workspace(Path(home)), {**os.environ, "PROOFBOARD_HOME": home}
        write_flows(workspace, cases)
        floor = measure([sys.executable, "-c", FLOOR], workspace.flows, environment).seconds
        print(f"{cases:,} cases; the floor takes {floor:.2f} s")
        for step, (arguments, code) in STEPS.items():
            ways: dict[str, list[str | Path]] = {"command line": [COMMAND, *arguments.split()]} if arguments else {}
            ways |= {"Python": [sys.executable, "-c", API + code]} if code else {}
            for way, command in ways.items():
                usage = measure(command, workspace.flows, environment)
                line = f"  {step:15}{way:13}{usage.seconds:7.2f} s{usage.seconds / floor:7.1f}x{usage.megabytes:6} MB"
                cells = CELLS_FOR_A_CASE.get(step, 0) * cases
                pace = f"{cells / usage.seconds:9,.0f} cells a second" if cells else ""
                print(line + pace, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=__doc__)
    parser.add_argument("cases", type=int, nargs="*", default=[200, 100_000])
    for number in parser.parse_args().cases:
        time_steps(number)
