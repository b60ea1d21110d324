"""The web server: on this machine only, and silent towards everyone else."""

import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.ui import theme
from proofboard.ui.canvas.bundled import BUNDLE
from proofboard.ui.failures import show_failure
from proofboard.ui.guard import LocalOnly

_UI = Path(__file__).parent
_ADDRESS = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)
_OPTIONS = {
    "server.address": _ADDRESS,
    "server.baseUrlPath": "",
    "server.headless": True,  # Also means no e-mail prompt.
    "server.fileWatcherType": "none",
    "server.enableAgentApi": False,
    "server.maxUploadSize": limits.DATA_FILE_BYTES // limits.MB,
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "minimal",
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.disableDataExport": True,  # A table's own CSV download does not escape formulas.
    "global.developmentMode": False,
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,  # A full collection after every click delays the next one.
    **theme.OPTIONS,
}


def serve(port: int | None, open_browser: bool) -> None:
    """Serve the app until the process is interrupted. Without a port, the first free one from 8501 is taken."""
    port = _free_port(port)
    url = f"http://{_ADDRESS}:{port}"

    @asynccontextmanager
    async def announce(_: st.App) -> AsyncIterator[None]:
        print(f"Proofboard is at {url} (Ctrl-C stops it; runs go on)", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        yield

    app = st.App(
        _UI / "app.py",
        lifespan=announce,
        routes=[Mount("/canvas", StaticFiles(directory=BUNDLE))],
        middleware=[Middleware(LocalOnly)],
        on_script_error=show_failure,
    )
    app.run(config={**_OPTIONS, "server.port": port})


def _free_port(wanted: int | None) -> int:
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        try:
            with socket.create_server((_ADDRESS, port)) as probe:
                return int(probe.getsockname()[1])
        except (OSError, OverflowError):
            continue
    raise UserError(f"Port {wanted or _USUAL_PORTS[0]} is not available. Choose another: proofboard app --port N")
