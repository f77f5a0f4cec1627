"""Turns s2protocol's tables of types into programs for the game-event kernel."""

import importlib.util
from bisect import bisect_left
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np
import s2protocol

from annotations.replays.decode import layout as at
from annotations.replays.decode.layout import Ints

# `s2protocol.versions` cannot be imported from Python 3.12 on, so its tables are loaded by path.
_FOLDER = Path(s2protocol.__file__).with_name("versions")
# The table of 15405 does not read that build's files.
BUILDS = sorted({int(path.stem[8:]) for path in _FOLDER.glob("protocol*.py")} - {15405})
NEWEST_BUILD = BUILDS[-1]

_POINT = {"x": at.X, "y": at.Y}
_UNIT = _POINT | {
    "m_tag": at.TAG,
    "m_snapshotUnitLink": at.LINK,
    "m_snapshotPlayerId": at.OWNER,
    "m_snapshotUpkeepPlayerId": at.OWNER,
}
_MASK = dict.fromkeys(("Mask", "OneIndices", "ZeroIndices"), at.MASK)
_SLOTS = {
    at.COMMAND: _UNIT
    | {"m_cmdFlags": at.FLAGS, "m_abilLink": at.ABILITY, "m_abilCmdIndex": at.INDEX}
    | {"m_data": at.AIM},
    at.SELECTION: _MASK
    | {"m_controlGroupId": at.GROUP, "m_subgroupIndex": at.UPDATE, "m_removeMask": at.MASK_KIND}
    | {"m_addSubgroups": at.ADDED_LINKS, "m_unitLink": at.TO_POOL, "m_count": at.TO_POOL}
    | {"m_addUnitTags": at.ADDED_TAGS},
    at.CONTROL_GROUP: _MASK
    | {"m_controlGroupIndex": at.GROUP, "m_controlGroupUpdate": at.UPDATE, "m_mask": at.MASK_KIND},
    at.CAMERA: _POINT,
    at.REPEAT: {"m_state": at.FLAGS},
    at.UPDATE_POINT: _POINT,
    at.UPDATE_UNIT: _UNIT,
    at.OLD_LEAVE: {},
    at.RESUME: {},
    at.LEAVE: {},
}
# Patch 2.0.8 added this event within one base build, so only the next table lists it.
_CAMERA_SAVE, _WITHOUT_CAMERA_SAVE, _WITH_CAMERA_SAVE = 14, 24944, 26490


def nearest(base_build: int) -> list[int]:
    """The tables to try, in order: the build's own or the next, then those on either side."""
    place = min(bisect_left(BUILDS, base_build), len(BUILDS) - 1)
    return [BUILDS[i] for i in (place, place + 1, place - 1) if 0 <= i < len(BUILDS)]


def protocol(build: int) -> ModuleType:
    name = f"protocol{build}"
    spec = importlib.util.spec_from_file_location(name, _FOLDER / f"{name}.py")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cache
def program(build: int) -> tuple[Ints, Ints]:
    """For each event id, its first instruction and whether it is kept; and the instructions."""
    table = protocol(build)
    code: list[list[int]] = []

    def emit(operation: int, bounds: tuple[int, int] = (0, 0), slot: int = at.DISCARD) -> list[int]:
        # No value that is kept has an offset as large as those that do not fit.
        code.append([operation, bounds[0] if abs(bounds[0]) < 2**31 else 0, bounds[1], slot, 0])
        return code[-1]

    def walk(type_id: int, slots: dict[str, int], slot: int) -> None:
        kind, arguments = table.typeinfos[type_id]
        if kind == "_struct":
            for name, member, _ in arguments[0]:
                walk(member, slots, slots.get(name, at.DISCARD))
        elif kind == "_optional":
            head = emit(at.OPTIONAL, (0, 1))
            walk(arguments[0], slots, slot)
            head[4] = len(code)
        elif kind == "_array":
            head, start = emit(at.ARRAY, arguments[0], slot), len(code)
            walk(arguments[1], slots, at.DISCARD if slot == at.DISCARD else at.TO_POOL)
            emit(at.NEXT)[4] = start
            head[4] = len(code)
        elif kind == "_choice":
            emit(at.CHOICE, arguments[0], slot)[4] = len(arguments[1])
            starts, ends = [emit(at.JUMP) for _ in arguments[1]], []
            for tag, (name, member) in arguments[1].items():
                starts[tag][4] = len(code)
                walk(member, slots, slots.get(name, at.DISCARD))
                ends.append(emit(at.JUMP))
            for jump in ends:
                jump[4] = len(code)
        elif kind in ("_bool", "_fourcc"):
            emit(at.INT, (0, 1 if kind == "_bool" else 32), slot)
        elif kind != "_null":
            emit({"_int": at.INT, "_blob": at.BLOB, "_bitarray": at.BITS}[kind], arguments[0], slot)

    entries = np.full((128, 2), -1, np.int32)
    sources = [(table, event) for event in table.game_event_types]
    if build == _WITHOUT_CAMERA_SAVE:
        sources.append((protocol(_WITH_CAMERA_SAVE), _CAMERA_SAVE))
    for table, event in sources:
        entries[event] = len(code), event in _SLOTS
        walk(table.game_event_types[event][0], _SLOTS.get(event, {}), at.DISCARD)
        emit(at.END)
    return entries, np.array(code, np.int32)
