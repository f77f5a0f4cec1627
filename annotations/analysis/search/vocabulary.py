"""The fields of a query, and the names that each takes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Protocol

from annotations.analysis import moments
from annotations.replays import LEAGUES
from annotations.replays.names.vocabulary import Role, research_loops, unit_facts

FIELDS = {
    "player": "a player's name or handle",
    "race": "the player's race",
    "vs": "the opponent's race",
    "matchup": "both, such as ZvP",
    "result": "win or loss",
    "league": "the player's league, or a range: gold-diamond",
    "mmr": "3000-3500, or >3000",
    "apm": "100-200, or >200",
    "map": "a map's name, or part of it",
    "patch": "5.0, or 5.0.14",
    "era": "the starting workers: 6, 12 or 8",
    "mode": "1v1, team and so on",
    "length": "<10:00, or 10:00-20:00",
    "after": "on or after a date: 2023-01-01",
    "before": "before a date",
    "opening": "a named opening",
    "made": "a unit, building or upgrade, and when: Stargate<4:00",
    "moment": "a costly moment, and when: supply-block>6:00",
    "episode": "an episode, and when: harass<4:00",
    "plan": "the player's plan",
    "sequence": 'labels in a row: "SCOUT > DEFEND"; with >>, any time later',
    "folder": "the folder or zip that the file came in",
    "replay": "a file's SHA-256, or its start",
}
"""Each with what it takes. A layer's name is a field too."""
LAYER_OF = {"episode": "episodes", "plan": "plan"}
RACES = ("Protoss", "Terran", "Zerg")
NO_LEAGUE = "none"
FIXED: dict[str, Sequence[str]] = {
    "race": RACES,
    "vs": RACES,
    "matchup": [f"{own[0]}v{other[0]}" for own in RACES for other in RACES],
    "result": ("win", "loss", "tie", "unknown"),
    "league": (*LEAGUES, NO_LEAGUE),
    "era": ("6", "12", "8"),
    "mode": ("1v1", "team", "ffa", "archon", "computer", "solo", "arcade", "coop"),
    "moment": tuple(moments.KINDS),
}


@dataclass(frozen=True)
class LayerNames:
    is_tag: bool
    labels: Sequence[str]


class Vocabulary(Protocol):
    """The names that differ between collections of games. Each is asked for only if needed."""

    @property
    def layers(self) -> Mapping[str, LayerNames]: ...
    @property
    def maps(self) -> Sequence[str]: ...
    @property
    def openings(self) -> Sequence[str]: ...
    @property
    def made(self) -> Sequence[str]:
        """What was made in these games. Arcade maps have units of their own."""


@cache
def makeable() -> tuple[str, ...]:
    units = [name for name, facts in unit_facts().items() if facts.role >= Role.WORKER]
    return tuple(sorted({*units, *research_loops()}))


def buildings_named(path: Iterable[str], seen: Iterable[str]) -> list[str]:
    """Spelt as in the games. A typo would otherwise look like an opening that nobody played."""
    names, spelt = [*filter(None, seen), *makeable()], []
    for name in path:
        if not (found := among(names, name)):
            hint = "".join(f" Did you mean {one}?" for one in get_close_matches(name, names, 1))
            raise ValueError(f"There is no building {name[:80]!r}.{hint}")
        spelt.append(found)
    return spelt


def folders_of(path: str) -> list[str]:
    """What `folder:` finds a file by: its own folder, and the zips that it is in."""
    *parents, _ = path.replace("\\", "/").casefold().split("/")
    zips = [name.removesuffix(".zip") for name in parents if name.endswith(".zip")]
    return list(dict.fromkeys([*zips, *(name.removesuffix(".zip") for name in parents[-1:])]))


def loose(name: str) -> str:
    """So that "darkshrine" is the Dark Shrine, and "all in" is ALL-IN."""
    return "".join(letter for letter in name.casefold() if letter not in " -_")


def among(names: Sequence[str], text: str) -> str | None:
    """The name that this text spells."""
    for fold in (str.casefold, loose):
        wanted = fold(text)
        if found := next((name for name in names if fold(name) == wanted), None):
            return found
    return None
