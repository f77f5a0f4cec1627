"""Starts Chromium, for browser tests and benchmarks."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

WINDOW = {"width": 1440, "height": 900}


def find():
    """The system's Chromium or Chrome, or None."""
    return next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )


@contextmanager
def chromium():
    with sync_playwright() as playwright:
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


def log_in(page, name, password):
    """Fill in the login form that the page shows."""
    page.fill("[name=username]", name)
    page.fill("[name=password]", password)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")
