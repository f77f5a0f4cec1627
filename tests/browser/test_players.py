"""A coach's way from the top bar to a printed lesson sheet."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests import jobs
from tests.browser.axe import violations
from tests.browser.chromium import follow
from tests.game.test_lessons import macro_game
from tests.game.test_players import HANDLE, played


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


@pytest.mark.slow
def test_a_player_opens_on_their_games_keeps_a_target_and_sees_a_new_game(visit, project, owner):
    for day in (1, 2, 3):
        macro_game(project, owner, day, league=1)
    jobs.index(project)
    page = visit(owner, "/")
    follow(page.get_by_role("button", name="Yes, I am Regular"))
    assert not violations(page, "my games")
    page.set_viewport_size({"width": 390, "height": 800})
    assert (
        page.locator("#targets").bounding_box()["y"] < page.locator(".reviewed").bounding_box()["y"]
    )
    played(project, 4)
    expect(page.get_by_role("link", name="ZvT against Guest4")).to_be_visible()
    jobs.index(project)

    page.goto(f"{reverse('player-of', args=[project.id, HANDLE])}?labels=1")
    page.get_by_label("The matchup of target 1").select_option("")
    follow(page.get_by_role("button", name="Save lesson"))
    expect(page.locator(".targets > li").first).to_contain_text("against any race")
    expect(page.get_by_text("Kept")).to_have_count(1)
    assert not violations(page, "a lesson")
    follow(page.get_by_role("link", name="As an opponent"))
    assert not violations(page, "an opponent")
    assert page.locator("#findings").evaluate("(card) => card.scrollWidth <= card.clientWidth")
