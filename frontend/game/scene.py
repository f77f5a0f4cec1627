"""A game as the map plays it back. It holds no labels. `static/game/scene.js` reads it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import positions
from annotations.analysis.game import Analysis
from annotations.analysis.losses import data_build
from annotations.replays import Game, Kind, Player, Tracker
from annotations.replays.names.vocabulary import Role, facts_of
from frontend.game import ground

Ints = NDArray[np.integer[Any]]
PARTS_OF_A_CELL = 4
COLOURS = 8
_FOR_EVER = 2**31 - 1
_SCENERY = {
    "Mineral Field": ("mineral", 2),
    "Vespene Geyser": ("geyser", 3),
    "Rocks": ("rocks", 5),
    "Collapsible Tower": ("rocks", 3),
    "Xel'Naga Tower": ("tower", 2),
}
# They would only clutter the map, or nothing tells where they go.
_UNSHOWN = ("Larva", "Egg", "Interceptor", "KD8 Charge")
_TOWN_HALLS = {"Terran": "Command Center", "Protoss": "Nexus", "Zerg": "Hatchery"}
# Where the first letters would be those of another of any race, or are not what players write.
_SHORT_NAMES = {
    "Marine": "M", "Marauder": "Mr", "Medivac": "Mv", "Hellbat": "Hb", "Battlecruiser": "BC",
    "Siege Tank": "T", "Zealot": "Z", "Stalker": "S", "Zergling": "L", "Baneling": "B",
    "Roach": "R", "Hydralisk": "H", "Overseer": "Os", "Barracks": "Rx", "Reactor": "R",
    "Spine Crawler": "Sn", "Spore Crawler": "Sr", "Spire": "Si", "Supply Depot": "D",
    "Dropperlord": "Dl", "Cybernetics Core": "Cy", "Stargate": "SG", "Spawning Pool": "Po",
    "Corruptor": "Cr", "Ravager": "Rg", "Viking": "Vk", "Viper": "Vp",
}  # fmt: skip
_AROUND_A_RESOURCE = 6
_AROUND_A_BUILDING = 2


@dataclass(frozen=True)
class UnitType:
    name: str
    role: str
    """A `Role` in lower case, a kind of scenery, or "hallucination". Empty if it is not shown."""
    building: bool = False
    flying: bool = False
    size: float = 1
    value: int = 0
    short: str = ""
    """The letters on its symbol."""

    @property
    def layer(self) -> int:
        """What is higher is drawn over what is lower."""
        if self.building:
            return int(self.value > 0)
        return 2 if self.role != "army" else 3 + self.flying


@dataclass(frozen=True)
class Forms:
    """A row for each stretch of loops that a unit spent as one type."""

    unit: Ints
    type: Ints
    player: Ints
    start: Ints
    done: Ints
    end: Ints


class Scene(TypedDict):
    rate: float
    loops: int
    extent: ground.Extent
    players: list[dict[str, Any]]
    types: list[UnitType]
    forms: Forms
    tracks: dict[str, Ints]
    """Each unit's `count` keyframes, one unit after another, as a `_path`.

    From a keyframe on, the unit is inside the unit `carrier`, unless that is -1.
    """
    deaths: dict[str, Ints]
    cameras: list[dict[str, Any]]
    fights: list[dict[str, float]]
    ground: ground.Ground


def colours(teams: Sequence[int]) -> list[int]:
    """A colour's number for each player, from their teams. Of two teams, one has the cool ones."""
    sides = list(dict.fromkeys(teams))
    if len(sides) != 2:
        return [place % COLOURS + 1 for place in range(len(teams))]
    return [
        (2 * teams[:place].count(team) + sides.index(team)) % COLOURS + 1
        for place, team in enumerate(teams)
    ]


def scene_of(analysis: Analysis) -> Scene:
    game, estimated = analysis.game, analysis.positions
    unit: Ints
    loop: Ints
    if game.tracker and estimated:
        types = _types(game, game.tracker.strings)
        forms = _forms(analysis, game.tracker, types)
        shown = np.isin(estimated.unit, forms.unit)
        unit, loop = estimated.unit[shown], estimated.loop[shown]
        places = np.column_stack((estimated.x[shown], estimated.y[shown]))
        carrier = estimated.carrier[shown]
    else:
        types, forms, places = _ordered(game)
        unit, loop, carrier = forms.unit, forms.start, np.full(len(places), -1)
    extent, known = _ground(types, forms, unit, places)
    if game.tracker is None:
        known = np.vstack([known, *map(_aims, game.players)])
        extent = ground.extent_of(known)
    tinted = zip(game.players, colours([player.team for player in game.players]), strict=True)
    return Scene(
        rate=game.loops_per_second,
        loops=game.loops,
        extent=extent,
        players=[
            {"number": p.number, "name": p.name or "Unnamed", "team": p.team, "colour": colour}
            for p, colour in tinted
        ],
        types=types,
        forms=forms,
        tracks=_path(loop, *places.T) | {"count": np.bincount(unit), "carrier": carrier},
        deaths=_deaths(analysis),
        cameras=[{"player": p.number} | _path(*positions.camera(p)) for p in game.players],
        fights=[
            {"start": f["start"], "end": f["end"], "x": f["x"], "y": f["y"], "radius": f["radius"]}
            for f in analysis.fights
        ],
        ground=ground.ground_of(known, extent),
    )


def _path(loop: NDArray[Any], x: NDArray[Any], y: NDArray[Any]) -> dict[str, Ints]:
    """Whole numbers, each as its step from the one before, which compress well."""
    columns = {"loop": loop, "x": x * float(PARTS_OF_A_CELL), "y": y * float(PARTS_OF_A_CELL)}
    return {
        name: np.diff(np.round(values), prepend=0).astype(np.int64)
        for name, values in columns.items()
    }


def _type(game: Game, name: str, build: int) -> UnitType:
    if name in _SCENERY:
        role, size = _SCENERY[name]
        return UnitType(name, role, building=True, size=size)
    facts = facts_of(name, build)
    if facts.role == Role.NEUTRAL:
        # Critters and markers, but in an arcade game also the units that it is played with.
        played = not game.standard and not name.startswith("Beacon")
        return UnitType(name, "summoned" if played else "")
    role = "" if name in _UNSHOWN else facts.role.name.lower()
    shape = facts.building, facts.flying, facts.footprint
    return UnitType(name, role, *shape, facts.value, short_name(name))


def short_name(name: str) -> str:
    """The letters on a unit's symbol, such as "Fa" for Factory and "RW" for Roach Warren."""
    first, _, second = name.partition(" ")
    return _SHORT_NAMES.get(name) or (first[0] + second[0] if second else first[:2])


def _types(game: Game, names: Sequence[str]) -> list[UnitType]:
    """One for each name, and after them, one for each name's hallucination."""
    build = data_build(game)
    real = [_type(game, name, build) for name in names]
    return real + [
        replace(one, name=f"{one.name} (hallucinated)", role="hallucination", value=0)
        for one in real
    ]


def _forms(analysis: Analysis, tracker: Tracker, types: Sequence[UnitType]) -> Forms:
    game, units, morphs = analysis.game, tracker.units, tracker.morphs
    unit = np.concatenate((np.arange(len(units.type)), morphs.unit))
    order = np.argsort(unit, kind="stable")
    unit = unit[order]
    kind = np.concatenate((units.type, morphs.type))[order].astype(np.int64)
    start = np.concatenate((units.begun, morphs.loop))[order]
    # Sieging and burrowing keep the name.
    new = (np.diff(unit, prepend=-1) != 0) | (np.diff(kind, prepend=-1) != 0)
    unit, kind, start = unit[new], kind[new], start[new]
    first, last = np.diff(unit, prepend=-1) != 0, np.diff(unit, append=-1) != 0
    died = np.where(units.died[unit] < 0, _FOR_EVER, units.died[unit])
    end = np.where(last, died, np.minimum(np.roll(start, -1), died))

    usual = np.array([facts_of(one.name).build_loops for one in types])[kind]
    never = np.maximum(start + usual, np.minimum(end, game.loops) + 1)
    done = np.where(first, np.where(units.done[unit] < 0, never, units.done[unit]), start)
    kind += analysis.hallucinated[unit] * len(tracker.strings)

    owned = np.isin(units.owner[unit], [player.number for player in game.players])
    scenery = np.array([one.name in _SCENERY for one in types])[kind]
    shown = np.array([bool(one.role) for one in types])[kind] & (owned != scenery) & (end > start)
    rows = np.flatnonzero(shown)
    rows = rows[np.argsort(np.array([one.layer for one in types])[kind[rows]], kind="stable")]
    player = units.owner[unit] * owned
    return Forms(unit[rows], kind[rows], player[rows], start[rows], done[rows], end[rows])


def _ordered(game: Game) -> tuple[list[UnitType], Forms, ground.Places]:
    """Without tracker events, all that is known is where players began and ordered buildings."""
    found: dict[tuple[float, float], tuple[str, int, int]] = {}
    sites: set[tuple[int, int]] = set()
    for player in game.players:
        actions, clean = player.actions, player.actions.clean
        if actions.start and player.race in _TOWN_HALLS:
            found[actions.start] = _TOWN_HALLS[player.race], player.number, 0
        for row in np.flatnonzero((clean.kind == Kind.BUILD) & ~np.isnan(clean.x)):
            name, place = actions.strings[clean.name[row]], (clean.x[row], clean.y[row])
            # An order on the site of an earlier one is most often the same building again.
            x, y = map(int, place)
            near = {(x + right, y + up) for right in (-1, 0, 1) for up in (-1, 0, 1)}
            if facts_of(name).building and sites.isdisjoint(near):
                sites.add((x, y))
                found.setdefault(place, (name, player.number, int(clean.loop[row])))
    names = sorted({name for name, _, _ in found.values()})
    rows = [(names.index(name), number, loop) for name, number, loop in found.values()]
    kind, number, start = np.array(rows, np.int64).reshape(-1, 3).T.copy()
    forms = Forms(np.arange(len(rows)), kind, number, start, start, np.full(len(rows), _FOR_EVER))
    types = [_type(game, name, game.build) for name in names]
    return types, forms, np.array(list(found), np.float32).reshape(-1, 2)


def _aims(player: Player) -> ground.Places:
    clean = player.actions.clean
    return ground.discs(np.column_stack((clean.x, clean.y))[~np.isnan(clean.x)], _AROUND_A_BUILDING)


def _deaths(analysis: Analysis) -> dict[str, Ints]:
    lost, none = analysis.losses, np.zeros(0, np.int64)
    if lost is None:
        return _path(none, none, none) | {"player": none, "type": none}
    return _path(lost.loop, lost.x, lost.y) | {"player": lost.player, "type": lost.name}


def _ground(
    types: Sequence[UnitType], forms: Forms, unit: Ints, places: ground.Places
) -> tuple[ground.Extent, ground.Places]:
    """What to show of the map, and places that are ground, from each keyframe's unit and place."""

    def of(holds: Callable[[UnitType], bool]) -> NDArray[np.bool_]:
        return np.array([holds(one) for one in types], np.bool_)[forms.type]

    born = places[np.searchsorted(unit, forms.unit)]
    resources = of(lambda one: one.role in ("mineral", "geyser", "town_hall"))
    building = of(lambda one: one.building)
    walks = of(lambda one: one.role in ("army", "worker") and not one.flying)
    stood = (
        ground.discs(born[resources], _AROUND_A_RESOURCE),
        ground.discs(born[building], _AROUND_A_BUILDING),
        places[np.isin(unit, forms.unit[walks])],
    )
    minerals = born[of(lambda one: one.role == "mineral") & (forms.start == 0)]
    return ground.extent_of(born[building]), ground.mirrored(np.vstack(stood), minerals)
