"""A key or click does what it seems to do, and the page says nothing that has become untrue."""

import pytest
from playwright.sync_api import expect

from tests import factories
from tests.browser.editing import EditorPage
from tests.editor.lists import in_rounds

PRELABEL = "0-3 TRAIN, 3-5 MINE, 5-8 MOVE, 8-10 ATTACK"


def adjudication(visit, owner, teammate, colleague, stored_list, **options):
    """The colleague has one segment from 10 to 20."""
    theirs = [span for span in in_rounds() if not 10 <= span[0] < 20] + [(10, 20, "BUILD")]
    factories.submitted(stored_list, colleague, sorted(theirs))
    factories.submitted(stored_list, teammate, in_rounds())
    return EditorPage(visit(owner, f"/lists/{stored_list.id}/adjudicate/", **options))


def test_enter_in_a_comment_begins_a_line(editor):
    editor.press("c")
    editor.page.keyboard.type("Unsure.\nsum 2 mms")
    editor.press("Escape j")
    assert (editor.saved(), editor.cursor) == (PRELABEL, 3)
    assert editor.annotation.comments == [{"action": 0, "text": "Unsure.\nsum 2 mms"}]


def test_a_skipped_list_stays_skipped_until_it_is_submitted(editor):
    url = editor.page.url
    editor.press("Shift+X")
    editor.page.keyboard.type("Cheese")
    with editor.page.expect_navigation():
        editor.page.keyboard.press("Enter")
    editor.page.goto(url)
    editor.press("Space")
    editor.status("saved")
    assert (editor.annotation.state, editor.annotation.skip_reason) == ("skipped", "Cheese")
    expect(editor.page.locator("#news")).to_contain_text("You skipped this list: “Cheese”")
    editor.press("Control+Enter")
    editor.button("Submit and stay")
    expect(editor.page.locator("#state")).to_have_text("Submitted")
    expect(editor.page.locator("#news")).to_be_empty()


def test_a_click_in_an_earlier_submission_only_moves_the_cursor(editor):
    editor.press("Control+Enter")
    editor.button("Submit and stay")
    expect(editor.page.locator("#state")).to_have_text("Submitted")
    editor.press("j 2 Home Shift+H")
    editor.button("View")
    editor.page.locator('.band.side[data-start="3"] .name').click()
    assert (editor.saved(3, 5), editor.cursor) == ("3-5 BUILD!", 3)
    editor.press("q")
    assert editor.saved(3, 5) == "3-5 MINE!"


def test_a_click_takes_a_side_for_the_selected_range(
    visit, owner, teammate, colleague, stored_list
):
    gold = adjudication(visit, owner, teammate, colleague, stored_list)
    gold.press("Shift+ArrowDown Shift+ArrowDown")
    gold.page.locator('.band[data-lane="0"][data-start="10"]').click()
    assert gold.saved(10, 20) == "10-13 BUILD!"


def test_actions_are_readable_beside_the_guide_in_an_adjudication(
    visit, owner, teammate, colleague, stored_list
):
    laptop = {"width": 1366, "height": 768}
    gold = adjudication(visit, owner, teammate, colleague, stored_list, viewport=laptop)
    gold.press("Shift+G")
    room = gold.page.locator("#list").bounding_box()
    for action in range(10, 20):
        text = gold.page.locator(f"#action-{action} .text")
        box = text.bounding_box()
        assert box["x"] + box["width"] <= room["x"] + room["width"]
        assert text.evaluate("cell => cell.scrollWidth <= cell.clientWidth"), action


@pytest.mark.chromium_only
def test_a_double_click_labels_once(visit, project, teammate, stored_list):
    factories.configure(project, blind_percent=100)
    editor = EditorPage(visit(teammate, f"/lists/{stored_list.id}/"))
    editor.click(2)
    editor.page.get_by_role("button", name="TRAIN 1").dblclick()
    editor.press("ArrowDown 7")
    assert editor.saved() == "0-3 TRAIN!, 3-5 MINE!"


def test_a_boundarys_handle_keeps_its_size_after_a_click(editor):
    def reach():
        """How many pixels high the pointer finds the handle."""
        return editor.page.locator('.band[data-start="5"] .grip').evaluate(
            """(grip) => {
              const { x, y } = grip.getBoundingClientRect();
              const hit = (_, i) => document.elementFromPoint(x + 40, y - 10 + i) === grip;
              return Array.from({ length: 40 }).filter(hit).length;
            }"""
        )

    before = reach()
    editor.click(3)
    editor.painted()
    assert reach() == before >= 14


def test_search_follows_a_relabel(editor):
    editor.search("move")
    expect(editor.page.locator("#found")).to_have_text("1 of 30")
    editor.press("2")
    expect(editor.page.locator("#found")).to_have_text("29 found")


def test_a_deleted_replay_promises_no_save(editor, stored_list):
    stored_list.replay.delete()
    editor.press("2")
    alert = editor.page.get_by_role("alert")
    expect(alert).to_contain_text("was deleted")
    expect(alert).not_to_contain_text("saved as soon as")
    expect(alert.get_by_role("link", name="Back to the replays")).to_be_visible()
