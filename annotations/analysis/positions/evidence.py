"""What a replay says about where its units were, as the records that the simulation reads."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.positions import layout as on
from annotations.analysis.positions.layout import Records
from annotations.replays import Game, Kind, Tracker, UnitClass
from annotations.replays.names import vocabulary
from annotations.replays.names.vocabulary import Role

_TICK = 16
# Beyond these, which no real game reaches, time passes in longer ticks, or orders are left out.
_MAX_POINTS, _MAX_TICKS, _MAX_PAIRS = 3_000_000, 20_000, 2_000_000_000
_NEVER = 2**31 - 1
_SPEED_UPGRADES = {
    "Zergling": ("Metabolic Boost", 1.6),
    "Baneling": ("Centrifugal Hooks", 1.18),
    "Roach": ("Glial Reconstitution", 1.33),
    "Hydralisk": ("Muscular Augments", 1.25),
    "Ultralisk": ("Anabolic Synthesis", 1.15),
    "Overlord": ("Pneumatized Carapace", 2.9),
    "Dropperlord": ("Pneumatized Carapace", 2.6),
    "Overseer": ("Pneumatized Carapace", 1.8),
    "Zealot": ("Charge", 1.35),
    "Observer": ("Gravitic Boosters", 1.5),
    "Warp Prism": ("Gravitic Drive", 1.3),
    "Void Ray": ("Flux Vanes", 1.2),
    "Banshee": ("Hyperflight Rotors", 1.36),
}
_ROOTED_IDS = frozenset(
    "SiegeTankSieged LiberatorAG WarpPrismPhasing ObserverSiegeMode OverseerSiegeMode "  # noqa: SIM905
    "WidowMineBurrowed LurkerMPBurrowed ZerglingBurrowed BanelingBurrowed DroneBurrowed "
    "HydraliskBurrowed QueenBurrowed RavagerBurrowed UltraliskBurrowed".split()
)
_ON_CREEP = {"Drone": 1.0, "Queen": 2.67, "Spine Crawler": 2.5, "Spore Crawler": 2.5}
_SORTS = {
    Role.WORKER: on.WORKER,
    Role.ARMY: on.ARMY,
    Role.TOWN_HALL: on.HALL,
    Role.PRODUCTION: on.MAKER,
    Role.LARVA: on.EGG,
    Role.EGG: on.EGG,
}
_NAMED_SORTS = {
    "Interceptor": on.ESCORT,
    "Mineral Field": on.MINERAL,
    "Nydus Network": on.NYDUS,
    "Nydus Worm": on.NYDUS,
}
_VERBS = {
    Kind.SELECT: on.LOOK,
    Kind.RIGHT_CLICK: on.SMART,
    Kind.ATTACK: on.ATTACK,
    Kind.MOVE: on.MOVE,
    Kind.BUILD: on.ERRAND,
    Kind.RALLY: on.RALLY,
}
# By an order's name: its verb, its reach, and the only units that obey it.
_NAMED_ORDERS = {
    "Stop": (on.STOP, 0, ""),
    "Hold Position": (on.STOP, 0, ""),
    "Lift Off": (on.STOP, 0, ""),
    "Gather": (on.SMART, 0, ""),
    "Repair": (on.MOVE, 1, "SCV"),
    "Load": (on.LOAD, 0, ""),
    "Unload": (on.UNLOAD, 0, ""),
    "Unload All": (on.UNLOAD, 0, ""),
    "Blink": (on.JUMP, 8, "Stalker"),
    "Shadow Stride": (on.JUMP, 5, "Dark Templar"),
    "Tactical Jump": (on.JUMP, 400, "Battlecruiser"),
    "Spawn Larva": (on.ERRAND, 3, "Queen"),
    "Creep Tumor": (on.ERRAND, 1, "Queen"),
    "Defender Mode": (on.ERRAND, 5, "Liberator"),
    "Auto-Turret": (on.ERRAND, 2, "Raven"),
    "Stasis Ward": (on.ERRAND, 4, "Oracle"),
    "Revelation": (on.ERRAND, 9, "Oracle"),
    "Graviton Beam": (on.ERRAND, 4, "Phoenix"),
    "Psionic Storm": (on.ERRAND, 9, "High Templar"),
}
# An order's point is exact, and the tracker's is the corner of its cell.
_HALF_CELL = 0.5
# A shot flies for a while, and its victim has a size.
_SHOT_SLACK = 1.5


@dataclass(frozen=True, eq=False)
class Evidence:
    """The simulation changes `units` as it goes."""

    types: Records
    boosted: NDArray[np.int32]
    """For each player and type, the loop from which it is faster."""
    units: Records
    events: Records
    orders: Records
    selected: NDArray[np.int32]
    tick: int


def gather(game: Game, tracker: Tracker) -> Evidence:
    types = np.array([_type(key, game.build) for key in tracker.ids], on.TYPE)
    units, tick = _units(game, tracker, types)
    orders = _orders(tracker, game.build)
    events = _events(tracker, types, units)
    followed = units["until"] > units["begun"]
    crowd = _most_at_once(units["begun"][followed], units["until"][followed])
    if crowd * (len(events) + int(orders["count"].sum())) > _MAX_PAIRS:
        events = events[:0]
        units["ticks"] = 0
    return Evidence(types, _boosted(tracker), units, events, orders, tracker.selected.unit, tick)


@lru_cache(maxsize=8192)
def _type(key: str, build: int) -> tuple[float, ...]:
    name, unit_class = vocabulary.unit(key)
    facts = vocabulary.facts_of(name, build)
    lifted = unit_class == UnitClass.FLYING_BUILDING
    still = key in _ROOTED_IDS or facts.role == Role.LARVA or (facts.building and not lifted)
    zerg, flying = facts.race == "Zerg", facts.flying or (lifted and facts.race == "Terran")
    return (
        0 if still else facts.speed,
        _SPEED_UPGRADES.get(name, ("", 1))[1],
        _ON_CREEP.get(name, 1.3 if zerg and not flying else 1),
        12 * (zerg and (facts.role == Role.TOWN_HALL or name == "Creep Tumor")),
        13 if key == "SiegeTankSieged" else facts.range,
        facts.footprint / 2,
        _NAMED_SORTS.get(name, _SORTS.get(facts.role, on.OTHER)),
        flying,
        facts.slots,
        facts.cargo * (facts.role != Role.TOWN_HALL),
    )


def _boosted(tracker: Tracker) -> NDArray[np.int32]:
    loops = np.full((256, len(tracker.ids)), _NEVER, np.int32)
    wanted = [_SPEED_UPGRADES.get(vocabulary.unit(key)[0], ("",))[0] for key in tracker.ids]
    upgrades = tracker.upgrades
    for name in set(wanted) & set(tracker.strings) - {""}:
        done = upgrades.name == tracker.strings.index(name)
        faster = np.flatnonzero(np.array(wanted) == name)
        loops[upgrades.player[done, None], faster] = upgrades.loop[done, None]
    return loops


def _units(game: Game, tracker: Tracker, types: Records) -> tuple[Records, int]:
    """Each unit as it appears, with room for its track if it can ever move."""
    known, morphs = tracker.units, tracker.morphs
    units = np.zeros(len(known.tag), on.UNIT)
    teams = np.zeros(256, np.int32)
    teams[[player.number for player in game.players]] = [player.team for player in game.players]
    until = np.where(known.died < 0, game.loops, np.minimum(known.died, game.loops))
    until = np.maximum(until, known.begun)
    moves = types["speed"][known.id] > 0
    moves[morphs.unit[types["speed"][morphs.id] > 0]] = True
    moves &= (known.owner > 0) & (known.begun <= game.loops)
    lived = int((until - known.begun)[moves].sum())
    tick = max(_TICK, lived // _MAX_POINTS, game.loops // _MAX_TICKS)
    # A point at its birth, one at each tick of its life, and one at its end.
    ticks = moves * (np.maximum((until - 1) // tick - known.begun // tick, 0) + 2)
    for name, column in {
        "x": known.x, "y": known.y, "type": known.id, "name": known.type, "owner": known.owner,
        "team": teams[known.owner], "begun": known.begun, "until": until, "maker": known.creator,
        "track": np.cumsum(ticks) - ticks, "ticks": ticks, "clock": known.begun, "memory": 1,
        "order": -1, "target": -1, "group": -1, "worker_rally": -1, "carrier": -1, "seen": -1,
    }.items():  # fmt: skip
        units[name] = column
    return units, tick


def _orders(tracker: Tracker, build: int) -> Records:
    given = tracker.orders
    orders = np.zeros(len(given.loop), on.ORDER)
    numbers = {name: place for place, name in enumerate(tracker.strings)}
    named = [_NAMED_ORDERS.get(name, (-1, 0, "")) for name in tracker.ids]
    table = np.array([(verb, reach, numbers.get(who, -1)) for verb, reach, who in named])
    verb, orders["reach"], orders["caster"] = table[given.name].T
    by_kind = np.array([_VERBS.get(kind, on.IGNORE) for kind in Kind])
    verb = np.where(verb < 0, by_kind[given.kind], verb)
    verb[np.isnan(given.x) & (verb != on.STOP) & (verb != on.UNLOAD)] = on.IGNORE
    resource = (given.target_class == UnitClass.MINERAL) | (given.target_class == UnitClass.GAS)
    verb[resource & ((verb == on.SMART) | (verb == on.RALLY))] = on.GATHER
    # An SCV stays until its building is done.
    facts = [vocabulary.facts_of(name, build) for name in tracker.ids]
    waits = np.array([each.build_loops * (each.made_from == "SCV") for each in facts])
    orders["verb"], orders["wait"] = verb, waits[given.name] * (given.kind == Kind.BUILD)
    orders["x"], orders["y"] = given.x - _HALF_CELL, given.y - _HALF_CELL
    for name in ("target", "queued", "first", "count", "player"):
        orders[name] = getattr(given, name)
    return orders


def _events(tracker: Tracker, types: Records, units: Records) -> Records:
    known, morphs, samples, given = tracker.units, tracker.morphs, tracker.samples, tracker.orders
    parts = []

    def add(what: int, wanted: NDArray[np.bool_], **columns: Any) -> None:
        part = np.zeros(int(wanted.sum()), on.EVENT)
        part["what"] = what
        for name, column in columns.items():
            part[name] = column[wanted]
        parts.append(part)

    rows, moves = np.arange(len(units)), units["ticks"] > 0
    matters = (known.owner > 0) | (types["sort"][known.id] == on.MINERAL)
    dead, end = known.died >= 0, {"loop": known.died, "x": known.died_x, "y": known.died_y}
    add(on.BORN, matters, loop=known.begun, unit=rows, other=known.done)
    add(on.CHANGED, matters[morphs.unit], loop=morphs.loop, unit=morphs.unit, other=morphs.id)
    add(on.ORDERED, given.count > 0, loop=given.loop, other=np.arange(len(given.loop)))
    add(on.SEEN, moves[samples.unit], **vars(samples))
    aimed = (given.target >= 0) & moves[given.target] & ~np.isnan(given.x)
    point = {"x": given.x - _HALF_CELL, "y": given.y - _HALF_CELL}
    add(on.SEEN, aimed, loop=given.loop, unit=given.target, **point)
    add(on.SEEN, dead & moves, unit=rows, **end)
    size = types["radius"][known.id]
    killed = (known.killer_unit >= 0) & moves[known.killer_unit]
    add(on.NEAR, killed, unit=known.killer_unit, reach=size + _SHOT_SLACK, **end)
    drone, building = _drones_in_buildings(tracker)
    site = {"loop": known.begun[building], "x": known.x[building], "y": known.y[building]}
    add(on.SEEN, moves[drone], unit=drone, **site)
    add(on.SWALLOWED, moves[drone], unit=drone, other=building, **site)
    add(on.DIED, matters & dead, loop=known.died, unit=rows)
    events = np.concatenate(parts)
    return events[np.argsort(events["loop"].astype(np.int64) * 8 + events["what"], kind="stable")]


def _drones_in_buildings(tracker: Tracker) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The tracker lets a Drone live inside its building until that is done."""
    units = tracker.units
    from_drone = vocabulary.column(tracker.strings, "made_from")[units.type] == "Drone"
    buildings = np.flatnonzero(from_drone & (units.done > units.begun))
    spent = (units.unit_class == UnitClass.WORKER) & (units.killer == 0) & (units.died >= 0)
    drones = np.flatnonzero(spent)
    ends = np.column_stack([units.died, units.owner, units.died_x, units.died_y])[drones].tolist()
    by_end = {tuple(end): drone for end, drone in zip(ends, drones.tolist(), strict=True)}
    sites = np.column_stack([units.done, units.owner, units.x, units.y])[buildings].tolist()
    found = np.array([by_end.get(tuple(site), -1) for site in sites], np.intp)
    return found[found >= 0], buildings[found >= 0]


def _most_at_once(begun: NDArray[np.int32], until: NDArray[np.int32]) -> int:
    gone = np.searchsorted(np.sort(until), np.sort(begun))
    return int((np.arange(1, len(begun) + 1) - gone).max(initial=0))
