"""The Results page, as a user works it. Each gesture returns when the page has been drawn again."""

from urllib.parse import parse_qsl, urlencode, urlsplit

HEADING_PIXELS, ROW_PIXELS = 36, 61
FIRST_HEADING = 52, 18

_WATCH = """() => {
    window.watcher?.disconnect();
    window.hasRun = false;
    window.watcher = new MutationObserver(() => window.hasRun = true);
    watcher.observe(document.querySelector("[data-testid=stApp]"), {attributeFilter: ["data-test-script-state"]});
}"""
_DRAWN = """() => window.hasRun !== false
    && document.querySelector("[data-testid=stApp][data-test-script-state=notRunning]")
    && document.querySelector("[data-testid=stMain] p")
    && !document.querySelector("[data-testid=stSkeleton], [data-stale=true]")
    && [...document.querySelectorAll("[data-testid=stPlotlyChart]")].every(chart => chart.querySelector(".point"))
    && [...document.querySelectorAll("[data-testid=stDataFrame]")].every(grid => grid.querySelector("canvas"))"""

_FIRST_STEP = """async canvas => {
    for (let last; ; await new Promise(done => setTimeout(done, 250))) {
        const {data} = canvas.getContext("2d").getImageData(0, canvas.height / 2, canvas.width, 1);
        const left = data.findIndex(Boolean) >> 2;
        if (left > 0 && left === last) return {x: left + 15, y: canvas.height / 2};
        last = left;
    }
}"""


class ResultsPage:
    def __init__(self, page):
        self.page = page
        self.tally = page.locator(".st-key-row-count")
        self.chart = page.locator(".st-key-chart")
        self.grid = page.locator(".st-key-rows")
        self.detail = page.get_by_role("dialog")

    @property
    def address(self):
        return dict(parse_qsl(urlsplit(self.page.url).query, keep_blank_values=True))

    def open(self, run_id, **query):
        self.page.goto(f"/results?{urlencode({'run': run_id, **query})}")
        self.tally.wait_for()
        self.settle()
        return self

    def settle(self):
        self.page.wait_for_function(_DRAWN)

    def after(self, gesture):
        self.page.evaluate(_WATCH)
        gesture()
        self.settle()

    def open_from_storage(self, run_id):
        self.page.locator(f"a[href*='{run_id}']").click()
        self.tally.wait_for()
        self.settle()

    def click_finding(self, text=""):
        self.after(self.page.locator("[class*=st-key-open-finding] button").filter(has_text=text).first.click)

    def choose_chart(self, title):
        self.after(self.chart.get_by_role("radio", name=title, exact=True).click)

    def click_mark(self, trace=0, point=0):
        mark = self.chart.locator(".trace").nth(trace).locator(".point").nth(point)
        mark.scroll_into_view_if_needed()
        box = mark.bounding_box()
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(*middle)
        self.chart.locator(".hovertext").wait_for()  # Plotly takes a click for the mark that it last saw hovered.
        self.after(lambda: self.page.mouse.click(*middle))

    def show(self, which):
        self.after(self.page.get_by_role("radio", name=which, exact=True).click)

    def search(self, text):
        box = self.page.get_by_role("textbox", name="Search")
        box.fill(text)
        self.after(lambda: box.press("Enter"))

    def turn_to(self, number):
        pages = self.page.get_by_role("navigation", name="Pagination").last
        self.after(pages.get_by_role("button", name=f"Page {number}", exact=True).click)

    def sort_by_first_column(self):
        self.prepare_click_in_grid(*FIRST_HEADING)()

    def open_row(self, line, by_its_button=False):
        self.prepare_click_in_grid(20 if by_its_button else 70, HEADING_PIXELS + ROW_PIXELS * (line + 0.5))()
        self.detail.wait_for()

    def close_row(self):
        self.after(self.detail.get_by_role("button", name="Close").click)

    def click_first_step(self, clicks=1):
        """In the lineage picture, which is a canvas: on the leftmost thing that is drawn in its middle line."""
        picture = self.detail.frame_locator("iframe").locator("canvas")
        self.after(lambda: picture.click(position=picture.evaluate(_FIRST_STEP), click_count=clicks))

    def prepare_choice(self, label, option):
        """Like the other `prepare` methods, it gives the last gesture, so that this can be timed by itself."""
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        return lambda: self.after(self.page.get_by_role("option", name=option, exact=True).click)

    def prepare_click_in_grid(self, x, y):
        """The grid ignores a click until it has taken in that the mouse is over it."""
        for nearby in (2, 1):
            self.grid.hover(position={"x": x + nearby, "y": y})
            self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestIdleCallback(done)))")
        return lambda: self.after(lambda: self.grid.click(position={"x": x, "y": y}, delay=20))

    def prepare_sort(self, column):
        self.page.get_by_role("button", name="Columns").click()
        return self.prepare_choice("Sort by", column)

    def prepare_filter(self, value):
        """The response contains it."""
        self.page.get_by_role("button", name="Filter").click()
        self.page.get_by_role("textbox", name="Value").fill(value)
        return lambda: self.after(self.page.get_by_role("button", name="Add filter").click)

    def download(self, name="Download CSV"):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).click()
        return started.value
