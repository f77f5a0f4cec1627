"""Fills the game-event arrays with sc2reader's own readers, for the builds that no table reads."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from sc2reader import readers
from sc2reader.resources import Replay

from annotations.replays.decode import layout as at
from annotations.replays.decode.metadata import Header

_AIMS = ("None", "TargetPoint", "TargetUnit", "Data")
_BARE = at.OLD_LEAVE, at.RESUME, at.LEAVE
_MASKS = ("None", "Mask", "OneIndices", "ZeroIndices")


def has_no_table(header: Header) -> bool:
    """The first release, and the betas of both expansions."""
    swarm_beta = header.version[0] == 2 and header.base_build < 24944
    return header.base_build < 16561 or swarm_beta or 32283 < header.base_build < 38215


def read_game_events(data: bytes, header: Header) -> at.GameEvents:
    rows: list[list[int]] = []
    pool: list[int] = []

    def collect(event: int) -> Callable[[int, int, dict[str, Any]], None]:
        def add(loop: int, user: int, fields: dict[str, Any]) -> None:
            row = [loop, event, user] + [-1] * (at.GAME_COLUMNS - 3)
            for column, value in _columns(event, fields, pool).items():
                row[column] = -1 if value is None else value & at.VALUE_MASK
            rows.append(row)

        return add

    reader = _reader(header)
    kept = at.COMMAND, at.SELECTION, at.CONTROL_GROUP, at.CAMERA, *_BARE
    kept_if_modern = (at.REPEAT, at.UPDATE_POINT, at.UPDATE_UNIT) * (header.base_build >= 34784)
    for event, (_, parse) in reader.EVENT_DISPATCH.items():
        wanted = event in kept or event in kept_if_modern
        reader.EVENT_DISPATCH[event] = collect(event) if wanted else None, parse
    reader(data, SimpleNamespace(opt={"debug": False}))
    table = np.array(rows, np.int32).reshape(-1, at.GAME_COLUMNS)
    return at.GameEvents(table, np.array(pool, np.int32))


def _reader(header: Header) -> Any:
    """A new instance of the reader that sc2reader would choose, with its long masks mended."""
    replay = Replay(None, load_level=-1, engine=None)
    replay.versions = [0, *header.version]
    replay.build, replay.base_build = header.build, header.base_build
    reader = replay._get_reader("replay.game.events")
    read_chunk = readers.GameEventsReader_Base.read_selection_bitmask
    reader.read_selection_bitmask = lambda data, length: [
        bit
        for first in range(0, length, 32)
        for bit in read_chunk(reader, data, min(32, length - first))
    ]
    return reader


def _columns(event: int, fields: dict[str, Any], pool: list[int]) -> dict[int, int | None]:
    def store(values: list[int], length: int) -> int:
        pool.extend([length, *(value & at.VALUE_MASK for value in values)])
        return len(pool) - len(values) - 1

    if event in _BARE:
        return {}
    if event == at.CAMERA:
        point = fields["target"] or {}
        return {at.X: point.get("x"), at.Y: point.get("y")}
    if event == at.REPEAT:
        return {at.FLAGS: fields["state"]}
    if event not in (at.SELECTION, at.CONTROL_GROUP):
        return _order(event, fields)
    kind, mask = fields["remove_mask"]
    if kind == "Mask":
        mask = [place for place, bit in enumerate(mask) if bit]
    columns: dict[int, int | None] = {
        at.GROUP: fields["control_group_index"],
        at.UPDATE: fields["subgroup_index" if event == at.SELECTION else "control_group_update"],
        at.MASK_KIND: _MASKS.index(kind),
        at.MASK: None if mask is None else store(mask, len(mask)),
    }
    if event == at.SELECTION:
        links = [group[key] for group in fields["add_subgroups"] for key in ("unit_link", "count")]
        columns[at.ADDED_LINKS] = store(links, len(links) // 2)
        columns[at.ADDED_TAGS] = store(fields["add_unit_tags"], len(fields["add_unit_tags"]))
    return columns


def _order(event: int, fields: dict[str, Any]) -> dict[int, int | None]:
    aim, target = fields["data"][0], fields["data"][1] or {}
    point, ability = target.get("point", {}), fields["ability"] or {}
    # The first release fills every field of every order, and marks those that do not apply.
    if ability.get("ability_link") == 0xFFFF:
        ability = {}
    if aim == "TargetUnit" and not target["unit_link"]:
        aim, target = "TargetPoint", {}
        if not point["x"] & at.VALUE_MASK:
            aim, point = "None", {}
    columns = {
        at.TAG: target.get("unit_tag"),
        at.LINK: target.get("unit_link"),
        at.OWNER: target.get("upkeep_player_id"),
        at.X: point.get("x"),
        at.Y: point.get("y"),
    }
    if event == at.COMMAND:
        columns[at.FLAGS], columns[at.AIM] = fields["flags"], _AIMS.index(aim)
        columns[at.ABILITY] = ability.get("ability_link")
        columns[at.INDEX] = ability.get("ability_command_index")
    return columns
