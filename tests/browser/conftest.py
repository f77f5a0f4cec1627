"""Real Chromium on a real server that shares the test's database.

def test_library(visit, owner, project):
    page = visit(owner, f"/projects/{project.id}/")
"""

from pathlib import Path

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect

from tests.browser import chromium
from tests.browser.editing import EditorPage
from tests.browser.gate import Gate
from tests.editor.lists import known_list

PATIENCE_MS = 30_000


def pytest_configure(config):
    config.addinivalue_line("markers", "chromium_only: needs what Firefox's driver cannot do")


def pytest_collection_modifyitems(items):
    if chromium.FIREFOX:
        items[:] = [item for item in items if not item.get_closest_marker("chromium_only")]
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="package")
def browser():
    if not chromium.find():
        pytest.skip(f"{chromium.PROGRAMS[0]} is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, chromium.chromium() as started:
        # Playwright keeps an event loop in this thread, and Django would take that for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield started


@pytest.fixture
def new_context(browser):
    """Makes browser profiles. A script error or a breach of the CSP in any fails the test."""
    contexts, errors = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def make(url, **options):
        context = browser.new_context(**{"viewport": chromium.WINDOW, "base_url": url, **options})
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: errors.append(error.error.stack))
        context.on("console", note)
        contexts.append(context)
        return context

    yield make
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture(scope="package")
def application(live_server):
    return live_server.thread.httpd.get_app()


@pytest.fixture
def gate(live_server, application, transactional_db):
    """It closes before the test's database is emptied, and stays so until the next test's opens."""
    opened = Gate(application)
    live_server.thread.httpd.set_app(opened)
    yield opened
    opened.close()


@pytest.fixture
def visit(live_server, gate, new_context):
    """`visit(user, path)` opens a page in a new profile, logged in unless the user is None."""

    def open_page(user, path, **options):
        context = new_context(live_server.url, **options)
        if user is not None:
            client = Client()
            client.force_login(user, "django.contrib.auth.backends.ModelBackend")
            name = settings.SESSION_COOKIE_NAME
            cookie = {"name": name, "value": client.cookies[name].value, "url": live_server.url}
            context.add_cookies([cookie])
        page = context.new_page()
        page.goto(path)
        return page

    return open_page


@pytest.fixture
def stored_list(transactional_db, project):
    """300 actions: see tests/editor/lists.py."""
    return known_list(project)


@pytest.fixture
def editor(visit, teammate, stored_list):
    return EditorPage(visit(teammate, f"/lists/{stored_list.id}/"))
