import http.client
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from proofboard.engine.errors import UserError
from proofboard.ui.server import serve

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def status(app, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", app.port)
    try:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_only_the_apps_own_pages_are_answered(app):
    assert status(app, "/") == status(app, "/", Host=f"localhost:{app.port}") == 200
    assert status(app, "/_stcore/stream", Origin=app.url, **WEBSOCKET) == 101
    for foreign in ({"Host": "localhost.other.test"}, {"Origin": "http://other.test"}, {"Origin": "http://localhost"}):
        assert status(app, "/", **foreign) == 403
        assert status(app, "/_stcore/stream", **foreign, **WEBSOCKET) == 403
    if sys.platform == "linux":  # It has further loopback addresses, which a server on every address would hold too.
        socket.create_server(("127.0.0.2", app.port)).close()


def test_a_port_in_use_is_refused_with_a_remedy():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="--port"):
        serve(taken.getsockname()[1], open_browser=False)


def test_a_page_can_fetch_nothing_from_another_server(page):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto("/")
        page.evaluate(
            """url => Promise.allSettled([fetch(url), Object.assign(new Image(), {src: url}).decode()])""",
            f"http://127.0.0.1:{other.server_port}/image.png",
        )
        other.shutdown()
    assert not asked


def test_the_navigation_reaches_every_page_and_returns_to_the_last_flow(page, workspace):
    (workspace.flows / "mine.json").write_text('{"name": "Mine", "nodes": []}')
    page.goto("/build")
    expect(page.get_by_label("Flow name")).to_have_value("Mine")
    (workspace.flows / "newer.json").write_text('{"name": "Newer", "nodes": []}')
    for name in ("Flows", "Results", "Compare", "Review", "Connections", "Storage"):
        page.get_by_test_id("stHeader").get_by_role("link", name=name).click()
        expect(page).to_have_title(f"{name} · Proofboard")
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_text("Deploy")).to_have_count(0)
    page.get_by_test_id("stHeader").get_by_role("link", name="Build").click()
    expect(page.get_by_label("Flow name")).to_have_value("Mine")
    assert page.url.endswith("/build?flow=mine")


def test_a_message_shows_the_users_text_as_typed(page, workspace):
    typed = "$8, $6 <b>x</b> ![i](http://a.test/i) :smile: :red[a] *b* `c` a -> b -- www.a.test a@b.test &amp;"
    (workspace.flows / "twice.json").write_text(f'{{"nodes": [], "{typed}": 1, "{typed}": 2}}')
    page.goto("/build?flow=twice")
    message = page.get_by_test_id("stAlert").get_by_test_id("stMarkdownContainer")
    expect(message).to_contain_text("is given twice")
    assert typed in message.inner_text().replace("\N{WORD JOINER}", "")
    expect(message.locator("a, img, em, code")).to_have_count(0)


def test_an_unexpected_failure_goes_to_the_log_and_not_to_the_screen(workspace):
    def script():
        from proofboard.ui.failures import show_failure

        show_failure(KeyError("inner detail"))

    [shown] = AppTest.from_function(script, default_timeout=60).run().error
    assert "Reload the page" in shown.value
    assert "inner detail" not in shown.value
    assert "inner detail" in (workspace.home / "logs" / "app.log").read_text()
