"""An action list and its map in the compact form that the editor's modules read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LANDED, ActionList, Game, Kind, UnitClass, describe
from annotations.services.working import Rows

ROLES = ["order", "select", "hotkey"]
# For these the name says little: what matters is who was sent, and at what sort of thing.
AIMED = [Kind.RIGHT_CLICK, Kind.ATTACK, Kind.MOVE, Kind.RALLY]
SIZES = {
    UnitClass.MINERAL: 2,
    UnitClass.GEYSER: 3,
    **dict.fromkeys(LANDED, 3),
    UnitClass.TOWN_HALL: 5,
}


def action_columns(actions: ActionList) -> dict[str, Any]:
    """See `Columns` in static/editor/state/actions.js."""
    clean = actions.clean
    texts: dict[str, int] = {}
    text = [texts.setdefault(line, len(texts)) for line in actions.texts()]
    # Only an order shows its selection apart from its text.
    ordering = ~np.isin(clean.kind, [Kind.SELECT, Kind.HOTKEY_ASSIGN])
    used, selection = np.unique(clean.selection * ordering, return_inverse=True)
    return {
        "loops_per_second": actions.loops_per_second,
        "loop": clean.loop.tolist(),
        "text": text,
        "texts": list(texts),
        "selection": selection.tolist(),
        "selections": [describe(actions.selections[index]) for index in used.tolist()],
        "likeness": _likeness(actions).tolist(),
        "role": ((clean.kind == Kind.SELECT) + 2 * (clean.kind == Kind.HOTKEY_ASSIGN)).tolist(),
        "roles": ROLES,
        "raw": (clean.raw_end - clean.raw_start).tolist(),
        "x": np.nan_to_num(clean.x, nan=-1).round().astype(int).tolist(),
        "y": np.nan_to_num(clean.y, nan=-1).round().astype(int).tolist(),
    }


def segment_columns(segments: Rows) -> dict[str, list[Any]]:
    """A working copy's segments, at a quarter of their size as objects."""
    numbers = {
        key: [row[key] for row in segments] for key in ("start", "end", "label", "confidence")
    }
    return numbers | {key: [+row[key] for row in segments] for key in ("confirmed", "seen")}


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


def map_of(game: Game, number: int) -> dict[str, Any]:
    """The map's size, and its buildings and resources as [x, y, size, side, begun, died]."""
    team = game.player(number).team
    sides = {player.number: "ally" if player.team == team else "enemy" for player in game.players}
    sides[number] = "own"
    if game.tracker is None:
        things = [
            [x, y, size, sides[player.number], loop, -1]
            for player in game.players
            for x, y, size, loop in _placed(player.actions)
        ]
    else:
        units = game.tracker.units
        shown = np.isin(units.unit_class, list(SIZES))
        columns = (units.x, units.y, units.unit_class, units.owner, units.begun, units.died)
        things = [
            [x, y, SIZES[sort], sides.get(owner, "neutral"), begun, died]
            for x, y, sort, owner, begun, died in np.column_stack(columns)[shown].tolist()
        ]
    return {"size": game.map_size, "things": things, "complete": game.tracker is not None}


def _placed(actions: ActionList) -> list[list[float]]:
    """Without tracker events, all that is known is where a player began and ordered buildings."""
    clean = actions.clean
    built = (clean.kind == Kind.BUILD) & ~np.isnan(clean.x)
    rows = np.column_stack((clean.x, clean.y, np.full(len(clean), 3), clean.loop))[built]
    return [*rows.round().tolist(), *([[*actions.start, 5, 0]] if actions.start else [])]
