"""How one unit takes an order and moves. These are steps of the kernel in `simulation`."""

from math import cos, sin, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.positions import layout as on
from annotations.analysis.positions.layout import Records, Row, Settings
from annotations.replays.compiling import step

_GOLDEN_ANGLE = 2.39996
# In cells: a base's minerals from each other and from their town hall, and a transport's reach.
_FIELD, _BASE, _PICK_UP = 8.0, 12.0, 3.0
_LEASH = 6.0


class World(NamedTuple):
    """The simulation's state."""

    types: Records
    boosted: NDArray[np.int32]
    units: Records
    orders: Records
    selected: NDArray[np.int32]
    movers: NDArray[np.int32]
    """A list, as its length and then its values: the living units that have a track."""
    sites: NDArray[np.int32]
    """Such a list of the other living units."""
    creep: NDArray[np.int32]
    """For each square, the loop from which it has creep."""


@step
def length(x: float, y: float) -> float:
    return sqrt(x * x + y * y)


@step
def square(cells: float) -> int:
    return min(max(int(cells) // on.SQUARE, 0), on.SQUARES - 1)


@step
def spiral(place: int, gap: float) -> tuple[float, float]:
    """Points that fill a disc evenly from its middle."""
    radius = gap * sqrt(place)
    return radius * cos(place * _GOLDEN_ANGLE), radius * sin(place * _GOLDEN_ANGLE)


@step
def nearest(
    world: World, among: NDArray[np.int32], sort: int, owner: int, x: float, y: float, reach: float
) -> int:
    """The nearest unit of a sort within reach, or -1."""
    found, units, types, least = -1, world.units, world.types, reach * reach
    for place in range(1, among[0] + 1):
        unit = units[among[place]]
        if unit.owner == owner and types[unit.type].sort == sort:
            distance = (unit.x - x) * (unit.x - x) + (unit.y - y) * (unit.y - y)
            if distance < least:
                found, least = among[place], distance
    return found


@step
def hall_near(world: World, owner: int, x: float, y: float) -> int:
    hall = nearest(world, world.sites, on.HALL, owner, x, y, _BASE)
    return hall if hall >= 0 else nearest(world, world.movers, on.HALL, owner, x, y, _BASE)


@step
def mine(world: World, row: int, x: float, y: float) -> None:
    """Send a worker to a place of its own between a base's resources and its town hall."""
    unit = world.units[row]
    hall = hall_near(world, unit.owner, x, y)
    unit.verb, unit.target, unit.side_x, unit.side_y = on.GATHER, -1, 0, 0
    unit.goal_x, unit.goal_y = x, y
    if hall < 0:
        return
    home = world.units[hall]
    if nearest(world, world.sites, on.MINERAL, 0, x, y, 1.5) >= 0:
        # Workers spread over the field by themselves.
        off_x, off_y = spiral(1 + row % 16, 1.2)
        patch = nearest(world, world.sites, on.MINERAL, 0, x + off_x, y + off_y, _FIELD)
        x, y = world.units[patch].x, world.units[patch].y
    share = 0.2 + 0.05 * (row % 7)
    unit.goal_x, unit.goal_y = x + (home.x - x) * share, y + (home.y - y) * share


@step
def begin(world: World, row: int, number: int) -> None:
    """Start to carry out an order."""
    unit, order = world.units[row], world.orders[number]
    kind, verb = world.types[unit.type], order.verb
    unit.order, unit.waiting, unit.target = number, 0, order.target
    unit.goal_x, unit.goal_y = order.x, order.y
    if verb == on.GATHER and kind.sort == on.WORKER:
        mine(world, row, order.x, order.y)
        return
    if verb in (on.GATHER, on.RALLY, on.SMART, on.LOAD):
        verb = on.MOVE
        if order.target >= 0 and order.verb != on.GATHER:
            target = world.units[order.target]
            if target.team != unit.team and target.owner > 0:
                verb = on.ATTACK
            elif target.owner == unit.owner and kind.slots and world.types[target.type].cargo:
                verb = on.BOARD
    if verb == on.UNLOAD and (order.target >= 0 or np.isnan(order.x) or kind.speed == 0):
        unit.goal_x, unit.goal_y, unit.target = unit.x, unit.y, -1
    if verb in (on.ERRAND, on.JUMP, on.UNLOAD) or order.target == row:
        unit.side_x, unit.side_y, unit.target = 0, 0, -1
    unit.verb = verb


@step
def board(world: World, row: int, carrier: int) -> bool:
    """Enter this transport or, if it is full, one beside it."""
    unit, slots = world.units[row], world.types[world.units[row].type].slots
    for place in range(world.movers[0] + 1):
        number = world.movers[place] if place else carrier
        other = world.units[number]
        room = world.types[other.type].cargo - other.load
        beside = place == 0 or length(other.x - unit.x, other.y - unit.y) < _LEASH
        if other.owner == unit.owner and room >= slots > 0 and beside:
            unit.carrier, unit.verb, unit.queued = number, on.STOP, 0
            other.load += slots
            return True
    return False


@step
def alight(world: World, unit: Row) -> None:
    if unit.carrier >= 0:
        carrier = world.units[unit.carrier]
        carrier.load = max(carrier.load - world.types[unit.type].slots, 0)
        unit.x, unit.y, unit.variance = carrier.x, carrier.y, carrier.variance + 2
        unit.carrier, unit.pace = -1, np.inf


@step
def unload(world: World, row: int) -> None:
    """Put down the passengers. Those of a Nydus leave by whichever end is told to unload."""
    carrier, count = world.units[row], 0
    network = world.types[carrier.type].sort == on.NYDUS
    for place in range(1, world.movers[0] + 1):
        unit = world.units[world.movers[place]]
        if unit.carrier < 0 or unit.owner != carrier.owner:
            continue
        inside = world.types[world.units[unit.carrier].type].sort
        if unit.carrier == row or (network and inside == on.NYDUS):
            alight(world, unit)
            count += 1
            off_x, off_y = spiral(count, 0.6)
            unit.x, unit.y = carrier.x + off_x, carrier.y + off_y


@step
def speed_of(world: World, unit: Row, loop: int) -> float:
    kind = world.types[unit.type]
    speed = kind.speed * (kind.boost if loop >= world.boosted[unit.owner, unit.type] else 1)
    on_creep = kind.creep > 1 and loop >= world.creep[square(unit.x), square(unit.y)]
    return float(speed * (kind.creep if on_creep else 1))


@step
def advance(world: World, row: int, loop: int, settings: Settings) -> None:
    """Bring a unit up to a loop."""
    unit = world.units[row]
    if unit.carrier >= 0:
        unit.x, unit.y = world.units[unit.carrier].x, world.units[unit.carrier].y
        unit.clock = loop
    time, kind = float(loop - unit.clock), world.types[unit.type]
    unit.clock = max(loop, unit.clock)
    while time > 0:
        if unit.waiting > loop:
            return
        if unit.verb <= on.IGNORE or unit.verb == on.STOP:
            if unit.queued == 0:
                return
            number = unit.queue[0]
            unit.queued -= 1
            for place in range(unit.queued):
                unit.queue[place] = unit.queue[place + 1]
            begin(world, row, number)
            continue
        reach = world.orders[unit.order].reach if unit.order >= 0 else 0.0
        if unit.target >= 0:
            target = world.units[unit.target]
            if not target.alive:
                unit.verb = on.STOP
                continue
            unit.goal_x, unit.goal_y = target.x, target.y
            reach = world.types[target.type].radius + kind.radius
            reach += kind.range if unit.verb == on.ATTACK else 0.5
        keeps_place = unit.verb != on.BOARD
        x = unit.goal_x + unit.side_x * keeps_place - unit.x
        y = unit.goal_y + unit.side_y * keeps_place - unit.y
        distance = length(x, y)
        if unit.verb == on.JUMP:
            share = min(reach / max(distance, 0.01), 1.0)
            unit.x, unit.y, unit.verb = unit.x + x * share, unit.y + y * share, on.STOP
            unit.pace = np.inf
            continue
        speed = speed_of(world, unit, loop) * (settings.flying if kind.flying else settings.walking)
        left = max(distance - (max(reach, _PICK_UP) if unit.verb == on.BOARD else reach), 0.0)
        moved = min(left, speed * time)
        if moved > 0:
            unit.x, unit.y = unit.x + x * moved / distance, unit.y + y * moved / distance
            kept = 1 - settings.forgetting * moved / max(distance, 4.0)
            unit.memory *= kept
            unit.variance = unit.variance * kept * kept + moved * settings.noise_moving
            unit.noise = unit.noise * kept * kept + moved * settings.noise_moving
            time -= moved / speed
        if moved < left:
            return
        if unit.verb == on.BOARD and board(world, row, unit.target):
            return
        if unit.target >= 0 and (unit.queued == 0 or unit.verb == on.ATTACK):
            return
        if unit.verb == on.UNLOAD:
            unload(world, row)
        if unit.verb == on.ERRAND:
            unit.waiting = loop + world.orders[unit.order].wait
        unit.verb = on.IGNORE if unit.verb == on.GATHER else on.STOP


@step
def correct(unit: Row, x: float, y: float, variance: float) -> None:
    """A Kalman update, by an observation of this variance."""
    gain = (unit.variance + 1e-6) / (unit.variance + 1e-6 + variance)
    off_x, off_y = (x - unit.x) * gain, (y - unit.y) * gain
    unit.x, unit.y = unit.x + off_x, unit.y + off_y
    unit.fix_x, unit.fix_y = unit.fix_x + off_x, unit.fix_y + off_y
    unit.variance *= 1 - gain
