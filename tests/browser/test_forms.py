"""What every form does on a double click, a failed network and a refused save."""

from threading import Event

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import follow, intercept, set_offline
from tests.processes import PATIENCE


@pytest.fixture
def posts(gate):
    """The paths that were posted to. No post is answered until `posts.answer` is set."""

    class Posts(list):
        answer = Event()

    def held(environ, start_response):
        if environ["REQUEST_METHOD"] == "POST":
            seen.append(environ["PATH_INFO"])
            seen.answer.wait(PATIENCE)
        return application(environ, start_response)

    seen, application = Posts(), gate.application
    gate.application = held
    yield seen
    seen.answer.set()


@pytest.fixture
def labels_page(visit, owner, project):
    return visit(owner, f"/projects/{project.id}/settings/labels/")


def rename(page, old, new):
    page.get_by_label(f"Name of {old}").fill(new)
    page.keyboard.press("Enter")


TWICE = """async (button) => {
  button.click();
  await new Promise((later) => setTimeout(later, 150));
  button.click();
}"""


def test_a_form_is_sent_once_while_its_answer_is_awaited(visit, owner, project, posts):
    page = visit(owner, f"/projects/{project.id}/settings/")
    with page.expect_navigation():
        page.locator("main form button.primary").evaluate(f"button => void ({TWICE})(button)")
        posts.answer.wait(0.6)
        posts.answer.set()
    assert len(posts) == 1


def test_so_is_one_that_htmx_sends(labels_page, posts):
    labels_page.get_by_label("Name of TRAIN").fill("BUILD")
    labels_page.get_by_role("button", name="Save").first.evaluate(TWICE)
    posts.answer.set()
    expect(labels_page.locator(".notice.error")).to_be_visible()
    labels_page.wait_for_load_state("networkidle")
    assert len(posts) == 1


def test_a_double_clicks_second_half_does_nothing_to_the_page_that_came(labels_page, posts):
    posts.answer.set()
    archive = labels_page.get_by_role("button", name="Archive").first
    archive.click()
    expect(labels_page.get_by_label("Name of TRAIN")).to_have_count(0)
    archive.hover()
    labels_page.mouse.down(click_count=2)
    labels_page.mouse.up(click_count=2)
    rename(labels_page, "MINE", "GATHER")
    expect(labels_page.get_by_label("Name of GATHER")).to_be_visible()
    assert len(posts) == 2


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("network", "may not have been saved. The server cannot be reached"),
        ("proxy", "Not saved. The server answered 503"),
        ("cookie", "Not saved. This form has gone stale"),
    ],
)
def test_a_failed_save_says_so_in_place_of_the_last_success(labels_page, gate, fault, said):
    page, context = labels_page, labels_page.context
    rename(page, "TRAIN", "MAKE")
    expect(page.locator(".notice.success")).to_be_visible()
    cookies = context.cookies()
    set_offline(page, fault == "network")
    gate.refuses = lambda _: fault == "proxy"
    if fault == "cookie":
        context.clear_cookies(name="csrftoken")
    rename(page, "MINE", "GATHER")
    expect(page.get_by_role("alert")).to_contain_text(said)
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.locator(".notice.success")).to_have_count(0)

    set_offline(page, False)
    context.add_cookies(cookies)
    gate.refuses = lambda _: False
    page.keyboard.press("Enter")
    expect(page.locator(".notice.success")).to_contain_text("GATHER")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_going_back_from_a_failed_post_shows_no_success_and_can_send_again(visit, owner, project):
    page = visit(owner, f"/projects/{project.id}/settings/")
    save = page.locator("main form button.primary")
    follow(save)
    expect(page.locator(".notice.success")).to_be_visible()
    intercept(page, "**/settings/", lambda route: route.fulfill(status=502, body="Down"), times=1)
    follow(save)
    page.go_back()
    expect(page.locator(".notice.success")).to_have_count(0)
    follow(save)
    expect(page.locator(".notice.success")).to_be_visible()
