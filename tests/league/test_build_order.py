"""The build order holds what was really made, and when."""

from dataclasses import fields, replace

import numpy as np

from annotations.replays import ActionList, UnitClass, read_replay
from models_ml.league.opening import build_order
from tests.factories import game_bytes


def opening(orders, made):
    """Player 1's steps. `orders` are (second, name, at a point); `made` are the tracker's rows."""
    game = replace(read_replay(game_bytes(minutes=8)), loops_per_second=22.4)
    rows = [{"loop": loop(second), "kind": "train", "name": name} for second, name, _ in orders]
    actions = ActionList.from_rows(rows)
    x = np.array([50 if pointed else np.nan for *_, pointed in orders])
    actions = replace(actions, clean=replace(actions.clean, x=x))
    tracker = game.tracker
    columns = {field.name: np.zeros(len(made), int) for field in fields(tracker.units)}
    columns |= {key: np.array([row[key] for row in made]) for key in made[0]}
    columns["type"] = np.arange(len(made))
    strings = tuple(columns.pop("name").tolist())
    morphs, upgrades = (
        replace(table, **{field.name: np.zeros(0, int) for field in fields(table)})
        for table in (tracker.morphs, tracker.upgrades)
    )
    units = replace(tracker.units, **columns)
    tracker = replace(tracker, units=units, strings=strings, morphs=morphs, upgrades=upgrades)
    player = replace(game.players[0], actions=actions)
    steps = build_order(replace(game, tracker=tracker), player)
    return [(round(s["time"]), s["name"], s["count"], s["cancelled"]) for s in steps]


def loop(second):
    return round(second * 22.4) if second >= 0 else -1


def unit(name, begun, done=None, died=-1, killer=0, unit_class=UnitClass.ARMY):
    times = {"begun": loop(begun), "done": loop(done or begun), "died": loop(died)}
    return {"name": name, "owner": 1, "killer": killer, "unit_class": unit_class, **times}


def test_a_failed_larva_order_is_not_credited_with_a_later_unit():
    orders = [(60, "Overlord", False), (61, "Overlord", False), (130, "Overlord", False)]
    assert opening(orders, [unit("Overlord", 78), unit("Overlord", 148)]) == [
        (60, "Overlord", 1, False),
        (130, "Overlord", 1, False),
    ]


def test_one_egg_is_two_zerglings():
    orders = [(100, "Zergling", False), (101, "Zergling", False)]
    assert opening(orders, [unit("Zergling", 117)] * 2) == [(100, "Zergling", 2, False)]


def test_a_warp_in_counts_when_it_began_and_not_for_an_earlier_order():
    orders = [(100, "Stalker", False), (200, "Stalker", True), (240, "Stalker", True)]
    assert opening(orders, [unit("Stalker", 240, done=244)]) == [(240, "Stalker", 1, False)]


def test_a_cancelled_building_is_marked_and_a_destroyed_one_is_not():
    made = [
        unit("Extractor", 17, done=-1, died=18, unit_class=UnitClass.BUILDING),
        unit("Extractor", 20, done=41, died=99, unit_class=UnitClass.BUILDING),
        unit("Spine Crawler", 50, done=-1, died=60, killer=2, unit_class=UnitClass.BUILDING),
    ]
    assert opening([(1, "Drone", False)], made) == [
        (17, "Extractor", 1, True),
        (20, "Extractor", 1, False),
        (50, "Spine Crawler", 1, False),
    ]


def test_without_tracker_events_a_held_key_makes_no_more_than_the_larvae():
    game = replace(read_replay(game_bytes(minutes=8)), tracker=None)
    order = {"time": 60, "kind": "train", "name": "Roach", "count": 17, "selection": {"Larva": 7}}
    player = replace(game.players[0], actions=ActionList.from_rows([order]))
    assert [(step["name"], step["count"]) for step in build_order(game, player)] == [("Roach", 7)]
