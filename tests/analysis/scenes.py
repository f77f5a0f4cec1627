"""Small games whose tracker events are written out, so that a test can be checked with a pencil."""

from dataclasses import replace
from functools import cache

import numpy as np

from annotations.replays import SAMPLE_REPLAY, ActionList, read_replay
from annotations.replays.game import tracker_of

RATE = 22.4
HOMES = {1: (30, 30), 2: (130, 130)}


def loop(second):
    return round(second * RATE) if second is not None else -1


@cache
def _sample():
    return read_replay(SAMPLE_REPLAY)


class Scene:
    """Blue (1) beats Red (2). Times are seconds; each starts with a Nexus beside eight fields."""

    def __init__(self, seconds=600, workers=0):
        self.seconds, self.strings = seconds, {"": 0}
        self.units, self.morphs, self.upgrades, self.changes = [], [], [], []
        self.orders = {1: [], 2: []}
        for player, (x, y) in HOMES.items():
            self.add("Nexus", player)
            self.add("Probe", player, count=workers)
            self.add("Mineral Field", 0, at=(x + 6, y), count=8)

    def name(self, words):
        return self.strings.setdefault(words, len(self.strings))

    def add(
        self, name, owner=1, born=0, done="born", died=None, killer=None, at=None, count=1, by=-1
    ):
        """By default the other player kills it, where it appeared. Returns its row."""
        x, y = at or HOMES[owner]
        killer = (3 - owner) * (died is not None) if killer is None else killer
        row = {"owner": owner, "type": self.name(name), "begun": loop(born), "died": loop(died)}
        row |= {"done": loop(born if done == "born" else done), "killer": killer, "killer_unit": by}
        self.units += [row | {"x": x, "y": y, "died_x": x, "died_y": y}] * count
        return len(self.units) - 1

    def morph(self, unit, second, name):
        self.morphs.append({"loop": loop(second), "unit": unit, "type": self.name(name)})

    def upgrade(self, second, name, player=1):
        self.upgrades.append({"loop": loop(second), "player": player, "name": self.name(name)})

    def order(self, second, kind, name, player=1, **more):
        self.orders[player].append({"loop": loop(second), "kind": kind, "name": name, **more})

    def between(self, start, end, player=1, **stats):
        """The economy's samples hold these values from `start` to `end`."""
        self.changes.append((loop(start), loop(end), player, stats))

    def _stats(self):
        usual = {"workers": 22, "supply_used": 40, "supply_made": 60, "minerals": 100}
        usual |= {"mineral_income": 1200}
        for at in range(0, loop(self.seconds), 160):
            for player in HOMES:
                row = usual | {"loop": at, "player": player}
                for start, end, whose, stats in self.changes:
                    row |= stats if start <= at <= end and whose == player else {}
                yield row

    def game(self, tracker=True, mode="1v1"):
        rows = {"units": self.units, "morphs": self.morphs, "upgrades": self.upgrades}
        tables = {
            name: {key: np.array([row[key] for row in table]) for key in table[0]}
            for name, table in (rows | {"stats": list(self._stats())}).items()
            if table
        }
        players = tuple(
            replace(
                player, name=name, race="Protoss", result=result, left=None, team=player.number,
                actions=ActionList.from_rows(self.orders[player.number], "", RATE),
            )
            for player, name, result in zip(
                _sample().players, ("Blue", "Red"), ("win", "loss"), strict=True
            )
        )  # fmt: skip
        return replace(
            _sample(),
            players=players,
            mode=mode,
            loops=loop(self.seconds + 60),
            end_loop=loop(self.seconds),
            tracker=tracker_of(tables, tuple(self.strings)) if tracker else None,
        )
