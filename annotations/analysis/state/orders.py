"""The state's topic of what a player does: orders, selections and the camera."""

from typing import TYPE_CHECKING

import numpy as np

from annotations.analysis.state.topics import Columns, Times, Topic, family
from annotations.analysis.state.whereabouts import LANDMARKS, Placed, advance, distances
from annotations.replays import LANDED, Event, Kind, Player, Side, UnitClass

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

_SCREEN_CELLS = 20
_COUNTED = {
    "camera_moves": (Kind.CAMERA, "camera moves"),
    "selections": (Kind.SELECT, "selections"),
    "groups_set": (Kind.HOTKEY_ASSIGN, "control groups set"),
    "right_clicks": (Kind.RIGHT_CLICK, "right clicks"),
    "train_orders": (Kind.TRAIN, "orders to train"),
    "build_orders": (Kind.BUILD, "orders to build"),
    "upgrade_orders": (Kind.UPGRADE, "orders to upgrade"),
    "research_orders": (Kind.RESEARCH, "orders to research"),
    "ability_orders": (Kind.ABILITY, "abilities used"),
    "attack_orders": (Kind.ATTACK, "orders to attack"),
    "move_orders": (Kind.MOVE, "orders to move, stop or hold"),
    "rally_orders": (Kind.RALLY, "rally points set"),
}


def _orders(analysis: "Analysis", times: Times) -> Columns:
    """Counts are of the raw actions since the time before."""
    found: Columns = {}
    for player in analysis.game.players:
        for name, values in _of_player(analysis, player, times).items():
            rows = found.setdefault(name, np.zeros(times.shape, values.dtype))
            rows[times.row(player.number)] = values
    return found


def _of_player(analysis: "Analysis", player: Player, times: Times) -> Columns:
    raw, row = player.actions.raw, times.row(player.number)
    who = np.full(len(raw), player.number)
    camera, order = raw.kind == Kind.CAMERA, raw.kind >= Kind.RIGHT_CLICK
    placed = np.isfinite(raw.x)
    at = Placed.of(analysis, player, np.nan_to_num(raw.x), np.nan_to_num(raw.y), raw.loop)
    zones, sort, aimed = at.zones(), raw.selection_class, order & placed
    spot = np.nan_to_num(raw.x + 1j * raw.y)
    far, jumps = distances(analysis, player, spot, raw.loop), camera & placed
    jumps[jumps] = abs(np.diff(spot[jumps], prepend=spot[jumps][:1])) > _SCREEN_CELLS
    counted = {name: raw.kind == kind for name, (kind, _) in _COUNTED.items()} | {
        "actions": ~camera,
        "camera_jumps": jumps,
        "orders": order,
        "groups_recalled": raw.event == Event.GROUP_RECALL,
        "queued_orders": order & raw.queued,
        "army_orders": order & (sort == UnitClass.ARMY),
        "worker_orders": order & (sort == UnitClass.WORKER),
        "building_orders": order & np.isin(sort, (*LANDED, UnitClass.LARVA)),
        "orders_at_enemies": order & (raw.side == Side.ENEMY),
        "orders_at_home": aimed & zones["at_home"],
        "orders_on_enemy_side": aimed & zones["on_enemy_side"],
        "orders_in_enemy_bases": aimed & zones["in_enemy_bases"],
    }
    found = {name: times.count(who[rows], raw.loop[rows])[0, row] for name, rows in counted.items()}
    cast = np.isin(raw.kind, (Kind.ABILITY, Kind.MOVE))
    used = times.count(who[cast], raw.loop[cast], name=raw.name[cast])[:, row : row + 1]
    found |= {name: sums[0] for name, sums in family("used:", player.actions.strings, used).items()}

    view = {"x": raw.x, "y": raw.y, "to_home": at.to_home, "to_enemy": at.to_enemy, **zones}
    view |= {"advance": advance(far)} | {f"to_{mark}": far[mark] for mark in LANDMARKS}
    looks = camera & placed
    for name, values in view.items():
        seen = values[looks]
        found[f"camera_{name}"] = times.latest(raw.loop[looks], seen, seen[0] if len(seen) else 0)
    held = {
        "units_selected": raw.selection_size.astype(np.int32),
        "army_selected": sort == UnitClass.ARMY,
        "workers_selected": sort == UnitClass.WORKER,
        "buildings_selected": np.isin(sort, LANDED),
    }
    shown = ~camera & (raw.kind != Kind.HOTKEY_ASSIGN)
    return found | {name: times.latest(raw.loop[shown], one[shown]) for name, one in held.items()}


TOPICS = (
    Topic(
        "orders",
        _orders,
        {
            **{name: words for name, (_, words) in _COUNTED.items()},
            "actions": "actions",
            "camera_jumps": "camera jumps to another screen",
            "orders": "orders",
            "groups_recalled": "control groups recalled",
            "queued_orders": "queued orders",
            "army_orders": "orders to the army",
            "worker_orders": "orders to workers",
            "building_orders": "orders to buildings and larvae",
            "orders_at_enemies": "orders aimed at enemy units",
            "orders_at_home": "orders aimed into their own bases",
            "orders_on_enemy_side": "orders aimed at the enemy's side of the map",
            "orders_in_enemy_bases": "orders aimed into the enemy's bases",
            "used:": "uses of {}",
            "camera_x": "the camera's place across the map",
            "camera_y": "the camera's place up the map",
            "camera_to_home": "the camera's distance from home",
            "camera_to_enemy": "the camera's distance from the enemy's bases",
            **{f"camera_to_{m}": f"the camera's distance from {to}" for m, to in LANDMARKS.items()},
            "camera_advance": "the camera's share of the way to the enemy's start",
            "camera_at_home": "looking at their own bases",
            "camera_in_the_open": "looking outside all bases",
            "camera_on_enemy_side": "looking at the enemy's side of the map",
            "camera_in_enemy_bases": "looking into the enemy's bases",
            "units_selected": "units selected",
            "army_selected": "having the army selected",
            "workers_selected": "having workers selected",
            "buildings_selected": "having buildings selected",
        },
        tracked=False,
    ),
)
