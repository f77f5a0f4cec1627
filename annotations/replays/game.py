"""A game as it was read: its facts, its players and what its tracker events recorded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from annotations.replays import packing
from annotations.replays.actions import ActionList
from annotations.replays.actions.wording import clock
from annotations.replays.kinds import NORMAL

GAME_VERSION = 2
"""Rises when reading a file again gives a better `Game` than the one that is stored."""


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
    tag: NDArray[np.int32]
    """The replay's own name for it: `index << 18 | recycle`."""
    id: NDArray[np.uint16]
    """Index into `Tracker.ids`: the game's id of the type that it appeared as."""
    killer_unit: NDArray[np.int32]
    """The row of the unit that killed it, or -1. Recorded from patch 2.1."""
    creator: NDArray[np.int32]
    """The row of the unit that made it, or -1. Recorded from about patch 3.17."""
    ability: NDArray[np.uint16]
    """Index into `Tracker.ids`: the ability that made it. Empty if there is no `creator`."""


def rows_of(known: NDArray[np.int32], tags: NDArray[np.int32]) -> NDArray[np.int32]:
    """The place of each tag among the known ones, or -1."""
    by_tag = np.argsort(known, kind="stable")
    rows = by_tag.take(np.searchsorted(known[by_tag], tags), mode="clip")
    return np.where(known[rows] == tags, rows, -1).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Morphs:
    """Changes of type: Hatchery to Lair, Larva to Egg, but also sieging and burrowing."""

    loop: NDArray[np.int32]
    unit: NDArray[np.int32]
    """Row of `Units`."""
    type: NDArray[np.uint16]
    """Index into `Tracker.strings`: the new type."""
    id: NDArray[np.uint16]
    """Index into `Tracker.ids`, which tells modes apart: "BarracksFlying", "SiegeTankSieged"."""


@dataclass(frozen=True, eq=False)
class Owners:
    """Changes of hands: Neural Parasite, or the units of an ally who has left."""

    loop: NDArray[np.int32]
    unit: NDArray[np.int32]
    """Row of `Units`."""
    owner: NDArray[np.uint8]
    """Whose supply it takes from now on."""
    controller: NDArray[np.uint8]
    """Who gives it orders from now on."""


@dataclass(frozen=True, eq=False)
class Samples:
    """Where the units stood that had lately dealt or taken damage, every 240 loops."""

    loop: NDArray[np.int32]
    unit: NDArray[np.int32]
    """Row of `Units`."""
    x: NDArray[np.int16]
    y: NDArray[np.int16]


@dataclass(frozen=True, eq=False)
class Orders:
    """All players' orders that could move a unit, and their selects by mouse, with the units."""

    loop: NDArray[np.int32]
    player: NDArray[np.uint8]
    kind: NDArray[np.uint8]
    """A `Kind`."""
    name: NDArray[np.uint16]
    """Index into `Tracker.ids`: "Blink", "Patrol", or what is to be built."""
    x: NDArray[np.float32]
    """The target, or NaN. For a select, the camera."""
    y: NDArray[np.float32]
    target: NDArray[np.int32]
    """Row of `Units`; -1 for a point, and for a unit in fog."""
    target_class: NDArray[np.uint8]
    queued: NDArray[np.bool_]
    first: NDArray[np.int32]
    """The selected units are `Tracker.selected.unit[first : first + count]`."""
    count: NDArray[np.int16]


@dataclass(frozen=True, eq=False)
class Selected:
    """The lists of units that `Orders` points into."""

    unit: NDArray[np.int32]
    """Row of `Units`, or -1."""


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
    army_in_progress: NDArray[np.int32]
    """With the next two, the parts of `in_progress_value`."""
    economy_in_progress: NDArray[np.int32]
    technology_in_progress: NDArray[np.int32]
    army_lost: NDArray[np.int32]
    """With the next two, the parts of `lost_value`."""
    economy_lost: NDArray[np.int32]
    technology_lost: NDArray[np.int32]
    friendly_fire_value: NDArray[np.int32]
    """What the player destroyed of their own. 0 before patch 2.0.10."""


@dataclass(frozen=True, eq=False, repr=False)
class Tracker:
    """What the game itself recorded as having happened, and what its units were told to do."""

    strings: tuple[str, ...]
    """Names as a player says them, spelt as in the action lists."""
    units: Units
    morphs: Morphs
    upgrades: Upgrades
    stats: Stats
    owners: Owners
    samples: Samples
    orders: Orders
    selected: Selected
    ids: tuple[str, ...]
    """The game's own ids of types and abilities, and the names of orders. The first is empty."""

    def __repr__(self) -> str:
        return f"<Tracker of {len(self.units.tag):,} units>"


@dataclass(frozen=True, eq=False, repr=False)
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
    """As the lobby records it, or else the score screen."""
    actions: ActionList
    """Empty for a computer."""
    apm: int | None = None
    """As the game's score screen shows it. Files before about patch 3.7 do not hold it."""
    left: int | None = None
    """The loop at which they left, if the replay goes on until then."""

    def __repr__(self) -> str:
        return f"<Player {self.number} {self.name!r}: {self.race}, {self.result}>"


@dataclass(frozen=True, eq=False, repr=False)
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
    """The length of the replay, which goes on after `end_loop` while the winner stays."""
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
    end_loop: int
    """When the game was decided: all sides but one had left, or had lost their last building."""
    identity: str
    """Equal for twins, which are two people's files of one game. A resumed game has its own."""
    map_id: str
    """The same in every language. Each revision of a map has its own."""
    map_name_english: bool
    """False if `map_name` is in another language. A file does not say, so True is a good guess."""
    starting_workers: int
    """6, 12 or 8, which tells the eras apart: no timing carries over from one to another."""
    game_version: int = GAME_VERSION
    """Below `GAME_VERSION`, what an older Labelr did not store is empty or approximate."""

    def __repr__(self) -> str:
        sides = ", ".join(f"{player.name} ({player.race})" for player in self.players)
        length = clock(self.seconds())
        return f"<Game {self.mode} on {self.map_name!r}, {length}, {self.version}: {sides}>"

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
            "ids": self.tracker and self.tracker.ids,
        }
        tables = {name: vars(getattr(self.tracker, name)) for name in _TABLES if self.tracker}
        return packing.pack(header, tables)

    @classmethod
    def from_bytes(
        cls, data: bytes | memoryview, actions: Mapping[int, ActionList] | None = None
    ) -> Self:
        """Undo `to_bytes`. `actions` is by player number; players not in it get an empty list."""
        header, tables = packing.unpack(data)
        strings, ids = header.pop("strings"), header.pop("ids", [""])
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
        if "game_version" not in header:
            header |= {
                "end_loop": header["loops"],
                "identity": header["sha256"],
                "map_id": "",
                "map_name_english": False,
                "starting_workers": usual_workers(header["version"], rate != NORMAL),
                "game_version": 1,
            }
        return cls(**header, tracker=tracker_of(tables, strings, ids) if tables else None)


_TABLES = {
    "units": Units,
    "morphs": Morphs,
    "upgrades": Upgrades,
    "stats": Stats,
    "owners": Owners,
    "samples": Samples,
    "orders": Orders,
    "selected": Selected,
}
_NO_ROW = ("killer_unit", "creator")


def tracker_of(
    tables: Mapping[str, packing.Columns],
    strings: Sequence[str] = ("",),
    ids: Sequence[str] = ("",),
) -> Tracker:
    """A tracker with these columns. One that is left out holds 0, or -1 for a unit's row."""
    filled: dict[str, Any] = {}
    for name, table in _TABLES.items():
        columns = tables.get(name, {})
        length = max(map(len, columns.values()), default=0)
        missing = {
            field.name: np.full(length, -(field.name in _NO_ROW), _dtype(field.type))
            for field in fields(table)
            if field.name not in columns
        }
        filled[name] = table(**columns, **missing)
    return Tracker(strings=tuple(strings), ids=tuple(ids), **filled)


def _dtype(hint: Any) -> Any:
    """The `np.int32` of `NDArray[np.int32]`."""
    inner = get_args(hint)[-1]
    return next(iter(get_args(inner)), inner)


def usual_workers(version: str, legacy_of_the_void: bool) -> int:
    """How many workers a melee game of this version starts with."""
    if not legacy_of_the_void:
        return 6
    return 8 if tuple(map(int, version.split("."))) >= (5, 0, 16) else 12


def _without(record: Game | Player, name: str) -> dict[str, Any]:
    return {f.name: getattr(record, f.name) for f in fields(record) if f.name != name}
