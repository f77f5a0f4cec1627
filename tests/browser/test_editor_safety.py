"""Each way to lose an edit."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotations.models import Submission
from annotations.services.projects import labels
from tests import factories
from tests.browser.chromium import intercept, log_in, set_offline
from tests.browser.editing import SAVES, EditorPage
from tests.editor.lists import outline
from tests.factories import actions_layer
from tests.processes import Site, wait_for


def test_a_reload_at_once(editor):
    editor.press("j 2")
    editor.page.reload()
    expect(editor.shown(3)).to_have_text("BUILD")
    assert (editor.saved(3, 5), editor.cursor) == ("3-5 BUILD!", 3)


def test_a_reload_that_the_save_overtakes(editor):
    page = editor.page
    before_the_save = page.request.get(page.url)
    editor.press("j 2")
    editor.status("saved")
    intercept(page, page.url, lambda route: route.fulfill(response=before_the_save))
    page.reload()
    expect(editor.shown(3)).to_have_text("BUILD")
    editor.press("3")
    assert editor.saved(3, 5) == "3-5 UPGRADE!"


def test_a_tab_closed_at_once_still_saves(editor):
    editor.page.keyboard.press("2")
    editor.page.close(run_before_unload=True)
    wait_for(lambda: outline(editor, 0, 3) == "0-3 BUILD!", "the save", 30)


def close_unsaved(editor):
    """Close the tab in spite of its warning."""
    editor.status("offline")
    editor.page.on("dialog", lambda dialog: dialog.accept())
    with editor.page.expect_event("close"), editor.page.expect_event("dialog"):
        editor.page.close(run_before_unload=True)


def is_save(environ):
    return environ["REQUEST_METHOD"] == "PATCH"


def test_a_tab_closed_while_offline(editor, gate):
    gate.refuses = is_save
    editor.press("2 j c")
    editor.page.keyboard.type("half a thought")
    close_unsaved(editor)
    assert outline(editor, 0, 3) == "0-3 TRAIN"

    again = editor.another_tab()
    expect(again.page.locator("#message")).to_contain_text("Recovered")
    gate.refuses = lambda _: False
    assert again.saved(0, 3) == "0-3 BUILD!"
    assert editor.annotation.comments == [{"action": 3, "text": "half a thought"}]
    assert not again.page.evaluate("Object.keys(localStorage).some(key => key.includes('edits'))")


@pytest.mark.chromium_only
def test_two_tabs_closed_while_offline_both_come_back_after_a_failed_save(editor, gate):
    gate.refuses = is_save
    second = editor.another_tab()
    for tab, keys in ((editor, "2"), (second, "j 3")):
        tab.press(keys)
        close_unsaved(tab)
    again = editor.another_tab()
    again.status("offline")
    gate.refuses = lambda _: False
    again.button("Keep both")
    assert again.saved(0, 5) == "0-3 BUILD!, 3-5 UPGRADE!"


def test_a_dropped_connection(editor):
    set_offline(editor.page, True)
    editor.press("2")
    editor.status("offline")
    expect(editor.page.get_by_role("alert")).to_contain_text("kept in this browser")
    editor.press("j 3 Control+Enter Enter")
    expect(editor.page.get_by_role("dialog")).to_contain_text("not saved yet")
    set_offline(editor.page, False)
    assert editor.saved(0, 5) == "0-3 BUILD!, 3-5 UPGRADE!"
    assert not Submission.objects.exists()


@pytest.mark.chromium_only
def test_a_lost_answer_is_no_conflict(editor):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    intercept(editor.page, SAVES, lose_the_answer, times=1)
    editor.press("2")
    editor.status("offline")
    editor.press("3")
    assert editor.saved(0, 3) == "0-3 UPGRADE!"


@pytest.mark.chromium_only
def test_an_expired_login_and_someone_elses_meanwhile(editor, colleague):
    Session.objects.all().delete()
    editor.press("2")
    editor.status("signed-out")
    with editor.page.context.expect_page() as opened:
        editor.page.get_by_role("link", name="Log in").click()
    other = opened.value
    login = other.url
    log_in(other, "colleague", factories.PASSWORD)
    with editor.page.expect_response(lambda response: response.status == 404):
        editor.press("Control+s")
    assert not colleague.annotations.exists()

    other.context.clear_cookies()
    other.goto(login)
    log_in(other, "teammate", factories.PASSWORD)
    assert editor.saved(0, 3) == "0-3 BUILD!"
    editor.press("Control+Enter")
    with editor.page.expect_navigation() as arrived:
        editor.page.keyboard.press("Enter")
    assert arrived.value.ok


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ("Keep both", "0-3 BUILD!, 3-5 UPGRADE!"),
        ("Drop this tab's unsaved edits", "0-3 BUILD!, 3-5 MINE"),
    ],
)
def test_two_tabs_never_overwrite_each_other_silently(editor, choice, expected):
    second = editor.another_tab()
    second.cut_off()
    second.press("j 3")
    editor.press("2")
    editor.status("saved")
    second.reconnect()
    second.status("conflict")
    second.press("Enter Space")
    assert outline(editor, 0, 5) == "0-3 BUILD!, 3-5 MINE"
    second.button(choice)
    assert second.saved(0, 5) == expected
    expect(second.shown(0)).to_have_text("BUILD")


def test_an_idle_tab_takes_in_the_others_edits_and_submits_nothing_unseen(editor):
    second = editor.another_tab()
    second.press("2")
    second.status("saved")
    editor.submit_and_stay()
    expect(editor.page.get_by_role("dialog")).to_contain_text("changed somewhere else")
    expect(editor.shown(0)).to_have_text("BUILD")
    assert not Submission.objects.exists()


def test_labels_renamed_merged_and_archived_under_an_open_draft(editor, project):
    named = labels.LabelSet.of(actions_layer(project)).find
    labels.update_label(label=named("BUILD"), changes={"name": "CONSTRUCT"})
    labels.merge_label(label=named("UPGRADE"), into=named("RESEARCH"))
    labels.update_label(label=named("USE ABILITY"), changes={"archived": True})
    editor.cut_off()
    editor.press("2 j 3 j 5")
    editor.reconnect()
    assert editor.saved(0, 8) == "0-3 CONSTRUCT!, 3-5 RESEARCH!, 5-8 USE ABILITY!"
    expect(editor.shown(3)).to_have_text("RESEARCH")
    expect(editor.page.locator("#palette button")).to_have_count(8)


def test_without_browser_storage_it_saves_and_says_to_stay(editor):
    editor.page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error() } }")
    editor.cut_off()
    editor.press("2")
    expect(editor.page.get_by_role("alert")).to_contain_text("Keep this tab open")
    editor.reconnect()
    assert editor.saved(0, 3) == "0-3 BUILD!"


@pytest.mark.processes
def test_a_server_that_is_killed_and_restarted(new_context, tmp_path):
    game = tmp_path / "game.SC2Replay"
    game.write_bytes(factories.game_bytes())
    with Site(tmp_path) as site:
        site.run("import", game)
        site.shell(
            "from annotations.services.projects.projects import named\n"
            "from tests import factories\n"
            "factories.member(named(), 'ada')"
        )
        server = site.serve("--no-worker")
        page = new_context(site.url).new_page()
        page.goto("/lists/1/")
        log_in(page, "ada", factories.PASSWORD)
        editor = EditorPage(page)
        editor.press("3")
        editor.status("saved")
        server.kill()
        server.wait()
        editor.press("j 4")
        editor.status("offline")
        site.serve("--no-worker")
        editor.status("saved")
        stored = site.client("ada").get(f"/api/v1/annotations/{editor.id}/").json()
    names = {label["id"]: label["name"] for label in stored["labels"]}
    assert [names[row["label"]] for row in stored["segments"][:2]] == ["UPGRADE", "RESEARCH"]
