"""Running the real `proofboard` command."""

import json
import subprocess
import sys
import time

COMMAND = [sys.executable, "-c", "from proofboard.ui.cli import main; main()"]


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes, **options)


def finished(process):
    out, err = process.communicate(timeout=120)
    assert "Traceback" not in err, err
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def proofboard(*arguments, **options):
    return finished(start(*arguments, **options))


def json_of(*arguments):
    done = proofboard(*arguments, "--json")
    assert done.stdout.count("\n") == 1, done.stderr
    return json.loads(done.stdout)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
