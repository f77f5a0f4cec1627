"""One player's action list, from the timeline and the names of its orders."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays import playback, timeline
from annotations.replays.cleaning import clean
from annotations.replays.columns import Actions, Selection, own_ranges
from annotations.replays.decode import layout as at
from annotations.replays.kinds import Event, Kind, Side, UnitClass
from annotations.replays.names.choosing import Command
from annotations.replays.names.vocabulary import Order
from annotations.replays.timeline import AUTOCAST, CAMERA_CELL, CELL, HELD_KEY, QUEUED, Timeline

_KINDS = np.full(len(Event), Kind.UNKNOWN, np.uint8)
_KINDS[Event.CAMERA] = Kind.CAMERA
_KINDS[[Event.SELECTION, Event.GROUP_RECALL]] = Kind.SELECT
_KINDS[[Event.GROUP_SET, Event.GROUP_ADD]] = Kind.HOTKEY_ASSIGN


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
    keys = timeline.command_keys(rows)[is_order] * 2 + (flags[is_order] & AUTOCAST > 0)
    distinct, which = np.unique(keys, return_inverse=True)
    meanings = [_meaning(key // 2, key % 2, orders) for key in distinct.tolist()]
    kind[is_order] = np.array([meaning for meaning, _ in meanings], np.uint8)[which]
    name[is_order] = np.array([spell(words) for _, words in meanings], np.int32)[which]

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
