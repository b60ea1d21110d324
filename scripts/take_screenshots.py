"""Goes through the tutorial in a browser, on the real built-in model, and retakes its screenshots."""

import re
import tempfile
from pathlib import Path

from playwright.sync_api import Page

from tests.support.browser import App, chromium
from tests.support.canvas import Canvas, button
from tests.support.results import ResultsPage

DOCS = Path(__file__).parent.parent / "docs"
_MINUTES_FOR_A_RUN = 15  # The first one downloads the model.


def shoot(page: Page, name: str) -> None:
    page.mouse.move(683, 0)
    page.wait_for_timeout(1500)  # For animations and tooltips to end.
    page.screenshot(path=DOCS / "images" / f"{name}.png")


def run(page: Page) -> None:
    button(page, "Run").click()
    button(page, "Stop").wait_for()
    button(page, "Stop").wait_for(state="detached", timeout=_MINUTES_FOR_A_RUN * 60_000)


def follow_tutorial(page: Page) -> None:
    canvas, results = Canvas(page), ResultsPage(page)
    page.goto("/")
    button(page, "Start here").click()
    run(page)
    shoot(page, "build")

    button(page, "See results").click()
    results.tally.wait_for()
    results.settle()
    shoot(page, "results")
    results.click_finding("lowers")
    shoot(page, "what-broke-it")

    page.get_by_role("link", name="Build").click()
    canvas.select("Bot")
    [reminder] = re.findall(r"```text\n(.*?)\n```", (DOCS / "tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
    canvas.panel.get_by_role("tab", name="Settings").click()
    canvas.panel.get_by_text("More settings").click()
    canvas.panel.get_by_role("textbox", name="Message").fill(reminder)
    page.keyboard.press("Tab")
    canvas.node("Bot").get_by_text("Out of date").wait_for()
    run(page)
    page.get_by_role("link", name="Compare").click()
    page.get_by_text("What changed in the flow").wait_for()
    shoot(page, "compare")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        app = App(Path(home))
        app.start()
        try:
            follow_tutorial(browser.new_page(base_url=app.url, viewport={"width": 1366, "height": 768}))
        finally:
            app.stop()
