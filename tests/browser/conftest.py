from tests.support.browser import app, browser, page

__all__ = ["app", "browser", "page"]
