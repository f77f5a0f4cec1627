"""The course of a game as a whole: when it began and ended, and what tells it from any other."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from annotations.replays import tracking
from annotations.replays.decode import layout as at
from annotations.replays.decode import streams
from annotations.replays.decode.metadata import Lobby
from annotations.replays.kinds import LANDED, UnitClass
from annotations.replays.roster import Crew
from annotations.replays.tracker import Tracker

# Twins agree on the orders that follow a start, and two games with one seed soon do not.
_TELLING_ORDERS = 32
_MIN_WORKERS = 6


@dataclass(frozen=True)
class Start:
    """The start of a game that was set up in an in-game lobby, as GameHeart's are."""

    loop: int
    crews: list[Crew]
    """The two who play. The others have seats, but only watch."""

    def game_events(self, events: at.GameEvents) -> at.GameEvents:
        """On a clock that starts with the game."""
        rows = events.rows[events.rows[:, at.LOOP] >= self.loop]
        rows[:, at.LOOP] -= self.loop
        return replace(events, rows=rows)

    def tracker_events(self, events: at.TrackerEvents) -> at.TrackerEvents:
        rows = events.rows.copy()
        stale = (rows[:, at.LOOP] < self.loop) & (rows[:, at.ID] == at.STATS)
        rows[:, at.LOOP] = np.maximum(rows[:, at.LOOP] - self.loop, 0)
        return streams.keep(replace(events, rows=rows), ~stale)


def late_start(events: at.TrackerEvents, seated: list[Crew]) -> Start | None:
    """Where two of the seated get a melee start at once, after a wait or in front of the others."""
    halls = tracking.births(events, UnitClass.TOWN_HALL)
    if len(halls) != 2 or halls[0][0] != halls[1][0] or (halls[0][0] == 0 and len(seated) == 2):
        return None
    if not tracking.player_numbers(events):  # On such a map, an empty slot keeps its number.
        seated = [replace(crew, number=crew.seats[0].slot + 1) for crew in seated]
    loop, numbers = halls[0][0], {number for _, number, _ in halls}
    workers = tracking.births(events, UnitClass.WORKER)
    first = Counter((owner, key) for born, owner, key in workers if born == loop)
    started = {owner for (owner, _), count in first.items() if count >= _MIN_WORKERS}
    playing = [crew for crew in seated if crew.number in numbers and len(crew.seats) == 1]
    if len(playing) != 2 or not started == numbers == {owner for _, owner, _ in workers}:
        return None
    teams = enumerate(playing, 1)
    return Start(loop, [replace(c, seats=(replace(c.seats[0], team=team),)) for team, c in teams])


def leaving(events: at.GameEvents, crews: list[Crew]) -> dict[int, int]:
    """The loop at which each player left, by number. An archon pair has when both have."""
    rows = events.rows
    since = rows[rows[:, at.ID] == at.RESUME, at.LOOP].max(initial=0)
    rows = rows[(rows[:, at.ID] == at.LEAVE) | (rows[:, at.ID] == at.OLD_LEAVE)]
    left = dict(rows[rows[:, at.LOOP] >= since][:64, [at.USER, at.LOOP]].tolist())
    return {
        crew.number: max(left[user] for user in crew.users)
        for crew in crews
        if crew.users and left.keys() >= set(crew.users)
    }


def end(crews: list[Crew], left: Mapping[int, int], tracker: Tracker | None, last: int) -> int:
    """The loop from which one team was left in the game, or else `last`."""
    teams: dict[int, list[int]] = {}
    for crew in crews:
        teams.setdefault(crew.seats[0].team, []).append(crew.number)
    out = sorted(
        min(max(left.get(number, last) for number in team), _razed(team, tracker, last), last)
        for team in teams.values()
    )
    return out[-2] if len(out) > 1 else out[0]


def _razed(team: list[int], tracker: Tracker | None, last: int) -> int:
    """When a team lost its last building."""
    if tracker is None:
        return last
    units = tracker.units
    died = units.died[np.isin(units.owner, team) & np.isin(units.unit_class, LANDED)]
    return int(died.max()) if len(died) and died.min() >= 0 else last


def identity(lobby: Lobby, events: at.GameEvents, left: Mapping[int, int]) -> str | None:
    """From what all who saved a game have in their files. None if the game has no seed."""
    if not lobby.seed:
        return None
    rows = events.rows
    resumed = rows[rows[:, at.ID] == at.RESUME, at.LOOP]
    since, until = resumed.max(initial=0), min(left.values(), default=at.VALUE_MASK)
    orders = rows[rows[:, at.ID] == at.COMMAND][:, [at.LOOP, at.USER, at.ABILITY, at.X]]
    orders = orders[(orders[:, 0] >= since) & (orders[:, 0] < until)][:_TELLING_ORDERS]
    facts = lobby.seed, lobby.map_id, resumed.tolist(), orders.tolist()
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def starting_workers(crews: list[Crew], tracker: Tracker | None) -> int:
    """The most that any player began with; 0 if that is not recorded."""
    if tracker is None:
        return 0
    units = tracker.units
    owners = units.owner[(units.begun == 0) & (units.unit_class == UnitClass.WORKER)]
    return max(int((owners == crew.number).sum()) for crew in crews)
