"""Each editing operation, by keyboard alone."""

import re

import pytest
from playwright.sync_api import expect

from annotations.models import Submission
from annotations.services.annotation.patches import Marked
from annotations.services.projects import layers
from tests.browser.editing import EditorPage
from tests.factories import actions_layer

PRELABEL = "0-3 TRAIN, 3-5 MINE, 5-8 MOVE, 8-10 ATTACK"


def test_moving(editor):
    for keys, cursor in [
        ("ArrowDown ArrowDown ArrowUp", 1),
        ("ArrowRight j", 5),
        ("ArrowDown k", 3),
        ("End", 299),
        ("ArrowLeft", 295),
        ("Home", 0),
        ("Meta+ArrowDown", 299),
        ("Meta+ArrowUp", 0),
        ("g f", 3),
        ("PageDown PageDown PageUp PageUp", 3),
    ]:
        editor.press(keys)
        assert editor.cursor == cursor, keys
        expect(editor.page.locator(".cursor")).to_be_in_viewport()
    assert editor.page.get_by_role("option").count() < 80


def test_each_edit_and_its_undo(editor):
    for keys, expected in [
        ("j 9", "0-3 TRAIN, 3-5 RALLY POINT!, 5-8 MOVE, 8-10 ATTACK"),
        ("Enter", "0-3 TRAIN!, 3-5 MINE, 5-8 MOVE, 8-10 ATTACK"),
        ("ArrowDown s", "0-1 TRAIN!, 1-3 TRAIN!, 3-5 MINE, 5-8 MOVE, 8-10 ATTACK"),
        ("m", "0-5 TRAIN!, 5-8 MOVE, 8-10 ATTACK"),
        ("j Shift+M", "0-5 MINE!, 5-8 MOVE, 8-10 ATTACK"),
        ("Shift+J Shift+J Shift+J m", "0-8 TRAIN!, 8-10 ATTACK"),
        ("j u", "0-4 TRAIN!, 4-5 MINE!, 5-8 MOVE, 8-10 ATTACK"),
        ("ArrowDown d", "0-1 TRAIN!, 1-5 MINE!, 5-8 MOVE, 8-10 ATTACK"),
        ("j Delete", "0-3 TRAIN, 5-8 MOVE, 8-10 ATTACK"),
        ("j ArrowDown Shift+ArrowDown 2", "0-3 TRAIN, 3-4 MINE, 4-6 BUILD!, 6-8 MOVE, 8-10 ATTACK"),
    ]:
        editor.press(f"Home {keys} Control+s")
        assert editor.saved() == expected, keys
        editor.press("z Control+s")
        assert editor.saved() == PRELABEL, keys
    editor.press("Shift+Z")
    assert editor.saved() == expected


def test_a_range_reaches_across_screens(editor):
    editor.press("j Shift+End Shift+ArrowUp Shift+ArrowUp 0")
    assert editor.saved(0, 300) == "0-3 TRAIN, 3-298 MOVE!, 298-300 ATTACK"
    expect(editor.shown(3)).to_be_in_viewport()


def test_confirmed_segments_look_different_and_space_accepts_a_screen(editor):
    tag = editor.page.locator('.band[data-start="0"] .tag')
    expect(tag).to_have_css("border-top-style", "dashed")
    editor.press("Enter")
    expect(tag).not_to_have_css("border-top-style", "dashed")
    expect(tag).to_contain_text("✓")
    editor.press("Space")
    reached = editor.cursor
    assert 20 <= reached <= 30
    assert all(part.endswith("!") for part in editor.saved(0, reached).split(", "))
    assert "!" not in editor.saved(reached, 300)


def test_one_key_goes_to_the_least_sure(editor):
    visited = [editor.press(key) or editor.cursor for key in ("n", "n", "n", "Shift+N")]
    assert visited == [155, 43, 208, 43]


def test_a_correction_is_counted_then_repeated_as_one_undo_step(editor):
    editor.press("j 9")
    expect(editor.page.locator("#repeat")).to_contain_text("29 similar places")
    assert editor.saved(0, 300).count("RALLY") == 1
    editor.press("r")
    assert editor.saved(0, 300).count("RALLY POINT!") == 30
    editor.press("z")
    assert editor.saved(0, 300).count("RALLY") == 1


def test_search_and_jumps(editor):
    editor.search("mineral scv")
    expect(editor.page.locator("#found")).to_have_text("1 of 30")
    assert [editor.press(keys) or editor.cursor for keys in ("", ". .", ",")] == [4, 24, 14]
    editor.search("2:05")
    assert editor.cursor == 125
    editor.search("#42")
    assert editor.cursor == 42
    assert editor.annotation.version == 1


def test_a_link_opens_a_place(visit, teammate, stored_list):
    for at, cursor in (("200", 200), ("9999", 299), ("x", 0)):
        editor = EditorPage(visit(teammate, f"/lists/{stored_list.id}/?at={at}"))
        assert editor.cursor == cursor
        expect(editor.page.locator(".cursor")).to_be_in_viewport()


def test_another_browser_opens_a_draft_where_the_work_ends(editor, visit, teammate):
    editor.press("Space")
    editor.status("saved")
    assert editor.cursor > 10
    assert EditorPage(visit(teammate, editor.page.url)).cursor == editor.cursor


def test_a_blind_list_starts_empty_and_is_labelled_in_order(visit, project, teammate, stored_list):
    layers.update_layer(layer=actions_layer(project), changes={"blind_percent": 100})
    editor = EditorPage(visit(teammate, f"/lists/{stored_list.id}/"))
    expect(editor.page.locator("#state")).to_have_text("Blind")
    editor.press("ArrowDown ArrowDown 1 ArrowDown 7 Home Control+Enter")
    assert editor.saved(0, 300) == "0-3 TRAIN!, 3-5 MINE!"
    expect(editor.page.get_by_role("dialog")).to_contain_text("295 actions to label")
    editor.press("Enter")
    assert editor.cursor == 5


def test_submitting_counts_what_was_never_looked_at_and_goes_on(editor, stored_list):
    expect(editor.page.locator("#tally")).to_contain_text(re.compile(r"10\d not looked at"))
    unseen = re.search(r"(\d+) not", editor.page.locator("#tally").text_content())[1]
    editor.press("2 Control+Enter")
    expect(editor.page.get_by_role("dialog")).to_contain_text(f"never looked at {unseen} segments")
    with editor.page.expect_navigation():
        editor.page.keyboard.press("Enter")
    assert editor.page.url.endswith(f"/lists/{stored_list.replay.lists.last().id}/")
    submission = Submission.objects.get()
    assert submission.corrections == 1
    assert 0 < submission.active_seconds < 120
    assert sum(~Marked.read(editor.annotation).marks["seen"]) == int(unseen)


def test_comment_new_label_and_skip(editor):
    editor.press("j c")
    editor.page.keyboard.type("Sum 1 up?")
    editor.press("Escape Shift+L")
    editor.page.keyboard.type("SCOUT")
    editor.press("Enter")
    expect(editor.shown(3)).to_have_text("SCOUT")
    key = editor.page.locator("#palette button:last-child kbd").text_content().lower()
    editor.press(f"j {key}")
    assert editor.saved() == "0-3 TRAIN, 3-5 SCOUT!, 5-8 SCOUT!, 8-10 ATTACK"
    assert editor.annotation.comments == [{"action": 3, "text": "Sum 1 up?"}]

    editor.press("Shift+X")
    editor.page.keyboard.type("Cheese")
    with editor.page.expect_navigation():
        editor.page.keyboard.press("Enter")
    assert (editor.annotation.state, editor.annotation.skip_reason) == ("skipped", "Cheese")


def test_saving_and_submitting_work_from_the_comment_box(editor):
    editor.press("c a Control+s b")
    editor.page.keyboard.insert_text("\0c")
    editor.press("Meta+Enter")
    expect(editor.page.get_by_role("dialog")).to_contain_text("Submit this list?")
    assert editor.saved() == PRELABEL
    assert editor.annotation.comments == [{"action": 0, "text": "abc"}]


def test_a_mac_is_told_its_own_keys(editor):
    editor.page.add_init_script("Object.defineProperty(navigator, 'platform', {value: 'MacIntel'})")
    editor.page.reload()
    editor.press("?")
    expect(editor.page.get_by_role("dialog")).to_contain_text("⌘+Enter")
    expect(editor.page.get_by_role("dialog")).not_to_contain_text("Ctrl")


def test_a_project_may_keep_new_labels_to_admins(visit, project, teammate, stored_list):
    layers.update_layer(layer=actions_layer(project), changes={"annotators_create_labels": False})
    editor = EditorPage(visit(teammate, f"/lists/{stored_list.id}/"))
    editor.press("Shift+L")
    expect(editor.page.locator("#message")).to_contain_text("only admins")
    expect(editor.page.locator("[data-command=newLabel]")).to_have_count(0)


def test_help_and_guide(editor):
    editor.press("?")
    expect(editor.page.get_by_role("dialog")).to_contain_text("Split before this action")
    editor.press("1 Escape Shift+G j")
    expect(editor.page.get_by_role("region", name="Guide")).to_contain_text("What is a segment?")
    assert (editor.cursor, editor.annotation.version) == (3, 1)


@pytest.mark.chromium_only
@pytest.mark.parametrize(
    "presses",
    [
        pytest.param("о:KeyJ 2:Digit2 ь:KeyM я:KeyZ", id="Russian"),
        pytest.param("j:KeyJ é:Digit2 m:Semicolon z:KeyW", id="AZERTY"),
        pytest.param("j:KeyJ 2:Digit2 m:KeyM z:KeyY", id="QWERTZ"),
    ],
)
def test_other_layouts(editor, presses):
    keyboard = editor.page.context.new_cdp_session(editor.page)
    names = []
    for key, code in (press.split(":") for press in presses.split()):
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})
        names.append(editor.saved(3, 6))
    assert names[1:] == ["3-5 BUILD!, 5-8 MOVE", "3-8 BUILD!", "3-5 BUILD!, 5-8 MOVE"]
