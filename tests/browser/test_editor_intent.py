"""A key or click acts on the place that its person meant, and a failure is called what it is."""

import errno

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotations.services.annotation import drafts

PRELABEL = "0-3 TRAIN, 3-5 MINE, 5-8 MOVE, 8-10 ATTACK"


@pytest.mark.slow
def test_playback_keeps_the_selection_and_waits_for_a_dialog(editor):
    play = editor.page.locator("#play")
    editor.press("ArrowDown Shift+ArrowDown Shift+Space")
    editor.page.wait_for_function("() => window['map-time'].textContent > '0:03'")
    expect(editor.page.locator(".chosen")).to_have_count(2)
    editor.press("Space")
    expect(play).to_have_text("Play")
    assert editor.saved() == PRELABEL

    editor.press("Escape Shift+Space Shift+L")
    expect(play).to_have_text("Play")
    there = editor.page.locator(".band.current").get_attribute("data-start")
    editor.press("x Enter")
    expect(editor.shown(there)).to_have_text("x")


def test_enter_goes_through_the_matches_until_the_search_is_ended(editor):
    editor.search("move")
    editor.press("Enter Enter Shift+Enter")
    expect(editor.page.locator("#found")).to_have_text("2 of 30")
    assert "!" not in editor.saved(0, 300)
    editor.press("Escape Enter")
    assert editor.saved(15, 18) == "15-18 MOVE!"


@pytest.mark.chromium_only
def test_each_quick_click_on_accept_counts(editor):
    editor.page.get_by_role("button", name="Accept", exact=True).click(click_count=3)
    assert editor.saved() == "0-3 TRAIN!, 3-5 MINE!, 5-8 MOVE!, 8-10 ATTACK"


@pytest.mark.slow
def test_restoring_brings_comments_back_and_confirms_nothing_unseen(editor):
    state = editor.page.locator("#state")
    editor.press("2 ArrowDown Shift+ArrowDown c a Escape Escape")
    editor.submit_and_stay()
    expect(state).to_have_text("Submitted")
    editor.press("c Backspace Escape j 2")
    expect(state).to_have_text("Changes not submitted")
    editor.press("Shift+H")
    editor.button("Restore")
    assert editor.saved() == PRELABEL.replace("TRAIN", "BUILD!")
    assert editor.annotation.comments == [{"action": 1, "text": "a"}]
    expect(state).to_have_text("Submitted")


def test_a_full_disk_and_an_expired_login_are_named(editor, monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(drafts, "save", full)
        editor.press("2")
        expect(editor.page.locator("#trouble")).to_contain_text("disk is full")
    editor.press("Control+s")
    editor.status("saved")
    Session.objects.all().delete()
    editor.press("Shift+H")
    expect(editor.page.locator("#history-note")).to_contain_text("Log in again")
