"""A game as it was read: its facts, its players, and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Any, Self

from annotations.replays import packing
from annotations.replays.actions import ActionList
from annotations.replays.actions.wording import clock
from annotations.replays.kinds import NORMAL, WIDEST_MAP
from annotations.replays.tracker import TABLES, Tracker, tracker_of

GAME_VERSION = 3
"""Rises when reading a file again gives a better `Game` than the one that is stored."""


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
    """False for the game's computer player, and for a bot."""
    result: str
    """"win", "loss", "tie" or "unknown"."""
    league: int | None
    """The highest league that the replay records: 1 to 7, so `LEAGUES[league - 1]`."""
    mmr: int | None
    """As the lobby records it, or else the score screen."""
    actions: ActionList
    """Empty for the game's computer player."""
    apm: int | None = None
    """As the game's score screen shows it. Files before about patch 3.7 do not hold it."""
    left: int | None = None
    """The loop at which they left, if the replay goes on until then."""

    def __post_init__(self) -> None:
        # A stored list never changes, but a rebuild may mend its player's race.
        if self.actions.race != self.race:
            object.__setattr__(self, "actions", replace(self.actions, race=self.race))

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
    """False for what must stay out of training: arcade, co-op, bots, and unsure names."""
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
        tables = {name: vars(getattr(self.tracker, name)) for name in TABLES if self.tracker}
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
        header["map_size"] = tuple(side or WIDEST_MAP for side in header["map_size"])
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


def usual_workers(version: str, legacy_of_the_void: bool) -> int:
    """How many workers a melee game of this version starts with."""
    if not legacy_of_the_void:
        return 6
    return 8 if tuple(map(int, version.split("."))) >= (5, 0, 16) else 12


def _without(record: Game | Player, name: str) -> dict[str, Any]:
    return {f.name: getattr(record, f.name) for f in fields(record) if f.name != name}
