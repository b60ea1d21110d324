"""How quick the Results page is on a large run, in Chromium, beside the same page on 200 rows.

Run it from the repository's root, on an idle machine: python -m benchmarks.pages --rows 100000
"""

import argparse
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.large_run import run_of
from proofboard.engine.api import Results
from proofboard.engine.runs.store import DATABASE
from proofboard.engine.workspace import Workspace
from tests.support.browser import App, chromium
from tests.support.results import FIRST_HEADING, ResultsPage

SMALL_ROWS, EXPORTED_ROWS = 200, 100_000


class MeteredApp(App):  # type: ignore[misc]
    def peak_megabytes(self) -> int:
        """This ends the app, because only then does the system tell."""
        self._process.kill()
        _, _, usage = os.wait4(self._process.pid, 0)
        return usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def page_times(page: Page, run: Results) -> dict[str, float]:
    """From each gesture until the page is drawn. All are new to the app, so nothing it remembers helps."""
    for remembered in (run.workspace.runs / run.id).glob("*.json"):
        remembered.unlink()
    run.summary()  # As at the end of every run that the app or the command line makes.
    results = ResultsPage(page)
    page.goto("/storage")
    results.settle()
    times = {"open with findings": seconds_of(lambda: results.open_from_storage(run.id))}
    times["page"] = seconds_of(lambda: results.turn_to(2))
    times["sort"] = seconds_of(results.prepare_click_in_grid(*FIRST_HEADING))
    times["sort by a long text"] = seconds_of(results.prepare_sort("response"))
    page.keyboard.press("Escape")
    times["page, sorted"] = seconds_of(lambda: results.turn_to(2))
    results.open(run.id)
    times["click a chart"] = seconds_of(results.click_mark)
    results.open(run.id)
    times["click a finding"] = seconds_of(results.click_finding)
    results.open(run.id)
    times["failures only"] = seconds_of(lambda: results.show("Failures"))
    results.open(run.id)
    times["filter"] = seconds_of(results.prepare_filter("refund"))
    results.open(run.id)
    times["search"] = seconds_of(lambda: results.search("order 10007"))
    results.open(run.id, chart="rates")
    times["chart by a column"] = seconds_of(results.prepare_choice("By", "by Cases.topic"))
    return times


def app_figures(run: Results, warm_up: Results) -> tuple[dict[str, float], int]:
    """The times, and the peak memory of an app that has shown only these two runs."""
    app = MeteredApp(run.workspace.home)
    app.start()
    try:
        with chromium() as browser:
            page = browser.new_page(base_url=app.url, viewport={"width": 1366, "height": 768})
            page.set_default_timeout(30_000)
            ResultsPage(page).open(warm_up.id)  # Loads the code of the page, on both sides.
            return page_times(page, run), app.peak_megabytes()
    finally:
        app.stop()


def export_times(run: Results, folder: Path) -> tuple[float, float]:
    """Writing the CSV file, and only reading its rows from SQLite."""
    with closing(sqlite3.connect(run.workspace.runs / run.id / DATABASE)) as db:
        reading = seconds_of(lambda: sum(1 for _ in db.execute("SELECT * FROM rows")))
    return seconds_of(lambda: run.export(folder / "rows.csv")), reading


def measure(workspace: Workspace, rows: int, scratch: Path) -> None:
    warm_up, small, exported, large = (run_of(workspace, n) for n in (SMALL_ROWS // 2, SMALL_ROWS, EXPORTED_ROWS, rows))
    (before, small_memory), (after, memory) = app_figures(small, warm_up), app_figures(large, warm_up)
    print(f"{'':22}{f'{rows:,} rows':>16}{f'{SMALL_ROWS} rows':>12}{'ratio':>8}")
    for name, seconds in after.items():
        print(f"{name:22}{seconds:14.2f} s{before[name]:10.2f} s{seconds / before[name]:8.1f}")
    print(f"{'peak memory of the app':22}{memory:13} MB{small_memory:9} MB{memory / small_memory:8.1f}")
    writing, reading = export_times(exported, scratch)
    print(
        f"CSV export of {EXPORTED_ROWS:,} rows ({(scratch / 'rows.csv').stat().st_size >> 20} MB): {writing:.2f} s, "
        f"{writing / reading:.1f} times as long as reading them from SQLite"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="a multiple of 10 (default: 100,000)")
    parser.add_argument("--work", type=Path, help="keep the runs in this folder, and reuse those it holds")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Workspace((options.work or Path(scratch)).absolute()), options.rows, Path(scratch))


if __name__ == "__main__":
    main()
