"""A review in one file, opened from the disk."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotations.analysis.game import Analysis
from annotations.replays import SAMPLE_REPLAY, read_replay
from annotations.services import notes
from frontend.game.review import review_of
from tests import factories
from tests.browser.axe import violations
from tests.browser.chromium import follow

HOSTILE = "</script><img src=x>"


def test_it_plays_from_the_disk_and_asks_no_host(api, new_context, project, owner, tmp_path):
    replay = factories.stored_replay(project, names=(HOSTILE, "<!--Red"), minutes=7)
    notes.add_note(replay=replay, author=owner, time=30, text=HOSTILE)
    file = tmp_path / "game.html"
    file.write_bytes(api(owner).get(reverse("review", args=[replay.id]), {"notes": 1}).content)
    page, asked = new_context("http://localhost").new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{file.as_uri()}#t=1:02")

    now = page.locator(".transport-time strong")
    expect(now).to_have_text("1:02")
    expect(page.locator("#map canvas")).to_have_count(2)
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    expect(page.locator("img")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile("game.html#t=67$"))
    page.evaluate("location.hash = 't=2:00'")
    expect(now).to_have_text("2:00")
    time = page.locator(".verdict a").first
    time.click()
    expect(now).to_have_text(time.inner_text())
    page.get_by_role("tab", name="Notes").click()
    page.locator(".note .event", has_text=HOSTILE).click()
    expect(now).to_have_text("0:30")
    page.keyboard.press("Space")
    expect(now).to_have_text(re.compile("0:[345][1-9]"))
    assert not [url for url in asked if not url.startswith(("data:", file.as_uri()))]


@pytest.mark.chromium_only
def test_it_plays_as_an_attachment_in_a_sandbox(new_context):
    page = new_context("http://localhost").new_page()
    html = review_of(Analysis(read_replay(SAMPLE_REPLAY)), None).html
    page.set_content('<iframe sandbox="allow-scripts" width="1300" height="800"></iframe>')
    page.locator("iframe").evaluate("(frame, html) => (frame.srcdoc = html)", html)
    inside = page.frame_locator("iframe")
    time = inside.locator(".verdict a").first
    expect(inside.locator(".transport-time strong")).to_have_text("0:00")
    time.click()
    expect(inside.locator(".transport-time strong")).to_have_text(time.inner_text())
    page.wait_for_timeout(500)  # For the address to be written, which must raise no error.


@pytest.mark.chromium_only
def test_share_saves_it_from_a_stored_game_and_from_a_tried_one(visit, owner, replay):
    def saved(page):
        page.get_by_text("Share", exact=True).click()
        page.get_by_label("Hide the players’ names").check()
        assert not violations(page, "Share")
        with page.expect_download() as started:
            page.get_by_role("button", name="Save review").click()
        assert started.value.suggested_filename.startswith("player-1-vs-player-2")
        return started.value.path().read_text("utf-8")

    page = visit(owner, reverse("report", args=[replay.id]))
    assert 'id="scene-data"' in saved(page)
    page.goto(reverse("try"))
    page.get_by_label("Replay").set_input_files(SAMPLE_REPLAY)
    follow(page.get_by_role("button", name="Show the game"))
    expect(page.locator("#map canvas")).to_have_count(2)
    assert "Sample game" in saved(page)
