"""The browser shows construction, cameras and the ground as sc2reader's events have them."""

from collections import Counter

import pytest
from playwright.sync_api import expect

from annotations.replays import clock
from annotations.replays.names.vocabulary import facts_of
from tests.analysis import oracle
from tests.browser.test_game import ask, stored, watch
from tests.game.test_board_facts import camera_at, opened, sites, under_construction

OPAQUE = """(places) => {
  const canvas = document.querySelector("#map canvas");
  const pen = canvas.getContext("2d");
  const scale = canvas.width / canvas.clientWidth;
  return places.every(([x, y]) => pen.getImageData(x * scale, y * scale, 1, 1).data[3] > 100);
}"""


@pytest.mark.slow
@pytest.mark.real_replays
def test_the_page_shows_construction_cameras_and_ground_as_recorded(visit, project, owner):
    path, game, replay = opened("ladder-modern")
    units, rate = oracle.record(path.read_bytes()).units, game.loops_per_second
    row, seen = stored(project, path), 0
    for second in (100, 200, 300):
        page = watch(visit, owner, row, f"?t={second}")
        expect(page.locator(".transport-time strong")).to_have_text(clock(second))
        for place, player in enumerate(game.players):
            items = page.locator(".tally").last.locator("ul").nth(place).locator("li")
            expect(items.first).to_be_attached()
            rows = [text.split(" ", 1) for text in items.all_text_contents()]
            own = [unit for unit in units if unit.owner == player.number]
            rising = under_construction(own, (second + 0.5) * rate)
            placed = {unit.name(unit.seen) for unit in own if unit.placed}
            buildings = {name for name in placed if name and facts_of(name).building}
            shown = Counter({name: int(count) for count, name in rows if name in buildings})
            assert shown == Counter({name: rising[name] for name in buildings})
            seen += shown.total()

            camera = ask(page, f"return scene.camera({player.number}, clock.time)")
            recorded = camera_at(replay, player.number, second * rate)
            assert (camera["x"], camera["y"]) == pytest.approx(recorded, abs=0.13)
    assert seen >= 3

    points = ask(page, f"return {sites(replay).tolist()}.map(([x, y]) => map.view.point(x, y))")
    page.wait_for_function(OPAQUE, arg=points)
    assert not page.evaluate(OPAQUE, [[1, 1]])
