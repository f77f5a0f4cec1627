"""Tracker events as tables of units, upgrades and economy."""

import numpy as np
from numpy.typing import NDArray

from annotations.replays.decode import layout as at
from annotations.replays.decode.layout import Ints
from annotations.replays.game import Morphs, Stats, Tracker, Units, Upgrades
from annotations.replays.names import vocabulary
from annotations.replays.names.unit_types import UnitTypes

# The fields of the events about a unit, in the protocol's order.
_INDEX, _RECYCLE, _TYPE, _CONTROLLER, _OWNER, _X, _Y = range(at.FIELDS, at.TRACKER_COLUMNS)
_KILLER, _DIED_X, _DIED_Y = range(at.FIELDS + 2, at.FIELDS + 5)
_NEW_CONTROLLER = at.FIELDS + 2
_PLAYER, _UPGRADE = at.FIELDS, at.FIELDS + 1
_SUPPLY_UNIT = np.float32(4096)


def _of(rows: Ints, *ids: int) -> Ints:
    return rows[np.logical_or.reduce([rows[:, at.ID] == event for event in ids])]


def _tags(rows: Ints) -> Ints:
    return (rows[:, _INDEX] << 18 | rows[:, _RECYCLE] & 0x3FFFF) & np.int32(at.VALUE_MASK)


def player_numbers(events: at.TrackerEvents) -> dict[int, int]:
    """Player numbers by lobby slot. Older builds do not record them."""
    setups = _of(events.rows, at.SETUP)[:64, [at.FIELDS + 3, _PLAYER]].tolist()
    return {slot: number for slot, number in setups if 0 < number < 16}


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
    by_tag = np.argsort(tags)

    def about(event: int) -> tuple[Ints, NDArray[np.intp]]:
        """Events of this id, and the row of the unit that each is about."""
        rows = _of(events.rows, event)
        wanted = _tags(rows)
        unit = by_tag.take(np.searchsorted(tags, wanted, sorter=by_tag), mode="clip")
        return rows[tags[unit] == wanted], unit[tags[unit] == wanted]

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
    )
    changed = Morphs(morphs[:, at.LOOP].copy(), morphed.astype(np.int32), spell(morphs[:, _TYPE]))
    rows = _of(events.rows, at.UPGRADE)
    names = spell(rows[:, _UPGRADE], upgrades=True)
    rows, names = rows[names > 0], names[names > 0]
    upgrades = Upgrades(rows[:, at.LOOP].copy(), rows[:, _PLAYER].astype(np.uint8), names)
    return Tracker(tuple(strings), units, changed, upgrades, _stats(events))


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
    )
