"""Where every unit was, estimated from the replay alone. Numba loads only when that is asked."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotations.analysis.positions import layout
from annotations.analysis.positions.evidence import gather
from annotations.analysis.positions.layout import Settings
from annotations.replays import Game, Kind, Player

__all__ = ["Positions", "Snapshot", "camera", "estimate"]
_FITTED = Settings()


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The units that live at some loops, neutral ones too, in order of loop."""

    unit: NDArray[np.int32]
    """Row of the tracker's `Units`."""
    x: NDArray[np.float32]
    y: NDArray[np.float32]
    carrier: NDArray[np.int32]
    """The row of what it is inside, or -1."""
    time: NDArray[np.int32]
    """The place of its loop among those that were asked for."""


@dataclass(frozen=True, eq=False)
class Positions:
    """Keyframes, by unit and then by loop. A unit moves straight from one of them to the next.

    Each unit's first is at its birth, and it stays at its last.
    """

    first: NDArray[np.int32]
    """The unit in row `u` of the tracker's `Units` has the keyframes `first[u]:first[u + 1]`."""
    loop: NDArray[np.int32]
    x: NDArray[np.float32]
    y: NDArray[np.float32]
    carrier: NDArray[np.int32]
    """The row of the transport or building that it is inside until its next keyframe, or -1."""
    died: NDArray[np.int32]
    """For each unit, as the tracker has it."""

    @cached_property
    def unit(self) -> NDArray[np.int32]:
        """Each keyframe's unit."""
        return np.repeat(np.arange(len(self.died), dtype=np.int32), np.diff(self.first))

    def sample(self, loops: ArrayLike, units: ArrayLike | None = None) -> NDArray[np.float32]:
        """(x, y) for each of these rising loops and each of these units; NaN where none lives."""
        wanted, lives = self._lives(loops, units)
        _, places = self._read(wanted, lives, np.full(len(wanted), len(lives)), packed=False)
        return np.reshape(places, (len(wanted), len(lives), 2))

    def at(self, loops: ArrayLike, units: ArrayLike | None = None) -> Snapshot:
        """Those of all units, or of these, that live at one loop or at each of some rising ones."""
        wanted, lives = self._lives(loops, units)
        born, died = (np.bincount(ends, minlength=len(wanted) + 1) for ends in lives.T[1:])
        living = (born - died).cumsum()[:-1]
        keyframe, places = self._read(wanted, lives, living, packed=True)
        time = np.arange(len(wanted), dtype=np.int32).repeat(living)
        x, y = places.T
        return Snapshot(self.unit.take(keyframe), x, y, self.carrier.take(keyframe), time)

    def _lives(self, loops: ArrayLike, units: ArrayLike | None) -> tuple[Any, Any]:
        """The loops, and for each unit its row and the range of those loops in which it lives."""
        wanted = np.array(loops, np.float64, ndmin=1)
        if not (np.diff(wanted) >= 0).all():
            raise ValueError("The loops must rise.")
        rows = np.arange(len(self.died))
        rows = rows if units is None else rows[np.asarray(units, np.intp)]
        start = wanted.searchsorted(self.loop[self.first[rows]])
        stop = np.where(self.died[rows] < 0, len(wanted), wanted.searchsorted(self.died[rows]))
        return wanted, np.column_stack([rows, start, np.maximum(start, stop)])

    def _read(self, wanted: Any, lives: Any, sizes: Any, packed: bool) -> tuple[Any, Any]:
        from annotations.analysis.positions import tracks

        keyframe = np.empty(sizes.sum(), np.int32)
        places = np.full((len(keyframe), 2), np.nan, np.float32)
        known = self.first, self.loop, self.x, self.y
        tracks.read(*known, lives, wanted, sizes.cumsum() - sizes, packed, keyframe, places)
        return keyframe, places


def estimate(game: Game, settings: Settings = _FITTED) -> Positions | None:
    """It needs no action list. None without tracker events, and for a game stored by 0.1.0."""
    if game.tracker is None or game.game_version < 2:
        return None
    from annotations.analysis.positions import motion, simulation, tracks

    known = gather(game, game.tracker)
    units = known.units
    carriers = known.types["cargo"][units["type"]] > 0
    carriers[game.tracker.morphs.unit[known.types["cargo"][game.tracker.morphs.id] > 0]] = True
    movers, sites = np.zeros((2, len(units) + 1), np.int32)
    creep = np.full((layout.SQUARES, layout.SQUARES), np.iinfo(np.int32).max, np.int32)
    world = motion.World(
        known.types, known.boosted, units, known.orders, known.selected, movers, sites, creep
    )
    points = np.zeros(int(units["ticks"].sum()), layout.POINT)
    simulation.simulate(world, known.events, points, known.tick, settings)
    first, loop, x, y, carrier = tracks.keyframes(units, points, carriers, known.tick)
    x, y = x.clip(0, game.map_size[0]), y.clip(0, game.map_size[1])
    return Positions(first, loop, x, y, carrier, game.tracker.units.died)


def camera(player: Player) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.float32]]:
    """The loop, x and y of each move of a player's camera. It is recorded, not estimated."""
    raw = player.actions.raw
    moves = raw.kind == Kind.CAMERA
    return raw.loop[moves], raw.x[moves], raw.y[moves]
