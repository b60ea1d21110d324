"""Time Proofboard's engine beside a bare SDK loop and other tools, each as a whole process. Linux and macOS."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from benchmarks.engine import tools
from benchmarks.processes import Usage, measure


@dataclass(frozen=True)
class Scenario:
    cases: int
    server: str = ""
    at_once: int = 64
    api: str = "openai"
    beside: tuple[str, ...] = ("floor",)
    again: str = ""
    """The name of a second run on the same cache."""


EVERYONE = ("floor", *tools.PEERS)
SLOW = "--latency 0.2"
SCENARIOS = {
    "start": Scenario(1, beside=EVERYONE),
    "cold": Scenario(500, beside=EVERYONE, again="cached"),
    "slow": Scenario(200, SLOW, beside=EVERYONE),
    "uneven": Scenario(200, f"{SLOW} --jitter 1"),
    "defaults": Scenario(200, SLOW, at_once=0),
    "anthropic": Scenario(500, api="anthropic"),
    "app": Scenario(500, api="app"),
    "requests": Scenario(100, f"{SLOW} --per-minute 3000", 0, beside=()),
    "full-bucket": Scenario(100, f"{SLOW} --per-minute 600 --burst 600", 0, beside=()),
    "tokens": Scenario(100, f"{SLOW} --per-minute 800000 --burst 15000 --unit tokens", 0, beside=()),
    "no-headers": Scenario(100, f"{SLOW} --per-minute 3000 --no-headers", 0, beside=()),
    "memory": Scenario(5_000, beside=()),
    "memory-x10": Scenario(50_000, beside=()),
}


@dataclass(frozen=True)
class Timing:
    usage: Usage
    rows_lost: int
    server: dict[str, float]


@contextmanager
def provider(flags: str) -> Iterator[str]:
    command = [sys.executable, str(Path(__file__).with_name("provider.py")), *flags.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(iter(server.stdout or ())).strip()
        finally:
            server.kill()


def time_tool(tool: str, name: str, work: Path) -> Iterator[tuple[str, Timing]]:
    scenario = SCENARIOS[name]
    with provider(scenario.server) as url, tempfile.TemporaryDirectory() as folder:
        # A bare environment and an empty home: no real key, proxy or earlier cache reaches a tool.
        environment = tools.OFFLINE | {"PATH": os.environ["PATH"], "HOME": folder, "OPENAI_API_KEY": "mock"}
        environment |= {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_BASE": f"{url}/v1", "BENCH_SERVER": url}
        environment |= {"BENCH_CASES": str(scenario.cases), "BENCH_AT_ONCE": str(scenario.at_once)}
        environment |= {"BENCH_API": scenario.api}
        command = tools.prepare(tool, work, Path(folder), environment)
        for label in (name, scenario.again) if scenario.again and tool != "verdict" else (name,):
            usage = measure(command, Path(folder), environment)
            with build_opener(ProxyHandler({})).open(f"{url}/report") as response:
                seen = json.load(response)
            yield label, Timing(usage, 3 * scenario.cases - tools.rows_scored(tool, Path(folder), usage.output), seen)


def report(label: str, by_tool: dict[str, list[Timing]], *, rate_limited: bool) -> None:
    ours = statistics.median(timing.usage.seconds for timing in by_tool["proofboard"])
    for tool, timings in by_tool.items():
        middle = sorted(timings, key=lambda timing: timing.usage.seconds)[len(timings) // 2]
        usage, seen = middle.usage, middle.server
        line = f"{label:12}{tool:12}{usage.seconds:7.2f} s{usage.seconds / ours:7.2f}x{usage.megabytes:6} MB"
        line += f"{seen['calls']:8} calls{max(timing.rows_lost for timing in timings):4} rows lost"
        if rate_limited:
            line += (
                f"  {seen['span'] / seen['ideal']:.2f}x the ideal span, {seen['refused'] / seen['calls']:.1%} refused"
            )
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.engine", description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"left out, all of: {' '.join(SCENARIOS)}")
    parser.add_argument("--peers", nargs="*", choices=tools.PEERS, default=tools.PEERS, help="promptfoo needs Node 24")
    parser.add_argument("--work", type=Path, default=Path("build/peers"), help="where the peers are installed")
    parser.add_argument("--repeats", type=int, default=3, help="for Proofboard and the floor; the median is shown")
    arguments = parser.parse_args()
    if unknown := set(arguments.scenarios) - set(SCENARIOS):
        parser.error(f"there is no scenario {unknown.pop()}")
    work = arguments.work.absolute()
    for peer in arguments.peers:
        tools.install(peer, work)
    for name in arguments.scenarios or SCENARIOS:
        beside = SCENARIOS[name].beside
        turns = ["proofboard", "floor"] * arguments.repeats if beside else ["proofboard"]
        timings: dict[str, dict[str, list[Timing]]] = {}
        for tool in (*turns, *(peer for peer in arguments.peers if peer in beside)):
            for label, timing in time_tool(tool, name, work):
                timings.setdefault(label, {}).setdefault(tool, []).append(timing)
        for label, by_tool in timings.items():
            report(label, by_tool, rate_limited="--per-minute" in SCENARIOS[name].server)


main()
