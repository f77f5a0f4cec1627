"""Annotating episodes and plans on the game page, by keys and by mouse alone."""

import re

import pytest
from playwright.sync_api import expect

from annotations.models import Submission
from annotations.services.projects import labels, layers
from tests import factories
from tests.browser.axe import violations
from tests.browser.sitting import GamePage, in_loops, propose

PROPOSED = "10-20 SCOUT, 60-90 HARASS, MACRO"


@pytest.fixture
def first(transactional_db, project, replay):
    for layer in ("episodes", "plan"):
        factories.configure(project, layer, queued=True, blind_percent=0)
    first, second = replay.lists.order_by("player")
    propose(first, [(10, 20, "SCOUT"), (60, 90, "HARASS")], "MACRO")
    propose(second, [(62, 92, "DEFEND")], "MACRO")
    return first


@pytest.fixture
def game(visit, teammate, first):
    return GamePage(visit(teammate, f"/lists/{first.id}/?layer=episodes"))


def test_each_proposal_plays_and_takes_one_key_then_the_next_game_opens(game, project):
    later = factories.stored_replay(project, seed=1)
    game.press("+ + Enter")
    expect(game.selection).to_contain_text("SCOUT 0:10–0:20proposed by the starter, 80%")
    expect(game.page.locator(".transport-time strong")).to_have_text("0:22")
    game.press("Enter")
    expect(game.selection).to_contain_text("HARASS")
    game.press("Delete")
    expect(game.selection).to_contain_text("DEFEND")
    game.press("r 5 Enter Enter q")
    expect(game.page.locator("#tally")).to_have_text("0 to decide")
    assert (game.saved(1), game.saved(2)) == ("10-20 SCOUT!, MACRO!", "62-92 SKIRMISH!, CHEESE!")

    game.press("Control+Enter")
    game.page.keyboard.press("Enter")
    game.page.wait_for_url(re.compile(rf"/lists/{later.lists.first().id}/\?layer=episodes"))
    made = [[name for *_, name in factories.named_spans(row)] for row in Submission.objects.all()]
    assert sorted(made) == [["CHEESE"], ["MACRO"], ["SCOUT"], ["SKIRMISH"]]


def test_marks_are_set_while_the_game_plays(game):
    game.seek(100)
    game.press("ArrowDown 3 Space")
    expect(game.page.locator(".transport-time strong")).not_to_have_text("1:40")
    expect(game.page.locator(".episode.begun")).to_be_visible()
    game.seek(110)
    game.press("5")
    game.seek(130)
    game.press("3 5 1 1")
    assert game.saved(2) == "62-92 DEFEND, 100-130 PUSH!, 110-130 SKIRMISH!, 130-140 SCOUT!, MACRO"
    assert game.saved(1) == PROPOSED


@pytest.mark.slow
def test_each_edit_by_key_and_its_undo(game):
    for keys, expected in [
        (",", "10-20 SCOUT, 70-90 HARASS!, MACRO"),
        (".", "10-20 SCOUT, 60-70 HARASS!, MACRO"),
        ("s", "10-20 SCOUT, 60-70 HARASS!, 70-90 HARASS!, MACRO"),
        ("r 3", "10-20 SCOUT, 60-90 PUSH!, MACRO"),
        ("w", "10-20 SCOUT, 60-90 HARASS, ALL-IN!"),
    ]:
        game.seek(50)
        game.press("Escape j")
        game.seek(70)
        game.press(f"{keys} Control+s")
        assert game.saved() == expected, keys
        game.press("z Control+s")
        assert game.saved() == PROPOSED, keys
    game.press("Shift+Z")
    assert game.saved() == expected


@pytest.mark.slow
def test_the_mouse_alone(game, first):
    game.drag(2, "PUSH", 120, 150)
    assert game.saved(2) == "62-92 DEFEND, 120-150 PUSH!, MACRO"
    game.drag(1, "HARASS", 90, 100)
    game.drag(1, "HARASS", 60, 40)
    assert game.saved() == "10-20 SCOUT, 40-100 HARASS!, MACRO"
    game.page.mouse.click(*game.at(1, "HARASS", 70))
    game.button("Split here")
    game.button("Relabel as PUSH")
    game.page.fill("#comment", "The army follows.")
    game.page.mouse.click(*game.at(1, "SCOUT", 15))
    game.button("Reject")
    game.page.get_by_role("group", name=f"{first.name}’s plan").get_by_text("ALL-IN").click()
    assert game.saved() == "40-70 HARASS!, 70-100 PUSH!, ALL-IN!"
    game.page.locator(".remark").click()
    expect(game.page.locator("#comment")).to_have_value("The army follows.")

    game.button("Submit")
    expect(game.page.get_by_role("dialog")).to_contain_text("nor rejected 2 proposals")
    game.button("Submit and stay")
    expect(game.page.locator("#state")).to_have_text("Submitted")
    assert Submission.objects.count() == 4


def test_blind_work_starts_empty_and_needs_each_plan(visit, project, teammate, first):
    for layer in ("episodes", "plan"):
        factories.configure(project, layer, blind_percent=100)
    game = GamePage(visit(teammate, f"/lists/{first.id}/?layer=episodes"))
    expect(game.page.locator("#state")).to_have_text("Blind")
    assert game.page.locator(".episode, .proposed").count() == 0
    game.press("e Control+Enter")
    expect(game.page.get_by_role("dialog")).to_contain_text("Not finished: choose")
    game.press("Enter q")
    game.submit_and_stay()
    expect(game.page.locator("#state")).to_have_text("Submitted")
    assert (game.saved(1), game.saved(2)) == ("MACRO!", "CHEESE!")
    assert Submission.objects.filter(started_from="blank").count() == 4


def test_a_reload_at_once_keeps_every_edit_and_a_begun_episode(game):
    game.seek(100)
    game.press("3")
    game.seek(120)
    game.press("ArrowDown w")
    game.page.reload()
    expect(game.page.locator(".episode.confirmed")).to_have_count(1)
    assert game.saved(1) == "10-20 SCOUT, 60-90 HARASS, 100-120 PUSH!, MACRO"
    assert game.saved(2) == "62-92 DEFEND, ALL-IN!"


@pytest.mark.slow
def test_an_outage_loses_nothing_even_over_a_reload(game, gate):
    gate.refuses = lambda environ: environ["REQUEST_METHOD"] == "PATCH"
    game.press("Enter Delete Enter q")
    game.status("offline")
    game.page.on("dialog", lambda dialog: dialog.accept())
    game.page.reload()
    expect(game.page.locator("#message")).to_contain_text("Recovered")
    gate.refuses = lambda _: False
    assert (game.saved(1), game.saved(2)) == ("60-90 HARASS!, MACRO", "62-92 DEFEND, CHEESE!")


def test_two_tabs_keep_both_and_see_their_clash(game, first):
    second = game.another_tab()
    second.cut_off()
    second.press("Enter Enter r 3 w")
    game.press("Enter Delete q")
    game.status("saved")
    second.reconnect()
    expect(second.page.locator("#clash-rows td")).to_have_text(
        [f"{first.name}’s plan", "ALL-IN", "CHEESE"]
    )
    second.page.wait_for_load_state("networkidle")
    second.button("Keep both")
    assert second.saved() == "60-90 PUSH!, ALL-IN!"


@pytest.mark.slow
def test_an_earlier_submission_is_viewed_and_restored(game):
    game.submit_and_stay()
    expect(game.page.locator("#state")).to_have_text("Submitted")
    game.press("Enter Delete Shift+H")
    game.page.get_by_role("button", name="View").first.click()
    expect(game.page.locator(".theirs .episode")).to_have_count(2)
    game.press("Shift+H")
    game.page.get_by_role("button", name="Restore").first.click()
    assert game.saved() == PROPOSED


def test_a_teams_own_tag_layer_opens_by_itself(visit, project, teammate, first):
    style = layers.create_layer(project=project, name="style", kind="tag")
    labels.create_label(layer=style, name="<b>MECH</b>", key="6")
    game = GamePage(visit(teammate, f"/lists/{first.id}/?layer=style"))
    game.press("6 ArrowDown 6")
    assert game.saved(1) == game.saved(2) == "<b>MECH</b>!"
    expect(game.page.locator("#tracks b")).to_have_count(0)


@pytest.fixture
def disagreeing(first, teammate, colleague):
    work = {
        colleague: ([(10, 20, "SCOUT"), (60, 90, "HARASS"), (120, 130, "SCOUT")], "CHEESE"),
        teammate: ([(12, 22, "SCOUT"), (60, 110, "HARASS")], "MACRO"),
    }
    for author, (episodes, plan) in work.items():
        factories.submitted(first, author, in_loops(first.replay, episodes), layer="episodes")
        factories.submitted(first, author, [(0, 1, plan)], layer="plan")
    return f"/lists/{first.id}/adjudicate/"


@pytest.mark.slow
def test_a_disagreement_opens_at_its_time_with_each_persons_track(visit, owner, disagreeing):
    gold = GamePage(visit(owner, f"{disagreeing}?layer=episodes&t=120"))
    gold.paused_at("2:00")
    sides = gold.page.locator("#sides button")
    expect(sides).to_have_text(["Qcolleague2:00–2:10", "Wteammateno episode"])
    expect(gold.page.locator(".theirs .episode")).to_have_count(5)
    found = violations(gold.page, "adjudicating episodes")
    gold.press("w")
    expect(sides).to_have_text(["Qcolleague1:00–1:30", "Wteammate1:00–1:50"])
    sides.last.click()
    assert gold.saved() == "11-21 SCOUT, 60-110 HARASS!"
    gold = GamePage(visit(owner, gold.page.url))
    expect(gold.page.locator("#tally")).to_have_text("0 of 2 disputes open")
    gold.submit_and_stay()
    expect(gold.page.locator("#state")).to_have_text("Adjudicated")
    assert len(factories.named_spans(Submission.objects.get(kind="gold"))) == 2
    assert not found, "\n".join(found)


@pytest.mark.slow
def test_no_episode_is_undone_alone_and_a_key_leads_back_to_it(visit, owner, disagreeing):
    gold = GamePage(visit(owner, f"{disagreeing}?layer=episodes"))
    gold.press("Enter Delete")
    expect(gold.page.locator("#tally")).to_have_text("0 of 2 disputes open")
    gold.press("Escape Home Shift+B")
    expect(gold.selection).to_contain_text("settled: no episode")
    gold.press("z")
    expect(gold.selection).to_contain_text("SCOUT 2:00–2:10disputed")
    assert (gold.saved(), gold.annotation.dismissed) == ("11-21 SCOUT, 60-100 HARASS!", [])


@pytest.mark.slow
def test_a_disagreement_opens_with_its_own_label_selected(visit, owner, first, teammate, colleague):
    for author, more in ((teammate, [(50, 120, "HARASS"), (70, 90, "PUSH")]), (colleague, [])):
        factories.submitted(first, author, in_loops(first.replay, more), layer="episodes")
    places = f"/projects/{first.project.id}/agreement/places/?layer=episodes&label=PUSH"
    page = visit(owner, places)
    page.get_by_role("link", name="Adjudicate", exact=True).click()
    expect(page.locator("#about")).to_contain_text("PUSH 1:10–1:30")


def test_a_cut_connection_submits_no_part_of_a_game(game, gate):
    sent = []
    gate.refuses = lambda environ: "submit" in environ["PATH_INFO"] and not sent.append(1)
    game.submit_and_stay()
    expect(game.page.locator("#submit-dialog .error")).to_be_visible()
    gate.refuses = lambda environ: "submit" in environ["PATH_INFO"] and bool(sent.append(1))
    game.button("Submit and stay")
    expect(game.page.locator("#state")).to_have_text("Submitted")
    assert (len(sent), Submission.objects.count()) == (2, 4)


def test_it_opens_at_the_time_and_player_of_its_address(visit, teammate, first):
    second = first.replay.lists.last()
    game = GamePage(visit(teammate, f"/lists/{second.id}/?layer=episodes&t=100"))
    game.paused_at("1:40")
    game.press("Space Shift+L")
    expect(game.page.locator("[aria-label='Play (Space)']")).to_be_attached()
    expect(game.page.locator(".player-tracks.current")).to_have_attribute("data-of", "2")


def test_a_plan_is_adjudicated(visit, owner, disagreeing):
    gold = GamePage(visit(owner, f"{disagreeing}?layer=plan"))
    expect(gold.page.locator("#sides span")).to_have_text(["CHEESE", "MACRO"])
    gold.page.locator("#sides button").first.click()
    gold.submit_and_stay()
    expect(gold.page.locator("#state")).to_have_text("Adjudicated")
    assert factories.named_spans(Submission.objects.get(kind="gold")) == [(0, 1, "CHEESE")]


@pytest.mark.slow
def test_accessibility(game):
    game.press("Enter")
    found = violations(game.page, "reviewing")
    for name, keys in {"help": "?", "guide": "Shift+G"}.items():
        game.press(keys)
        found += violations(game.page, name)
        game.press("Escape")
    assert not found, "\n".join(found)
