"""A player's orders and losses, each with its step, its place and the force behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.game import Analysis
from annotations.analysis.losses import named
from annotations.replays import Game, Kind, Player, Side, Tracker
from annotations.replays.names.vocabulary import Role, column, unit_facts
from models_ml.episodes.series import Clock, Numbers
from models_ml.segmenter.compiling import exact

LOOPS = 22.4
"""In one step of the models: a second of the clock since Legacy of the Void."""
MAIN_RADIUS = 18
"""A main base and the way out of it reach so many cells further than another base."""
BASE_RADIUS, DOOR_RADIUS, PROXY_RADIUS = 25, 38, 22
_PROXIED = Role.PRODUCTION, Role.TECH, Role.DEFENCE
LOOKOUTS = ("Overlord", "Overseer", "Observer", "Changeling")
RAIDERS = (
    "Reaper", "Hellion", "Banshee", "Liberator", "Widow Mine", "Battlecruiser", "Adept",
    "Adept Shade", "Oracle", "Phoenix", "Dark Templar", "Mutalisk",
)  # fmt: skip
TRANSPORTS = ("Medivac", "Warp Prism", "Dropperlord")

Mask = NDArray[np.bool_]


def step_of(loop: Numbers) -> NDArray[np.intp]:
    return np.rint(loop / LOOPS).astype(np.intp)


def step_count(game: Game) -> int:
    return max(int(np.ceil(game.end_loop / LOOPS)), 1)


def is_duel(game: Game) -> bool:
    """Whether two people play each other, and we know what was made and lost, and where."""
    if game.tracker is None or game.game_version < 2:  # Until it is rebuilt, it has no positions.
        return False
    acted = any(len(player.actions) for player in game.players)
    return game.mode == "1v1" and len(game.players) == 2 and acted


def is_old(game: Game) -> bool:
    """From before Legacy of the Void, when six workers made everything happen much later."""
    return game.starting_workers < 8


def is_force(names: Sequence[str]) -> Mask:
    """Whether each of these names is of the army that goes out to fight."""
    army: Mask = column(names, "role") == Role.ARMY
    army &= [name not in LOOKOUTS and name != "Queen" for name in names]
    return army


@dataclass(frozen=True, eq=False)
class Bases:
    """Where a player's town halls stand, and from when."""

    start: complex
    places: NDArray[np.complex128]
    begun: NDArray[np.int32]

    @classmethod
    def of(cls, tracker: Tracker, player: Player) -> Self:
        units = tracker.units
        roles = column(tracker.strings, "role")[units.type]
        halls = np.flatnonzero((units.owner == player.number) & (roles == Role.TOWN_HALL))
        places = units.x[halls] + 1j * units.y[halls]
        return cls(complex(places[:1].sum()), places, units.begun[halls])

    def distance(self, place: Numbers, loop: Numbers) -> Numbers:
        """To the nearest base of that time, counted for the main from its edge. `loop` rises."""
        x, y = (np.ascontiguousarray(part, np.float32) for part in (place.real, place.imag))
        return _distances(x, y, self.start, self.places[1:], loop.searchsorted(self.begun[1:]))


@exact
def _distances(x: Numbers, y: Numbers, start: complex, halls: Numbers, firsts: Numbers) -> Numbers:
    """Each further hall counts for the places from its `firsts` on."""
    nearest = np.full(len(x), np.inf, np.float32)
    for hall in range(-1, len(halls)):
        site, first, edge = (start, 0, MAIN_RADIUS) if hall < 0 else (halls[hall], firsts[hall], 0)
        site_x, site_y, inner = np.float32(site.real), np.float32(site.imag), np.float32(edge)
        xs, ys, found = x[first:], y[first:], nearest[first:]
        for i in range(len(found)):
            across, up = xs[i] - site_x, ys[i] - site_y
            found[i] = min(found[i], np.sqrt(across * across + up * up) - inner)
    return nearest


@dataclass(frozen=True, eq=False)
class Placed:
    """Things that happened somewhere, in order of time, as one player sees the map."""

    step: NDArray[np.intp]
    to_own: Numbers
    to_enemy: Numbers

    @cached_property
    def home(self) -> Mask:
        return (self.to_own < BASE_RADIUS) & ~self.over

    @cached_property
    def over(self) -> Mask:
        """On the enemy's half of the map."""
        return self.to_enemy < self.to_own

    @cached_property
    def forward(self) -> Mask:
        """In the enemy's bases, or at their door."""
        return (self.to_enemy < DOOR_RADIUS) & self.over

    @cached_property
    def inside(self) -> Mask:
        return (self.to_enemy < BASE_RADIUS) & self.over

    @cached_property
    def field(self) -> Mask:
        return ~self.home & ~self.inside


@dataclass(frozen=True, eq=False)
class Orders(Placed):
    """The orders that have a place. Counts and values are those of the selection."""

    kind: NDArray[np.uint8]
    name: Numbers
    at_enemy: Mask
    at_worker: Mask
    workers: Numbers
    lookouts: Numbers
    at_proxy: Mask
    """Aimed towards a proxy building that the player is about to begin, or has just begun."""
    queens: Numbers
    transports: Numbers
    units: Numbers
    """Of the force, as are `value` and `by_type`."""
    value: Numbers
    raider_value: Numbers
    by_type: Numbers


@dataclass(frozen=True, eq=False)
class Deaths(Placed):
    name: Numbers
    role: Numbers
    value: Numbers
    fighter: Mask


@dataclass(frozen=True, eq=False)
class Events:
    """One player's side of a duel."""

    player: Player
    clock: Clock
    bases: Bases
    orders: Orders
    deaths: Deaths
    army: Numbers
    """At each step, the value of the force."""
    workers: Numbers


def events_of(analysis: Analysis) -> tuple[Events, Events]:
    """For a game that `is_duel`."""
    game, tracker = analysis.game, analysis.game.tracker
    assert tracker is not None
    clock = Clock(np.arange(step_count(game)))
    units, real = tracker.units, ~analysis.hallucinated & (tracker.units.done >= 0)
    bases = [Bases.of(tracker, player) for player in game.players]

    def side(player: Player, own: Bases, enemy: Bases) -> Events:
        def alive(by_type: Numbers) -> Numbers:
            born = real & (units.owner == player.number)
            dead, weight = born & (units.died >= 0), by_type[units.type]
            gained = clock.count(step_of(units.done[born]), weight[born])
            return np.cumsum(gained - clock.count(step_of(units.died[dead]), weight[dead]))

        return Events(
            player,
            clock,
            own,
            _orders(player, own, enemy, _proxies(tracker, player, own)),
            _deaths(analysis, player, own, enemy),
            alive(is_force(tracker.strings) * column(tracker.strings, "value")),
            alive(column(tracker.strings, "role") == Role.WORKER),
        )

    first, second = game.players
    return side(first, *bases), side(second, *bases[::-1])


@cache
def _traits() -> tuple[dict[str, int], dict[str, Numbers]]:
    """Each unit's number, and by that what it adds to a selection."""
    names = list(unit_facts())
    force, value = is_force(names), column(names, "value")
    return {name: i for i, name in enumerate(names)}, {
        "workers": column(names, "role") == Role.WORKER,
        "lookouts": np.isin(names, LOOKOUTS),
        "queens": np.isin(names, ["Queen"]),
        "transports": np.isin(names, TRANSPORTS),
        "units": force,
        "value": force * value,
        "raider_value": np.isin(names, RAIDERS) * value,
    }


def _proxies(tracker: Tracker, player: Player, own: Bases) -> tuple[Numbers, Numbers]:
    """The loops and places of the buildings that a player began away from home."""
    units, role = tracker.units, column(tracker.strings, "role")[tracker.units.type]
    rows = np.flatnonzero((units.owner == player.number) & np.isin(role, _PROXIED))
    # An Engineering Bay there blocks an expansion, and a scout builds it.
    rows = rows[~named(tracker, "Engineering Bay")[units.type[rows]]]
    loop, place = units.begun[rows], units.x[rows] + 1j * units.y[rows]
    away = own.distance(place, loop) > BASE_RADIUS
    return loop[away], place[away]


def _orders(player: Player, own: Bases, enemy: Bases, proxies: tuple[Numbers, Numbers]) -> Orders:
    actions, clean = player.actions, player.actions.clean
    ordered = (clean.kind >= Kind.RIGHT_CLICK) & (clean.kind != Kind.RALLY)
    rows = np.flatnonzero(ordered & np.isfinite(clean.x))
    used, selection = np.unique(clean.selection[rows], return_inverse=True)
    index, traits = _traits()
    held = np.zeros((len(used), len(index)), np.float32)
    for row, number in enumerate(used.tolist()):
        for name, count in actions.selections[number]:
            if name in index:
                held[row, index[name]] = count
    place, loop = clean.x[rows] + 1j * clean.y[rows], clean.loop[rows]
    at_enemy = clean.side[rows] == Side.ENEMY
    wait = (proxies[0] - loop[:, None]) / LOOPS
    beside = (abs(place[:, None] - proxies[1]) < PROXY_RADIUS) & (wait > -60) & (wait < 120)
    to_enemy = enemy.distance(place, loop)
    # A worker is often sent roughly that way first. One sent into the enemy's main does scout.
    beside |= (to_enemy[:, None] > 5) & (wait > 0) & (wait < 60)
    return Orders(
        step_of(loop),
        own.distance(place, loop),
        to_enemy,
        kind=clean.kind[rows],
        name=np.array(actions.strings)[clean.name[rows]],
        at_enemy=at_enemy,
        at_proxy=np.asarray(beside.any(axis=1)),
        at_worker=at_enemy & (column(actions.strings, "role")[clean.target[rows]] == Role.WORKER),
        by_type=held[:, traits["units"] & held.any(axis=0)][selection],
        **{name: (held @ trait)[selection] for name, trait in traits.items()},
    )


def _deaths(analysis: Analysis, player: Player, own: Bases, enemy: Bases) -> Deaths:
    game, lost = analysis.game, analysis.losses
    assert lost is not None and game.tracker is not None
    rows = np.flatnonzero((lost.player == player.number) & (lost.killer != player.number))
    place, loop = lost.x[rows] + 1j * lost.y[rows], lost.loop[rows]
    name, role = np.array(game.tracker.strings)[lost.name[rows]], lost.role[rows]
    return Deaths(
        step_of(loop),
        own.distance(place, loop),
        enemy.distance(place, loop),
        name=name,
        role=role,
        value=lost.value[rows],
        fighter=(role == Role.ARMY) & ~np.isin(name, LOOKOUTS),
    )
