"""One draft in two tabs or browsers: neither takes back or writes over the other's work."""

from playwright.sync_api import expect

from tests.browser.editing import EditorPage
from tests.editor.lists import outline
from tests.processes import wait_for


def hear(editor):
    editor.hear()
    expect(editor.page.locator("#message")).to_contain_text("Loaded changes")


def test_a_comment_box_that_kept_the_focus_shows_the_other_tabs_text(editor):
    editor.press("c o l d")
    editor.status("saved")
    second = editor.another_tab()
    second.page.fill("#comment", "newer")
    second.status("saved")
    hear(editor)
    editor.press("End !")
    editor.status("saved")
    assert editor.annotation.comments == [{"action": 0, "text": "newer!"}]


def test_undo_takes_back_this_tabs_edit_and_never_the_others(editor):
    editor.press("2")
    editor.status("saved")
    second = editor.another_tab()
    second.press("Home j 3 j 4")
    second.status("saved")
    hear(editor)
    editor.press("z z")
    assert editor.saved(0, 8) == "0-3 TRAIN, 3-5 UPGRADE!, 5-8 RESEARCH!"


def test_an_edit_saved_as_its_tab_closed_is_not_recovered_over_later_work(editor, visit, teammate):
    url, context = editor.page.url, editor.page.context
    # Firefox may drop a request made while closing, so this one goes first and gets no answer.
    editor.page.evaluate("""() => {
        const send = fetch, unanswered = (...request) => new Promise(() => send(...request));
        addEventListener("keydown", () => (window.fetch = unanswered), { capture: true });
    }""")
    editor.page.keyboard.press("2")
    wait_for(lambda: outline(editor, 0, 3) == "0-3 BUILD!", "the save", 30)
    editor.page.close()
    elsewhere = EditorPage(visit(teammate, url))
    elsewhere.press("Home 3 Control+Enter")
    elsewhere.button("Submit and stay")
    expect(elsewhere.page.locator("#state")).to_have_text("Submitted")

    page = context.new_page()
    page.goto(url)
    again = EditorPage(page)
    assert "Recovered" not in page.locator("#message").text_content()
    assert again.saved(0, 3) == "0-3 UPGRADE!"
    expect(page.locator("#state")).to_have_text("Submitted")


def test_keeping_both_shows_the_clashes_and_no_accept_beats_a_correction(editor):
    second = editor.another_tab()
    second.cut_off()
    second.press("Enter Enter 4")
    editor.press("2 j j 3")
    editor.status("saved")
    second.reconnect()
    second.status("conflict")
    cells = second.page.locator("#clash-rows td").all_text_contents()
    second.button("Keep both")
    assert second.saved(0, 8) == "0-3 BUILD!, 3-5 MINE!, 5-8 RESEARCH!"
    assert cells == ["0:05", "RESEARCH #5–7", "UPGRADE #5–7"]
    second.press("z")
    assert second.saved(0, 8) == "0-3 BUILD!, 3-5 MINE, 5-8 UPGRADE!"


def test_changes_that_come_behind_the_submit_dialog_are_not_submitted_unseen(editor):
    editor.press("Control+Enter")
    second = editor.another_tab()
    second.press("2")
    second.status("saved")
    hear(editor)
    editor.button("Submit and stay")
    expect(editor.page.locator("#submit-dialog .error")).to_contain_text("changed somewhere else")
    assert editor.annotation.state == "draft"
