import re
import threading

from playwright.sync_api import expect

from proofboard.engine.models.connections import Connection, Connections
from tests.analysis.runs import answer_with, bot, numbered, right
from tests.support.canvas import Canvas, button
from tests.support.flows import cases, chain, node, run_flow, save

RUDE = "Was $8, now $6. <b>No.</b> ![](http://127.0.0.1:1/x.png)"


def test_an_app_that_got_worse_is_found_and_its_run_is_named(page, workspace, provider):
    page.goto("/compare")
    expect(page.get_by_text("Two runs are needed")).to_be_visible()
    app = Connection("shop", "app", provider.app_url, body='{"message": "{{prompt}}"}', answer_path="reply.text")
    Connections(workspace).save(app)
    flow = chain(cases(*numbered(20)), node("Shop", "http_app", connection="shop"), right())
    provider.reply = lambda body: "no" if body["message"] == "q19" else "yes"
    run_flow(workspace, flow)
    provider.reply = lambda body: RUDE if int(body["message"][1:]) < 9 else "yes"
    later = run_flow(workspace, flow)

    page.reload()
    main = page.get_by_test_id("stMain")
    expect(main).to_contain_text("Nothing: both runs have the same nodes")
    expect(main).to_contain_text("It went from 95% to 55% (−40 points")
    expect(main).to_contain_text("9 rows worse, 1 better, 10 the same")
    with page.expect_download() as download:
        button(page, "Report (HTML)").click()
    assert "It went from 95% to 55%" in download.value.path().read_text(encoding="utf-8")
    expect(page.get_by_text(RUDE, exact=True)).to_have_count(5)
    page.get_by_test_id("stPagination").get_by_text("2", exact=True).click()
    expect(page.get_by_text("q8", exact=True)).to_be_visible()
    button(page, "See 1 better").click()
    expect(page.get_by_text("q19", exact=True)).to_be_visible()
    page.reload()
    button(page, "Open").last.click()
    expect(page.get_by_role("dialog")).to_contain_text("q19")
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    page.locator(".st-key-swap button:visible").click()
    expect(main).to_contain_text("It went from 55% to 95%")
    expect(main).to_contain_text("was made after the other")

    page.get_by_role("tab", name="Run history").click()
    page.get_by_placeholder("Add a name").first.fill("Friday release")
    page.keyboard.press("Enter")
    page.get_by_role("tab", name="Compare two runs").click()
    expect(page.get_by_role("combobox", name="Earlier run")).to_have_value(re.compile("Friday release"))
    assert later.summary()["name"] == "Friday release"


def test_the_user_says_which_target_is_which(page, workspace, provider):
    answer_with(provider, lambda n, _, model: model != "d" or n >= 10)
    for models, manner in (("ab", "kind"), ("cd", "brief")):
        target = bot(*models, system_prompt=f"You sell bikes.\nBe {manner} to everyone.")
        run_flow(workspace, chain(cases(*numbered(20)), target, right()))
    page.goto("/compare")
    main = page.get_by_test_id("stMain")
    expect(main.locator("del")).to_have_text("kind")
    expect(main.locator("ins")).to_have_text("brief")
    page.get_by_placeholder("Not compared").first.click()
    page.get_by_role("option", name="mock/d").click()
    expect(main).to_contain_text("Of 2 rates, 1 got clearly worse.")
    expect(main).to_contain_text("mock/b → mock/c")
    button(page, "See 10 worse").click()
    expect(main).to_contain_text("10 rows got worse")


def test_compare_and_review_wait_for_a_run_that_is_going(page, workspace, provider):
    provider.reply = lambda body: "yes"
    run_flow(workspace, chain(cases(*numbered(3)), bot("a"), right()))
    released = threading.Event()
    provider.reply = lambda body: released.wait(60) and "no"
    Canvas(page).open(save(workspace, chain(cases(*numbered(3)), bot("b"), right())).stem)
    button(page, "Run").click()
    expect(button(page, "Stop")).to_be_visible()
    main = page.get_by_test_id("stMain")
    for name, promise in (("Review", "A sample is drawn"), ("Compare", "It is compared")):
        page.get_by_role("link", name=name).click()
        expect(main).to_contain_text(f"This run is still going. {promise}")
    released.set()
    expect(main).to_contain_text("3 rows worse")
