"""Tracker events as tables of units, upgrades and economy."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from annotations.replays.decode import layout as at
from annotations.replays.decode.layout import Ints
from annotations.replays.kinds import UnitClass
from annotations.replays.names import vocabulary
from annotations.replays.names.unit_types import UnitTypes
from annotations.replays.tracker import (
    Morphs,
    Owners,
    Samples,
    Stats,
    Tracker,
    Units,
    Upgrades,
    rows_of,
    tracker_of,
)

# The fields of the events about a unit, in the protocol's order.
_INDEX, _RECYCLE, _TYPE, _CONTROLLER, _OWNER, _X, _Y = range(at.FIELDS, at.FIELDS + 7)
_CREATOR, _ABILITY = at.FIELDS + 7, at.FIELDS + 9
_KILLER, _DIED_X, _DIED_Y, _KILLER_UNIT = range(at.FIELDS + 2, at.FIELDS + 6)
_NEW_CONTROLLER, _NEW_OWNER = at.FIELDS + 2, at.FIELDS + 3
_PLAYER, _UPGRADE = at.FIELDS, at.FIELDS + 1
_SUPPLY_UNIT = np.float32(4096)
_MAX_STARTING = 200
_EMPTY = tracker_of({})


def _of(rows: Ints, *ids: int) -> Ints:
    return rows[np.logical_or.reduce([rows[:, at.ID] == event for event in ids])]


def _tags(rows: Ints, index: int = _INDEX) -> Ints:
    return (rows[:, index] << 18 | rows[:, index + 1] & 0x3FFFF) & np.int32(at.VALUE_MASK)


def player_numbers(events: at.TrackerEvents) -> dict[int, int]:
    """Player numbers by lobby slot. Older builds do not record them."""
    setups = _of(events.rows, at.SETUP)[:64, [at.FIELDS + 3, _PLAYER]].tolist()
    return {slot: number for slot, number in setups if 0 < number < 16}


def births(events: at.TrackerEvents, unit_class: UnitClass) -> list[tuple[int, int, str]]:
    """(loop, owner, type's id) of each player's unit of this class that appears complete."""
    wanted = np.array([vocabulary.unit(key)[1] == unit_class for key in events.names])
    rows = _of(events.rows, at.BORN)
    rows = rows[wanted[rows[:, _TYPE]] & (rows[:, _OWNER] > 0)][:_MAX_STARTING]
    found = rows[:, [at.LOOP, _OWNER, _TYPE]].tolist()
    return [(loop, owner, events.names[key]) for loop, owner, key in found]


def changes(events: at.TrackerEvents, types: UnitTypes) -> Ints:
    """For playback: (loop, event id, tag, type, controller) of each birth, change and death."""
    rows = _of(events.rows, at.BORN, at.BEGUN, at.NEW_TYPE, at.NEW_OWNER, at.DIED)
    new_type = types.of_tracker_name.take(rows[:, _TYPE], mode="clip")
    player = np.where(
        rows[:, at.ID] == at.NEW_OWNER, rows[:, _NEW_CONTROLLER], rows[:, _CONTROLLER]
    )
    return np.column_stack([rows[:, at.LOOP], rows[:, at.ID], _tags(rows), new_type, player])


def tables(events: at.TrackerEvents, types: UnitTypes, build: int) -> Tracker:
    strings = {"": 0}

    def spell(keys: Ints, upgrades: bool = False) -> NDArray[np.uint16]:
        numbers = np.zeros(len(events.names), np.uint16)
        for place in np.flatnonzero(np.bincount(keys)).tolist():
            key = events.names[place]
            name = vocabulary.upgrade(key) if upgrades else vocabulary.unit(key)[0]
            numbers[place] = strings.setdefault(name or "", len(strings))
        return numbers[keys]

    born = _of(events.rows, at.BORN, at.BEGUN)
    tags = _tags(born)

    def game_id(keys: Ints) -> NDArray[np.uint16]:
        """The empty name, which is the last of the events' names, becomes the first."""
        return ((keys + 1) % len(events.names)).astype(np.uint16)

    def about(event: int) -> tuple[Ints, Ints]:
        """Events of this id, and the row of the unit that each is about."""
        rows = _of(events.rows, event)
        unit = rows_of(tags, _tags(rows))
        return rows[unit >= 0], unit[unit >= 0]

    (finished, finished_unit), (deaths, dead), (morphs, morphed) = map(
        about, (at.DONE, at.DIED, at.NEW_TYPE)
    )
    done = np.where(born[:, at.ID] == at.BORN, born[:, at.LOOP], -1)
    done[finished_unit] = finished[:, at.LOOP]
    death = np.full_like(born, -1)
    death[dead] = deaths
    # Positions were stored in units of four cells before patch 2.1.
    scale = 4 if build < 27950 else 1

    def cells(values: Ints) -> NDArray[np.int16]:
        return np.maximum(values * scale, -1).astype(np.int16)

    units = Units(
        owner=born[:, _OWNER].astype(np.uint8),
        type=spell(born[:, _TYPE]),
        unit_class=types.class_of[types.of_tracker_name[born[:, _TYPE]]],
        begun=born[:, at.LOOP].copy(),
        done=done,
        died=death[:, at.LOOP].copy(),
        x=cells(born[:, _X]),
        y=cells(born[:, _Y]),
        died_x=cells(death[:, _DIED_X]),
        died_y=cells(death[:, _DIED_Y]),
        killer=np.maximum(death[:, _KILLER], 0).astype(np.uint8),
        tag=tags,
        id=game_id(born[:, _TYPE]),
        killer_unit=rows_of(tags, _tags(death, _KILLER_UNIT)),
        creator=rows_of(tags, _tags(born, _CREATOR)),
        ability=game_id(born[:, _ABILITY]),
    )
    new_types = morphs[:, _TYPE]
    changed = Morphs(morphs[:, at.LOOP].copy(), morphed, spell(new_types), game_id(new_types))
    rows, taken = about(at.NEW_OWNER)
    owner, controller = (rows[:, i].astype(np.uint8) for i in (_NEW_OWNER, _NEW_CONTROLLER))
    owners = Owners(rows[:, at.LOOP].copy(), taken, owner, controller)
    loop, (_, index, x, y) = events.rows[events.places[:, 0], at.LOOP], events.places.T
    unit = _holders(units, index, loop)
    known = unit >= 0
    samples = Samples(loop[known], unit[known], cells(x[known]), cells(y[known]))
    rows = _of(events.rows, at.UPGRADE)
    names = spell(rows[:, _UPGRADE], upgrades=True)
    rows, names = rows[names > 0], names[names > 0]
    upgrades = Upgrades(rows[:, at.LOOP].copy(), rows[:, _PLAYER].astype(np.uint8), names)
    return replace(
        _EMPTY,
        strings=tuple(strings),
        ids=("", *events.names[:-1]),
        units=units,
        morphs=changed,
        upgrades=upgrades,
        stats=_stats(events),
        owners=owners,
        samples=samples,
    )


def _holders(units: Units, index: Ints, loop: Ints) -> Ints:
    """The row of the unit that had each index at each loop, or -1."""
    keys = (units.tag >> 18).astype(np.int64) << 32 | units.begun
    order = np.argsort(keys, kind="stable")
    place = np.searchsorted(keys[order], index.astype(np.int64) << 32 | loop, "right") - 1
    unit = order[place]
    return np.where((place >= 0) & (units.tag[unit] >> 18 == index), unit, -1).astype(np.int32)


def _stats(events: at.TrackerEvents) -> Stats:
    rows, values = _of(events.rows, at.STATS), events.stats

    def total(columns: slice) -> Ints:
        return np.asarray(values[:, columns].sum(axis=1), np.int32)

    # From column 5 on, each six are minerals and then gas, for army, economy and technology.
    return Stats(
        loop=rows[:, at.LOOP].copy(),
        player=rows[:, _PLAYER].astype(np.uint8),
        minerals=values[:, 0].copy(),
        gas=values[:, 1].copy(),
        mineral_income=values[:, 2].copy(),
        gas_income=values[:, 3].copy(),
        workers=values[:, 4].copy(),
        supply_used=values[:, 29].astype(np.float32) / _SUPPLY_UNIT,
        supply_made=values[:, 30].astype(np.float32) / _SUPPLY_UNIT,
        in_progress_value=total(slice(5, 11)),
        army_value=total(slice(11, 17, 3)),
        economy_value=total(slice(12, 17, 3)),
        technology_value=total(slice(13, 17, 3)),
        lost_value=total(slice(17, 23)),
        killed_value=total(slice(23, 29)),
        army_in_progress=total(slice(5, 11, 3)),
        economy_in_progress=total(slice(6, 11, 3)),
        technology_in_progress=total(slice(7, 11, 3)),
        army_lost=total(slice(17, 23, 3)),
        economy_lost=total(slice(18, 23, 3)),
        technology_lost=total(slice(19, 23, 3)),
        friendly_fire_value=total(slice(33, 39)),
    )
