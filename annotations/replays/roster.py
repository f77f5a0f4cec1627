"""Who played: from the lobby's seats to players, their lists, and the kind of game."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annotations.replays.actions import ActionList
from annotations.replays.actions.columns import Actions
from annotations.replays.actions.listing import list_actions
from annotations.replays.actions.timeline import Timeline
from annotations.replays.decode.metadata import Header, Lobby, Score, Seat
from annotations.replays.game import Player
from annotations.replays.kinds import MAKING, Kind, Side, UnitClass
from annotations.replays.names.choosing import Command
from annotations.replays.names.vocabulary import Order, facts_of
from annotations.replays.tracker import Tracker

_PLAYER_NUMBERS = 32


@dataclass(frozen=True)
class Crew:
    """The seats that make one player: one, or an archon pair."""

    number: int
    seats: tuple[Seat, ...]
    users: tuple[int, ...]
    """The ids on its game events."""


def crews(header: Header, lobby: Lobby, numbers: Mapping[int, int]) -> list[Crew]:
    """`numbers` is the tracker's player number for each slot, where it has them."""
    shared = defaultdict(list)
    slots = {seat.user: seat.slot for seat in lobby.seats if seat.user is not None}
    for seat in lobby.seats:
        shared[seat.slot if seat.leader is None else slots.get(seat.leader, seat.slot)].append(seat)
    if len({numbers.get(slot) for slot in shared} - {None}) < len(shared):
        numbers = {slot: place for place, slot in enumerate(shared, 1)}
    found = []
    for slot, seats in shared.items():
        users = [seat.user for seat in seats if seat.user is not None]
        # Before Heart of the Swarm, an event carries the player's number instead.
        if users and (header.version[0] == 1 or header.build < 24247):
            users = [numbers[slot]]
        found.append(Crew(numbers[slot], tuple(seats), tuple(users)))
    return sorted(found, key=lambda crew: crew.number)


def players(
    everyone: list[Crew],
    lobby: Lobby,
    played: Timeline,
    orders: Mapping[Command, Order],
    tracker: Tracker | None,
    left: Mapping[int, int],
) -> tuple[Player, ...]:
    found = []
    for crew in everyone:
        seat, alone = crew.seats[0], len(crew.seats) == 1
        sides = [Side.NEUTRAL] + [Side.ENEMY] * _PLAYER_NUMBERS
        for other in everyone:
            if other.seats[0].team == seat.team:
                sides[other.number] = Side.OWN if other is crew else Side.ALLY
        raw, clean, strings, selections = list_actions(played, orders, crew.users, sides)
        race = _starting_race(crew.number, tracker) or seat.race or _played_race(raw, strings)
        start = _start(crew.number, tracker, raw)
        actions = ActionList(raw, clean, strings, selections, race, lobby.loops_per_second, start)
        score = lobby.scores.get(crew.number, Score())
        player = Player(
            number=crew.number,
            name=" & ".join(filter(None, (each.name for each in crew.seats)))[:100]
            or f"Player {crew.number}",
            handle=seat.handle if alone else "",
            race=race,
            team=seat.team,
            human=bool(crew.users) and not lobby.bots,
            result=seat.result,
            league=seat.league if alone else None,
            mmr=seat.mmr or (score.mmr if crew.users else None),
            actions=actions,
            apm=score.apm,
            left=left.get(crew.number),
        )
        found.append(player)
    return tuple(found)


def _commonest_race(names: Iterable[str]) -> str:
    races = Counter(filter(None, (facts_of(name).race for name in names)))
    return max(races, key=races.__getitem__, default="")


def _starting_race(number: int, tracker: Tracker | None) -> str:
    """That of the first workers, which needs no knowledge of the client's language."""
    if tracker is None:
        return ""
    units = tracker.units
    first = (units.owner == number) & (units.begun == 0) & (units.unit_class == UnitClass.WORKER)
    return _commonest_race(tracker.strings[name] for name in units.type[first].tolist())


def _played_race(raw: Actions, strings: Sequence[str]) -> str:
    """That of what a player ordered, or else of what they selected, which may be the enemy's."""
    made = raw.name[np.isin(raw.kind, MAKING)]
    names = made if len(made) else raw.name[raw.kind == Kind.SELECT]
    return _commonest_race(strings[name] for name in names.tolist())


def _first_bases(number: int, tracker: Tracker) -> list[int]:
    units = tracker.units
    own = (units.owner == number) & (units.begun == 0)
    return np.flatnonzero(own & (units.unit_class == UnitClass.TOWN_HALL)).tolist()


def _start(number: int, tracker: Tracker | None, raw: Actions) -> tuple[float, float] | None:
    """The first town hall, or else where the camera first was."""
    if tracker and (bases := _first_bases(number, tracker)):
        return float(tracker.units.x[bases[0]]), float(tracker.units.y[bases[0]])
    cameras = np.flatnonzero(raw.kind == Kind.CAMERA)
    return (float(raw.x[cameras[0]]), float(raw.y[cameras[0]])) if len(cameras) else None


def mode(everyone: list[Crew], lobby: Lobby, tracker: Tracker | None) -> str:
    melee = not tracker or all(len(_first_bases(crew.number, tracker)) == 1 for crew in everyone)
    computers = any(not crew.users for crew in everyone)
    if lobby.mission or (lobby.cooperative and not (melee and computers)):
        return "coop"
    if not melee:
        return "arcade"
    if computers or lobby.bots:
        return "computer"
    if any(len(crew.seats) > 1 for crew in everyone):
        return "archon"
    if len(everyone) == 1:
        return "solo"
    if max(Counter(crew.seats[0].team for crew in everyone).values()) > 1:
        return "team"
    return "1v1" if len(everyone) == 2 else "ffa"
