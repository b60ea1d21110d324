import json

import pytest
from playwright.sync_api import expect

from proofboard.engine.flow.file import load_flow
from tests.support.canvas import Canvas, middle

CASES = {"id": "cases", "type": "dataset", "settings": {"rows": [{"prompt": "a", "expected": "b"}, {"prompt": "c"}]}}
BOT = {"id": "bot", "type": "chat_model"}
CHECK = {"id": "check", "type": "equals"}


@pytest.fixture
def path(workspace):
    return workspace.flows / "flow.json"


def open_flow(page, path, nodes, wires=()):
    path.write_text(json.dumps({"nodes": nodes, "edges": [{"from": a, "to": b} for a, b in wires]}))
    return Canvas(page).open(path.stem)


def saved_wires(canvas, path):
    canvas.wait_until_saved()
    flow = load_flow(path)
    return {(flow.node(edge.source).name, flow.node(edge.target).name) for edge in flow.edges}


def test_nodes_are_added_by_dragging_and_searching_and_wired_in(page, path):
    canvas = open_flow(page, path, [CASES])
    x, y = middle(canvas.node("Dataset"))
    corner = canvas.stage.bounding_box()
    canvas.drop("Chat model", x - corner["x"] + 270, y - corner["y"])
    expect(canvas.wire("Dataset", "Chat model")).to_have_text("2 rows")
    expect(canvas.panel).to_be_visible()

    page.keyboard.press("Escape")
    expect(canvas.panel).to_have_count(0)
    x, y = middle(canvas.wire("Dataset", "Chat model").locator("text"))
    canvas.drop("Typos", x - corner["x"], y - corner["y"] + 10)
    expect(canvas.wire("Typos", "Chat model")).to_have_text("4 rows")

    page.keyboard.press("p")
    expect(canvas.entry("Typos")).to_be_hidden()
    page.keyboard.press("/")
    page.keyboard.type("equal\n")
    expect(canvas.node("Equals")).to_contain_text("Passes when")
    expect(canvas.node("Equals").locator("mark")).to_have_text("expected")
    expect(canvas.node("Equals")).to_be_in_viewport(ratio=0.99)
    assert saved_wires(canvas, path) == {("Dataset", "Typos"), ("Typos", "Chat model"), ("Chat model", "Equals")}
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")


def test_wires_are_drawn_refused_and_removed(page, path):
    row = [node | {"position": [300 * place, 0]} for place, node in enumerate([CASES, BOT, CHECK])]
    canvas = open_flow(page, path, row, [("cases", "bot")])
    expect(canvas.node("Equals")).to_contain_text("No wire leads into it")
    canvas.draw_wire("Chat model", "Equals")
    expect(canvas.node("Equals")).not_to_contain_text("No wire leads into it")

    canvas.draw_wire("Equals", "Chat model")
    expect(canvas.stage.get_by_role("alert")).to_contain_text("would make a loop")
    expect(canvas.wires).to_have_count(2)

    x, y = middle(canvas.wire("Dataset", "Chat model").locator("text"))
    page.mouse.click(x, y + 10)
    page.get_by_role("button", name="Remove this wire").click()
    assert saved_wires(canvas, path) == {("Chat model", "Equals")}


def test_the_keyboard_copies_deletes_undoes_and_writes_notes(page, path):
    canvas = open_flow(page, path, [CASES, BOT, CHECK], [("cases", "bot"), ("bot", "check")])
    canvas.select("Chat model")
    canvas.select("Equals", modifiers=["Shift"])
    page.keyboard.press("Control+c")
    page.keyboard.press("Control+v")
    expect(canvas.wire("Chat model 2", "Equals 2")).to_be_attached()
    page.keyboard.press("Delete")
    expect(canvas.nodes).to_have_count(3)
    page.keyboard.press("Control+z")
    expect(canvas.nodes).to_have_count(5)
    page.keyboard.press("Control+Shift+z")
    expect(canvas.nodes).to_have_count(3)

    canvas.select("Equals")
    page.keyboard.press("Control+d")
    expect(canvas.wire("Chat model", "Equals 2")).to_be_attached()
    page.keyboard.press("t")
    page.keyboard.press("n")
    expect(page.get_by_label("Note text")).to_be_focused()
    page.keyboard.type("c and <b>t</b>")
    page.reload()
    expect(page.get_by_label("Note text")).to_have_value("c and <b>t</b>")
    canvas.wait_until_saved()
    assert [node.position for node in load_flow(path).nodes[2:]] == [(496, -115), (496, 115)]


def test_parts_that_are_no_longer_valid_are_kept_and_flagged(page, path):
    odd = {"id": "odd", "type": "no_such_type", "name": "<img src=x>"}
    canvas = open_flow(page, path, [CASES, odd], [("cases", "odd"), ("odd", "gone")])
    expect(canvas.node("<img src=x>")).to_contain_text("Unknown type")
    expect(canvas.wires.locator("[data-broken=true]")).to_have_count(1)
    canvas.select("<img src=x>")
    expect(canvas.panel).to_contain_text("no node of the type")
    canvas.select("gone")
    page.keyboard.press("Delete")
    assert saved_wires(canvas, path) == {("Dataset", "<img src=x>")}
