"""Editing the label set in a browser."""

from playwright.sync_api import expect

from tests.factories import actions_layer


def test_saving_one_label_keeps_what_is_typed_in_another(visit, owner, project):
    page = visit(owner, f"/projects/{project.id}/settings/labels/")
    page.get_by_label("Description of MINE").fill("Gather")
    page.get_by_label("Name of TRAIN").fill("BUILD")
    page.keyboard.press("Enter")
    expect(page.locator(".notice.error")).to_be_visible()
    page.get_by_label("Name of TRAIN").fill("MAKE")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Name of MAKE")).to_have_value("MAKE")
    expect(page.get_by_label("Description of MINE")).to_have_value("Gather")
    page.get_by_label("Description of MINE").press("Enter")
    expect(page.get_by_role("status")).to_have_text("Saved MINE.")
    assert actions_layer(project).labels.get(name="MINE").description == "Gather"
    page.get_by_role("button", name="Archive").first.click()
    expect(page.get_by_label("Name of MAKE")).to_have_count(0)
