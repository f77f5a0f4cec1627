"""A coach's way from the top bar to a printed lesson sheet."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests import jobs
from tests.browser.axe import violations
from tests.browser.chromium import follow
from tests.game.test_players import played


@pytest.mark.slow
def test_a_coach_finds_a_player_and_prints_one_sheet_with_notes(visit, project, owner):
    for day in range(1, 13):
        played(project, day, league=1 if day < 7 else 5, map_name=f"Map {day % 7}")
    jobs.index(project)
    page = visit(owner, reverse("library", args=[project.id]))
    expect(page.get_by_role("link", name="Agreement")).to_have_count(0)
    follow(page.get_by_role("link", name="Players"))
    assert not violations(page, "the players")
    follow(page.get_by_role("link", name="Regular"))
    page.get_by_label("Notes of a lesson").click()
    page.get_by_label("Notes of a lesson").fill("Inject after every round of units. " * 57)
    page.emulate_media(media="print")
    expect(page.locator("#unsaved")).to_be_visible()
    expect(page.locator("#unsaved")).to_contain_text("Inject after every round")
    page.emulate_media(media="null")
    expect(page.locator("#unsaved")).to_be_hidden()
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => document.querySelector('form[role=search]').submit())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    page.get_by_label("The lesson’s day").fill("2026-01-07")
    follow(page.get_by_role("button", name="Save lesson"))

    expect(page.get_by_label("Since")).to_have_value("2026-01-07")
    assert not violations(page, "a player")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    page.set_viewport_size({"width": 375, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.emulate_media(media="print")
    expect(page.get_by_text("Inject after every round")).to_be_visible()
    expect(page.locator("#games")).to_be_hidden()
