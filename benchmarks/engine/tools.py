"""Installing each tool, starting it on the workload, and counting the rows that it scored."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

SCRIPTS = Path(__file__).with_name("peers")
PYTHON_PEERS = {"artkit": ["artkit==1.0.8", "openai"], "inspect": ["inspect-ai", "openai"], "verdict": ["verdict"]}
PEERS = ["promptfoo", *PYTHON_PEERS]
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "HF_HUB_OFFLINE": "1",
    "VERDICT_NO_LOG": "1",
    "PROMPTFOO_FAILED_TEST_EXIT_CODE": "0",
    "PROMPTFOO_ASSERTIONS_MAX_CONCURRENCY": "1",
    **{f"PROMPTFOO_DISABLE_{n}": "1" for n in ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "DEBUG_LOG")},
}


def install(peer: str, work: Path) -> None:
    if peer == "promptfoo" and not (work / "promptfoo").exists():
        # No install scripts: some optional dependencies would fetch browsers.
        subprocess.run(["npm", "install", "--prefix", work / "promptfoo", "--ignore-scripts", "promptfoo"], check=True)
    elif peer in PYTHON_PEERS and not (work / f"venv-{peer}").exists():
        subprocess.run([sys.executable, "-m", "venv", work / f"venv-{peer}"], check=True)
        subprocess.run([work / f"venv-{peer}/bin/pip", "install", "--quiet", *PYTHON_PEERS[peer]], check=True)


def prepare(tool: str, work: Path, folder: Path, environment: dict[str, str]) -> list[str | Path]:
    """Does what is not timed, and gives the command that is."""
    script = SCRIPTS / f"with_{tool}.py"
    if tool == "floor":
        return [sys.executable, script]
    if tool in PYTHON_PEERS:
        return [work / f"venv-{tool}/bin/python", script]
    subprocess.run([sys.executable, script], cwd=folder, env=environment, check=True)
    if tool == "proofboard":
        return [Path(sys.executable).with_name("proofboard"), "run", "flow.json", "--json"]
    at_once = ["-j", environment["BENCH_AT_ONCE"]] if environment["BENCH_AT_ONCE"] != "0" else []
    promptfoo = work / "promptfoo/node_modules/.bin/promptfoo"
    quiet = ["--no-table", "--no-progress-bar", "--no-share"]
    return ["node", "--import", "./loopback.mjs", promptfoo, "eval", "-c", "config.json", *quiet, *at_once]


def rows_scored(tool: str, folder: Path, output: str) -> int:
    if tool == "proofboard":
        judge = json.loads(output)["evaluators"]["Judge"]
        return int(judge["passed"] + judge["failed"])
    if tool != "promptfoo":
        return int((folder / "rows.txt").read_text())
    with closing(sqlite3.connect(folder / ".promptfoo/promptfoo.db")) as db:
        latest = "SELECT id FROM evals ORDER BY created_at DESC LIMIT 1"
        graded = db.execute(f"SELECT grading_result FROM eval_results WHERE eval_id = ({latest})").fetchall()
    verdicts = [(json.loads(text or "null") or {}).get("componentResults", []) for (text,) in graded]
    return sum(len(both) == 2 and all(one["reason"].startswith("verdict") for one in both) for both in verdicts)
