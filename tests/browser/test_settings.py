import json
import re
from contextlib import suppress

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.edits import ChangeSettings
from proofboard.engine.nodes.registry import node_types
from tests.support.browser import PATIENCE_SECONDS, wait_until
from tests.support.canvas import Canvas
from tests.support.flows import cases, chain, node, save

CASES = cases({"question": "Where is it?", "Customer name": "Ada"})
BOT = node("Bot", "chat_model", models=["mock/small"])


def expect_saved(page, path, node_id, **settings):
    def saved():
        return next(spec for spec in json.loads(path.read_text())["nodes"] if spec["id"] == node_id).get("settings", {})

    with suppress(AssertionError):  # The comparison below says more.
        wait_until(page, lambda: saved() == settings)
    assert saved() == settings


def box(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def test_each_change_is_saved_at_once_however_its_field_is_left(page, workspace, provider):
    path = save(workspace, chain(CASES, BOT, node("Judge", "judge", model="mock/small")))
    canvas = Canvas(page).open("flow")
    canvas.select("Bot")
    page.get_by_role("combobox", name="Models").click()
    page.get_by_role("option", name="mock/large").click()
    page.keyboard.press("Escape")
    bot = {"models": ["mock/small", "mock/large"]}
    expect_saved(page, path, "Bot", **bot)

    box(page, "System prompt").fill("Greet")
    page.get_by_role("button", name="Insert column").first.click()
    page.get_by_role("menuitem", name="Customer name").click()
    expect(box(page, "System prompt")).to_have_value("Greet {{Customer name}}")
    box(page, "System prompt").fill("Left by a click on another node")
    canvas.select("Judge")
    expect_saved(page, path, "Bot", **bot, system_prompt="Left by a click on another node")

    page.get_by_role("button", name="Is the answer polite?").click()
    expect(box(page, "Question")).to_have_value("Is the answer polite?")
    page.get_by_role("radio", name="Range").click()
    judge = {"model": "mock/small", "criterion": "Is the answer polite?", "scale": "range"}
    for typed, stored in [("3.5", {"pass_mark": 3.5}), ("", {})]:
        page.get_by_role("spinbutton", name="Pass mark").fill(typed)
        page.keyboard.press("Enter")
        expect_saved(page, path, "Judge", **judge, **stored)
    box(page, "Question").fill("Left by a click on the canvas")
    canvas.stage.click(position={"x": 300, "y": 100})
    expect_saved(page, path, "Judge", **judge | {"criterion": "Left by a click on the canvas"})

    canvas.select("Judge")
    page.get_by_text("More settings").click()
    examples = canvas.panel.locator(".dvn-scroller")
    examples.scroll_into_view_if_needed()
    expect(canvas.panel.locator("th", has_text="Right verdict")).to_be_attached()
    examples.click(position={"x": 80, "y": 50}, delay=50)
    page.locator("textarea.gdg-input").fill("Hi")
    page.keyboard.press("Enter")
    judge |= {"criterion": "Left by a click on the canvas", "examples": [{"prompt": "Hi"}]}
    expect_saved(page, path, "Judge", **judge)


def test_the_form_follows_undo_another_tab_and_a_restart_and_overwrites_nothing_silently(
    page, app, workspace, provider
):
    path = save(workspace, chain(CASES, BOT))
    canvas, other = Canvas(page).open("flow"), Canvas(page.context.new_page()).open("flow")
    canvas.select("Bot")
    other.select("Bot")
    expect(box(other.page, "System prompt")).to_be_visible()

    def type_in(tab, text):
        box(tab, "System prompt").fill(text)
        box(tab, "System prompt").blur()

    type_in(page, "First")
    expect_saved(page, path, "Bot", models=["mock/small"], system_prompt="First")
    other.page.get_by_role("spinbutton", name="Repeats").fill("2")
    other.page.keyboard.press("Enter")
    bot = {"models": ["mock/small"], "repeats": 2}
    expect_saved(page, path, "Bot", **bot, system_prompt="First")
    expect(box(other.page, "System prompt")).to_have_value("First")

    other.page.close()
    expect(page.get_by_role("spinbutton", name="Repeats")).to_have_value("2")
    expect(page.get_by_text("2 rows · 2 calls")).to_be_visible()
    FlowEditor(path).apply(ChangeSettings("Bot", {"system_prompt": "Theirs"}))  # As another browser would.
    type_in(page, "Mine")
    expect(page.get_by_text("changed in another tab")).to_be_visible()
    canvas.stage.get_by_role("button", name="Undo").click()
    expect(box(page, "System prompt")).to_have_value("Theirs")

    box(page, "System prompt").clear()
    for words in ("Never ", "left, ", "yet saved"):
        page.keyboard.type(words)
        expect_saved(page, path, "Bot", **bot, system_prompt=box(page, "System prompt").input_value())
    app.restart()
    Canvas(page).open("flow")
    expect(box(page, "System prompt")).to_have_value("Never left, yet saved")


def test_names_numbers_and_added_texts_are_saved_though_their_field_is_never_left(page, workspace, provider):
    bot = {"models": ["mock/small"], "more_system_prompts": ["Be kind"]}
    path = save(workspace, chain(CASES, node("Bot", "chat_model", **bot), node("Near", "number", expected="1")))
    canvas = Canvas(page).open("flow")
    canvas.select("Bot")
    page.get_by_role("button", name="Add another").click()
    box(page, "System prompts to compare 2").click()
    for words, so_far in (("Be ", "Be "), ("brief", "Be brief")):
        page.keyboard.type(words)
        expect_saved(page, path, "Bot", **bot | {"more_system_prompts": ["Be kind", so_far]})
        expect(page.get_by_role("button", name="Add another")).to_be_visible()

    box(page, "Node name").clear()
    for words, so_far in (("Shop ", "Shop"), ("assistant", "Shop assistant")):
        page.keyboard.type(words)
        expect(canvas.node(so_far)).to_be_visible()

    canvas.select("Near")
    page.get_by_role("spinbutton", name="Tolerance").clear()
    for digits, so_far in (("2", 2), (".05", 2.05)):
        page.keyboard.type(digits)
        expect_saved(page, path, "Near", expected="1", tolerance=so_far)


def test_fields_that_load_late_empty_no_setting(page, workspace, provider):
    rows = cases({"question": "Where?", "answer": "Here"}, prompt_column="question", sample_size=1)
    path = save(workspace, chain(rows, BOT))
    held = []
    page.route(re.compile(r"/(Selectbox|Multiselect|NumberInput)\."), held.append)
    canvas = Canvas(page).open("flow")
    canvas.select("Cases")

    def rename(name):
        box(page, "Node name").fill(name)
        page.keyboard.press("Enter")
        expect(canvas.node(name)).to_be_visible()

    rename("Drawn again meanwhile")
    wait_until(page, lambda: len(held) >= 2)
    page.unroute_all()  # Lets the held requests go on.
    expect(page.get_by_role("combobox", name="Prompt column")).to_have_value("question")
    rename("And once more")
    settings = rows["settings"]
    expect_saved(page, path, "Cases", **settings)

    canvas.panel.get_by_role("button", name="Clear", exact=True).click()
    page.get_by_role("combobox", name="Prompt column").click()
    page.get_by_role("option", name="Automatic").click()
    expect_saved(page, path, "Cases", rows=settings["rows"])


def test_what_is_no_longer_valid_stays_in_sight_until_it_is_mended(page, workspace, provider):
    broken = node("Bot", "chat_model", models=["mock/small"], repeats="many", colour="<b>red</b>")
    path = save(workspace, chain(CASES, broken, node("Old", "retired", level=3)))
    canvas = Canvas(page).open("flow")
    canvas.select("Old")
    expect(canvas.panel).to_contain_text("There is no node of the type “retired”")
    canvas.select("Bot")
    expect(canvas.panel).to_contain_text('"<b>red</b>"')
    page.get_by_role("spinbutton", name="Repeats").fill("3")
    page.keyboard.press("Enter")
    expect(canvas.panel).not_to_contain_text('"many"')
    expect_saved(page, path, "Bot", models=["mock/small"], repeats=3, colour="<b>red</b>")
    canvas.panel.get_by_role("button", name="Remove", exact=True).click()
    expect_saved(page, path, "Bot", models=["mock/small"], repeats=3)

    box(page, "Node name").fill("cases")
    page.keyboard.press("Enter")
    expect(canvas.panel).to_contain_text("Another node is already called “Cases”")
    expect_saved(page, path, "Old", level=3)


def every_field():
    import streamlit as st

    from proofboard.engine.flow.editor import FlowEditor
    from proofboard.engine.flow.plan import make_plan
    from proofboard.engine.nodes.registry import node_type
    from proofboard.engine.nodes.settings import settings_of
    from proofboard.engine.workspace import Workspace
    from proofboard.ui.build.bound import save_changes
    from proofboard.ui.build.entry import Entry
    from proofboard.ui.build.fields import field

    editor = FlowEditor(Workspace().flows / "flow.json")
    plan = make_plan(editor.flow, editor.path.parent, Workspace())
    st.session_state["saved"] = save_changes()
    for spec in editor.flow.nodes:
        for name, declared in settings_of(node_type(spec.type)).items():
            if declared.widget != "data":
                field(Entry(editor, plan, spec.id, node_type(spec.type), name))


@pytest.mark.parametrize("junk", [None, "", "text", -5, 1e9, True, ["a", "a"], [{"prompt": 1}], {"a": [None]}])
def test_every_setting_has_a_field_that_shows_any_value_and_writes_nothing_unasked(workspace, monkeypatch, junk):
    monkeypatch.setattr("proofboard.ui.build.fields.link", lambda *_, **__: None)  # There are no other pages here.
    nodes = [node(name, name, **dict.fromkeys(kind.model_fields, junk)) for name, kind in node_types().items()]
    path = save(workspace, chain(*nodes))
    before = path.read_bytes()
    form = AppTest.from_function(every_field, default_timeout=PATIENCE_SECONDS).run().run()
    assert not form.exception
    assert not form.session_state["saved"]
    assert path.read_bytes() == before
