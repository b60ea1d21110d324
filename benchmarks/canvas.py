"""How quick the canvas is: from a drop to its settings, and frames a second with 200 nodes.

Run it from the repository's root, on an idle machine: python -m benchmarks.canvas
"""

import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect

from proofboard.engine.workspace import Workspace
from tests.support.browser import App, chromium
from tests.support.canvas import Canvas, middle
from tests.support.flows import cases, graph, node, save

DROPS = 8
MOUSE_STEPS = 120

# From the drop event to the frame after the one in which the panel holds the new node's name and its form.
WATCH_DROP = """name => {
    window.dropToSettings = new Promise(resolve => addEventListener("drop", ({timeStamp}) => {
        const look = () => {
            const panel = document.querySelector(".st-key-build-panel");
            const shown = panel?.querySelector("input")?.value === name && panel.querySelector("[role=tabpanel] label");
            requestAnimationFrame(shown ? () => resolve(performance.now() - timeStamp) : look);
        };
        look();
    }, {once: true, capture: true}));
}"""
WATCH_FRAMES = """() => {
    const times = window.frameTimes = [];
    const tick = time => { times.push(time); if (window.frameTimes === times) requestAnimationFrame(tick); };
    requestAnimationFrame(tick);
}"""


def flow_of(size: int) -> dict[str, object]:
    """A dataset and a target, followed by chains of ten evaluators."""
    checks = [node(f"Check {number}", "contains", expected="yes") for number in range(size - 2)]
    names = [check["id"] for check in checks]
    chains = [" > ".join(["Cases", "Bot", *names[first : first + 10]]) for first in range(0, len(names), 10)]
    bot = node("Bot", "chat_model", models=["local/SmolLM2-360M-Instruct"])
    return graph([cases(*(f"Question {number}" for number in range(20))), bot, *checks], *chains)


def drop_times(canvas: Canvas) -> list[float]:
    """In milliseconds. The first includes loading the code of the form's widgets."""
    times = []
    for _ in range(DROPS):
        canvas.page.evaluate(WATCH_DROP, "Typos")
        canvas.drop("Typos", 120, 520)
        times.append(canvas.page.evaluate("dropToSettings"))
        canvas.page.keyboard.press("Delete")
        expect(canvas.panel).to_have_count(0)
        canvas.wait_until_saved()
        canvas.page.wait_for_timeout(1500)
    return times


def frame_rate(page: Page, start: tuple[float, float]) -> float:
    """While the mouse drags whatever is at `start`."""
    page.mouse.move(*start)
    page.mouse.down()
    page.evaluate(WATCH_FRAMES)
    page.mouse.move(start[0] + 240, start[1] + 60, steps=MOUSE_STEPS)
    times: list[float] = page.evaluate("frameTimes")
    page.mouse.up()
    return 1000 * (len(times) - 1) / (times[-1] - times[0])


def measure(app: App, workspace: Workspace) -> None:
    with chromium() as browser:
        page = browser.new_page(base_url=app.url, viewport={"width": 1366, "height": 768})
        for size in (5, 200):
            canvas = Canvas(page).open(save(workspace, flow_of(size), f"nodes-{size}").stem)
            page.wait_for_timeout(2000)
            dragging = frame_rate(page, middle(canvas.node("Bot")))
            page.wait_for_timeout(2000)
            panning = frame_rate(page, (300, 650))
            first, *later = drop_times(canvas)
            print(
                f"{size} nodes: drop to settings {statistics.median(later):.0f} ms "
                f"(median of {len(later)}; slowest {max(later):.0f} ms; the very first {first:.0f} ms); "
                f"{dragging:.0f} frames a second dragging a node, {panning:.0f} panning"
            )


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        app = App(Path(home))
        app.start()
        try:
            measure(app, Workspace(app.home))
        finally:
            app.stop()


if __name__ == "__main__":
    main()
