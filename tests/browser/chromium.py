"""Starts Chromium, for browser tests and benchmarks; with LABELR_TEST_BROWSER=firefox, Firefox.

Debian's Firefox is driven over WebDriver BiDi. That needs Playwright 1.62: 1.66 sends a command
that Firefox 153 does not know.
"""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.processes import wait_for

WINDOW = {"width": 1440, "height": 900}
FIREFOX = os.environ.get("LABELR_TEST_BROWSER") == "firefox"
PROGRAMS = (
    ["firefox-esr", "firefox"] if FIREFOX else ["chromium", "chromium-browser", "google-chrome"]
)


def find():
    """The system's browser, or None."""
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        if FIREFOX:
            browser = playwright.firefox.launch(executable_path=find(), channel="moz-firefox")
        else:
            browser = playwright.chromium.launch(
                executable_path=find(),
                args=["--disable-background-networking"],
                ignore_default_args=["--hide-scrollbars"],
            )
        try:
            yield browser
        finally:
            browser.close()


def follow(control):
    """Click a link or button that loads a page. A bare click does not wait for its scripts."""
    with control.page.expect_navigation():
        control.click()


def intercept(page, url, handler, times=None):
    """A bare `page.route` returns early, and one in twenty requests right after it slips past."""
    page.route("**/intercepted/", lambda route: route.fulfill(status=200, body="yes"))
    wait_for(lambda: page.evaluate("fetch('/intercepted/').then((answer) => answer.ok)"))
    page.route(url, handler, times=times)


def set_offline(page, offline):
    """Returns once the page's requests fail, or get through again."""
    page.context.set_offline(offline)
    fails = "fetch('/static/icon.svg', { cache: 'no-store' }).then(() => false, () => true)"
    wait_for(lambda: page.evaluate(fails) == offline)


def log_in(page, name, password):
    """Fill in the login form that the page shows."""
    page.fill("[name=username]", name)
    page.fill("[name=password]", password)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")
