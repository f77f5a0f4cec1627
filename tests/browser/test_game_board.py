"""The game page as an analysis board: the curve, choosing a fight, and reading it on the map."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from annotations.analysis.game import Analysis
from annotations.replays import clock
from annotations.services.players import own
from models_ml.benchmarks import gaps
from tests.browser.test_game import FRAMES, ask, stored, watch
from tests.game.test_board_facts import opened

pytestmark = [pytest.mark.slow, pytest.mark.real_replays]
# Words are the only images that are wider than high.
COVERED = """
  const { pen } = map.surface, words = [];
  pen.drawImage = (_, ...box) => box[2] > box[3] && words.push(box);
  map.paint();
  delete pen.drawImage;
  const units = scene.things(clock.time).filter((t) => !t.type.building && t.carrier < 0);
  const points = units.map((t) => map.view.point(t.shownX, t.shownY));
  const under = ([x, y]) => words.some(([l, t, w, h]) => x > l && x < l + w && y > t && y < t + h);
  return [words.length, points.filter(under).length];
"""
HIDDEN = """
  const army = scene.things(clock.time).filter((t) => t.type.role === "army" && t.carrier < 0 && map.view.shows(t));
  const near = (a, b) => a !== b && Math.hypot(a.shownX - b.shownX, a.shownY - b.shownY) * map.view.scale < 10;
  return [army.length, army.filter((a) => army.some((b) => near(a, b))).length];
"""  # noqa: E501


def middle(page):
    return ask(page, f"{FRAMES}; return [map.view.x, map.view.y]")


def test_the_curve_shares_the_cursor_and_a_chosen_fight_can_be_read(visit, project, owner):
    path, game, _ = opened("ladder-wide/583c9454")
    analysis = Analysis(game)
    page, chance = watch(visit, owner, stored(project, path), "?t=5:00"), analysis.chance
    now = page.locator(".transport-time strong")
    shares = [int(text[:-1]) for text in page.locator(".odds .who").all_text_contents()]
    assert shares == pytest.approx([100 * chance.at(p.number, 300) for p in game.players], abs=0.6)
    causes = page.locator(".cause > span").evaluate_all(
        "all => all.map((one) => (parseInt(one.textContent) || 0) * (one.matches('.p1') ? 1 : -1))"
    )
    parts = [100 * part[chance.before(300)] for part in chance.causes(1).values()]
    assert causes == pytest.approx(parts, abs=0.6)
    page.get_by_role("slider").hover(position={"x": 250, "y": 2})
    expect(page.locator(".change")).to_have_text(re.compile(r"\+\d+%\s+\w+ \+\d+"))

    moment = next(moment for moment in analysis.moments if moment["x"] is not None)
    page.locator(f".pin[data-time='{moment['start']}']").dispatch_event("click")
    expect(now).to_have_text(clock(moment["start"]))
    expect(page.locator(".entry.chosen")).to_contain_text(moment["text"])
    assert middle(page) == pytest.approx([moment["x"], moment["y"]], abs=6)

    fight = max(analysis.fights, key=lambda one: sum(s["value_lost"] for s in one["players"]))
    page.get_by_role("tab", name="Fights").click()
    page.locator(f".fight[data-time='{fight['start']}']").click()
    expect(page.locator(".entry.chosen .why").first).to_contain_text("to Lurkers")
    assert middle(page) == pytest.approx([fight["x"], fight["y"]], abs=6)
    for seconds in (0, 8, 16):
        ask(page, f"clock.seek({fight['start'] + seconds}); {FRAMES}")
        (words, covered), (army, hidden) = ask(page, COVERED), ask(page, HIDDEN)
        assert words >= 2 and army > 40
        assert covered == 0 and hidden <= army / 20
    page.keyboard.press("Home")
    assert ask(page, f"{FRAMES}; return map.view.zoom") == 1

    ask(page, f"clock.seek({fight['start'] + 5})")
    for _ in range(3):
        page.get_by_role("button", name="Zoom in").click()
    assert middle(page) == pytest.approx([fight["x"], fight["y"]], abs=6)


def test_passengers_are_named_with_what_holds_them(visit, project, owner):
    """Hellions stand beside a Bunker with Marines in it."""
    page = watch(visit, owner, stored(project, opened("ladder-wide/2e398a36")[0]), "?t=7:00")
    source = "document.querySelector('script[src*=\"game/main\"]').src.replace('main', 'groups')"
    captions = ask(
        page,
        f"const {{ groupsOf, caption }} = await import({source});"
        "return groupsOf(scene.things(clock.time)).map((group) => caption(group, 3))",
    )
    assert [lines for lines in captions if lines[1:]] == [["Bunker", "inside: 3 Marine"]]


def test_a_team_game_has_its_fights_and_no_curve(visit, project, owner):
    page = watch(visit, owner, stored(project, opened("versions/de9c0718")[0]))
    expect(page.locator(".scrubber .fight").first).to_be_attached()
    expect(page.locator(".verdict, .chance, .odds")).to_have_count(0)
    expect(page.locator(".moment .cost").first).to_have_text(re.compile(r"^[\d,]+$"))


def test_a_gap_shows_its_players_band_and_a_moment_offers_like_games(visit, project, owner):
    path, game, _ = opened("ladder-wide/88867d2a")
    page, analysis = watch(visit, owner, stored(project, path)), Analysis(game)
    band = page.locator(".curve").first.locator(".level:visible")
    expect(band).to_have_class("level p2")  # The loser's.
    page.get_by_role("tab", name="Benchmarks").click()
    expect(page.locator(".gap").first).to_be_visible()
    for player in game.players[::-1]:
        found = gaps.of_player(analysis, player)
        rows = page.locator(f".gap[data-player='{player.number}']")
        expect(rows.locator(".what")).to_have_text([gap["text"] for gap in found["gaps"]])
        page.get_by_label("Band for").select_option(player.name)
        corners = np.array([p.split(",") for p in band.get_attribute("points").split()], float)
        workers = found["measures"]["workers"]
        assert corners[: len(found["time"]), 0].tolist() == found["time"]
        # Heights are in proportion, and downwards.
        height = band.evaluate("one => one.ownerSVGElement.viewBox.baseVal.height")
        scales = (0.97 - corners[:, 1] / height) / [*workers["low"], *workers["high"][::-1]]
        assert scales == pytest.approx(scales[0], rel=1e-4)

    page.get_by_role("tab", name="Moments").click()
    page.locator(".moment").first.click()
    page.get_by_role("button", name="Games won from here").click()
    expect(page.locator(".likes")).to_contain_text("None of this project’s games")


def test_the_band_is_the_members_and_the_last_fight_unfolds_in_view(visit, project, owner):
    replay = stored(project, opened("ladder-wide/88867d2a")[0])
    winner = replay.lists.get(result="win")
    own.answer(user=owner, project=project, handle=winner.handle)
    page = watch(visit, owner, replay)
    expect(page.get_by_label("Band for")).to_have_value(f"{winner.player}")
    page.locator("#fights").evaluate("(list) => (list.style.maxHeight = '300px')")
    page.get_by_role("tab", name="Fights").click()
    page.locator("#fights .event").last.click()
    expect(page.locator("#fights .chosen .why").first).to_be_in_viewport(ratio=0.9)
