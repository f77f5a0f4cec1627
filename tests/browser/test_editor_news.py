"""What changes around someone at work: the guide, the labels, blindness, and others' work."""

import pytest
from playwright.sync_api import expect

from annotations.models import Submission
from annotations.services.annotation import gate
from annotations.services.projects import guides, labels, layers
from tests import factories
from tests.browser.editing import EditorPage
from tests.editor.lists import in_rounds


@pytest.fixture
def layer(project):
    return layers.named(project)


def submitted(editor):
    editor.submit_and_stay()
    expect(editor.page.locator("#submit-dialog")).to_be_hidden()
    return Submission.objects.latest("id")


def test_a_new_guide_is_announced_and_counts_once_it_is_read(editor, layer):
    news = editor.page.locator("#news")
    guides.publish(layer=layer, text="Larvae are **eggs**.")
    editor.press("2")
    expect(news).to_contain_text("The guide has changed, from version 1 to 2")
    editor.press("Control+Enter")
    expect(editor.page.get_by_role("dialog")).to_contain_text("counts under version 1")
    editor.press("Escape")
    assert submitted(editor).guide_version == 1

    editor.button("Read it")
    expect(editor.page.locator("#guide strong")).to_have_text("eggs")
    expect(news).to_be_empty()
    assert submitted(editor).guide_version == 2


@pytest.mark.slow
def test_someone_who_returns_to_a_draft_is_told_too(editor, layer, visit, teammate):
    editor.press("2")
    editor.status("saved")
    guides.publish(layer=layer, text="Newer.")
    labels.update_label(label=layer.labels.get(name="MINE"), changes={"name": "GATHER"})
    editor.page.reload()
    expect(editor.page.locator("#news")).to_contain_text("MINE is now called GATHER")
    elsewhere = visit(teammate, editor.page.url)
    expect(elsewhere.locator("#news")).to_contain_text("from version 1 to 2")


def test_label_changes_are_announced_but_ones_own_new_label_is_not(editor, layer):
    news = editor.page.locator("#news")
    labels.update_label(label=layer.labels.get(name="UPGRADE"), changes={"archived": True})
    labels.create_label(layer=layer, name="CREEP", key="3")
    editor.hear()
    expect(news).to_contain_text("UPGRADE is archived. CREEP is new, with the key 3.")
    editor.button("Got it")
    editor.press("Shift+L x Enter")
    expect(editor.shown(0)).to_have_text("x")
    editor.status("saved")
    expect(news).to_be_empty()


def test_blind_is_said_only_while_it_is_true(visit, project, owner, stored_list):
    factories.configure(project, blind_percent=100)
    editor = EditorPage(visit(owner, f"/lists/{stored_list.id}/"))
    editor.press("1")
    editor.status("saved")
    expect(editor.page.locator("#state")).to_have_text("Blind")
    gate.give_up(owner, [editor.annotation.task_id])
    editor.hear()
    expect(editor.page.locator("#state")).to_have_text("No longer blind")
    editor.page.reload()
    expect(editor.page.locator("#state")).to_have_text("No longer blind")


@pytest.mark.slow
def test_an_adjudication_saves_nothing_over_work_that_it_has_not_shown(
    visit, project, owner, teammate, stored_list
):
    factories.submitted(stored_list, teammate, in_rounds())
    gold = EditorPage(visit(owner, f"/lists/{stored_list.id}/adjudicate/"))
    gold.press("End 2 Home")
    gold.status("saved")
    factories.submitted(stored_list, teammate, [(0, 3, "BUILD"), *in_rounds()[1:]])
    gold.submit_and_stay()
    expect(gold.page.locator("#submit-dialog .error")).to_contain_text("has just submitted")
    gold.press("Escape")
    expect(gold.page.locator("#about")).not_to_contain_text("all agree")
    with gold.page.expect_navigation():
        gold.button("Show their work")
    assert gold.saved(0, 3) + gold.saved(298, 300) == "0-3 BUILD298-300 BUILD!"

    rival = factories.member(project, "rival", "admin")
    factories.submitted(stored_list, rival, kind="gold")
    gold.another_tab()  # That this tab shows it says nothing of the first.
    gold.submit_and_stay()
    expect(gold.page.locator("#submit-dialog .error")).to_be_visible()
    assert not Submission.objects.filter(author=owner).exists()
    gold.page.reload()
    gold.press("Home q Control+Enter")
    expect(gold.page.get_by_role("dialog")).to_contain_text("replaces what rival adjudicated")


@pytest.mark.slow
def test_another_segments_layer_has_its_own_labels_guide_and_queue(
    visit, project, teammate, stored_list
):
    focus = layers.create_layer(project=project, name="focus", kind="segments")
    labels.create_label(layer=focus, name="HOME", key="1")
    guides.publish(layer=focus, text="Where the eyes are.")
    factories.configure(project, "focus", queued=True)
    editor = EditorPage(visit(teammate, f"/lists/{stored_list.id}/?layer=focus"))
    editor.press("Shift+G ArrowDown 1 End Shift+L a Enter")
    expect(editor.page.locator("#guide")).to_contain_text("Where the eyes are.")
    expect(editor.page.locator("#palette span")).to_have_text(["HOME", "a"])
    editor.press("Control+Enter")
    with editor.page.expect_navigation():
        editor.page.keyboard.press("Enter")
    assert editor.page.url.endswith(f"/lists/{stored_list.replay.lists.last().id}/?layer=focus")
    assert factories.named_spans(focus.submissions.get()) == [(0, 2, "HOME"), (2, 300, "a")]
