"""The kernels that smooth simulated tracks, cut them down to keyframes, and read those."""

from math import sqrt

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.positions.layout import Records, Row
from annotations.replays.compiling import kernel, step

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
# How far, in cells along each axis, the lines between keyframes may stray from a track.
_TOLERANCE = 0.4


@step
def _loop(unit: Row, place: int, tick: int) -> int:
    return int(min(max((unit.begun // tick + place) * tick, unit.begun), unit.until))


@step
def _smooth(row: int, units: Records, points: Records, tick: int) -> None:
    """Rauch-Tung-Striebel, but no faster than the unit can move."""
    unit = units[row]
    error_x = error_y = 0.0
    for place in range(unit.ticks - 1, -1, -1):
        point, loop = points[unit.track + place], _loop(unit, place, tick)
        x, y = point.x + error_x, point.y + error_y
        if place == 0:
            return
        if point.carrier >= 0:
            carrier = units[point.carrier]
            x, y = carrier.x, carrier.y
            if carrier.ticks:
                same = (loop + tick - 1) // tick - carrier.begun // tick
                other = points[carrier.track + min(max(same, 0), carrier.ticks - 1)]
                x, y = other.x, other.y
        elif place < unit.ticks - 1 and points[unit.track + place + 1].gain > 0:
            later = points[unit.track + place + 1]
            reach = max(later.pace, 0.05) * (_loop(unit, place + 1, tick) - loop)
            distance = sqrt((x - later.x) * (x - later.x) + (y - later.y) * (y - later.y))
            if distance > reach:
                x = later.x + (x - later.x) * reach / distance
                y = later.y + (y - later.y) * reach / distance
        error_x = point.gain * (x - point.x + point.fix_x)
        error_y = point.gain * (y - point.y + point.fix_y)
        point.x, point.y = x, y


@step
def _leave_birthplace(unit: Row, points: Records, tick: int) -> None:
    """Smoothing draws a track towards what was seen later, and may tear it from its first point."""
    for place in range(1, unit.ticks - 1):
        before, point = points[unit.track + place - 1], points[unit.track + place]
        reach = point.pace * (_loop(unit, place, tick) - _loop(unit, place - 1, tick))
        distance = sqrt((point.x - before.x) ** 2 + (point.y - before.y) ** 2)
        seen = points[unit.track + place + 1].gain == 0
        if seen or point.carrier >= 0 or not distance > reach:
            return
        point.x = before.x + (point.x - before.x) * reach / distance
        point.y = before.y + (point.y - before.y) * reach / distance


@kernel
def keyframes(
    units: Records, points: Records, carriers: NDArray[np.bool_], tick: int
) -> tuple[Ints, Ints, Floats, Floats, Ints]:
    """Where each unit's keyframes start, and each one's loop, x, y and carrier."""
    for first_pass in (True, False):
        for row in range(len(units)):
            if carriers[row] == first_pass:
                _smooth(row, units, points, tick)
                _leave_birthplace(units[row], points, tick)

    room = len(points) + len(units)
    first, loops = np.empty(len(units) + 1, np.int32), np.empty(room, np.int32)
    xs, ys, inside = (
        np.empty(room, np.float32),
        np.empty(room, np.float32),
        np.empty(room, np.int32),
    )
    count = 0
    for row in range(len(units)):
        unit, first[row] = units[row], count
        loops[count], xs[count], ys[count], inside[count] = unit.begun, unit.x, unit.y, -1
        if unit.ticks:
            xs[count], ys[count] = points[unit.track].x, points[unit.track].y
        count += 1
        # The slopes from the last keyframe that pass near all points since.
        low_x, high_x, low_y, high_y = -np.inf, np.inf, -np.inf, np.inf
        for place in range(1, unit.ticks):
            point, loop = points[unit.track + place], _loop(unit, place, tick)
            time = loop - loops[count - 1]
            if time == 0:
                continue
            low_x = max(low_x, (point.x - xs[count - 1] - _TOLERANCE) / time)
            high_x = min(high_x, (point.x - xs[count - 1] + _TOLERANCE) / time)
            low_y = max(low_y, (point.y - ys[count - 1] - _TOLERANCE) / time)
            high_y = min(high_y, (point.y - ys[count - 1] + _TOLERANCE) / time)
            if place + 1 < unit.ticks and point.carrier == inside[count - 1]:
                later = points[unit.track + place + 1]
                time = _loop(unit, place + 1, tick) - loops[count - 1]
                slope_x, slope_y = (
                    (later.x - xs[count - 1]) / time,
                    (later.y - ys[count - 1]) / time,
                )
                if low_x <= slope_x <= high_x and low_y <= slope_y <= high_y:
                    continue
            loops[count], xs[count], ys[count], inside[count] = (
                loop,
                point.x,
                point.y,
                point.carrier,
            )
            count += 1
            low_x, high_x, low_y, high_y = -np.inf, np.inf, -np.inf, np.inf
    first[len(units)] = count
    return first, loops[:count].copy(), xs[:count].copy(), ys[:count].copy(), inside[:count].copy()


@kernel
def read(
    first: Ints,
    loops: Ints,
    xs: Floats,
    ys: Floats,
    lives: NDArray[np.intp],
    wanted: NDArray[np.float64],
    free: NDArray[np.intp],
    packed: bool,
    keyframe: Ints,
    places: Floats,
) -> None:
    """Fill a row of `keyframe` and `places` for each living unit at each wanted loop.

    A row of `lives` is a unit and its range of the wanted loops. `free` has each loop's first row.
    Unless they are `packed`, the units that do not live keep their rows.
    """
    for column, (row, start, stop) in enumerate(lives):
        here, last = first[row], first[row + 1] - 1
        for time in range(start, stop):
            loop, found = wanted[time], free[time] + column * (not packed)
            while here < last and loops[here + 1] <= loop:
                here += 1
            later = min(here + 1, last)
            share = (loop - loops[here]) / max(loops[later] - loops[here], 1)
            places[found, 0] = xs[here] + (xs[later] - xs[here]) * share
            places[found, 1] = ys[here] + (ys[later] - ys[here]) * share
            keyframe[found] = here
            free[time] += packed
