"""Trying a replay and correcting a league, in a browser."""

from django.urls import reverse
from playwright.sync_api import expect

from annotations.models import Replay
from tests.browser.axe import violations
from tests.browser.chromium import follow
from tests.factories import game_bytes


def test_a_tried_replay_gets_its_report_and_is_not_stored(visit, teammate):
    page = visit(teammate, reverse("try"))
    file = {"name": "game.SC2Replay", "mimeType": "application/octet-stream"}
    page.get_by_label("Replay", exact=True).set_input_files(file | {"buffer": game_bytes()})
    page.get_by_label("labels too").check()
    follow(page.get_by_role("button", name="Show the game"))

    expect(page.get_by_text("90% range")).to_have_count(2)
    expect(page.get_by_role("slider", name="Game time")).to_be_visible()
    assert page.locator(".lane path").first.bounding_box()["width"] > 300
    assert not violations(page, "a tried replay")
    assert not Replay.objects.exists()


def test_an_admin_corrects_a_league_on_the_report(visit, owner, replay):
    page = visit(owner, reverse("report", args=[replay.id]))
    card = page.locator(".summary").first
    card.get_by_text("Correct the league on record").click()
    card.get_by_role("combobox").select_option("Grandmaster")
    follow(card.get_by_role("button", name="Save"))

    expect(card).to_contain_text("The replay records Gold; an admin corrected it to Grandmaster")
    expect(card).to_contain_text("below the Grandmaster on record")
