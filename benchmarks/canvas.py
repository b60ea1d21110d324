"""How quick the app is to start, to edit in and to run from.

Run it from the repository's root, on an idle machine: python -m benchmarks.canvas
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, expect

from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.workspace import Workspace
from tests.support.browser import App, chromium
from tests.support.canvas import Canvas, button, middle
from tests.support.flows import cases, graph, node, save
from tests.support.provider import Provider

STARTS, RUNS, DROPS = 3, 3, 8
MOUSE_STEPS = 120
SETTLE_MS = 1500
COMMAND = (sys.executable, "-c", "from proofboard.ui.cli import main; main()")

# The time of the frame after the one in which `shown` first holds. Playwright's own waiting polls too seldom.
WHEN = """window.when = shown => new Promise(resolve => {
    const look = () => requestAnimationFrame(shown() ? () => resolve(Date.now()) : look);
    look();
})"""
FIRST_PAGE = "when(() => document.querySelector('.st-key-open-support_bot button'))"
WATCH_RUN = """() => void (window.elapsed = new Promise(resolve => addEventListener("click", async () => {
    const began = Date.now(), bar = () => document.querySelector(".st-key-run-progress")?.textContent ?? "";
    resolve([await when(bar) - began, await when(() => bar().includes("% done")) - began]);
}, {once: true, capture: true})))"""
WATCH_DROP = """() => void (window.elapsed = new Promise(resolve => addEventListener("drop", async () => {
    const began = Date.now();
    resolve(await when(() => document.querySelector(".st-key-build-panel [role=tabpanel] label")) - began);
}, {once: true, capture: true})))"""
WATCH_FRAMES = """() => {
    const times = window.frameTimes = [];
    const tick = time => { times.push(time); if (window.frameTimes === times) requestAnimationFrame(tick); };
    requestAnimationFrame(tick);
}"""


def flow_of(size: int) -> object:
    """A dataset and a target, followed by chains of ten evaluators."""
    checks = [node(f"Check {number}", "contains", expected="yes") for number in range(size - 2)]
    names = [check["id"] for check in checks]
    chains = [" > ".join(["Cases", "Bot", *names[first : first + 10]]) for first in range(0, len(names), 10)]
    bot = node("Bot", "chat_model", models=["mock/small"])
    return graph([cases(*(f"Question {number}" for number in range(20))), bot, *checks], *chains)


def new_tab(browser: Browser, app: App) -> Page:
    """With nothing in the browser's cache."""
    page = browser.new_page(base_url=app.url, viewport={"width": 1366, "height": 768})
    page.add_init_script(WHEN)
    return page


def first_page(browser: Browser, app: App) -> float:
    """Milliseconds from starting the server to the samples' buttons."""
    page = new_tab(browser, app)
    app.stop()
    began = time.time()
    app.start()
    page.goto("/", wait_until="commit")
    shown: float = page.evaluate(FIRST_PAGE)
    page.close()
    return shown - 1000 * began


def first_progress(page: Page, workspace: Workspace, number: int) -> list[float]:
    """Milliseconds from Run to the progress bar, and to the run's own first report."""
    Canvas(page).open(save(workspace, flow_of(5), f"run-{number}").stem)
    page.wait_for_timeout(SETTLE_MS)
    page.evaluate(WATCH_RUN)
    button(page, "Run").click()
    times: list[float] = page.evaluate("elapsed")
    button(page, "See results").wait_for()
    return times


def drop_times(canvas: Canvas) -> list[float]:
    """Milliseconds from each drop to the node's form."""
    times = []
    for _ in range(DROPS):
        canvas.page.evaluate(WATCH_DROP)
        canvas.drop("Typos", 120, 520)
        times.append(canvas.page.evaluate("elapsed"))
        canvas.page.keyboard.press("Delete")
        expect(canvas.panel).to_have_count(0)
        canvas.wait_until_saved()
        canvas.page.wait_for_timeout(SETTLE_MS)
    return times


def frame_rate(page: Page, start: tuple[float, float]) -> float:
    """While the mouse drags whatever is at `start`."""
    page.wait_for_timeout(SETTLE_MS)
    page.mouse.move(*start)
    page.mouse.down()
    page.evaluate(WATCH_FRAMES)
    page.mouse.move(start[0] + 240, start[1] + 60, steps=MOUSE_STEPS)
    times: list[float] = page.evaluate("frameTimes")
    page.mouse.up()
    return 1000 * (len(times) - 1) / (times[-1] - times[0])


def report(what: str, times: list[float], target: int | None = None) -> None:
    aim = f"; target {target}" if target else ""
    print(f"{what}: {statistics.median(times):.0f} ms (median of {len(times)}; slowest {max(times):.0f}{aim})")


def measure(browser: Browser, app: App, workspace: Workspace) -> None:
    report("Command to first page", [first_page(browser, app) for _ in range(STARTS)], 3000)
    page = new_tab(browser, app)
    runs = [first_progress(page, workspace, number) for number in range(RUNS)]
    report("Run to progress bar", [bar for bar, _ in runs])
    report("Run to first progress", [first for _, first in runs], 1500)
    for size in (5, 200):
        canvas = Canvas(page).open(save(workspace, flow_of(size), f"nodes-{size}").stem)
        dragging, panning = frame_rate(page, middle(canvas.node("Bot"))), frame_rate(page, (300, 650))
        print(f"{size} nodes: {dragging:.0f} frames a second dragging a node, {panning:.0f} panning")
        report(f"{size} nodes: drop to settings", drop_times(canvas), 200)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Provider() as provider, chromium() as browser:
        app, workspace = App(Path(home), COMMAND), Workspace(Path(home))
        provider.latency = 2
        Connections(workspace).save(Connection("mock", "compatible", provider.url, own_system=True))
        app.start()
        try:
            measure(browser, app, workspace)
        finally:
            app.stop()


if __name__ == "__main__":
    main()
