"""Searching in a real browser: filters, completion, and the way to the game."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import follow
from tests.factories import stored_replay


def test_filters_and_completion_build_one_query_whose_results_open_the_game(visit, owner, project):
    stored_replay(project, 1, races=("Zerg", "Protoss"))
    stored_replay(project, 2, races=("Terran", "Terran"))
    page = visit(owner, f"/projects/{project.id}/")
    box = page.get_by_label("Search", exact=True)
    box.press_sequentially("made:spawn")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(['"Spawning Pool"'])
    box.press("ArrowDown")
    box.press("Enter")
    expect(box).to_have_value('made:"Spawning Pool" ')
    page.get_by_role("listbox").get_by_role("option", name="before 4:00").click()
    opponent = page.get_by_label("Opponent", exact=True)
    with page.expect_navigation():
        opponent.select_option("Protoss")
    expect(box).to_have_value('made:"Spawning Pool"<4:00 vs:Protoss')
    expect(page.locator(".reading")).to_contain_text("made Spawning Pool before 4:00")
    with page.expect_navigation():
        opponent.select_option("Zerg")
    page.go_back()
    expect(opponent).to_have_value("Protoss")
    expect(page.locator(".replays tbody tr")).to_have_count(1)

    page.get_by_text("Saved searches").click()
    page.get_by_label("Name this search").fill("Pools")
    follow(page.get_by_role("button", name="Save"))
    expect(page.locator(".saved a")).to_have_text(["Pools"])
    follow(page.get_by_role("link", name="Spawning Pool at"))
    expect(page).to_have_url(re.compile(r"\?t=\d"))


def test_controls_write_the_terms_of_the_opponent_and_the_state(visit, owner, project):
    stored_replay(project, 1, races=("Zerg", "Protoss"), names=("Ann", "B o"))
    page = visit(owner, f"/projects/{project.id}/")
    page.get_by_text("Add a condition").click()
    page.get_by_label("Who did it").select_option("The opponent")
    page.get_by_label("What happened", exact=True).select_option("Gateway")
    page.get_by_label("When", exact=True).select_option("before 3:00")
    follow(page.get_by_role("button", name="Add what happened"))
    page.get_by_text("Add a condition").click()
    page.get_by_label("At what time").select_option("at 1:00")
    follow(page.get_by_role("button", name="Add what they had"))
    page.get_by_text("Add a condition").click()
    page.get_by_label("Who is named").select_option("The opponent")
    page.get_by_label("Name", exact=True).fill("B o")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    query = 'vs.made:Gateway<3:00 workers@1:00<30 vs.player:"B o"'
    expect(page.get_by_label("Search", exact=True)).to_have_value(query)
    expect(page.locator(".found .name")).to_have_text(["Ann"])


def test_names_stay_on_one_line_and_the_library_fits(visit, owner, project):
    stored_replay(project, 1, names=("Longestname1", "Longestname2"), map_name="Far Sanctuary LE")
    page = visit(owner, f"/projects/{project.id}/")
    for width in (1024, 800, 390):
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function(f"innerWidth === {width}")
        heights = page.locator(".entrant").evaluate_all("all => all.map((e) => e.offsetHeight)")
        assert len(heights) == 2 and max(heights) < 28
        assert page.locator("#results .card").evaluate("e => e.scrollWidth <= e.clientWidth")
