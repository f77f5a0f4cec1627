"""What a player's selects, orders and rally points mean for each unit: steps of `simulation`."""

from math import sqrt

import numpy as np

from annotations.analysis.positions import layout as on
from annotations.analysis.positions import motion
from annotations.analysis.positions.layout import Row, Settings
from annotations.analysis.positions.motion import World, length
from annotations.replays.compiling import step

# How far from its maker a unit appears.
_DOORSTEP = 6.0


@step
def rally(world: World, row: int) -> None:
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
def _obeys(world: World, row: int, order: Row) -> bool:
    if row < 0:
        return False
    unit = world.units[row]
    return bool(unit.alive and unit.team > 0 and (order.caster == unit.name or not order.caster))


@step
def look(world: World, order: Row, loop: int, settings: Settings) -> None:
    """What is selected with the mouse is on the screen, unless it is the whole army."""
    army = chosen = 0
    for place in range(order.first, order.first + order.count):
        row = world.selected[place]
        chosen += row >= 0 and world.types[world.units[row].type].sort == on.ARMY
    for place in range(1, world.movers[0] + 1 if chosen else 0):
        unit = world.units[world.movers[place]]
        soldier = world.types[unit.type].sort == on.ARMY and world.types[unit.type].creep < 2
        army += soldier and unit.owner == order.player and unit.carrier < 0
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
def command(world: World, number: int, loop: int, settings: Settings) -> None:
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
