"""Each way in which an edit could be lost."""

import asyncio
import threading

import pytest
from playwright.sync_api import expect

from proofboard.engine.flow.file import load_flow
from tests.support.browser import wait_until
from tests.support.canvas import Canvas
from tests.support.flows import cases, chain, node, save


@pytest.fixture
def path(workspace, provider):
    rows = cases(*({"prompt": prompt, "expected": "yes"} for prompt in "abcd"), name="Dataset")
    return save(workspace, chain(rows, node("Chat model", "chat_model", models=["mock/bot"]), node("Equals", "equals")))


class Line:
    """The connection between a tab and the server, which can lose messages in either direction, and be cut."""

    def __init__(self, page):
        self.loses = None
        page.route_web_socket("**/_stcore/stream", self._join)

    def _join(self, tab):
        self._tab, server = tab, tab.connect_to_server()
        tab.on_message(lambda message: self.loses == "edits" or server.send(message))
        server.on_message(lambda message: self.loses == "answers" or tab.send(message))

    def cut_and_mend(self):
        self._tab.close()
        self.loses = None


def names(path):
    return [spec.name for spec in load_flow(path).nodes]


def add_two_and_undo_one(canvas):
    """Lost, these edits leave no new node. Applied twice, they leave none either."""
    canvas.entry("Typos").click()
    canvas.entry("Contains").click()
    canvas.page.keyboard.press("Control+z")


def assert_one_was_added(canvas, path):
    expect(canvas.node("Typos")).to_be_attached()
    canvas.wait_until_saved()
    assert names(path) == ["Dataset", "Chat model", "Equals", "Typos"]
    expect(canvas.nodes).to_have_count(4)


def test_quick_edits_during_live_progress(path, page, provider):
    may_finish = threading.Event()

    async def reply(body):
        while body is not provider.requests[0] and not may_finish.is_set():
            await asyncio.sleep(0.02)
        return "yes"

    provider.reply = reply
    canvas = Canvas(page).open("flow")
    page.get_by_role("button", name="Run").first.click()
    expect(canvas.node("Chat model")).to_contain_text("1 of 4")
    for _ in range(20):
        canvas.entry("Contains").click()
    expect(canvas.nodes).to_have_count(23)
    may_finish.set()
    expect(canvas.node("Equals")).to_contain_text("4 passed")
    assert len(set(names(path))) == 23
    assert len(provider.requests) == 4

    expect(canvas.node("Equals")).not_to_contain_text("Out of date")
    canvas.entry("Typos").click()
    expect(canvas.node("Equals")).to_contain_text("Out of date")


@pytest.mark.parametrize("lost", ["edits", "answers"])
def test_a_dropped_connection(path, page, lost):
    line = Line(page)
    canvas = Canvas(page).open("flow")
    line.loses = lost
    add_two_and_undo_one(canvas)
    expect(canvas.stage.get_by_role("status")).to_contain_text("Your edits are kept")
    line.cut_and_mend()
    assert_one_was_added(canvas, path)

    canvas.select("Chat model")
    expect(box := canvas.panel.get_by_role("textbox", name="System prompt", exact=True)).to_be_visible()
    line.loses = lost
    box.fill("Typed into the void")
    box.blur()
    line.cut_and_mend()
    wait_until(page, lambda: "Typed into the void" in path.read_text())


def test_a_reload_before_the_edits_arrive(path, page):
    line = Line(page)
    canvas = Canvas(page).open("flow")
    line.loses = "edits"
    add_two_and_undo_one(canvas)
    page.goto("about:blank")
    assert "Typos" not in names(path)
    line.loses = None
    assert_one_was_added(canvas.open("flow"), path)


def test_a_server_restart(path, page, app):
    canvas = Canvas(page).open("flow")
    canvas.drag(canvas.node("Dataset").locator("header"), (0, 120))
    canvas.wait_until_saved()
    app.stop()
    add_two_and_undo_one(canvas)
    app.start()
    assert_one_was_added(canvas, path)
    assert load_flow(path).node("Dataset").position[1] > 50


def test_a_second_tab(path, page):
    line = Line(page)
    first, second = Canvas(page).open("flow"), Canvas(page.context.new_page()).open("flow")
    line.loses = "answers"  # The first tab goes on editing a flow that is no longer the saved one.
    second.entry("Contains").click()
    second.wait_until_saved()
    first.entry("Typos").click()
    line.cut_and_mend()
    for tab in (first, second):
        expect(tab.wire("Typos", "Chat model")).to_be_attached()
        expect(tab.wire("Chat model", "Contains")).to_be_attached()
    assert names(path)[3:] == ["Contains", "Typos"]


def test_text_typed_in_the_settings_just_before_clicking_another_node(path, page):
    canvas = Canvas(page).open("flow")
    for text in ("Be brief.", "Be kind.", "Be right."):
        canvas.select("Chat model")
        canvas.panel.get_by_role("textbox", name="System prompt").first.fill(text)
        canvas.select("Dataset")
        expect(canvas.panel).not_to_contain_text("System prompt")
        assert text in path.read_text()
