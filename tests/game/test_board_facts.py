"""What is being made, the cameras and the ground on the game page, against sc2reader's events.

`tests/browser/test_game_facts.py` holds that the browser shows these data.
"""

import math
from collections import Counter
from functools import cache
from io import BytesIO

import numpy as np
import pytest
import sc2reader
from scipy.ndimage import map_coordinates

from annotations.analysis.builds import making
from annotations.analysis.game import Analysis
from annotations.replays import read_replay
from annotations.replays.names.vocabulary import Role, facts_of
from frontend.game.scene import PARTS_OF_A_CELL, scene_of
from tests.analysis import oracle
from tests.real import real_replays

pytestmark = pytest.mark.real_replays
folders = pytest.mark.parametrize("folder", ["ladder-2013", "ladder-modern", "pro", "amateur"])
SHORE = 4.5


@cache
def opened(folder):
    """A game's path, and the game as Labelr and as sc2reader read it."""
    [path] = real_replays(folder, 1)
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
