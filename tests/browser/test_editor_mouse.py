"""Each editing operation by mouse alone, and what the page shows around the list."""

from playwright.sync_api import expect

from annotations.models import Submission
from annotations.services.projects import guides, labels
from tests import factories
from tests.browser.editing import EditorPage
from tests.factories import actions_layer

PRELABEL = "0-3 TRAIN, 3-5 MINE, 5-8 MOVE, 8-10 ATTACK"


def test_each_button_and_its_undo(editor):
    for action, name, expected in [
        (4, "BUILD 2", "0-3 TRAIN, 3-5 BUILD!, 5-8 MOVE, 8-10 ATTACK"),
        (6, "Accept", "0-3 TRAIN, 3-5 MINE, 5-8 MOVE!, 8-10 ATTACK"),
        (7, "Split here", "0-3 TRAIN, 3-5 MINE, 5-7 MOVE!, 7-8 MOVE!, 8-10 ATTACK"),
        (6, "Merge", "0-3 TRAIN, 3-5 MINE, 5-10 MOVE!"),
        (5, "Boundary down", "0-3 TRAIN, 3-6 MINE!, 6-8 MOVE!, 8-10 ATTACK"),
        (7, "Boundary up", "0-3 TRAIN, 3-5 MINE, 5-7 MOVE!, 7-10 ATTACK!"),
        (1, "Unlabel", "3-5 MINE, 5-8 MOVE, 8-10 ATTACK"),
    ]:
        editor.click(action)
        editor.button(name)
        assert editor.saved() == expected, name
        editor.button("Undo")
    assert editor.saved() == PRELABEL
    editor.button("Redo")
    assert editor.saved() == expected


def test_dragging_a_boundary(editor):
    editor.page.locator('.band[data-start="5"] .grip').hover()
    editor.page.mouse.down()
    x, y = editor.point(7)
    editor.page.mouse.move(x, y - 10)
    editor.page.mouse.up()
    assert editor.saved() == "0-3 TRAIN, 3-7 MINE!, 7-8 MOVE!, 8-10 ATTACK"


def test_dragging_past_the_edge_selects_across_a_scroll(editor):
    mouse = editor.page.mouse
    editor.page.locator("#list").hover()
    mouse.wheel(0, 240 * 24)
    editor.page.wait_for_function("() => list.scrollTop === 240 * 24")
    mouse.move(*editor.point(253))
    mouse.down()
    mouse.move(500, 899)
    editor.page.wait_for_function("() => list.scrollTop + list.clientHeight >= list.scrollHeight")
    mouse.move(*editor.point(297))
    mouse.up()
    editor.button("MOVE 0")
    assert editor.saved(250, 300) == "250-253 TRAIN, 253-298 MOVE!, 298-300 ATTACK"


def test_the_timeline_jumps(editor):
    timeline = editor.page.locator("#timeline")
    timeline.click()
    assert editor.cursor == 150
    expect(editor.page.locator(".cursor")).to_be_in_viewport()


def test_the_timeline_after_edits_is_as_if_drawn_afresh(editor):
    def picture():
        editor.painted()
        return editor.page.locator("#timeline canvas").evaluate("canvas => canvas.toDataURL()")

    before = picture()
    editor.press("j 9 r j Delete Space Shift+PageDown 2 End 3 z Shift+Z Home 1 z")
    editor.status("saved")
    after = picture()
    editor.page.reload()
    assert before != after == picture()


def test_raw_actions_unfold_and_the_replay_downloads(visit, teammate, replay):
    editor = EditorPage(visit(teammate, f"/lists/{replay.lists.first().id}/"))
    page = editor.page
    counts = {
        action: int(page.locator(f"#action-{action} .raw").text_content()) for action in range(15)
    }
    action = max(counts, key=counts.get)
    below = editor.point(action + 1)[1]
    page.locator(f"#action-{action} .raw").click()
    assert counts[action] > 1
    expect(page.locator(".behind div")).to_have_count(counts[action])
    assert editor.point(action + 1)[1] == below + 24 * counts[action]
    editor.press("o")
    expect(page.locator(".behind")).to_have_count(0)

    page.get_by_text("More", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the replay").click()
    assert download.value.path().read_bytes() == factories.game_bytes()


def test_an_earlier_submission_is_viewed_and_restored(editor):
    def submit(count):
        editor.button("Submit")
        editor.button("Submit and stay")
        expect(editor.page.locator("#state")).to_have_text("Submitted")
        assert Submission.objects.count() == count

    def oldest(choice):
        editor.page.get_by_text("More", exact=True).click()
        editor.button("Earlier submissions")
        editor.page.locator("#history li").nth(1).get_by_role("button", name=choice).click()

    submit(1)
    editor.button("BUILD 2")
    expect(editor.page.locator("#state")).to_have_text("Changes not submitted")
    assert Submission.objects.count() == 1
    submit(2)
    oldest("View")
    expect(editor.page.locator(".band.side:not(.alike) .name")).to_have_text(["TRAIN"])
    assert editor.saved(0, 3) == "0-3 BUILD!"
    oldest("Restore")
    assert editor.saved(0, 3) == "0-3 TRAIN"


def test_users_text_stays_text(visit, project, teammate, stored_list):
    markup = "<img src=x></script><b>x</b>"
    stored_list.name = markup
    stored_list.save()
    train = labels.LabelSet.of(actions_layer(project)).find("TRAIN")
    labels.update_label(label=train, changes={"name": markup, "description": markup})
    guides.publish(layer=actions_layer(project), text=markup)
    editor = EditorPage(visit(teammate, f"/lists/{stored_list.id}/"))
    editor.page.fill("#comment", markup)
    editor.button("Guide")
    editor.status("saved")
    editor.page.reload()
    expect(editor.shown(0)).to_have_text(markup)
    expect(editor.page.locator("h1")).to_have_text(markup)
    expect(editor.page.locator("#comment")).to_have_value(markup)
    expect(editor.page.locator("main :is(img, b)")).to_have_count(0)
