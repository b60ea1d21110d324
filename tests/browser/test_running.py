import asyncio
import subprocess
import sys
import threading

import pytest
from playwright.sync_api import expect

from proofboard.engine.models.cache import clear_cache
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.runs.store import open_run, run_ids
from tests.support.browser import wait_until
from tests.support.canvas import Canvas, button
from tests.support.flows import cases, chain, node, save
from tests.support.provider import error, prompt_of

BOT = node("Bot", "chat_model", models=["mock/small"], attempts=1)
CHECK = node("Check", "contains", expected="parcel")


def parcels(count):
    return cases(*(f"Where is parcel {number}?" for number in range(count)))


@pytest.fixture
def rest(provider):
    """The provider echoes five prompts, and holds back the rest until this is set."""
    released = threading.Event()

    async def reply(body):
        held = len(provider.requests) > 5
        while held and not released.is_set():
            await asyncio.sleep(0.02)
        return prompt_of(body)

    provider.reply = reply
    return released


def test_double_clicks_a_reload_and_a_closed_tab_leave_one_run_of_exactly_20_calls(page, workspace, provider, rest):
    save(workspace, chain(parcels(20), BOT, CHECK))
    Canvas(page).open("flow").select("Bot")
    expect(page.get_by_text("20 rows · 20 calls · cost unknown")).to_be_visible()
    page.get_by_role("textbox", name="System prompt", exact=True).fill("Typed just before Run")
    button(page, "Run").dblclick()
    expect(page.get_by_text("25% done")).to_be_visible()
    page.reload()
    button(page, "Latest answers").click()
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text("Where is parcel")
    tab = page.context.new_page()
    page.close()
    Canvas(tab).open("flow")
    expect(button(tab, "Stop")).to_be_visible()
    rest.set()
    button(tab, "See results").click()
    [run_id] = run_ids(workspace)
    tab.wait_for_url(f"**/results?run={run_id}*")
    assert [body["messages"][0]["content"] for body in provider.requests] == ["Typed just before Run"] * 20


def test_cases_that_are_being_pasted_outlast_the_end_of_a_run(page, workspace, provider, rest):
    save(workspace, chain(parcels(6), BOT))
    canvas, dialog = Canvas(page).open("flow"), page.get_by_role("dialog")
    canvas.select("Cases")
    button(page, "Run").click()
    expect(page.get_by_text("83% done")).to_be_visible()
    canvas.panel.get_by_text("Use other data").click()
    page.get_by_role("button", name="Paste cases").click()
    dialog.get_by_role("textbox").fill("Where is it?\nWhen will it come?")
    rest.set()
    expect(page.get_by_text("100% done")).to_be_attached()
    dialog.get_by_role("button", name="Use these cases").click()
    expect(canvas.node("Cases")).to_contain_text("2 typed cases")
    expect(button(page, "Run")).to_be_visible()


def test_a_killed_run_is_resumed_and_can_be_stopped_and_pays_twice_only_for_calls_in_flight(
    page, workspace, provider, rest
):
    Connections(workspace).save(Connection("mock", "compatible", provider.url, max_in_flight=2))
    path = save(workspace, chain(parcels(20), BOT, CHECK))
    command = [sys.executable, "-c", "import sys; from proofboard.engine import load; load(sys.argv[1]).run()", path]
    with subprocess.Popen(command) as process:
        try:
            wait_until(page, lambda: len(provider.requests) == 7)
            Canvas(page).open("flow")
            expect(page.get_by_text("25% done")).to_be_visible()
        finally:
            process.kill()
    expect(page.get_by_text("The run was cut off")).to_be_visible()
    button(page, "Resume").click()
    wait_until(page, lambda: len(provider.requests) == 9)
    button(page, "Stop").click()
    expect(page.get_by_text("Stopping")).to_be_visible()
    rest.set()
    expect(page.get_by_text("The run was stopped")).to_be_visible()
    expect(Canvas(page).node("Check")).to_contain_text("Pass rate so far")
    button(page, "Resume").click()
    expect(page.get_by_text("20 rows in")).to_be_visible()
    assert (len(provider.requests), len(run_ids(workspace))) == (22, 1)


def test_a_refused_key_stops_the_run_and_is_never_shown(page, workspace, provider):
    provider.key = "the right one"
    Connections(workspace).save(Connection("mock", "compatible", provider.url), key="FAKE-KEY-123")
    save(workspace, chain(parcels(2), BOT))
    canvas = Canvas(page).open("flow")
    canvas.select("Bot")
    page.get_by_role("tab", name="Try it").click()
    expect(canvas.panel).to_contain_text("Incorrect API key")
    button(page, "Run").click()
    expect(page.locator(".st-key-run-bar")).to_contain_text("Incorrect API key")
    expect(button(page, "Resume")).to_be_visible()
    assert "KEY-123" not in page.content().replace("\N{WORD JOINER}", "")


def test_a_large_run_asks_first_and_keeps_to_its_sample_and_its_budget(page, workspace, provider):
    save(workspace, chain(parcels(1000), BOT))
    Canvas(page).open("flow")
    button(page, "Run").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("An estimate for 1,000 rows. No price is known for mock/small.")
    dialog.get_by_text("random sample").click()
    expect(dialog).to_contain_text("An estimate for 20 rows")
    dialog.get_by_role("spinbutton", name="Budget").fill("0.1")
    expect(page.get_by_text("1,000 calls")).to_be_attached()  # The estimate behind the dialog must not wipe it.
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("Price of")
    button(page, "Start the run").click()
    expect(dialog).to_contain_text("A budget cannot be kept without the price of mock/small")
    assert not run_ids(workspace)

    for side in ("Tokens in", "Tokens out"):
        dialog.get_by_role("spinbutton", name=side).fill("2000")
        page.keyboard.press("Enter")
        expect(dialog).not_to_contain_text("A budget cannot be kept")
    button(page, "Start the run").click()
    expect(page.get_by_text("The budget of $0.1 is used up")).to_be_visible()
    assert 0 < len(provider.requests) < 20
    assert Connections(workspace).get("mock").prices == {"small": (2000, 2000)}
    button(page, "Resume").click()
    page.get_by_role("spinbutton", name="New budget").fill("50")
    button(page, "Resume the run").click()
    expect(page.get_by_text("20 rows in")).to_be_visible()
    assert len(provider.requests) == 20
    with open_run(workspace, "latest") as run:
        assert run.options.budget == 50


def test_a_run_of_only_errors_counts_rows_and_shows_the_cause(page, workspace, provider):
    provider.script = [error(400), error(400)]
    save(workspace, chain(parcels(2), BOT, node("Check", "contains", expected="parcel")))
    Canvas(page).open("flow")
    button(page, "Run").click()
    expect(page.locator(".st-key-run-bar")).to_contain_text("2 rows with an error")
    button(page, "See results").click()
    expect(page.locator(".st-key-causes")).to_contain_text("HTTP 400")


def test_a_node_is_tried_then_shows_its_outputs_and_is_run_again(page, workspace, provider):
    answer = "Was $8, now $6 <b>parcel</b> ![x](http://example.invalid/x.png)"
    provider.reply = lambda body: answer
    save(workspace, chain(parcels(4), BOT, CHECK))
    canvas = Canvas(page).open("flow")
    canvas.select("Bot")
    page.get_by_role("tab", name="Try it").click()
    expect(button(page, "Try again")).to_be_visible()
    expect(canvas.panel.get_by_text(answer, exact=True)).to_have_count(3)
    expect(canvas.panel.get_by_text("Exact prompt, about 8 tokens")).to_have_count(3)
    assert len(provider.requests) == 3
    expect(page.get_by_text("1 call (3 more in the cache)")).to_be_visible()
    header = page.get_by_test_id("stHeader")
    header.get_by_role("link", name="Flows").click()
    expect(button(page, "New flow")).to_be_visible()
    clear_cache(workspace)
    header.get_by_role("link", name="Build").click()
    expect(page.get_by_text("4 rows · 4 calls")).to_be_visible()

    provider.script = [error(500)]
    button(page, "Run").click()
    expect(button(page, "See results")).to_be_visible()
    canvas.select("Check")
    canvas.panel.get_by_text("Only the 1 error").click()
    expect(canvas.panel.get_by_role("button", name="Open the row")).to_have_count(1)
    button(canvas.panel, "Retry errors").click()
    expect(canvas.panel.get_by_role("button", name="Open the row")).to_have_count(4)
    expect(button(page, "See results")).to_be_visible()
    assert (len(provider.requests), len(run_ids(workspace))) == (8, 1)

    canvas.select("Bot")
    provider.reply = lambda body: "A new answer"
    expect(canvas.panel).to_contain_text("edit and replay")
    button(page, "Ask again").click()
    expect(canvas.panel.get_by_text("A new answer")).to_have_count(4)
    assert (len(provider.requests), len(run_ids(workspace))) == (12, 2)
    canvas.panel.get_by_role("button", name="edit and replay").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("Edit this cell and replay")
    page.keyboard.press("Escape")

    save(workspace, chain(parcels(5), BOT, CHECK))
    canvas.open("flow").select("Check")
    page.get_by_role("tab", name="Outputs").click()
    expect(canvas.panel).to_contain_text("Out of date")
    expect(button(page, "Earlier results")).to_be_visible()
