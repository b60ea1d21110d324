"""scripts/start.py, on a stand-in project that is quick to install."""

import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = """
[project]
name = "proofboard"
version = "1"
scripts = { proofboard = "echo:main" }

[tool.setuptools]
py-modules = ["echo"]
"""
ECHO = """
import sys
from importlib.metadata import version

def main():
    print(version("proofboard"), sys.argv[1:])
    return 3
"""


def start(project):
    command = [sys.executable, project / "scripts" / "start.py", "run", "my flow.json"]
    done = subprocess.run(command, cwd=project.parent, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 3, done.stderr
    return done.stdout.strip(), "Installing Proofboard" in done.stderr


def test_it_installs_only_when_something_changed_and_passes_everything_on(tmp_path):
    project = tmp_path / "my project"
    shutil.copytree(Path(__file__).parents[2] / "scripts", project / "scripts")
    (project / "pyproject.toml").write_text(PROJECT)
    (project / "echo.py").write_text(ECHO)
    assert start(project) == ("1 ['run', 'my flow.json']", True)
    assert start(project) == ("1 ['run', 'my flow.json']", False)

    (project / "pyproject.toml").write_text(PROJECT.replace('"1"', '"2"'))
    assert start(project) == ("2 ['run', 'my flow.json']", True)

    assert start(project.rename(tmp_path / "moved")) == ("2 ['run', 'my flow.json']", True)
