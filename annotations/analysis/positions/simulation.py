"""Plays a game's orders forward, and corrects each unit by what is seen of it and its neighbours.

It is a Kalman filter with one variance a unit, whose model of motion is the game's rules without
terrain. `tracks` then smooths the result backwards.
"""

from math import exp, sqrt

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.positions import layout as on
from annotations.analysis.positions import motion
from annotations.analysis.positions.layout import Record, Records, Settings
from annotations.analysis.positions.motion import World, length, square
from annotations.replays.compiling import borrowed, kernel, step

# How far from its maker a unit appears, and how many sightings of one tick inform neighbours.
_DOORSTEP, _MAX_SIGHTINGS = 6.0, 512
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
def _note(world: World, unit: Record, point: Record, loop: int, settings: Settings) -> None:
    """Write down a tick, and start the next."""
    point.x, point.y, point.carrier = unit.x, unit.y, unit.carrier
    point.fix_x, point.fix_y = unit.fix_x, unit.fix_y
    carried = unit.memory * unit.memory * point.gain
    point.gain = unit.memory * point.gain / (carried + unit.noise + 1e-6)
    point.pace = max(unit.pace, motion.speed_of(world, unit, loop) * settings.sprint)
    unit.fix_x = unit.fix_y = unit.noise = 0
    unit.memory, unit.pace = 1, motion.speed_of(world, unit, loop) * settings.sprint


@step
def _rally(world: World, row: int) -> None:
    """Send a new unit where its maker's rally point is."""
    unit = world.units[row]
    sort, maker = world.types[unit.type].sort, unit.maker
    if sort == on.ESCORT:
        unit.verb, unit.target = on.MOVE if maker >= 0 else on.STOP, maker
        unit.side_x, unit.side_y = motion.spiral(1 + row % 8, 1.0)
        return
    for makers in (on.EGG, on.MAKER):
        if maker < 0:
            reach = 1.5 if makers == on.EGG else _DOORSTEP * (sort == on.ARMY)
            maker = motion.nearest(world, world.sites, makers, unit.owner, unit.x, unit.y, reach)
    number = world.units[maker].order if maker >= 0 else -1
    made_by = world.types[world.units[maker].type].sort if maker >= 0 else on.EGG
    if made_by == on.HALL or (made_by == on.EGG and number < 0):
        hall = maker if made_by == on.HALL else motion.hall_near(world, unit.owner, unit.x, unit.y)
        home = world.units[hall]
        number = -1 if hall < 0 else home.worker_rally if sort == on.WORKER else home.order
    elif made_by not in (on.EGG, on.MAKER):
        number = -1
    if number >= 0 and world.orders[number].verb != on.STOP:
        unit.side_x, unit.side_y = motion.spiral(row % 24, 0.5)
        unit.group = number
        motion.begin(world, row, number)
    elif sort == on.WORKER:
        patch = motion.nearest(world, world.sites, on.MINERAL, 0, unit.x, unit.y, 14.0)
        if patch >= 0:
            motion.mine(world, row, world.units[patch].x, world.units[patch].y)


@step
def _spread_creep(world: World, unit: Record, loop: int) -> None:
    reach = world.types[unit.type].spread
    for i in range(square(unit.x - reach), square(unit.x + reach) + 1):
        for j in range(square(unit.y - reach), square(unit.y + reach) + 1):
            if length((i + 0.5) * on.SQUARE - unit.x, (j + 0.5) * on.SQUARE - unit.y) < reach:
                world.creep[i, j] = min(world.creep[i, j], loop)


@step
def _obeys(world: World, row: int, order: Record) -> bool:
    if row < 0:
        return False
    unit = world.units[row]
    return bool(unit.alive and unit.team > 0 and (order.caster == unit.name or not order.caster))


@step
def _look(world: World, order: Record, loop: int, settings: Settings) -> None:
    """What is selected with the mouse is on the screen, unless it is the whole army."""
    army = chosen = 0
    for place in range(1, world.movers[0] + 1):
        unit = world.units[world.movers[place]]
        soldier = world.types[unit.type].sort == on.ARMY and world.types[unit.type].creep < 2
        army += soldier and unit.owner == order.player and unit.carrier < 0
    for place in range(order.first, order.first + order.count):
        row = world.selected[place]
        chosen += row >= 0 and world.types[world.units[row].type].sort == on.ARMY
    if chosen > 0 and chosen >= 0.8 * army:
        return
    for place in range(order.first, order.first + order.count):
        row = world.selected[place]
        if row >= 0 and world.units[row].alive and world.units[row].ticks:
            unit = world.units[row]
            motion.advance(world, row, loop, settings)
            wide, high = settings.screen, settings.screen * 0.7
            x = min(max(unit.x, order.x - wide), order.x + wide)
            y = min(max(unit.y, order.y - high), order.y + high)
            if unit.carrier < 0 and (x != unit.x or y != unit.y):
                motion.correct(unit, x, y, settings.screen_variance)


@step
def _command(world: World, number: int, loop: int, settings: Settings) -> None:
    """Give an order to the units that were selected."""
    order, units = world.orders[number], world.units
    count, runner, least, middle_x, middle_y = 0, -1, np.inf, 0.0, 0.0
    for place in range(order.first, order.first + order.count):
        row = world.selected[place]
        if _obeys(world, row, order) and units[row].ticks:
            unit = units[row]
            motion.advance(world, row, loop, settings)
            count, middle_x, middle_y = count + 1, middle_x + unit.x, middle_y + unit.y
            distance = length(unit.x - order.x, unit.y - order.y) + 20 * (unit.verb == on.ERRAND)
            if distance < least:
                runner, least = row, distance
    rank = 0
    for place in range(order.first, order.first + order.count):
        row = world.selected[place]
        if not _obeys(world, row, order) or (order.verb == on.ERRAND and row != runner):
            continue
        unit, kind = units[row], world.types[units[row].type]
        if order.verb in (on.LOAD, on.UNLOAD) and not kind.cargo:
            continue
        if order.verb == on.UNLOAD and (kind.speed == 0 or order.target >= 0 or np.isnan(order.x)):
            if order.target < 0 or order.target == row:
                motion.unload(world, row)
            continue
        if kind.speed == 0 and (kind.sort in (on.HALL, on.MAKER) or not unit.ticks):
            if order.verb in (on.SMART, on.RALLY, on.GATHER):
                if kind.sort == on.HALL and (order.verb == on.GATHER or not kind.spread):
                    unit.worker_rally = number
                else:
                    unit.order = number
            continue
        if unit.carrier >= 0:
            if world.types[units[unit.carrier].type].cargo == 0:
                continue
            motion.alight(world, unit)
        picks_up = kind.cargo and order.verb in (on.SMART, on.LOAD) and order.target >= 0
        if picks_up and (order.verb == on.LOAD or count == 1):
            passenger = units[order.target]
            fits = passenger.owner == unit.owner and world.types[passenger.type].slots > 0
            if fits and passenger.carrier < 0:
                passenger.verb, passenger.target, passenger.queued = on.BOARD, row, 0
        unit.group = number
        if order.queued and unit.verb != on.IGNORE:
            unit.queued = min(unit.queued + 1, on.QUEUE)
            unit.queue[unit.queued - 1] = number
            continue
        off_x, off_y = unit.x - middle_x / count, unit.y - middle_y / count
        share = settings.formation * min(sqrt(count) / (length(off_x, off_y) + 0.01), 1.0)
        own_x, own_y = motion.spiral(rank, min(0.7 * kind.radius, 0.45))
        unit.side_x, unit.side_y = off_x * share + own_x, off_y * share + own_y
        unit.queued, rank = 0, rank + 1
        motion.begin(world, row, number)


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
def _enemy_in(world: World, unit: Record, grid: NDArray[np.int32], reach: float) -> bool:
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
                    _look(world, world.orders[event.other], loop, settings)
                elif verb != on.IGNORE:
                    _command(world, event.other, loop, settings)
            elif event.what == on.BORN:
                unit.alive, unit.verb = True, on.STOP
                _enlist(world.movers if unit.ticks else world.sites, row)
                _spread_creep(world, unit, max(event.other, loop))
                if unit.ticks:
                    _note(world, unit, points[unit.track], loop, settings)
                    written[row] = 1
                    if event.other == loop and world.types[unit.type].speed > 0:
                        _rally(world, row)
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
                    reach = (event.reach + world.types[unit.type].range) * settings.near_depth
                    distance = length(unit.x - event.x, unit.y - event.y)
                    share = min(reach / (distance + 0.01), 1.0)
                    x, y = (
                        event.x + (unit.x - event.x) * share,
                        event.y + (unit.y - event.y) * share,
                    )
                    motion.correct(unit, x, y, settings.near_variance)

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
