"""Watching a game in a browser."""

import math
import re
from collections import Counter

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotations.models import Note
from annotations.replays import clock
from annotations.replays.names import vocabulary
from annotations.services.library import ingest
from tests.analysis import oracle
from tests.browser.axe import violations
from tests.browser.chromium import follow, intercept
from tests.factories import stored_replay
from tests.game.test_board_facts import upgrades_at
from tests.real import real_replays

PAGE = "(await (await import(document.querySelector('script[src*=\"game/main\"]').src)).page)"
FRAMES = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 200)))"


def ask(page, expression):
    """With the page's `clock`, `scene` and `map` at hand."""
    return page.evaluate(f"async () => {{ const {{ clock, scene, map }} = {PAGE}; {expression} }}")


def watch(visit, user, replay, query="", **options):
    page = visit(user, reverse("report", args=[replay.id]) + query, **options)
    ask(page, FRAMES)
    return page


def stored(project, path):
    return ingest.store_replay(project=project, name="a.SC2Replay", data=path.read_bytes()).replay


def test_curves_are_stretched_about_evenly_and_the_last_tick_fits(visit, teammate, project):
    """Chromium draws a layer that is stretched over five times more one way as a smear."""
    page = watch(visit, teammate, stored_replay(project, minutes=6.15))
    for width in (1440, 390):
        page.set_viewport_size({"width": width, "height": 900})
        stretches = page.locator(".scrubbable polyline:visible").evaluate_all(
            "all => all.map((one) => one.getScreenCTM()).map(({ a, d }) => a / d)"
        )
        assert stretches and all(1 / 5 < one < 5 for one in stretches)
    row, last = (page.locator(f".time-ticks{s}").last.bounding_box() for s in ("", " :visible"))
    assert last["x"] + last["width"] <= row["x"] + row["width"]


def test_keys_and_mouse_move_one_clock_which_the_address_holds(visit, teammate, replay):
    page = watch(visit, teammate, replay, "?t=1:02")
    now, slider = page.locator(".transport-time strong"), page.get_by_role("slider")
    expect(now).to_have_text("1:02")
    for key, time in (("ArrowRight", "1:07"), ("Shift+ArrowLeft", "1:06")):
        page.keyboard.press(key)
        expect(now).to_have_text(time)
    expect(page).to_have_url(re.compile(r"\?t=66$"))

    slider.click(position={"x": slider.bounding_box()["width"] / 2, "y": 27})
    assert ask(page, "return clock.time") == pytest.approx(replay.seconds / 2, abs=0.5)
    for key in "+++":
        page.keyboard.press(key)
    expect(page.get_by_label("Speed")).to_have_value("16")
    page.get_by_role("button", name="Forward").click()
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    assert ask(page, f"const before = clock.time; {FRAMES}; {FRAMES}; return clock.time > before")
    ask(page, "clock.seek(clock.seconds - 1)")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    expect(now).to_have_text(clock(replay.seconds))

    page.get_by_role("tab", name="Builds").click()
    step = page.locator(".step").nth(1)
    step.click()
    time = float(step.get_attribute("data-time"))
    expect(now).to_have_text(step.locator("time").inner_text())
    page.get_by_text("Annotate", exact=True).click()
    follow(page.get_by_role("link", name="’s actions").first)
    assert page.url.endswith(f"?t={time:g}")


@pytest.mark.parametrize(("given", "time"), [("soon", 0), ("-5", 0), ("1e9", 0), ("99999", None)])
def test_a_time_that_is_not_in_the_game_does_no_harm(visit, teammate, replay, given, time):
    page = watch(visit, teammate, replay, f"?t={given}")
    expected = pytest.approx(replay.seconds, abs=0.1) if time is None else time
    assert ask(page, "return clock.time") == expected


@pytest.mark.chromium_only
def test_the_map_names_what_is_under_the_pointer_also_when_zoomed(visit, teammate, replay):
    page, first = watch(visit, teammate, replay), replay.lists.first()
    hall = "scene.things(0).find((t) => t.type.role === 'town_hall' && t.player.number === 1)"
    name = {"Terran": "Command Center", "Protoss": "Nexus", "Zerg": "Hatchery"}[first.race]
    for zoom in (1, 2.5):
        left, top = ask(page, f"const {{ x, y }} = {hall}; return map.view.point(x, y)")
        canvas, place = page.locator("#map canvas").last, {"x": left, "y": top}
        canvas.hover(position=place)
        expect(page.locator(".map-tip")).to_contain_text(re.compile(f"{first.name}: .*{name}"))
        assert ask(page, "return map.view.zoom") == zoom
        canvas.dblclick(position=place)


def test_a_note_is_left_at_the_clocks_time_and_survives_a_failure(visit, teammate, replay):
    page = watch(visit, teammate, replay, "?t=62.5")
    page.keyboard.press("n")
    page.keyboard.type("No scout - see [this]")
    intercept(page, "**/notes/", lambda route: route.abort(), times=1)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("may not have been saved")
    page.get_by_role("button", name="Add note").dblclick()
    expect(page.locator(".note")).to_contain_text("1:02No scout - see [this]")
    expect(page.locator("#note-text")).to_have_value("")
    assert [(note.time, note.author) for note in Note.objects.all()] == [(62.5, teammate)]

    page.keyboard.press("Home")
    page.locator(".pin.noted").click()
    expect(page.locator(".transport-time strong")).to_have_text("1:02")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.locator(".note, .pin.noted")).to_have_count(0)


def test_a_note_is_kept_in_the_form_when_the_login_has_run_out(visit, teammate, replay):
    page = watch(visit, teammate, replay)
    page.context.clear_cookies(name=re.compile("session"))
    page.keyboard.press("n")
    page.keyboard.type("Kept")
    with page.expect_event("dialog") as asked:
        page.keyboard.press("Control+Enter")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    expect(page.locator("#note-text")).to_have_value("Kept")


def test_an_address_that_is_passed_on_does_not_ask_for_labels(visit, owner, replay):
    page = watch(visit, owner, replay, "?t=30")
    follow(page.get_by_role("link", name="Show labels"))
    expect(page.locator(".lane").first).to_be_visible()
    expect(page).to_have_url(re.compile(r"/report/\?t=30$"))


def test_a_map_that_cannot_be_loaded_says_so(visit, teammate, replay):
    page = visit(teammate, reverse("try"))
    intercept(page, "**/scene/", lambda route: route.fulfill(status=503))
    page.goto(reverse("report", args=[replay.id]))
    expect(page.locator("#map")).to_contain_text("could not be loaded")


@pytest.mark.slow
def test_a_real_game_is_accessible_fits_a_phone_and_jumps_to_its_events(visit, project, owner):
    replay = stored(project, real_replays("pro")[2])
    page = watch(visit, owner, replay, "?labels=1")
    starts = page.eval_on_selector_all(".event[data-end]", "all => all.map(a => +a.dataset.time)")
    first, second = sorted(set(starts))[:2]
    for key, time in (("]", first), ("]", second), ("[", first)):
        page.keyboard.press(key)
        assert ask(page, "return clock.time") == time
    for tab in ("Moments", "Fights", "Builds", "Benchmarks", "Notes"):
        page.get_by_role("tab", name=tab).click()
        assert not violations(page, tab)
    for width in (1024, 375):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["pro", "ladder-modern", "amateur"])
def test_the_map_and_the_panels_show_what_the_tracker_recorded(visit, project, owner, folder):
    for path in real_replays(folder, 2):
        replay, truth = stored(project, path), oracle.record(path.read_bytes())
        page, rate = watch(visit, owner, replay), replay.loops_per_second
        players = ask(page, "return scene.players.map((player) => player.number)")
        for share in (0.3, 0.6, 0.8):
            loop = int(replay.loops * share) // 160 * 160 + 80
            ask(page, f"clock.seek({loop / rate}); {FRAMES}")
            for place, number in enumerate(players):
                own = [unit for unit in truth.units if unit.owner == number]
                check_map(page, number, own, loop, rate)
                army = check_army(page, place, own, loop)
                check_readouts(page, place, truth.stats[number][loop - 80], army)
                rows = page.locator(".tally").nth(1).locator("ul").nth(place).locator("li")
                upgrades = {row.removeprefix("✓ ") for row in rows.all_text_contents()}
                # Their times are rounded to the second.
                assert upgrades in [upgrades_at(truth, number, loop + off) for off in (-12, 12)]


def living(units, loop):
    return [u for u in units if u.seen <= loop < (u.died or math.inf) and u.name(loop)]


def in_cocoon(unit, loop):
    return oracle.COCOON.search([key for at, key in unit.forms if at <= loop][-1])


def check_map(page, number, units, loop, rate):
    paid = f"(t) => t.player?.number === {number} && t.type.value"
    drawn = ask(page, f"return scene.things(clock.time).filter({paid}).map((t) => t.type.name)")
    alive = [unit.name(loop) for unit in living(units, loop) if not in_cocoon(unit, loop)]
    assert Counter(drawn) == Counter(alive)
    crosses = ask(page, "return scene.deathsBetween(0, clock.time)")
    marked = {(round(d["time"] * rate), d["x"], d["y"]) for d in crosses if d["player"] == number}
    dead = [unit for unit in units if unit.killer and unit.died < loop and unit.name(unit.died)]
    killed = {(unit.died, *unit.spot) for unit in dead if unit.killer != number}
    assert killed <= marked <= {(unit.died, *unit.spot) for unit in dead}


def check_army(page, place, units, loop):
    rows = page.locator(".tally").first.locator("ul").nth(place).locator("li").all_text_contents()
    shown = {name: int(count) for count, name in (row.split(" ", 1) for row in rows)}
    ready = [u for u in living(units, loop) if u.done is not None and u.done <= loop]
    names = [unit.name(loop) for unit in ready if not in_cocoon(unit, loop)]
    moving = [name for name in names if vocabulary.classes_by_name()[name].name == "ARMY"]
    assert shown == Counter(name for name in moving if name not in ("Overlord", "Dropperlord"))
    types = ask(page, "return scene.types")
    return sum(
        count * next(t["value"] for t in types if t["name"] == name)
        for name, count in shown.items()
    )


def check_readouts(page, place, sample, army):
    curves = page.locator(".curve-head").all()
    assert [curve.locator(".who").nth(place).inner_text() for curve in curves] == [
        f"{sample['workers']}",
        f"{army:,}",
        f"{sample['mineral_income'] + sample['gas_income']:,}",
        f"{sample['minerals'] + sample['gas']:,}",
        f"{math.ceil(sample['supply_used'])}/{sample['supply_cap']:g}",
    ]
