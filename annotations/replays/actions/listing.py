"""Players' action lists and units' orders, from the timeline and the names of its orders."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays.actions import playback, timeline
from annotations.replays.actions.cleaning import clean
from annotations.replays.actions.columns import Actions, Selection, own_ranges
from annotations.replays.actions.timeline import (
    AUTOCAST,
    CAMERA_CELL,
    CELL,
    HELD_KEY,
    QUEUED,
    Timeline,
)
from annotations.replays.decode import layout as at
from annotations.replays.kinds import Event, Kind, Side, UnitClass
from annotations.replays.names.choosing import Command
from annotations.replays.names.vocabulary import Order
from annotations.replays.tracker import Orders, Selected, Tracker, rows_of

_KINDS = np.full(len(Event), Kind.UNKNOWN, np.uint8)
_KINDS[Event.CAMERA] = Kind.CAMERA
_KINDS[[Event.SELECTION, Event.GROUP_RECALL]] = Kind.SELECT
_KINDS[[Event.GROUP_SET, Event.GROUP_ADD]] = Kind.HOTKEY_ASSIGN
_MOVING = ~np.isin(list(Kind), (Kind.TRAIN, Kind.UPGRADE, Kind.RESEARCH))


def list_actions(
    played: Timeline, orders: Mapping[Command, Order], users: Sequence[int], sides: Sequence[Side]
) -> tuple[Actions, Actions, tuple[str, ...], tuple[Selection, ...]]:
    """The raw and clean actions of these users, with their strings and selections.

    `sides` says whose side each player number is on.
    """
    own = np.zeros(playback.USERS, np.bool_)
    own[list(users)] = True
    rows = played.rows.compress(own[played.rows[:, at.USER]], axis=0)
    column = np.ascontiguousarray(rows.T)
    event, types = column[at.ID], played.types
    is_order, is_camera = event >= Event.COMMAND, event == Event.CAMERA
    selects = ~is_order & ~is_camera
    flags = column[at.FLAGS] * is_order
    strings, selections = {"": 0}, dict[Selection, int]({(): 0})

    def spell(name: str) -> int:
        return strings.setdefault(name, len(strings))

    chosen = column[playback.SELECTION] % len(played.selections)
    selection, main_type = np.zeros((2, len(played.selections)), np.int32)
    used = _distinct(chosen)
    members = [played.selections[i] for i in used]
    selection[used] = [selections.setdefault(units, len(selections)) for units in members]
    mains = [units[0][0] if units else "" for units in members]
    main_type[used] = [strings.setdefault(name, len(strings)) for name in mains]

    target_type = column[playback.TARGET_TYPE]
    targeted = target_type >= 0
    type_name = np.zeros(len(types.name_of), np.int32)
    used = _distinct(target_type[targeted])
    type_name[used] = [spell(types.names[name]) for name in types.name_of[used].tolist()]
    target = type_name[target_type] * targeted

    kind, name = _KINDS[event], main_type[chosen] * selects
    kind[is_order], name[is_order] = _meanings(rows[is_order], orders, spell)

    size, selection_class = played.selection_size[chosen], played.selection_class[chosen]
    scale = np.where(is_camera, np.float32(1 / CAMERA_CELL), np.float32(1 / CELL))
    scale[selects | (column[at.X] < 0)] = np.nan
    side = np.array(sides, np.uint8)[column[at.OWNER].clip(0, len(sides) - 1)]
    side *= targeted | (selects & (column[at.OWNER] >= 0))
    side[selects & np.isin(selection_class, (UnitClass.MINERAL, UnitClass.GEYSER))] = Side.NEUTRAL
    columns = {
        "loop": column[at.LOOP].copy(),
        "kind": kind,
        "event": event,
        "name": np.where(kind == Kind.RIGHT_CLICK, target, name),
        "count": np.where(selects, size, 1),
        "selection": selection[chosen],
        "selection_class": selection_class,
        "selection_size": size,
        "target": target,
        "target_class": types.class_of[target_type] * targeted,
        "side": side,
        "x": _quarters(column[at.X] * scale),
        "y": _quarters(column[at.Y] * scale),
        "queued": flags & QUEUED > 0,
        "group": np.where(selects & (event != Event.SELECTION), column[at.GROUP], -1),
    }
    raw = Actions.of(columns | own_ranges(len(rows)))
    repeated = (event >= Event.REPEAT) | (flags & HELD_KEY > 0)
    cleaned = clean(raw, repeated, column[playback.TABBED] > 0, column[at.USER])
    return raw, cleaned, tuple(strings), tuple(selections)


def with_orders(
    tracker: Tracker, played: Timeline, orders: Mapping[Command, Order], players: Mapping[int, int]
) -> Tracker:
    """Add what the units were told to do. `players` has each user's player number."""
    ids = {key: place for place, key in enumerate(tracker.ids)}
    words = list(tracker.ids)

    def spell(name: str) -> int:
        if ids.setdefault(name, len(words)) == len(words):
            words.append(name)
        return ids[name]

    rows = played.rows
    event, point = rows[:, at.ID], rows[:, [at.X, at.Y]].astype(np.float32)
    point[rows[:, at.X] < 0] = np.nan
    point /= CELL
    number = np.zeros(len(rows), np.uint8)
    for user, player in players.items():
        own = rows[:, at.USER] == user
        number[own] = player
        cameras = np.flatnonzero(own & (event == Event.CAMERA))
        selects = np.flatnonzero(own & (event == Event.SELECTION))
        views = np.vstack([[np.nan, np.nan], point[cameras] * (CELL / CAMERA_CELL)])
        point[selects] = views[np.searchsorted(cameras, selects)]

    kind, name = _KINDS[event], np.zeros(len(rows), np.uint16)
    is_order = event >= Event.COMMAND
    kind[is_order], name[is_order] = _meanings(rows[is_order], orders, spell)
    kept = (rows[:, playback.TAGS] >= 0) & (rows[:, playback.TABBED] == 0) & _MOVING[kind]
    rows, is_order = rows[kept], is_order[kept]
    target_type, first = rows[:, playback.TARGET_TYPE], rows[:, playback.TAGS]
    aimed = is_order & (rows[:, at.AIM] == at.AT_UNIT) & (rows[:, at.TAG] > 0)
    table = Orders(
        loop=rows[:, at.LOOP].copy(),
        player=number[kept],
        kind=kind[kept],
        name=name[kept],
        x=_quarters(point[kept, 0]),
        y=_quarters(point[kept, 1]),
        target=rows_of(tracker.units.tag, np.where(aimed, rows[:, at.TAG], -1)),
        target_class=played.types.class_of[target_type] * (target_type >= 0),
        queued=is_order & (rows[:, at.FLAGS] & QUEUED > 0),
        first=first + 1,
        count=played.listed[first].astype(np.int16),
    )
    selected = Selected(rows_of(tracker.units.tag, played.listed))
    return replace(tracker, orders=table, selected=selected, ids=tuple(words))


def _meanings(
    rows: at.Ints, orders: Mapping[Command, Order], spell: Callable[[str], int]
) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """The kind and the spelt name of each of these orders."""
    keys = timeline.command_keys(rows) * 2 + (rows[:, at.FLAGS] & AUTOCAST > 0)
    distinct, which = np.unique(keys, return_inverse=True)
    meanings = [_meaning(key // 2, key % 2, orders) for key in distinct.tolist()]
    kinds = np.array([meaning for meaning, _ in meanings], np.uint8)
    return kinds[which], np.array([spell(words) for _, words in meanings], np.int32)[which]


def _meaning(key: int, autocast: int, orders: Mapping[Command, Order]) -> tuple[Kind, str]:
    if key < 0:
        return Kind.RIGHT_CLICK, ""
    order = orders.get(timeline.command_of(key))
    if order is None:
        return Kind.UNKNOWN, ""
    return (Kind.ABILITY, f"Autocast {order.name}") if autocast else (order.kind, order.name)


def _distinct(values: NDArray[np.int32]) -> list[int]:
    return np.flatnonzero(np.bincount(values)).tolist()


def _quarters(cells: NDArray[Any]) -> NDArray[Any]:
    """To a quarter of a cell, which is finer than any unit, exact in JSON and small to store."""
    return np.asarray(np.rint(cells * 4) / 4)
