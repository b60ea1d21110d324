"""Working the Build page as a user does."""

from playwright.sync_api import expect


class Canvas:
    def __init__(self, page):
        self.page = page
        self.stage = page.get_by_test_id("canvas")
        self.panel = page.locator(".st-key-build-panel")
        self.nodes = self.stage.locator(".react-flow__node-card")
        self.wires = self.stage.locator(".react-flow__edge")

    def open(self, flow):
        self.page.goto(f"/build?flow={flow}")
        self.wait_until_saved()
        return self

    def node(self, name):
        return self.stage.get_by_role("group", name=name, exact=True)

    def wire(self, source, target):
        return self.stage.get_by_label(f"Wire from {source} to {target}", exact=True)

    def entry(self, title):
        return self.page.get_by_role("button", name=f"Add {title}", exact=True).first

    def select(self, name, **options):
        self.node(name).locator("header").click(**options)

    def drop(self, title, x, y):
        """Drag from the palette to a point of the canvas, in pixels from its corner."""
        self.entry(title).drag_to(self.stage, target_position={"x": x, "y": y})

    def drag(self, start, end):
        """With the mouse, from the middle of one thing to the middle of another, or by an (x, y) offset."""
        start.hover()
        x, y = middle(start)
        self.page.mouse.down()
        self.page.mouse.move(*((x + end[0], y + end[1]) if isinstance(end, tuple) else middle(end)), steps=5)
        self.page.mouse.up()

    def draw_wire(self, source, target):
        self.drag(self.node(source).locator(".react-flow__handle.source"), self.node(target).locator("header"))

    def wait_until_saved(self):
        expect(self.stage.get_by_role("status")).to_have_attribute("data-state", "saved")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def button(within, name):
    """The button with exactly this label. Its accessible name also holds that of its icon."""
    page = getattr(within, "page", within)
    return within.get_by_role("button", name=name).filter(has=page.get_by_text(name, exact=True))
