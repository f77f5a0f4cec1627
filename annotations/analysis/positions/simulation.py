"""Plays a game's orders forward, and corrects each unit by what is seen of it and its neighbours.

It is a Kalman filter with one variance a unit, whose model of motion is the game's rules without
terrain. `tracks` then smooths the result backwards.
"""

from math import exp

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.positions import commands, motion
from annotations.analysis.positions import layout as on
from annotations.analysis.positions.layout import Records, Row, Settings
from annotations.analysis.positions.motion import World, length, square
from annotations.replays.compiling import borrowed, kernel, step

# How many sightings of one tick inform their neighbours.
_MAX_SIGHTINGS = 512
_ROW, _FROM_X, _FROM_Y = range(3)


@step
def _enlist(rows: NDArray[np.int32], row: int) -> None:
    rows[0] += 1
    rows[rows[0]] = row


@step
def _strike(rows: NDArray[np.int32], row: int) -> None:
    for place in range(rows[0], 0, -1):
        if rows[place] == row:
            rows[place] = rows[rows[0]]
            rows[0] -= 1
            return


@step
def _note(world: World, unit: Row, point: Row, loop: int, settings: Settings) -> None:
    """Write down a tick, and start the next."""
    point.x, point.y, point.carrier = unit.x, unit.y, unit.carrier
    point.fix_x, point.fix_y = unit.fix_x, unit.fix_y
    carried = unit.memory * unit.memory * point.gain
    point.gain = unit.memory * point.gain / (carried + unit.noise + 1e-6)
    pace = motion.speed_of(world, unit, loop) * settings.sprint
    point.pace = max(unit.pace, pace)
    unit.fix_x = unit.fix_y = unit.noise = 0
    unit.memory, unit.pace = 1, pace


@step
def _spread_creep(world: World, unit: Row, loop: int) -> None:
    reach = world.types[unit.type].spread
    for i in range(square(unit.x - reach), square(unit.x + reach) + 1):
        for j in range(square(unit.y - reach), square(unit.y + reach) + 1):
            if length((i + 0.5) * on.SQUARE - unit.x, (j + 0.5) * on.SQUARE - unit.y) < reach:
                world.creep[i, j] = min(world.creep[i, j], loop)


@step
def _draw_near(unit: Row, event: Row, weapon: float, settings: Settings) -> None:
    """A killer was within range of its victim."""
    off_x, off_y = unit.x - event.x, unit.y - event.y
    share = min((event.reach + weapon) * settings.near_depth / (length(off_x, off_y) + 0.01), 1.0)
    motion.correct(unit, event.x + off_x * share, event.y + off_y * share, settings.near_variance)


@step
def _inform(world: World, sightings: NDArray[np.float32], count: int, settings: Settings) -> None:
    """Units that were thought to be beside a sighted one are most likely still beside it."""
    units, scale = world.units, 1 / (2 * settings.peer_radius * settings.peer_radius)
    for place in range(1, world.movers[0] + 1):
        unit = units[world.movers[place]]
        if unit.seen == unit.clock or unit.carrier >= 0 or unit.verb == on.IGNORE:
            continue
        total = x = y = 0.0
        for i in range(count):
            peer = units[int(sightings[i, _ROW])]
            off_x, off_y = sightings[i, _FROM_X] - unit.x, sightings[i, _FROM_Y] - unit.y
            far = (off_x * off_x + off_y * off_y) * scale
            if peer.owner == unit.owner and far < 6:
                weight = exp(-far) * (1 if peer.group == unit.group else settings.peer_stranger)
                total += weight
                x += weight * (peer.x - off_x * (1 - settings.peer_pull))
                y += weight * (peer.y - off_y * (1 - settings.peer_pull))
        if total > 0.01 and world.types[unit.type].speed > 0:
            motion.correct(unit, x / total, y / total, settings.peer_variance * (1 + 1 / total))


@step
def _enemy_in(world: World, unit: Row, grid: NDArray[np.int32], reach: float) -> bool:
    for i in range(square(unit.x - reach), square(unit.x + reach) + 1):
        for j in range(square(unit.y - reach), square(unit.y + reach) + 1):
            row = grid[1 - unit.team % 2, i, j]
            if row >= 0 and world.units[row].alive:
                enemy = world.units[row]
                distance = length(enemy.x - unit.x, enemy.y - unit.y)
                if distance < reach + world.types[enemy.type].radius:
                    return True
    return False


@step
def _engage(world: World, grid: NDArray[np.int32], until: int, settings: Settings) -> None:
    """Halt, until the next tick, the attacking units that have an enemy in range."""
    for place in range(1, world.movers[0] + 1):
        unit = world.units[world.movers[place]]
        if unit.carrier < 0:
            grid[unit.team % 2, square(unit.x), square(unit.y)] = world.movers[place]
    for place in range(1, world.movers[0] + 1):
        unit = world.units[world.movers[place]]
        kind, noise = world.types[unit.type], settings.noise_resting
        hunts = unit.verb == on.ATTACK and unit.target < 0
        if hunts and _enemy_in(world, unit, grid, (kind.range or 5.0) + settings.sight):
            unit.waiting, noise = until + 1, settings.noise_fighting
        noise *= (until - unit.clock) * (kind.speed > 0)
        unit.variance, unit.noise = unit.variance + noise, unit.noise + noise


@kernel
def simulate(world: World, events: Records, points: Records, tick: int, settings: Settings) -> None:
    """Fill each unit's track in `points`."""
    world = World(
        borrowed(world.types), borrowed(world.boosted), borrowed(world.units),
        borrowed(world.orders), borrowed(world.selected), borrowed(world.movers),
        borrowed(world.sites), borrowed(world.creep),
    )  # fmt: skip
    units, done, count = world.units, 0, 0
    grid = np.full((2, on.SQUARES, on.SQUARES), -1, np.int32)
    sightings = np.empty((_MAX_SIGHTINGS, 3), np.float32)
    written = np.zeros(len(units), np.int32)
    last = 0
    for row in range(len(units)):
        last = max(last, units[row].until if units[row].ticks else 0)
    for now in range(0, last + tick, tick):
        while done < len(events) and events[done].loop <= min(now, last):
            event = events[done]
            done += 1
            row, unit, loop = event.unit, units[event.unit], event.loop
            if event.what == on.ORDERED:
                verb = world.orders[event.other].verb
                if verb == on.LOOK:
                    commands.look(world, world.orders[event.other], loop, settings)
                elif verb != on.IGNORE:
                    commands.command(world, event.other, loop, settings)
            elif event.what == on.BORN:
                unit.alive, unit.verb = True, on.STOP
                _enlist(world.movers if unit.ticks else world.sites, row)
                _spread_creep(world, unit, max(event.other, loop))
                if unit.ticks:
                    _note(world, unit, points[unit.track], loop, settings)
                    written[row] = 1
                    if event.other == loop and world.types[unit.type].speed > 0:
                        commands.rally(world, row)
                elif unit.team > 0 and world.types[unit.type].sort != on.EGG:
                    grid[unit.team % 2, square(unit.x), square(unit.y)] = row
            elif unit.alive:
                if unit.ticks:
                    motion.advance(world, row, loop, settings)
                if event.what == on.CHANGED:
                    unit.type = event.other
                elif event.what == on.SWALLOWED:
                    unit.carrier = event.other
                elif event.what == on.DIED:
                    unit.alive = False
                    _strike(world.movers if unit.ticks else world.sites, row)
                    if unit.ticks:
                        _note(world, unit, points[unit.track + unit.ticks - 1], loop, settings)
                        written[row] = unit.ticks
                        motion.alight(world, unit)
                elif event.what == on.SEEN:
                    if loop < unit.until and world.types[units[unit.carrier].type].speed > 0:
                        motion.alight(world, unit)
                    if count < _MAX_SIGHTINGS and unit.carrier < 0 and unit.verb != on.IGNORE:
                        sightings[count, _ROW], sightings[count, _FROM_X] = row, unit.x
                        sightings[count, _FROM_Y], count = unit.y, count + 1
                    motion.correct(unit, event.x, event.y, 0.0)
                    unit.seen = now
                elif unit.carrier < 0:
                    _draw_near(unit, event, world.types[unit.type].range, settings)

        for place in range(1, world.movers[0] + 1):
            row = world.movers[place]
            motion.advance(world, row, min(now, units[row].until), settings)
        if count:
            _inform(world, sightings, count, settings)
            count = 0
        for place in range(1, world.movers[0] + 1):
            row = world.movers[place]
            unit = units[row]
            if unit.begun < now and written[row] < unit.ticks:
                _note(world, unit, points[unit.track + written[row]], now, settings)
                written[row] += 1
            if written[row] < unit.ticks:
                points[unit.track + written[row]].gain = unit.variance
        _engage(world, grid, now + tick, settings)
