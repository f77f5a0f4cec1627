"""Assigning and queueing chosen replays in each kind of layer, and forms that are refused."""

import pytest
from playwright.sync_api import expect

from annotations.services.annotation import assignments
from annotations.services.projects import layers
from tests.factories import stored_replay


@pytest.fixture
def chosen(visit, owner, project, replay):
    """`chosen(button, layer)` ticks the second of two replays, and goes on to that layer's form."""
    stored_replay(project, 1)

    def go(button, layer):
        page = visit(owner, f"/projects/{project.id}/")
        page.get_by_label("Tick game-1.SC2Replay").check()
        page.get_by_role("button", name=button).click()
        page.get_by_role("navigation", name="Layer").get_by_role("link", name=layer).click()
        expect(page.locator(".layers [aria-current]")).to_have_text(layer)
        return page

    return go


@pytest.mark.parametrize(
    ("layer", "with_it"), [("actions", []), ("episodes", ["plan"]), ("plan", [])]
)
def test_ticked_replays_are_assigned_and_queued_in_the_chosen_layer(
    chosen, project, teammate, layer, with_it
):
    page = chosen("Assign…", layer)
    page.get_by_label("teammate").check()
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text(f"to 1 person, for {layer}")
    page = chosen("Queue…", layer)
    page.get_by_role("button", name="Queue", exact=True).click()
    expect(page.get_by_text(f"The queue of {layer} now offers 1 game.")).to_be_visible()
    for name in ("actions", "episodes", "plan"):
        each, changed = layers.named(project, name), name in (layer, *with_it)
        assigned = {copy.task.replay.file_name for copy in assignments.waiting(each)}
        assert assigned == ({"game-1.SC2Replay"} if changed else set())
        assert each.tasks.filter(queued=True).count() == (2 if changed else 4)


def test_an_assignment_of_one_player_shows_that_player_alone(chosen, owner, project):
    page = chosen("Assign…", "episodes")
    page.get_by_label("Bot 1A on").uncheck()
    page.get_by_label("Nothing").check()
    page.get_by_label("Assign plan too").uncheck()
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.locator(".notice.error")).to_contain_text("Choose at least one person.")
    for label, checked in {"Bot 1A on": 0, "Bot 1B on": 1, "Nothing": 1, "Assign plan": 0}.items():
        expect(page.get_by_label(label)).to_be_checked(checked=bool(checked))
    page.get_by_label("owner").check()
    page.get_by_role("button", name="Assign", exact=True).click()
    page.get_by_role("link", name="Replays").first.click()
    page.get_by_role("button", name="Annotate episodes").click()
    expect(page.locator("#tracks")).to_contain_text("Bot 1B")
    expect(page.locator("#tracks")).not_to_contain_text("Bot 1A")


def test_a_refused_label_stays_as_it_was_typed(visit, owner, project):
    page = visit(owner, f"/projects/{project.id}/settings/labels/")
    page.get_by_label("Name of a new label").fill("MINE")
    page.get_by_label("Its description").fill("Gathering")
    page.keyboard.press("Enter")
    expect(page.locator(".notice.error")).to_contain_text("'MINE'")
    expect(page.get_by_label("Its description")).to_have_value("Gathering")
    page.get_by_label("Description of TRAIN").fill("Units")
    page.get_by_label("Name of TRAIN").fill("BUILD")
    page.keyboard.press("Enter")
    expect(page.locator(".notice.error")).to_contain_text("'BUILD'")
    expect(page.get_by_label("Description of TRAIN")).to_have_value("Units")
    expect(page.get_by_label("Name of TRAIN")).to_have_value("BUILD")
    page.get_by_label("Name of a new label").fill("GATHER")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Description of GATHER")).to_have_value("Gathering")
    expect(page.get_by_label("Name of a new label")).to_have_value("")
