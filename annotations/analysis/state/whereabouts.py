"""The state's topics of place: where a player's units stand, and where they were sent."""

from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Self

import numpy as np

from annotations.analysis.bases import FOR_EVER
from annotations.analysis.losses import Mask, last_types, named
from annotations.analysis.state.topics import Columns, Numbers, Times, Topic, family
from annotations.replays import Kind, Player
from annotations.replays.names.vocabulary import Role, column

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

LOOKOUTS = ("Overlord", "Overseer", "Observer", "Changeling")
BASE_CELLS = 25
FAR = 200
"""The distance of what there is none of."""
_AT_ONCE = 120
"""Times. A long game has thousands of units, but few of them live at one time."""
_ZONES = {
    "at_home": "in their own bases",
    "in_the_open": "outside all bases",
    "on_enemy_side": "on the enemy's side of the map",
    "in_enemy_bases": "in the enemy's bases",
}
_BY_NAME = "on_enemy_side", "in_enemy_bases"
LANDMARKS = {
    "own_start": "their own start",
    "enemy_start": "the enemy's start",
    "own_hall": "a town hall of their own",
    "enemy_hall": "an enemy town hall",
}
_ARMY_PLACE = "army_x", "army_y", "army_spread", "army_advance"
_RINGS = 15, 22, 32
"""Cells around a landmark: a mineral line, a base, and its approaches."""


@dataclass(frozen=True, eq=False)
class Placed:
    """Places, as one player sees the map."""

    to_home: Numbers
    to_enemy: Numbers

    @classmethod
    def of(
        cls, analysis: "Analysis", player: Player, x: Numbers, y: Numbers, loop: Numbers
    ) -> Self:
        enemies = [other.number for other in analysis.game.players if other.team != player.team]
        return cls(
            *(analysis.bases.distance(who, x, y, loop) for who in ([player.number], enemies))
        )

    def zones(self) -> dict[str, Mask]:
        over = self.to_enemy < self.to_home
        home, inside = (self.to_home < BASE_CELLS) & ~over, (self.to_enemy < BASE_CELLS) & over
        return dict(zip(_ZONES, (home, ~home & ~inside, over, inside), strict=True))


def distances(analysis: "Analysis", player: Player, spot: Numbers, loop: Numbers) -> Columns:
    """From places, as x + yj, to the nearest of each of `LANDMARKS`. `loop` rises."""
    game, bases = analysis.game, analysis.bases
    found = {name: np.full(len(spot), FAR, np.float32) for name in LANDMARKS}
    sites = [("start", owner, site, 0, FOR_EVER) for owner, site in bases.homes.items()]
    sites += [("hall", game.player(h.owner), h.site, h.begun, h.ended) for h in bases.halls]
    for mark, owner, site, *stood in sites:
        if owner is player or owner.team != player.team:
            rows = slice(*loop.searchsorted(stood))
            nearest = found[f"{'own' if owner is player else 'enemy'}_{mark}"][rows]
            np.minimum(nearest, abs(spot[rows] - site), out=nearest)
    return found


def advance(far: Columns) -> Numbers:
    """From `distances`: 0 at the player's start, and 1 at the enemy's."""
    share: Numbers = far["own_start"] / (far["own_start"] + far["enemy_start"]).clip(1)
    return share


def without_stand_ins(columns: Columns) -> Columns:
    """The columns as a table shows them: NaN for the place of what there is none of.

    Models read `FAR` there, and a negative distance inside a main base, which becomes 0.
    """
    no_army, shown = columns["army_spread"] == FAR, dict(columns)
    for name, values in columns.items():
        if "_to_" in name:
            shown[name] = np.where(values == FAR, np.nan, values.clip(0))
        if name.startswith("army_to_") or name in _ARMY_PLACE:
            shown[name] = np.where(no_army, np.nan, shown[name])
    return shown


def force_values(analysis: "Analysis", types: Numbers) -> Numbers:
    """For each of the tracker's units, its value if it is of the army that goes out to fight."""
    assert analysis.game.tracker
    names = analysis.game.tracker.strings
    force = (column(names, "role") == Role.ARMY) & ~named(analysis.game.tracker, *LOOKOUTS, "Queen")
    values: Numbers = (analysis.values * force)[types]
    return values * ~analysis.hallucinated


def _places(analysis: "Analysis", times: Times) -> Columns:
    game, tracker, positions = analysis.game, analysis.game.tracker, analysis.positions
    if tracker is None or positions is None:
        return {}
    types = last_types(tracker)
    values = force_values(analysis, types)
    sides = [_side(analysis, player, times.loops, types, values) for player in game.players]
    none = np.zeros(len(times.loops), np.int32)
    names = dict.fromkeys(name for side in sides for name in side)
    found = {name: np.array([side.get(name, none) for side in sides]) for name in names}

    spots = np.where(found["army_spread"] < FAR, found["army_x"] + 1j * found["army_y"], np.nan)
    teams = np.array([player.team for player in game.players])
    gaps = np.where((teams[:, None] != teams)[..., None], abs(spots[:, None] - spots), np.nan)
    found["army_to_enemy_army"] = np.fmin.reduce(gaps, axis=1, initial=FAR).astype(np.float32)
    pace = abs(np.diff(spots, axis=1)) * game.loops_per_second / np.diff(times.loops).clip(1)
    found["army_speed"] = np.pad(np.nan_to_num(pace), ((0, 0), (1, 0))).astype(np.float32)

    unit, carrier = positions.unit, positions.carrier
    died = np.where(positions.died >= 0, positions.died, FOR_EVER)[unit]
    until = np.where(np.diff(unit, append=-1) == 0, np.roll(positions.loop, -1), died)
    rows = np.flatnonzero((carrier >= 0) & column(tracker.strings, "flying")[types[carrier]])
    aboard = tracker.units.owner[unit[rows]], positions.loop[rows], np.minimum(until, died)[rows]
    return found | {"army_in_transports": times.during(*aboard, values[unit[rows]])[0]}


def _side(
    analysis: "Analysis", player: Player, loops: Numbers, types: Numbers, values: Numbers
) -> Columns:
    tracker, positions = analysis.game.tracker, analysis.positions
    assert tracker and positions
    units, names = tracker.units, tracker.strings
    sorts = {
        "army_units": values > 0,
        "workers": (column(names, "role") == Role.WORKER)[types] & ~analysis.hallucinated,
        "lookouts": named(tracker, *LOOKOUTS)[types] | analysis.hallucinated,
        "buildings": (column(names, "building") & column(names, "is_loss"))[types],
        "transports": (column(names, "flying") & (column(names, "cargo") > 0))[types],
    }
    own = (units.owner == player.number) & np.any(list(sorts.values()), axis=0)
    parts = []
    for first in range(0, len(loops), _AT_ONCE):
        some = loops[first : first + _AT_ONCE]
        alive = (units.begun <= some[-1]) & ((units.died < 0) | (units.died >= some[0]))
        rows = np.flatnonzero(own & alive)
        points = positions.sample(some, rows).reshape(-1, 2)
        there = np.flatnonzero(np.isfinite(points[:, 0]))
        time, which = np.divmod(there, max(len(rows), 1))
        parts.append((time + first, rows[which], points[there]))
    every_time, every_unit, points = map(np.concatenate, zip(*parts, strict=True))

    def least(time: Numbers, far: Numbers) -> Numbers:
        nearest = np.full(len(loops), FAR, np.float32)
        np.minimum.at(nearest, time, far)
        return nearest

    def total(time: Numbers, weight: Numbers | None = None) -> Numbers:
        return np.bincount(time, weight, len(loops)).astype(np.int32)

    found: Columns = {}
    abroad = {zone: np.zeros((len(names), 1, len(loops)), np.int32) for zone in _BY_NAME}
    counted = np.zeros(len(types), np.bool_)
    for sort, holds in sorts.items():
        rows = np.flatnonzero(holds[every_unit])
        time, unit, (x, y) = every_time[rows], every_unit[rows], points[rows].T
        at, spot = Placed.of(analysis, player, x, y, loops[time]), x + 1j * y
        zones = at.zones()
        found[f"{sort}_nearest_to_enemy"] = least(time, at.to_enemy)
        found |= {f"{sort}_{zone}": total(time[inside]) for zone, inside in zones.items()}
        for zone, counts in abroad.items():
            new = zones[zone] & ~counted[unit]
            np.add.at(counts, (types[unit[new]], 0, time[new]), np.int32(1))
        counted |= holds
        # Most workers and buildings stand at home, where they are the nearest to no enemy.
        out = slice(None) if sort == "army_units" else at.to_home > 0
        far = distances(analysis, player, spot[out], loops[time[out]])
        for mark in ("enemy_start", "enemy_hall"):
            found[f"{sort}_nearest_to_{mark}"] = least(time[out], far[mark])
        found[f"{sort}_past_halfway"] = total(time[out][advance(far) > 0.5])
        if sort == "army_units":
            value = values[unit]
            found |= _army(len(loops), time, value, spot, at)
            found["army_value_past_halfway"] = total(time, value * (advance(far) > 0.5))
            for mark, cells in product(LANDMARKS, _RINGS):
                found[f"army_value_{cells}_from_{mark}"] = total(time, value * (far[mark] < cells))
    for zone, counts in abroad.items():
        found |= {name: sums[0] for name, sums in family(f"{zone}:", names, counts).items()}
    # A player without an army has it at home.
    centre = found["army_x"] + 1j * found["army_y"]
    centre[found["army_spread"] == FAR] = analysis.bases.homes.get(player, 0)
    far = distances(analysis, player, centre, loops)
    return found | {"army_advance": advance(far)} | {f"army_to_{m}": far[m] for m in LANDMARKS}


def _army(length: int, time: Numbers, value: Numbers, spot: Numbers, at: Placed) -> Columns:
    """From each unit's place at each time. Means are by value."""
    whole = np.bincount(time, value, length)

    def mean(facts: Numbers, otherwise: float = 0) -> Numbers:
        sums = np.bincount(time, value * facts, length)
        return np.where(whole > 0, sums / whole.clip(1), otherwise).astype(np.float32)

    x, y = mean(spot.real), mean(spot.imag)
    shares = {zone: mean(inside) for zone, inside in at.zones().items()}
    return {
        "army_x": x,
        "army_y": y,
        "army_spread": mean(abs(spot - (x + 1j * y)[time]), FAR),
        "army_to_home": mean(at.to_home),
        "army_to_enemy": mean(at.to_enemy, FAR),
        **{f"army_share_{zone}": share for zone, share in shares.items()},
        **{
            f"army_value_{zone}": (s * whole).round().astype(np.int32) for zone, s in shares.items()
        },
    }


def _sent(analysis: "Analysis", times: Times) -> Columns:
    """A unit counts where its last order sent it, or else where it appeared."""
    tracker = analysis.game.tracker
    assert tracker
    units, orders = tracker.units, tracker.orders
    values = np.append(force_values(analysis, units.type), 0)
    given = np.flatnonzero((orders.kind >= Kind.RIGHT_CLICK) & (orders.x >= 0))
    counts = orders.count[given].astype(np.intp)
    within = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    ordered = tracker.selected.unit[orders.first[given].repeat(counts) + within]
    found = {f"army_sent_{zone}": np.zeros(times.shape, np.int32) for zone in _ZONES}
    for player in analysis.game.players:
        own = np.append(units.owner == player.number, False) & (values > 0)
        born, sent = np.flatnonzero(own), own[ordered]
        x = np.concatenate([units.x[born], orders.x[given]])
        y = np.concatenate([units.y[born], orders.y[given]])
        loop = np.concatenate([units.begun[born], orders.loop[given]])
        unit = np.concatenate([born, ordered[sent]])
        spot = np.concatenate(
            [np.arange(len(born)), len(born) + np.arange(len(given)).repeat(counts)[sent]]
        )
        order = np.argsort(unit.astype(np.min_scalar_type(len(values))), kind="stable")
        unit, spot = unit[order], spot[order]
        zones = np.array(list(Placed.of(analysis, player, x, y, loop).zones().values()))
        # Most orders leave a unit in the zones that it was in.
        bits = np.packbits(zones, axis=0)[0, spot]
        moves = (np.diff(unit, prepend=-1) != 0) | (bits != np.roll(bits, 1))
        unit, spot = unit[moves], spot[moves]
        died = np.where(units.died >= 0, units.died, FOR_EVER)[unit]
        start = np.minimum(loop[spot], died)
        end = np.where(np.diff(unit, append=-1) == 0, np.roll(start, -1), died)
        zone, rows = zones[:, spot].nonzero()
        stays = units.owner[unit[rows]], start[rows], end[rows], values[unit[rows]]
        for name, sums in zip(_ZONES, times.during(*stays, zone), strict=False):
            found[f"army_sent_{name}"] += sums
    return found


def _losses(analysis: "Analysis", times: Times) -> Columns:
    lost = analysis.losses
    assert lost
    found: Columns = {}
    for player in analysis.game.players:
        own = lost.player == player.number
        for zone, inside in Placed.of(analysis, player, lost.x, lost.y, lost.loop).zones().items():
            for name, weight in (("units", 1), ("value", lost.value)):
                sums = times.so_far(lost.player, lost.loop, weight * (own & inside))[0]
                found[f"{name}_lost_{zone}"] = found.get(f"{name}_lost_{zone}", 0) + sums
    return found


_SORTS = {
    "army_units": "army units",
    "workers": "workers",
    "lookouts": "Overlords, Observers and other lookouts",
    "buildings": "buildings",
    "transports": "transports",
}
TOPICS = (
    Topic(
        "places",
        _places,
        {
            **{f"{s}_{z}": f"{_SORTS[s]} {_ZONES[z]}" for s in _SORTS for z in _ZONES},
            **{
                f"{s}_nearest_to_enemy": f"distance of the nearest {_SORTS[s]} to an enemy base"
                for s in _SORTS
            },
            **{f"army_value_{zone}": f"army value {said}" for zone, said in _ZONES.items()},
            **{f"army_share_{zone}": f"share of the army {said}" for zone, said in _ZONES.items()},
            **{f"{zone}:": f"{{}} {_ZONES[zone]}" for zone in _BY_NAME},
            **{f"{s}_past_halfway": f"{_SORTS[s]} past halfway to the enemy" for s in _SORTS},
            **{
                f"{s}_nearest_to_{m}": f"distance of the nearest {_SORTS[s]} to {LANDMARKS[m]}"
                for s, m in product(_SORTS, ("enemy_start", "enemy_hall"))
            },
            **{
                f"army_value_{cells}_from_{m}": f"army value within {cells} cells of {LANDMARKS[m]}"
                for m, cells in product(LANDMARKS, _RINGS)
            },
            **{f"army_to_{m}": f"the army's distance from {to}" for m, to in LANDMARKS.items()},
            "army_value_past_halfway": "army value past halfway to the enemy",
            "army_advance": "the army's share of the way to the enemy's start",
            "army_x": "the army's place across the map",
            "army_y": "the army's place up the map",
            "army_spread": "how far the army is spread",
            "army_speed": "how fast the army moves",
            "army_to_home": "the army's distance from home",
            "army_to_enemy": "the army's distance from the enemy's bases",
            "army_to_enemy_army": "distance between the armies",
            "army_in_transports": "army value in transports",
        },
        looks_ahead=True,
    ),
    Topic(
        "destinations",
        _sent,
        {f"army_sent_{zone}": f"army value sent {said}" for zone, said in _ZONES.items()},
    ),
    Topic(
        "places of losses",
        _losses,
        {
            **{f"units_lost_{zone}": f"units lost {said}" for zone, said in _ZONES.items()},
            **{f"value_lost_{zone}": f"value lost {said}" for zone, said in _ZONES.items()},
        },
    ),
)
