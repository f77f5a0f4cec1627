"""What players call each unit, upgrade and ability, by its id in the game's data.

CSV files beside this one hold the words. In abilities.csv, `casters` is empty where many units
have the ability. Its commands read `index=name`; `6=Shields*` is three levels from index 6,
`3=attack:Attack` has a kind of its own, and `2@76811=...` holds from that build on.

units.csv is the one table of what a unit is. A number there may change with the patch:
`200|150@59587`. Its `time` and `speed` are in game seconds of 16 loops, as in the game's own data.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays.decode import layout as at
from annotations.replays.kinds import LANDED, NORMAL, Kind, UnitClass

NEWEST = 1_000_000
UNKNOWN_UNIT = "Unknown unit"
_UNKNOWN = UNKNOWN_UNIT, UnitClass.UNKNOWN
_ANY_AIM = frozenset({at.NO_AIM, at.AT_POINT, at.AT_UNIT, at.AT_DATA})
_AIMS = {
    "": _ANY_AIM,
    "none": frozenset({at.NO_AIM, at.AT_DATA}),
    "target": frozenset({at.AT_POINT, at.AT_UNIT}),
    "point": frozenset({at.AT_POINT}),
    "unit": frozenset({at.AT_UNIT}),
}
# Maps hold these in many skins and sizes.
_SCENERY = (
    (re.compile("MineralField"), "Mineral Field", UnitClass.MINERAL),
    (re.compile("Geyser"), "Vespene Geyser", UnitClass.GEYSER),
    (re.compile("^Collapsible(?!.*Debris)"), "Collapsible Tower", UnitClass.OTHER),
    (re.compile("Destructible|Debris|^Rocks"), "Rocks", UnitClass.OTHER),
)
_COSMETIC = re.compile("^(Spray|Reward|GameHeart)|Skin|Alternate|ColossusTal")


@dataclass(frozen=True)
class Order:
    """One command of an ability."""

    kind: Kind
    name: str
    casters: frozenset[str] = frozenset()
    aims: frozenset[int] = _ANY_AIM


class Role(IntEnum):
    """What a unit is for. Everything from `WORKER` on was paid for, so its death is a loss."""

    NEUTRAL = 0  # minerals, rocks, critters, and whatever the table does not list
    SUMMONED = 1  # free or short-lived: MULEs, Shades, Locusts, Interceptors, Creep Tumors
    LARVA = 2
    EGG = 3  # cocoons too
    WORKER = 4
    ARMY = 5
    SUPPLY = 6  # Overlords too
    TOWN_HALL = 7
    GAS = 8
    PRODUCTION = 9
    TECH = 10
    DEFENCE = 11
    ADD_ON = 12


@dataclass(frozen=True)
class UnitFacts:
    """Before upgrades, off creep, and in the mode that the unit is made in."""

    name: str
    race: str = ""
    role: Role = Role.NEUTRAL
    building: bool = False
    made_from: str = ""
    """What trains or builds it, or turns into it."""
    minerals: int = 0
    """With what it was morphed from: a Baneling includes its Zergling, a Hatchery its Drone."""
    gas: int = 0
    supply: float = 0
    build_loops: int = 0
    """Of the last step, without Chrono Boost or Warp Gate."""
    speed: float = 0
    """Cells a loop. For a building, when lifted or uprooted."""
    range: float = 0
    """Of its weapon, in cells."""
    flying: bool = False
    slots: int = 0
    """The room that it takes in a transport; 0 if it cannot board one."""
    cargo: int = 0
    """The room that it has for others."""
    footprint: float = 0
    """A building's side, or a unit's diameter, in cells."""

    @property
    def value(self) -> int:
        return self.minerals + self.gas

    @property
    def is_loss(self) -> bool:
        return self.role >= Role.WORKER


def table(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def _by_id(name: str) -> dict[str, dict[str, str]]:
    return {key: row for row in table(name) for key in row["ids"].split()}


def _spaced(key: str) -> str:
    words = re.sub("(?<=[a-z])(?=[A-Z0-9])|[^A-Za-z0-9]+", " ", key[:48])
    return words.strip()


def listed_unit(key: str) -> tuple[str, UnitClass] | None:
    """The name and class of a melee game's unit. Its modes (sieged, burrowed) share one name."""
    if row := _by_id("units").get(key):
        return row["name"], UnitClass[row["class"].upper()]
    return next(((name, sort) for pattern, name, sort in _SCENERY if pattern.search(key)), None)


@lru_cache(maxsize=4096)
def unit(key: str) -> tuple[str, UnitClass]:
    """The name and class of any unit that a tracker event mentions."""
    name = _spaced(key)
    return listed_unit(key) or ((name, UnitClass.OTHER) if name else _UNKNOWN)


@cache
def classes_by_name() -> dict[str, UnitClass]:
    """The class that a name alone suggests: a Barracks is taken to be landed."""
    listed = {row["name"]: UnitClass[row["class"].upper()] for row in reversed(table("units"))}
    return listed | {name: sort for _, name, sort in _SCENERY}


@cache
def morphed_from() -> dict[str, frozenset[str]]:
    """For what is made by way of an egg or a cocoon, the units of which each order takes one."""
    found: dict[str, frozenset[str]] = {}
    for key, row in _by_id("abilities").items():
        casters = frozenset(row["casters"].split("|"))
        eggs = {name for name in casters if classes_by_name().get(name) == UnitClass.EGG}
        if eggs:
            found |= {order.name: casters - eggs for order in orders(key, 0).values()}
    return found


@lru_cache(maxsize=4096)
def upgrade(key: str) -> str | None:
    """An upgrade's name, or None for a cosmetic one."""
    if _COSMETIC.search(key):
        return None
    family, levelled, level = key.partition("Level")
    row = _by_id("upgrades").get(family)
    return row["name"] + (f" Level {level}" if levelled else "") if row else _spaced(key)


@lru_cache(maxsize=8192)
def orders(key: str, build: int) -> dict[int, Order]:
    """An ability's commands by index; none for an ability that players cannot use."""
    row = _by_id("abilities").get(key)
    if row is None:
        return {}
    casters = frozenset(filter(None, row["casters"].split("|")))
    aims = _AIMS[row["aim"]]
    found = {30: Order(Kind.ABILITY, "Cancel", casters)} if row["kind"] == "build" else {}
    for command in row["commands"].split("|"):
        place, words = command.split("=")
        index, _, since = place.partition("@")
        kind, _, name = words.rpartition(":")
        if since and build < int(since):
            continue
        if name in ("Cancel", "Halt"):
            found[int(index)] = Order(Kind.ABILITY, name, casters, _AIMS["none"])
        elif name.endswith("*"):
            for step in range(3):
                level = f"{name[:-1]} Level {step + 1}"
                found[int(index) + step] = Order(Kind.UPGRADE, level, casters, aims)
        else:
            found[int(index)] = Order(Kind[(kind or row["kind"]).upper()], name, casters, aims)
    return found


def on_build(cell: str, build: int) -> float:
    """The number that a cell of a table holds for this build."""
    values = [part.partition("@") for part in cell.split("|")]
    return float([value for value, _, since in values if build >= int(since or 0)][-1] or 0)


@lru_cache(maxsize=256)
def unit_facts(build: int = NEWEST) -> dict[str, UnitFacts]:
    """Every unit and building of a melee game, by name."""
    return {
        row["name"]: UnitFacts(
            name=row["name"],
            race=row["race"],
            role=Role[row["role"].upper()],
            building=UnitClass[row["class"].upper()] in LANDED,
            made_from=row["made_from"],
            minerals=int(on_build(row["minerals"], build)),
            gas=int(on_build(row["gas"], build)),
            supply=on_build(row["supply"], build),
            build_loops=round(on_build(row["time"], build) * NORMAL),
            speed=on_build(row["speed"], build) / NORMAL,
            range=on_build(row["range"], build),
            flying=bool(row["flying"]),
            slots=int(row["slots"] or 0),
            cargo=int(row["cargo"] or 0),
            footprint=float(row["footprint"]),
        )
        for row in table("units")
        if row["role"]
    }


def facts_of(name: str, build: int = NEWEST) -> UnitFacts:
    """For a name from a replay. One that the table does not list is neutral."""
    return unit_facts(build).get(name) or UnitFacts(name)


def column(names: Sequence[str], fact: str, build: int = NEWEST) -> NDArray[Any]:
    """One fact for each name: `column(tracker.strings, "role")[tracker.units.type]`."""
    return _column(tuple(names), fact, build).copy()


@lru_cache(maxsize=64)
def _column(names: tuple[str, ...], fact: str, build: int) -> NDArray[Any]:
    known, neutral = _facts(fact, build), getattr(UnitFacts(""), fact)
    return np.array([known.get(name, neutral) for name in names] or [neutral])[: len(names)]


@lru_cache(maxsize=1024)
def _facts(fact: str, build: int) -> dict[str, Any]:
    """Roles are plain numbers here, since NumPy is slow to convert an enumeration."""
    found = {name: getattr(facts, fact) for name, facts in unit_facts(build).items()}
    return {name: int(role) for name, role in found.items()} if fact == "role" else found


def names_with(*roles: Role) -> tuple[str, ...]:
    return tuple(name for name, facts in unit_facts().items() if facts.role in roles)


@lru_cache(maxsize=256)
def research_loops(build: int = NEWEST) -> dict[str, int]:
    """How long each upgrade takes, by name, without Chrono Boost."""
    found: dict[str, int] = {}
    for row in table("upgrades"):
        time, step = on_build(row["time"], build), on_build(row["level_time"], build)
        names = [f"{row['name']} Level {level}" for level in (1, 2, 3)] if step else [row["name"]]
        found |= {name: round((time + i * step) * NORMAL) for i, name in enumerate(names)}
    return found
