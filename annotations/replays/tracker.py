"""The tables of what happened in a game: units, their orders, upgrades and the economy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from annotations.replays import packing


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


TABLES = {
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
    for name, table in TABLES.items():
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
