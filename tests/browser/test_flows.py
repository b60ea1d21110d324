import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations

import pytest
from playwright.sync_api import expect

from proofboard.engine.flow.file import load_flow
from proofboard.engine.flow.library import list_flows, samples
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.local.catalog import CHAT, CHAT_MODELS
from proofboard.engine.runs.store import open_run, run_ids
from proofboard.engine.stored import write_atomically
from proofboard.engine.workspace import Workspace
from tests.analysis.runs import numbered, right
from tests.support.canvas import Canvas, button
from tests.support.flows import cases, chain, node, run_flow, save


def open_first_sample(page):
    page.goto("/")
    page.get_by_role("button", name="Start here").click()
    Canvas(page).wait_until_saved()


def choose(page, flow, action):
    page.locator(f".st-key-flow-line-{flow}").get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name=action).click()


def test_three_clicks_from_the_first_page_give_real_results_with_no_key(page, workspace):
    open_first_sample(page)
    [copy] = workspace.flows.glob("*.json")
    copy.write_text(copy.read_text().replace("360M", "135M"))  # The smaller model keeps the test quick.
    button(page, "Run").click()
    page.get_by_role("button", name="See results").click(timeout=600_000)
    expect(page.get_by_text("Gives the fact").first).to_be_visible()
    with open_run(workspace, "latest") as run:
        page.wait_for_url(f"**/results?run={run.id}*")
        progress = run.progress
    assert (progress.status, progress.errors, progress.reused) == ("finished", 0, 0)
    assert progress.nodes["fact"].passed > 0


@pytest.fixture
def slow_hub(monkeypatch, tmp_path):
    """Stands in for the model's publisher, and stalls once it has sent 2% of the weights."""
    over = threading.Event()

    class Files(BaseHTTPRequestHandler):
        def do_GET(self):
            size = CHAT[CHAT_MODELS[0]].weights_bytes if "safetensors" in self.path else 2
            self.send_response(404 if over.is_set() else 200)
            self.send_header("Content-Length", str(size))
            self.end_headers()
            self.wfile.write(bytes(max(2, size // 40)))
            over.wait(None if size > 2 else 0)

    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("PROOFBOARD_MODELS", str(tmp_path / "models"))
        yield over
        over.set()
        server.shutdown()


def test_the_download_of_the_built_in_model_has_a_progress_bar(slow_hub, page):
    open_first_sample(page)
    button(page, "Run").click()
    bar = page.locator(".st-key-run-progress")
    expect(bar).to_contain_text("Downloading SmolLM2-360M-Instruct (724 MB, only once) · 2%")
    expect(bar.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "2")
    slow_hub.set()
    expect(page.get_by_text("could not be downloaded")).to_be_visible()


def test_every_sample_opens_and_runs_and_no_node_covers_another(page, workspace, provider):
    page.goto("/")
    for sample in samples():
        page.locator(f".st-key-sample-{sample.path.stem}").get_by_role("button").click()
        if not sample.keyless:
            button(page, "Open the flow").click()
        canvas = Canvas(page)
        expect(canvas.nodes).to_have_count(len(sample.flow.nodes))
        copy = list_flows(workspace)[0].path
        write_atomically(copy, copy.read_bytes().replace(b"local/", b"mock/"))
        button(page, "Run").click()
        expect(page.locator(".st-key-run-bar")).to_contain_text("rows in")
        expect(canvas.nodes.last.locator("footer")).to_be_visible()
        with open_run(workspace, "latest") as run:
            assert (run.about.flow_name, run.progress.status, run.progress.errors) == (sample.flow.name, "finished", 0)
        boxes = [item.bounding_box() for item in canvas.stage.locator(".react-flow__node").all()]
        assert not [pair for pair in combinations(boxes, 2) if overlap(*pair)], sample.flow.name
        page.get_by_test_id("stHeader").get_by_role("link", name="Flows").click()


def overlap(one, other):
    sides = (("x", "width"), ("y", "height"))
    return all(one[at] < other[at] + other[size] and other[at] < one[at] + one[size] for at, size in sides)


def test_a_flow_is_renamed_copied_deleted_restored_and_handed_over(page, workspace, provider, tmp_path):
    (workspace.data / "cases.csv").write_text("question\nWhere is it?\n")
    bot = node("Bot", "chat_model", models=["theirs/model"])
    path = save(workspace, chain(node("Cases", "dataset", file="cases.csv"), bot))
    page.goto("/")
    choose(page, "flow", "Rename")
    page.get_by_role("textbox", name="Name").fill("$8 or $6 *now*")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="$8 or $6 *now*")).to_be_visible()
    choose(page, "flow", "Duplicate")
    expect(page.get_by_role("link", name="$8 or $6 *now* (copy)")).to_be_visible()
    choose(page, "flow", "Delete")
    expect(page.get_by_text("was deleted")).to_be_visible()
    assert not path.exists()
    page.get_by_role("button", name="Undo").click()

    choose(page, "flow", "Download")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download 8-or-6-now.json").click()
    download.value.save_as(sent := tmp_path / "sent.json")
    page.get_by_role("tab", name="Mermaid text").click()
    expect(page.get_by_role("dialog")).to_contain_text("n1 --> n2")
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Upload a flow").click()
    chooser = page.get_by_role("dialog").locator("input[type=file]")
    chooser.set_input_files({"name": "notes.json", "mimeType": "application/json", "buffer": b"[]"})
    expect(page.get_by_role("dialog")).to_contain_text("notes.json is not a flow")
    chooser.set_input_files(sent)
    page.get_by_role("combobox", name="In place of").click()
    page.get_by_role("option", name="mock/large").click()
    page.get_by_role("button", name="Open the flow").click()
    page.wait_for_url("**/build?flow=8-or-6-now-2")
    received = load_flow(workspace.flows / "8-or-6-now-2.json")
    assert [spec.settings for spec in received.nodes] == [
        {"rows": [{"question": "Where is it?"}]},
        {"models": ["mock/large"]},
    ]


def test_a_described_test_is_drafted_and_opened_but_not_run(page, workspace, provider):
    draft = json.dumps(chain(cases("Hi"), node("Drafted bot", "chat_model")))
    provider.script = ["No.", "No.", "No.", draft]
    page.goto("/")
    page.get_by_role("button", name="Describe what you want to test").click()
    page.get_by_role("textbox", name="What do you want to find out?").fill("Does my bot greet people?")
    page.get_by_role("button", name="Draft the flow").click()
    expect(page.get_by_role("dialog")).to_contain_text("did not write a flow")
    page.get_by_role("button", name="Draft the flow").click()
    expect(Canvas(page).node("Drafted bot")).to_be_visible()
    assert provider.requests[-1]["messages"][1]["content"] == "Does my bot greet people?"
    assert (len(provider.requests), run_ids(workspace)) == (4, [])


def test_a_downloaded_flow_asks_its_chatbot_where_only_the_address_is_known(page, workspace, provider, tmp_path):
    app = Connection("shop", "app", provider.app_url, body='{"message": "{{prompt}}"}', answer_path="reply.text")
    Connections(workspace).save(app)
    provider.reply = lambda body: "yes"
    save(workspace, chain(cases(*numbered(1)), node("Shop", "http_app", connection="shop"), right()))
    page.goto("/")
    choose(page, "flow", "Download")
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()

    Connections(elsewhere := Workspace(tmp_path / "ci")).save(Connection("shop", "app", provider.app_url))
    run = run_flow(elsewhere, json.loads(download.value.path().read_bytes()))
    assert run.summary()["evaluators"]["Right"]["passed"] == 1
