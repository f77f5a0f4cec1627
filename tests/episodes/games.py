"""Scripted games in which it is known what each player does, and when."""

import random
from functools import cache

import numpy as np

from annotations.replays import read_replay
from annotations.segments import Segmentation
from models_ml.episodes.events import LOOPS
from tests.writer.script import Script


def times(seed):
    """When player 1 sends a worker to the enemy's main, and when it is killed there."""
    start = random.Random(seed).randrange(30, 100)
    return start, start + 45


@cache
def scouting_bytes(seed=0, **options):
    """Player 1 scouts, and in every other game expands first. Player 2 stays at home."""
    script = Script(**options)
    one, two = (
        script.player(name, "Terran", team=team, handle=f"2-S2-1-{seed * 2 + team}")
        for team, name in enumerate("AB", 1)
    )
    (x, y), (home_x, home_y) = script.cells(two.base), script.cells(one.base)
    start, end = times(seed)
    for actor in (one, two):
        actor.at(1).select(actor.base).order("SCV")
    one.at(20).make(
        "CommandCenter" if seed % 2 else "Barracks", (home_x + 12, home_y + 12), 40, True
    )
    two.at(22).make("Barracks", (x - 8, y - 8), 40, True)
    scout = one.workers[0]
    one.at(start).select(scout).right_click((x + 3, y - 4))
    for step in (30, 35, 40):
        one.at(start + step).select(one.base).order("SCV").select(scout).right_click(
            (x + step - 35, y + 5)
        )
    one.at(end).lose(scout, two)
    for actor in (one, two):
        for second in range(150, 240, 3):
            actor.at(second).select(actor.base).order("SCV")
    return script.to_bytes()


@cache
def scouting(seed=0):
    return read_replay(scouting_bytes(seed))


def in_loops(*episodes):
    """From (start, end, label) in seconds."""
    labels = tuple(sorted({label for *_, label in episodes}))
    rows = sorted((round(a * LOOPS), round(b * LOOPS), labels.index(n)) for a, b, n in episodes)
    return Segmentation(labels, np.array(rows, np.int32).reshape(-1, 3))


def in_seconds(found):
    return [(round(s.start / LOOPS), round(s.end / LOOPS), s.label) for s in found.segments()]
