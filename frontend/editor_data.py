"""A list, its segments and its map, in the compact form that the editor's modules read."""

from typing import Any

import numpy as np
import orjson
from django.utils.safestring import SafeString, mark_safe
from numpy.typing import NDArray

from annotations.replays import LANDED, ActionList, Game, Kind, UnitClass, describe
from annotations.services.annotation import patches

ROLES = ["order", "select", "hotkey"]
# For these the name says little: what matters is who was sent, and at what sort of thing.
AIMED = [Kind.RIGHT_CLICK, Kind.ATTACK, Kind.MOVE, Kind.RALLY]
MARGIN, LARGEST_MAP = 8, 256
SIZES = {
    UnitClass.MINERAL: 2,
    UnitClass.GEYSER: 3,
    **dict.fromkeys(LANDED, 3),
    UnitClass.TOWN_HALL: 5,
}


def script_text(data: dict[str, Any]) -> SafeString:
    """JSON for a script element. Django's `json_script` would need each array as a list."""
    text = orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY)
    # Only "<" can end the element, and JSON has none outside strings.
    return mark_safe(text.replace(b"<", rb"\u003c").decode())


def action_columns(actions: ActionList) -> dict[str, Any]:
    """See `Columns` in static/editor/state/actions.js."""
    clean = actions.clean
    texts, text = actions.text_table()
    role = (clean.kind == Kind.SELECT) + 2 * (clean.kind == Kind.HOTKEY_ASSIGN)
    # Only an order shows its selection apart from its text.
    used, selection = np.unique(clean.selection * (role == 0), return_inverse=True)
    return {
        "loops_per_second": actions.loops_per_second,
        "loop": clean.loop,
        "text": text,
        "texts": texts,
        "selection": selection,
        "selections": [describe(actions.selections[index]) for index in used.tolist()],
        "likeness": _likeness(actions),
        "role": role,
        "roles": ROLES,
        "raw": clean.raw_end - clean.raw_start,
        "x": np.nan_to_num(clean.x, nan=-1).round().astype(int),
        "y": np.nan_to_num(clean.y, nan=-1).round().astype(int),
    }


def segment_columns(content: patches.Marked) -> dict[str, NDArray[Any]]:
    """A working copy's segments, at a quarter of their size as objects. NaN is written as null."""
    columns = dict(zip(("start", "end", "label"), content.spans.T.astype(int, "C"), strict=True))
    flags = {key: content.marks[key].astype(int) for key in ("confirmed", "seen")}
    return columns | flags | {"confidence": content.marks["confidence"].copy()}


def _likeness(actions: ActionList) -> NDArray[np.intp]:
    clean = actions.clean
    types: dict[str, int] = {}
    main = [
        types.setdefault(units[0][0] if units else "", len(types)) for units in actions.selections
    ]
    aimed = np.isin(clean.kind, AIMED)
    parts = (
        clean.kind,
        np.where(clean.kind == Kind.RIGHT_CLICK, 0, clean.name),
        aimed * np.array(main)[clean.selection],
        aimed * clean.side,
        aimed * clean.target_class,
    )
    codes = np.ravel_multi_index(parts, [int(part.max()) + 1 for part in parts])
    return np.unique(codes, return_inverse=True)[1]


def map_of(game: Game, number: int, actions: ActionList) -> dict[str, Any]:
    """See `MapData` in static/editor/view/minimap.js."""
    things = _things(game, number)
    ordered = np.column_stack((actions.clean.x, actions.clean.y))[~np.isnan(actions.clean.x)]
    places = np.vstack((ordered, np.reshape([thing[:2] for thing in things], (-1, 2))))
    # A map's size includes a wide border that nobody can reach, so show the part that was used.
    if len(places) and (game.tracker is not None or not all(game.map_size)):
        extent = np.column_stack((places.min(0) - MARGIN, places.max(0) + MARGIN)).tolist()
    else:
        extent = [[0, size or LARGEST_MAP] for size in game.map_size]
    return {"extent": extent, "things": things}


def _things(game: Game, number: int) -> list[list[Any]]:
    """Buildings and resources, as [x, y, size, side, begun, died]."""
    team = game.player(number).team
    sides = {player.number: "ally" if player.team == team else "enemy" for player in game.players}
    sides[number] = "own"
    if game.tracker is None:
        return [
            [x, y, size, sides[player.number], loop, -1]
            for player in game.players
            for x, y, size, loop in _placed(player.actions)
        ]
    units = game.tracker.units
    shown = np.isin(units.unit_class, list(SIZES))
    columns = (units.x, units.y, units.unit_class, units.owner, units.begun, units.died)
    return [
        [x, y, SIZES[sort], sides.get(owner, "neutral"), begun, died]
        for x, y, sort, owner, begun, died in np.column_stack(columns)[shown].tolist()
    ]


def _placed(actions: ActionList) -> list[list[float]]:
    """Without tracker events, all that is known is where a player began and ordered buildings."""
    clean = actions.clean
    built = (clean.kind == Kind.BUILD) & ~np.isnan(clean.x)
    rows = np.column_stack((clean.x, clean.y, np.full(len(clean), 3), clean.loop))[built]
    return [*rows.round().tolist(), *([[*actions.start, 5, 0]] if actions.start else [])]
