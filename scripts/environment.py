"""The project's own virtual environment, made with nothing but Python.

Old versions of Python must be able to import this file, so that they can be told that they are too old.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
_INSTALLED = VENV / "installed.txt"


def program(name: str) -> str:
    return str(PROGRAMS / (f"{name}.exe" if os.name == "nt" else name))


def succeeds(*command: str, folder: Path = ROOT) -> bool:
    """Its output goes to standard error, which leaves standard output to `proofboard run --json`."""
    return subprocess.call(command, cwd=folder, stdout=sys.stderr) == 0


def prepare(*, for_tests: bool) -> None:
    """Does nothing if all is installed, pyproject.toml is unchanged and the folder has not moved."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(
            f"Proofboard needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
            "Install a newer one from https://www.python.org/downloads/ and run this command with it."
        )
    place = hashlib.sha256(os.fsencode(ROOT)).hexdigest()
    version = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    installed = _INSTALLED.read_text().split() if _INSTALLED.exists() else []
    if not _runs() or (installed and place not in installed):
        venv.create(VENV, clear=True, symlinks=os.name != "nt")
        installed = []
    wanted = [place, version, *(["test"] if for_tests or "test" in installed else [])]
    if installed != wanted:
        _INSTALLED.write_text(place)
        _install(".[test]" if "test" in wanted else ".")
        _INSTALLED.write_text(" ".join(wanted))


def hand_over(*command: str) -> NoReturn:
    """Ends with the command's exit status. Ctrl-C reaches the command too, which decides when to stop."""
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def _runs() -> bool:
    """An environment breaks when the Python that made it is removed."""
    return bool(shutil.which(program("python"))) and succeeds(program("python"), "-S", "-c", "")


def _install(requirement: str) -> None:
    print(f"Installing Proofboard into {VENV}. The first time, this takes a minute or two.", file=sys.stderr)
    ensurepip = (program("python"), "-m", "ensurepip")
    if not shutil.which(program("pip3")) and subprocess.call(ensurepip, stdout=subprocess.DEVNULL) != 0:
        sys.exit("This Python comes without pip. On Debian or Ubuntu, first run: sudo apt install python3-venv")
    pip = (program("python"), "-m", "pip", "install", "--disable-pip-version-check")
    uv = (program("uv"), "pip", "install", "--python", program("python"), "--compile-bytecode", "--system-certs")
    # uv is several times quicker, but only pip follows a company's pip settings.
    has_uv = bool(shutil.which(program("uv"))) or succeeds(*pip, "--quiet", "uv>=0.14,<0.15")
    if not ((has_uv and succeeds(*uv, "--quiet", "-e", requirement)) or succeeds(*pip, "-e", requirement)):
        sys.exit("Proofboard could not be installed: see above. Check your internet connection, then try again.")
