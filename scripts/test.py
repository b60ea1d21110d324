"""Installs what the tests need, then runs every check and the tests. With arguments, it runs only pytest, on them."""

import os
import shutil
import sys

from environment import ROOT, VENV, hand_over, prepare, program, succeeds

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
NOT_OURS = shutil.ignore_patterns("node_modules", "__pycache__", ".*")


def lint() -> bool:
    return succeeds(program("ruff"), "check", ".")


def formatting() -> bool:
    return succeeds(program("ruff"), "format", "--check", ".")


def types() -> bool:
    """mypy knows a package by its folder's name, so it reads a copy that is laid out as the installed one is."""
    copy = VENV / "types"
    packages = [f"proofboard/{name}" for name in ("engine", "ui", "pages", "sample_flows")]
    for place in (*packages, "scripts", "benchmarks"):
        shutil.rmtree(copy / place, ignore_errors=True)
        shutil.copytree(ROOT / place.removeprefix("proofboard/"), copy / place, ignore=NOT_OURS)
    settings = f"--config-file={ROOT / 'pyproject.toml'}"
    return succeeds(program("mypy"), settings, "proofboard", "scripts", "benchmarks", folder=copy)


def import_rules() -> bool:
    return succeeds(program("lint-imports"), "--no-cache", "--no-logo")


def canvas() -> bool:
    if npm := shutil.which("npm"):
        steps = (("ci", "--no-audit", "--no-fund", "--loglevel=error"), ("run", "check"))
        return all(succeeds(npm, *step, folder=ROOT / "ui" / "canvas") for step in steps)
    print("npm was not found. Only changes to the canvas's source need it, and CI.", file=sys.stderr)
    return os.environ.get("CI") != "true"


def install_browser() -> None:
    """The tests look for it in this order too."""
    if os.environ.get("PROOFBOARD_BROWSER") or any(map(shutil.which, BROWSERS)):
        return
    if succeeds(program("playwright"), "install", "--only-shell", "chromium"):
        return
    may_use_apt = sys.platform == "linux" and os.geteuid() == 0 and shutil.which("apt-get")
    if not (may_use_apt and succeeds("apt-get", "update") and succeeds("apt-get", "install", "-y", "chromium")):
        sys.exit("The tests need a browser. Install Chromium or Chrome, and set PROOFBOARD_BROWSER to its program.")


def main(arguments: "list[str]") -> None:
    prepare(for_tests=True)
    install_browser()
    failed = []
    for check in () if arguments else (lint, formatting, types, import_rules, canvas):
        name = check.__name__.replace("_", " ")
        print(f"\n== {name}", file=sys.stderr)
        if not check():
            failed.append(name)
    if failed:
        sys.exit(f"\nThese checks failed: {', '.join(failed)}.")
    os.chdir(ROOT)
    hand_over(program("python"), "-m", "pytest", "-n", "2", "--dist", "loadfile", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
