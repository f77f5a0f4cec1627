"""A game as it was read: its facts, its players and what its tracker events recorded."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import packing
from annotations.replays.actions import ActionList


@dataclass(frozen=True, eq=False)
class Units:
    """Every unit and building of the game, in order of appearance. A missing loop is -1."""

    owner: NDArray[np.uint8]
    """The first owner's player number; 0 is neutral."""
    type: NDArray[np.uint16]
    """Index into `Tracker.strings`: the type that it appeared as."""
    unit_class: NDArray[np.uint8]
    """The `UnitClass` of that type."""
    begun: NDArray[np.int32]
    """When it appeared: born, placed, or starting to warp in. 0 for what the map began with."""
    done: NDArray[np.int32]
    """When it was complete. The same as `begun` for a unit that is born."""
    died: NDArray[np.int32]
    x: NDArray[np.int16]
    """Where it appeared, in the coordinates of the actions."""
    y: NDArray[np.int16]
    died_x: NDArray[np.int16]
    died_y: NDArray[np.int16]
    killer: NDArray[np.uint8]
    """The killer's player number, or 0: hatched larvae and the like have none."""


@dataclass(frozen=True, eq=False)
class Morphs:
    """Changes of type: Hatchery to Lair, Larva to Egg, but also sieging and burrowing."""

    loop: NDArray[np.int32]
    unit: NDArray[np.int32]
    """Row of `Units`."""
    type: NDArray[np.uint16]
    """Index into `Tracker.strings`: the new type."""


@dataclass(frozen=True, eq=False)
class Upgrades:
    """Finished upgrades and research, without sprays, skins and other cosmetics."""

    loop: NDArray[np.int32]
    player: NDArray[np.uint8]
    name: NDArray[np.uint16]
    """Index into `Tracker.strings`."""


@dataclass(frozen=True, eq=False)
class Stats:
    """Each player's economy, sampled every 160 loops."""

    loop: NDArray[np.int32]
    player: NDArray[np.uint8]
    minerals: NDArray[np.int32]
    """In the bank."""
    gas: NDArray[np.int32]
    mineral_income: NDArray[np.int32]
    """A minute, as the game reports it."""
    gas_income: NDArray[np.int32]
    workers: NDArray[np.int32]
    supply_used: NDArray[np.float32]
    supply_made: NDArray[np.float32]
    """Not capped at 200."""
    army_value: NDArray[np.int32]
    """Minerals plus gas, as are the values below."""
    economy_value: NDArray[np.int32]
    technology_value: NDArray[np.int32]
    in_progress_value: NDArray[np.int32]
    lost_value: NDArray[np.int32]
    killed_value: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Tracker:
    """What the game itself recorded as having happened."""

    strings: tuple[str, ...]
    """Names as a player says them, spelt as in the action lists."""
    units: Units
    morphs: Morphs
    upgrades: Upgrades
    stats: Stats


@dataclass(frozen=True, eq=False)
class Player:
    """One side's player. Observers are not players, and an archon pair is one."""

    number: int
    """The game's own player number, from 1."""
    name: str
    handle: str
    """The Battle.net account, such as "2-S2-1-123"; empty for computers and anonymised games."""
    race: str
    team: int
    human: bool
    result: str
    """"win", "loss", "tie" or "unknown"."""
    league: int | None
    """The highest league that the replay records: 1 to 7, so `LEAGUES[league - 1]`."""
    mmr: int | None
    actions: ActionList
    """Empty for a computer."""


@dataclass(frozen=True, eq=False)
class Game:
    """One replay, read."""

    sha256: str
    version: str
    """Such as "5.0.14.94137"."""
    build: int
    map_name: str
    map_size: tuple[int, int]
    played_at: datetime | None
    """When the game ended, in UTC."""
    loops: int
    loops_per_second: float
    """Of the in-game clock: 16 before Legacy of the Void, and since then 22.4 on Faster."""
    mode: str
    """"1v1", "team", "ffa", "archon", "computer", "solo", "arcade" or "coop"."""
    standard: bool
    """False for what must stay out of training: arcade, co-op, and games with unsure names."""
    scripted: bool
    """Written by a program, as the sample game is, and played by nobody."""
    warnings: tuple[str, ...]
    players: tuple[Player, ...]
    tracker: Tracker | None

    def seconds(self, loop: int | None = None) -> float:
        """What the in-game clock showed at a loop, by default the last."""
        return (self.loops if loop is None else loop) / self.loops_per_second

    def player(self, number: int) -> Player:
        return {player.number: player for player in self.players}[number]

    def to_bytes(self) -> bytes:
        """Everything but the action lists, which are stored on their own."""
        header = _without(self, "tracker") | {
            "played_at": self.played_at and self.played_at.isoformat(),
            "players": [_without(player, "actions") for player in self.players],
            "strings": self.tracker and self.tracker.strings,
        }
        tables = _without(self.tracker, "strings") if self.tracker else {}
        return packing.pack(header, {name: vars(table) for name, table in tables.items()})

    @classmethod
    def from_bytes(
        cls, data: bytes | memoryview, actions: Mapping[int, ActionList] | None = None
    ) -> Self:
        """Undo `to_bytes`. `actions` is by player number; players not in it get an empty list."""
        header, tables = packing.unpack(data)
        strings = header.pop("strings")
        lists, rate = actions or {}, header["loops_per_second"]
        header["players"] = tuple(
            Player(**facts, actions=lists[facts["number"]])
            if facts["number"] in lists
            else Player(**facts, actions=ActionList.from_rows([], facts["race"], rate))
            for facts in header["players"]
        )
        header["played_at"] = header["played_at"] and datetime.fromisoformat(header["played_at"])
        header["map_size"] = tuple(header["map_size"])
        header["warnings"] = tuple(header["warnings"])
        if not tables:
            return cls(**header, tracker=None)
        tracker = Tracker(
            tuple(strings),
            Units(**tables["units"]),
            Morphs(**tables["morphs"]),
            Upgrades(**tables["upgrades"]),
            Stats(**tables["stats"]),
        )
        return cls(**header, tracker=tracker)


def _without(record: Game | Player | Tracker, name: str) -> dict[str, Any]:
    return {f.name: getattr(record, f.name) for f in fields(record) if f.name != name}
