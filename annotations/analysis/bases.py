"""Where each player's town halls stood, and the places that are told by them."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.losses import named
from annotations.replays import Game, Player, Tracker
from annotations.replays.names.vocabulary import Role, column

FOR_EVER = np.iinfo(np.int32).max
MAIN_CELLS = 18
"""A main base and the way out of it reach so much further than another base."""
_MINING_CELLS, _FIELDS_A_BASE = 12, 4
_IN_MAIN_CELLS, _IN_BASE_CELLS, _HALF_SHARE = 20, 15, 0.4
_SQUARE, _SQUARES = 2, 128


class Hall(NamedTuple):
    """A town hall's stay on one site, in loops. One that flies elsewhere has several."""

    owner: int
    site: complex
    begun: int
    done: int
    ended: int


def _halls(game: Game, tracker: Tracker) -> Iterator[Hall]:
    units, morphs, orders = tracker.units, tracker.morphs, tracker.orders
    rows = (column(tracker.strings, "role") == Role.TOWN_HALL)[units.type]
    rows &= np.isin(units.owner, [player.number for player in game.players])
    flying = np.array([name.endswith("Flying") for name in tracker.ids])
    landings = np.flatnonzero(np.array([name == "Land" for name in tracker.ids])[orders.name])

    def landing(unit: int, loop: int) -> complex | None:
        """The replay does not say where a building came down, but holds the order to."""
        for row in landings[orders.loop[landings] <= loop][::-1].tolist():
            if unit in tracker.selected.unit[orders.first[row] :][: orders.count[row]]:
                return complex(orders.x[row], orders.y[row]) if orders.x[row] >= 0 else None
        return None

    for unit in np.flatnonzero(rows).tolist():
        done, died = (
            int(at[unit]) if at[unit] >= 0 else FOR_EVER for at in (units.done, units.died)
        )
        site = complex(units.x[unit], units.y[unit])
        hall, landed = Hall(int(units.owner[unit]), site, int(units.begun[unit]), done, died), True
        own = morphs.unit == unit
        for loop, up in zip(morphs.loop[own].tolist(), flying[morphs.id[own]], strict=True):
            if up and landed:
                yield hall._replace(ended=loop)
            elif not up and not landed:
                hall = hall._replace(site=landing(unit, loop) or hall.site, begun=loop, done=loop)
            landed = not up
        if landed:
            yield hall


class Bases:
    """Places are x + yj. Nothing that is said of a time depends on what came after it."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.halls = list(_halls(game, game.tracker)) if game.tracker else []
        self._grids: dict[frozenset[int], tuple[NDArray[Any], NDArray[np.float32]]] = {}

    @cached_property
    def homes(self) -> dict[Player, complex]:
        """Where each player began."""
        if self.game.tracker:
            return {self.game.player(hall.owner): hall.site for hall in reversed(self.halls)}
        return {p: complex(*p.actions.start) for p in self.game.players if p.actions.start}

    def mining(self, player: int, loops: NDArray[Any]) -> NDArray[np.int32]:
        """At each loop, the finished town halls that stand beside minerals, one for each site."""
        count, tracker = np.zeros(len(loops), np.int32), self.game.tracker
        if tracker is None:
            return count
        units = tracker.units
        fields = np.flatnonzero(named(tracker, "Mineral Field")[units.type])
        sites, died = units.x[fields] + 1j * units.y[fields], units.died[fields, None]
        # A mineral field serves the first hall that is built beside it, until it is mined out.
        unclaimed = (units.begun[fields, None] <= loops) & ((died < 0) | (died > loops))
        for hall in (hall for hall in self.halls if hall.owner == player):
            near = abs(sites - hall.site) <= _MINING_CELLS
            stands = (hall.done <= loops) & (loops < hall.ended)
            mines = stands & (unclaimed[near].sum(axis=0) >= _FIELDS_A_BASE)
            count += mines
            unclaimed[near] &= ~mines
        return count

    def distance(
        self, owners: Collection[int], x: NDArray[Any], y: NDArray[Any], loop: NDArray[Any]
    ) -> NDArray[np.float32]:
        """To the owners' nearest base of that time. A main counts from its edge, and for ever."""
        key = frozenset(owners)
        if key not in self._grids:
            self._grids[key] = self._distances(key)
        changes, grids = self._grids[key]
        across, up = (
            (cells * (1 / _SQUARE)).astype(np.intp).clip(0, _SQUARES - 1) for cells in (x, y)
        )
        found: NDArray[np.float32] = grids[changes.searchsorted(loop, "right"), across, up]
        return found

    def _distances(self, owners: frozenset[int]) -> tuple[NDArray[Any], NDArray[np.float32]]:
        """The loops at which the bases changed, and a grid of distances for each stretch."""
        middles = (np.arange(_SQUARES, dtype=np.float32) + 0.5) * _SQUARE

        def to(site: complex) -> NDArray[np.float32]:
            return np.sqrt((middles[:, None] - site.real) ** 2 + (middles - site.imag) ** 2)

        halls = [hall for hall in self.halls if hall.owner in owners]
        changes = np.unique([loop for hall in halls for loop in (hall.begun, hall.ended)])
        grids = np.full((len(changes) + 1, _SQUARES, _SQUARES), _SQUARE * _SQUARES, np.float32)
        for player, home in self.homes.items():
            if player.number in owners:
                np.minimum(grids, to(home) - MAIN_CELLS, out=grids)
        for hall in halls:
            during = grids[slice(*changes.searchsorted([hall.begun, hall.ended], "right"))]
            np.minimum(during, to(hall.site), out=during)
        return changes, grids

    def place(self, x: float, y: float, loop: int) -> str:
        """A spot in words, by the town halls that stood at that loop."""
        spot, starts = complex(x, y), list(self.homes.items())

        def nearest(found: list[tuple[Player, complex]]) -> list[tuple[float, Player]]:
            return sorted([(abs(site - spot), owner) for owner, site in found], key=lambda h: h[0])

        mains = nearest(starts)
        expansions = nearest(
            [
                (self.game.player(hall.owner), hall.site)
                for hall in self.halls
                if hall.begun <= loop <= hall.ended
                and all(abs(hall.site - main) > _IN_MAIN_CELLS for _, main in starts)
            ]
        )
        if not mains:
            return "on the map"
        distance, player = mains[0]
        if expansions and expansions[0][0] <= min(_IN_BASE_CELLS, distance):
            return f"at {name_of(expansions[0][1])}’s expansion"
        if distance <= _IN_MAIN_CELLS:
            return f"in {name_of(player)}’s main base"
        to_enemy = min((far for far, other in mains if other.team != player.team), default=0)
        if distance < _HALF_SHARE * (distance + to_enemy):
            return f"on {name_of(player)}’s side of the map"
        return "in the middle of the map"


def name_of(player: Player) -> str:
    """For a sentence."""
    return player.name or f"player {player.number}"
