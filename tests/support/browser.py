"""The real app in a real browser: the fixtures `app` and `page`."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_SECONDS = 60  # Only a failing test waits this long.
LOOPBACK = ("127.0.0.1", "localhost")
WATCHED = (sys.executable, "-P", Path(__file__).with_name("watched_app.py"))


class App:
    """A server process on one workspace. It inherits the environment as it is when it starts."""

    def __init__(self, home, command=WATCHED):
        self.home, self._command = home, command
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        self._process = subprocess.Popen(
            [*self._command, "app", "--no-browser", "--port", str(self.port)],
            env={**os.environ, "PROOFBOARD_HOME": str(self.home)},
        )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                socket.create_connection(("127.0.0.1", self.port)).close()
                return
            except OSError:
                time.sleep(0.05)
        self.stop()
        raise RuntimeError("The app did not start.")

    def stop(self):
        self._process.kill()
        self._process.wait()

    def restart(self):
        self.stop()
        self.start()

    def logged_failures(self):
        log = self.home / "logs" / "app.log"
        return log.read_text(encoding="utf-8") if log.exists() else ""


def wait_until(page, holds):
    """For a condition outside the page. Waiting through the page keeps its routes served."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline, "It never happened."
        page.wait_for_timeout(30)


@contextmanager
def chromium():
    """From PROOFBOARD_BROWSER, else from PATH, else Playwright's own. It can resolve no outside name."""
    installed = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    path = os.environ.get("PROOFBOARD_BROWSER") or next(filter(None, installed), None)
    rules = ", ".join(["MAP * ~NOTFOUND", *(f"EXCLUDE {host}" for host in LOOPBACK)])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=[f"--host-resolver-rules={rules}", "--no-proxy-server"]
        )
        yield browser
        browser.close()


# Not for the whole session: while Playwright is open, its event loop keeps other tests from calling asyncio.run.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def app(workspace):
    app = App(workspace.home)
    app.start()
    yield app
    app.stop()


@pytest.fixture
def page(browser, app):
    """A 1366x768 tab, in which `page.goto("/build?flow=x")` opens the app.

    The test fails if a tab or the server asked for anything outside this machine, or on an unexpected exception.
    """
    context = browser.new_context(base_url=app.url, viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    requested = []
    context.on("request", lambda request: requested.append(urlsplit(request.url)))
    yield context.new_page()
    tracebacks = [text for tab in context.pages for text in tab.get_by_test_id("stException").all_inner_texts()]
    context.close()
    assert not [url.geturl() for url in requested if url.scheme.startswith("http") and url.hostname not in LOOPBACK]
    assert not tracebacks
    assert not app.logged_failures(), app.logged_failures()
