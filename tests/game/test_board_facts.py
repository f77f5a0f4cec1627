"""What the game page states beyond the report, against sc2reader's events.

`tests/browser/test_game_facts.py` holds that the browser shows these data.
"""

import math
import re
from collections import Counter
from functools import cache
from html import unescape
from io import BytesIO

import numpy as np
import pytest
import sc2reader
from django.contrib.auth.models import AnonymousUser
from django.template.loader import render_to_string
from scipy.ndimage import map_coordinates

from annotations.analysis.builds import making
from annotations.analysis.game import Analysis
from annotations.analysis.phrases import plural
from annotations.replays import clock, read_replay
from annotations.replays.names import vocabulary
from annotations.replays.names.vocabulary import Role, facts_of
from frontend.game.page import context_of
from frontend.game.scene import PARTS_OF_A_CELL, scene_of
from models_ml.services import game_report
from tests.analysis import oracle
from tests.real import real_replays

pytestmark = pytest.mark.real_replays
folders = pytest.mark.parametrize("folder", ["ladder-2013", "ladder-modern", "pro", "amateur"])
SHORE = 4.5


@cache
def opened(folder):
    """The first game of a folder, or of "folder/ab12": its path, and as each library reads it."""
    folder, _, start = folder.partition("/")
    path = next(path for path in real_replays(folder) if path.name.startswith(start))
    theirs = sc2reader.load_replay(BytesIO(path.read_bytes()), load_level=4, engine=None)
    return path, read_replay(path), theirs


def under_construction(units, loop):
    """By name, the buildings and warp-ins that were placed and are neither finished nor dead."""
    return Counter(
        unit.name(unit.seen)
        for unit in units
        if unit.placed
        and unit.name(unit.seen)
        and unit.seen <= loop < min(unit.done or math.inf, unit.died or math.inf)
    )


def camera_at(replay, number, loop):
    user = next(player.uid for player in replay.players if player.pid == number)
    moves = [e for e in replay.game_events if e.name == "CameraEvent" and e.pid == user]
    return next((e.x, e.y) for e in reversed(moves) if e.frame <= loop and (e.x or e.y))


def sites(replay):
    """Where things were built or warped in, and the resources."""
    places = [
        event.location
        for event in replay.tracker_events
        if event.name == "UnitInitEvent"
        or (event.name == "UnitBornEvent" and "MineralField" in event.unit_type_name)
        or (event.name == "UnitBornEvent" and "Geyser" in event.unit_type_name)
    ]
    # Before patch 2.1 a place is the corner of a square of four cells.
    return np.array(places) + 2 * (replay.build < 27950)


def being_made(entries, time):
    shown = Counter()
    for entry in entries:
        shown[entry["name"]] += entry["count"] * (entry["start"] <= time < entry["end"])
    return +shown


@folders
def test_buildings_are_being_made_from_their_placing_to_their_end(folder):
    path, game, _ = opened(folder)
    units, rate, seen = oracle.record(path.read_bytes()).units, game.loops_per_second, 0
    for player in game.players:
        own = [unit for unit in units if unit.owner == player.number]
        entries = [entry for entry in making(Analysis(game), player) if entry["kind"] == "build"]
        for second in range(0, int(game.end_loop / rate) - 1, 3):
            # Times are rounded to the second, so a whole second stands for the half that follows.
            placed = under_construction(own, (second + 0.5) * rate - 1e-6)
            rising = Counter({name: n for name, n in placed.items() if facts_of(name).building})
            edge = placed != under_construction(own, (second + 0.5) * rate + 1e-6)
            assert edge or being_made(entries, second) == rising, (player.number, second)
            seen += rising.total()
    assert seen > 100


@folders
def test_the_army_being_made_is_worth_what_the_game_counts_as_in_progress(folder):
    """Starts are dated back from births, and cancelled units are missing, so some differ."""
    _, game, replay = opened(folder)
    entries = {player.number: making(Analysis(game), player) for player in game.players}
    samples = [e for e in replay.tracker_events if e.name == "PlayerStatsEvent"]

    def share_exact(seconds_late):
        exact = []
        for sample in samples:
            value = sample.minerals_used_in_progress_army + sample.vespene_used_in_progress_army
            time = game.seconds(sample.frame) + seconds_late
            shown = being_made(entries[sample.pid], time).items()
            facts = [(facts_of(name, game.build), count) for name, count in shown]
            ours = sum(one.value * count for one, count in facts if one.role == Role.ARMY)
            # What is unfinished when the game ends leaves no trace.
            if (value or ours) and sample.frame < game.end_loop - 2000:
                exact.append(ours == value)
        assert len(exact) > 30
        return np.mean(exact)

    assert share_exact(0) > 0.85 > 0.65 > share_exact(10)


@folders
def test_each_camera_is_where_the_player_last_moved_it(folder):
    _, game, replay = opened(folder)
    cameras = scene_of(Analysis(game))["cameras"]
    assert len(cameras) == 2
    for camera in cameras:
        loops, x, y = (np.cumsum(camera[key]) for key in ("loop", "x", "y"))
        for loop in np.linspace(200, game.end_loop, 25):
            at = loops.searchsorted(loop, "right") - 1
            shown = x[at] / PARTS_OF_A_CELL, y[at] / PARTS_OF_A_CELL
            assert shown == pytest.approx(camera_at(replay, camera["player"], loop), abs=0.13)


@folders
def test_buildings_and_resources_lie_on_the_ground(folder):
    _, game, replay = opened(folder)
    ground = scene_of(Analysis(game))["ground"]
    levels = ground["levels"].reshape(-1, ground["across"]).astype(float)
    steps = (sites(replay) - (ground["left"], ground["bottom"])) / ground["step"]
    assert len(steps) > 100
    assert (map_coordinates(levels, steps.T[::-1], order=1) > SHORE).all()
    assert (levels > SHORE).mean() < 0.7


def shown(template, game):
    analysis = Analysis(game)
    report = game_report.of_game(AnonymousUser(), None, "", analysis, labels=False)
    context = context_of(report, analysis)
    return render_to_string(template, context)


def plain(html):
    return " ".join(unescape(re.sub("<[^>]+>", "", html)).split())


def units_in(words):
    """Counts by name, from "14 Lurkers, a Queen"."""
    names = {said: name for name in vocabulary.classes_by_name() for said in (name, plural(name))}
    parts = (part.split(" ", 1) for part in words.split(", "))
    return Counter({names[name]: int(n) if n.isdigit() else 1 for n, name in parts})


def army_at(units, loop):
    alive = [unit.name(loop) for unit in units if unit.done <= loop < (unit.died or math.inf)]
    return Counter(name for name in alive if name and facts_of(name).role == Role.ARMY)


def upgrades_at(truth, number, loop):
    """As the page words them, with only the highest level of each."""
    done = [
        vocabulary.upgrade(key) for p, at, key in truth.upgrades if p == number and 0 < at <= loop
    ]
    levels = dict(n.partition(" Level ")[::2] for n in done if n in vocabulary.research_loops())
    return {f"+{level} {name}" if level else name for name, level in levels.items()}


@pytest.mark.parametrize("name", ["ladder-wide/583c9454", "pro", "amateur/9f2ffea3"])
def test_each_fight_has_the_armies_upgrades_and_killers_that_were_recorded(name):
    path, game, replay = opened(name)
    truth, rate, checked = oracle.record(path.read_bytes()), game.loops_per_second, Counter()
    types, kills = {}, []
    for event in replay.tracker_events:
        if event.name in ("UnitBornEvent", "UnitInitEvent", "UnitTypeChangeEvent"):
            if oracle.COCOON.search(event.unit_type_name):
                continue
            types[event.unit_id] = (vocabulary.listed_unit(event.unit_type_name) or [""])[0]
        elif event.name == "UnitDiedEvent" and event.killing_unit_id in types:
            kills.append((event, types[event.unit_id], types[event.killing_unit_id]))

    def worth(army):
        return sum(facts_of(name, game.build).value for name in army.elements())

    for entry in shown("game/_fights.html", game).split('class="entry"')[1:]:
        facts = re.search(
            r'data-time="(.*?)" data-end="(.*?)" data-place="(.*?),(.*?),(.*?)"', entry
        )
        start, end, x, y, radius = map(float, facts.groups())
        there = Counter(
            (lost, plural(killer))
            for event, lost, killer in kills
            if start - 0.06 <= event.frame / rate <= end + 0.06
            and math.dist(event.location, (x, y)) <= radius + 0.1
        )
        for player, side in zip(game.players, entry.split("<h3")[1:], strict=True):
            rows = dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", side))
            # A start is rounded to a tenth of a second, which is up to two loops.
            early, late = math.floor(start * rate - 2), math.ceil(start * rate + 2)
            upgrades = set(plain(rows["Upgrades"]).split(", ")) - {"none"}
            assert upgrades in [upgrades_at(truth, player.number, at) for at in (early, late)]
            checked["upgrades"] += len(upgrades)

            own = [u for u in truth.units if u.owner == player.number and u.done is not None]
            value, _, listed = plain(rows["Going in"]).replace("no army", "0").partition(": ")
            came = units_in(listed) if listed else Counter()
            assert int(value.replace(",", "")) == worth(came)
            whole = worth(came) + int(plain(rows.get("Elsewhere", "0")).replace(",", ""))
            armies = [army_at(own, loop) for loop in range(early - 1, late)]
            assert any(came <= army and whole == worth(army) for army in armies), start

            for line in map(plain, rows["Lost"].split("<br>")[1:]):
                [(lost, count)] = units_in(line.partition(" (")[0]).items()
                for share, killer in re.findall(r"(\w+) to ([^,)]+)", line):
                    stated = count if share == "all" else int(share)
                    checked["kills"] += stated
                    checked["recorded kills"] += min(stated, there[lost, killer])
    assert checked["upgrades"] > 10 and checked["kills"] > 50
    assert checked["recorded kills"] == checked["kills"]


def test_the_builds_go_on_to_the_end_of_the_game():
    path, game, _ = opened("ladder-wide/583c9454")
    units, columns = oracle.record(path.read_bytes()).units, shown("game/_builds.html", game)
    for player, column in zip(game.players, columns.split("<h2>")[1:], strict=True):
        steps = re.findall(
            r'step build".*?<time>(.*?)<.*?"what">([\w -]+?)(?:\xa0.(\d+))?(?: \(|<)', column
        )
        placed = [
            (clock(game.seconds(unit.seen)), name)
            for unit in units
            if unit.owner == player.number and unit.placed and unit.seen <= game.end_loop
            if (name := unit.name(unit.seen)) and facts_of(name).building
        ]
        assert Counter(name for _, name, count in steps for _ in range(int(count or 1))) == Counter(
            name for _, name in placed
        )
        assert steps[-1][:2] in placed and int(steps[-1][0].split(":")[0]) > 15


def test_a_game_is_headed_by_its_teams_with_those_who_left_early():
    _, game, replay = opened("versions/2cdffa8a")
    heading = re.search("<h1>(.*?)</h1>", shown("game/page.html", game), re.S)[1]
    sides = [
        set(map(unescape, re.findall(r'who p\d">(.*?)<', side))) for side in heading.split(">vs<")
    ]
    teams = [{player.name for player in team.players} for team in replay.teams]
    assert sorted(map(sorted, sides)) == sorted(map(sorted, teams))
    assert list(map(len, sides)) == [3, 3]

    _, game, replay = opened("versions/de9c0718")
    heading = plain(re.search("<h1>(.*?)</h1>", shown("game/page.html", game), re.S)[1])
    leaves = {e.pid: e.frame for e in replay.game_events if e.name == "PlayerLeaveEvent"}
    early = {
        p.name: leaves[p.uid] for p in replay.players if leaves.get(p.uid, 1e9) < game.end_loop
    }
    assert heading.count("Left at") == len(early) > 0
    for name, loop in early.items():
        assert re.search(rf"{re.escape(name)} \w+ Left at {clock(game.seconds(loop))}", heading)
