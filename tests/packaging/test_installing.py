"""Proofboard as others get it: from a wheel or a git URL, outside the checkout, with no Node and no compiler."""

import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect
from uv import find_uv_bin

from tests.support.browser import PATIENCE_SECONDS, App, chromium

ROOT = Path(__file__).parents[2]
PACKAGES = ("engine", "ui", "pages", "sample_flows")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def uv(*arguments):
    return run(find_uv_bin(), *arguments, "--system-certs", "--no-python-downloads")


def python_3_13():
    """Else the Python that runs the tests."""
    in_pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser().glob("versions/3.13.*/bin/python")
    command = [find_uv_bin(), "python", "find", "--system", "3.13"]
    found = subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout.strip()
    return found or next(in_pyenv, sys.executable)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the work tree as it is now."""
    clone = tmp_path_factory.mktemp("clone")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0")
    for name in (name for name in listed if (ROOT / name).is_file()):
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    author = ("-c", "user.name=Tests", "-c", "user.email=tests@example.invalid", "-c", "commit.gpgsign=false")
    for step in (("init",), ("add", "."), (*author, "commit", "--no-verify", "-m", "Everything")):
        run("git", *step, cwd=clone)
    return clone


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    for litter in (
        "ui/canvas/node_modules/some/tool.py",
        "ui/canvas/node_modules/a.js",
        "ui/results/__pycache__/a.pyc",
    ):
        (clone / litter).parent.mkdir(parents=True, exist_ok=True)
        (clone / litter).touch()
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--wheel", "--out-dir", folder, clone)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def programs(request, clone, wheel, tmp_path_factory):
    """The folder of programs of a new environment. Every dependency must come ready-built."""
    environment = tmp_path_factory.mktemp("environment")
    python, source = (python_3_13(), wheel) if request.param == "wheel" else (sys.executable, f"git+{clone.as_uri()}")
    uv("venv", "--python", python, environment)
    ready_built = ("--only-binary", ":all:", "--no-binary", "proofboard") if request.param == "git" else ("--no-build",)
    uv("pip", "install", "--python", environment, *ready_built, f"proofboard @ {source}")
    return environment / ("Scripts" if os.name == "nt" else "bin")


def test_the_wheel_holds_the_product_and_nothing_else(clone, wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    tracked = run("git", "ls-files", "-z", *PACKAGES, cwd=clone).strip("\0").split("\0")
    product = [
        name for name in tracked if not name.startswith("ui/canvas/") or name.endswith(".py") or "/bundle/" in name
    ]
    assert packed == {f"proofboard/{name}" for name in product}


def test_the_sample_runs_on_the_built_in_model(programs, tmp_path):
    alone = {"cwd": tmp_path, "env": os.environ | {"PATH": str(programs)}}
    samples = Path(run(programs / "python", "-c", "import proofboard.sample_flows as s; print(*s.__path__)", **alone))
    assert samples.is_relative_to(programs.parent)
    options = ("--limit", 1, "--out", "results.csv", "--json")
    summary = json.loads(run(programs / "proofboard", "run", samples / "support_bot.json", *options, **alone))
    assert summary["status"] == "finished" and summary["calls"] >= summary["rows"] > 1
    with (tmp_path / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        [original] = [row for row in csv.DictReader(file) if row["variant"] == "original"]
    assert "SmolLM2" in original["target"] and original["Gives the fact.outcome"] == "pass"


@pytest.mark.parametrize("programs", ["wheel"], indirect=True)
def test_the_app_shows_its_samples_and_serves_the_canvas(programs, workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = App(workspace.home)
    with monkeypatch.context() as installed:
        installed.setattr(sys, "executable", str(programs / "python"))
        app.start()
    try:
        bundle = httpx2.get(f"{app.url}/canvas/canvas.js", trust_env=False)
        assert bundle.is_success and "javascript" in bundle.headers["content-type"]
        with chromium() as browser:
            page = browser.new_page()
            page.goto(app.url)
            expect(page.get_by_text("Support bot under pressure").first).to_be_visible(timeout=PATIENCE_SECONDS * 1000)
    finally:
        app.stop()
    assert not app.logged_failures()
