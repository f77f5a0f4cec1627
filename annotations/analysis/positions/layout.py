"""The records that the simulation of movement reads and writes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]
Row = Any

# What happened. Within a loop, events are taken in this order.
BORN, CHANGED, ORDERED, SEEN, NEAR, SWALLOWED, DIED = range(7)
# What an order asks of the units that it is given to.
IGNORE, MOVE, SMART, ATTACK, STOP, GATHER, ERRAND, RALLY, LOAD, UNLOAD, JUMP, LOOK, BOARD = range(
    13
)
# What a type is, where that changes how it behaves.
OTHER, WORKER, ARMY, ESCORT, HALL, MAKER, EGG, MINERAL, NYDUS = range(9)

QUEUE = 8
# The side of a square in the grids of creep and of enemies, and the squares along a map's edge.
SQUARE, SQUARES = 4, 64


def _record(floats: str, ints: str, *more: tuple[Any, ...]) -> np.dtype[np.void]:
    columns = [(name, "f4") for name in floats.split()] + [(name, "i4") for name in ints.split()]
    return np.dtype([*columns, *more])


# `boost` and `creep` multiply the speed. `spread` is how far a building spreads creep.
TYPE = _record("speed boost creep spread range radius", "sort flying slots cargo")
# `other` is the new type, the order, or the unit that swallows. A NEAR unit is within `reach`.
EVENT = _record("x y reach", "loop what unit other")
# `reach` is how near the unit has to get, or how far it can jump; `wait` how long it then stays.
# Only units whose type has the order's `caster` as its name obey, unless that is 0.
ORDER = _record("x y reach", "verb target queued first count wait caster player")
UNIT = _record(
    # Its estimate, with the variance; where it heads; its place in its group; and since the last
    # tick, the corrections, the variance added, and the share of an earlier error that is left.
    "x y variance goal_x goal_y side_x side_y fix_x fix_y noise memory pace",
    "type name owner team begun until maker track ticks clock"
    " order verb target group worker_rally waiting queued carrier load seen alive",
    ("queue", "i4", (QUEUE,)),
)
# One tick of one unit. `gain` is how much of an error at this tick was there at the one before.
POINT = _record("x y fix_x fix_y gain pace", "carrier")


class Settings(NamedTuple):
    """Fitted by `benchmarks.positions --tune`. Variances are in square cells."""

    walking: float = 0.89
    """The share of its speed at which a unit nears its goal, since paths wind and are blocked."""
    flying: float = 1.0
    noise_moving: float = 1.0
    """Variance for each cell moved."""
    noise_fighting: float = 0.017
    """Variance for each loop in reach of an enemy."""
    noise_resting: float = 0.009
    forgetting: float = 0.67
    """How much of an error is lost by reaching a goal."""
    sight: float = 3.2
    """Added to a weapon's range, for where an attacking unit halts."""
    formation: float = 0.25
    """How much of its place in a group a unit keeps. More than is best, so groups look whole."""
    near_variance: float = 0.3
    near_depth: float = 0.73
    """Where a unit is put, as a share of the reach within which it is known to be."""
    peer_radius: float = 2.8
    peer_variance: float = 6.0
    peer_stranger: float = 0.17
    """The weight of a neighbour who has other orders."""
    peer_pull: float = 0.3
    """How far a unit is drawn to where its neighbours were seen, besides moving as they did."""
    screen: float = 6.4
    """How far across from the camera a unit that was selected by mouse is taken to be."""
    screen_variance: float = 20.0
    sprint: float = 1.55
    """The most that a unit can exceed its speed by."""
