"""The game's map and clock in the editor, and its deaths and fights among the rows."""

import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from annotations.services import lists
from annotations.services.library import ingest
from tests.browser.chromium import follow
from tests.browser.editing import EditorPage
from tests.real import real_replays


def picture(editor):
    canvas = editor.page.locator("#map canvas").last
    return canvas.evaluate("canvas => canvas.toDataURL()")


def test_the_map_and_its_clock_follow_the_cursor(editor):
    page = editor.page
    expect(page.locator("#map-who.who")).to_be_attached()
    editor.click(6)
    expect(page.locator("#map-time")).to_have_text("0:06")
    expect(page.locator("#map-note")).to_have_text("2 targets")
    with_orders = picture(editor)
    editor.search("#120")
    expect(page.locator("#map-time")).to_have_text("2:00")
    expect(page.locator("#map-note")).to_be_empty()
    assert picture(editor) != with_orders


def test_the_cursor_follows_playback_until_it_is_moved(editor):
    editor.press("Shift+Space")
    expect(editor.page.locator(".cursor .number")).to_have_text("1")
    editor.press("End")
    expect(editor.page.locator("#play")).to_have_text("Play")
    assert (editor.cursor, editor.annotation.version) == (299, 1)


@pytest.mark.slow
def test_a_link_leads_to_the_game_and_back_at_the_same_time(visit, teammate, replay):
    stored_list = replay.lists.first()
    editor = EditorPage(visit(teammate, f"/lists/{stored_list.id}/?t=1:30"))
    page, actions = editor.page, lists.actions_of(stored_list)
    loops, cursor = actions.clean.loop, editor.cursor
    assert loops[cursor - 1] < 90 * actions.loops_per_second <= loops[cursor]
    time = page.locator(".cursor .time").text_content()
    follow(page.get_by_role("link", name="Watch"))
    expect(page.locator(".transport-time strong")).to_have_text(time)
    page.get_by_text("Annotate", exact=True).click()
    follow(page.get_by_role("link", name=f"{stored_list.name}’s actions"))
    assert EditorPage(page).cursor == cursor


ALL_ROWS = """async () => {
  const rows = {};
  for (list.scrollTop = 0; ; list.scrollTop += list.clientHeight) {
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    for (const row of document.querySelectorAll("#rows .action")) {
      const marks = [...row.querySelectorAll(".events > span")].map((mark) => mark.textContent);
      rows[row.id.slice("action-".length)] = marks;
    }
    if (list.scrollTop + list.clientHeight >= list.scrollHeight - 1) return rows;
  }
}"""


@pytest.mark.real_replays
@pytest.mark.slow
def test_the_rows_name_the_worker_losses_that_sc2reader_finds(visit, project, teammate):
    import sc2reader

    path = real_replays("ladder-modern")[3]
    replay = ingest.store_replay(project=project, name=path.name, data=path.read_bytes()).replay
    stored_list = replay.lists.first()
    loops = lists.actions_of(stored_list).clean.loop
    expected = Counter(
        (max(0, int(loops.searchsorted(event.frame, "right")) - 1), event.unit.owner.pid)
        for event in sc2reader.load_replay(str(path), load_level=3).tracker_events
        if event.name == "UnitDiedEvent"
        and event.unit.name in ("Drone", "SCV", "Probe")
        and event.killing_player_id
    )

    page = visit(teammate, f"/lists/{stored_list.id}/")
    expect(page.locator("#map-who.who")).to_be_attached()
    rows, shown = page.evaluate(ALL_ROWS), Counter()
    for action, marks in rows.items():
        for mark in marks:
            player = stored_list.player if mark.startswith("Lost") else 3 - stored_list.player
            for count in re.findall(r"(?:Drone|SCV|Probe)(?: ×(\d+))?", mark):
                shown[int(action), player] += int(count or 1)
    assert shown == expected != Counter()
    fights = page.request.get(f"/replays/{replay.id}/scene/").json()["fights"]
    assert 0 < sum("Fight" in marks for marks in rows.values()) <= len(fights)
