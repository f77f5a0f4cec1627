"""Which deaths are losses. Most are not: the tracker also ends larvae, summons and morphs so."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotations.replays import Game, Tracker
from annotations.replays.names.vocabulary import Role, column

Mask = NDArray[np.bool_]

_HALLUCINATE = "Hallucinate "
_HALLUCINATION_LOOPS = 960
_CAST_LOOPS = 2
# A trained unit appears beside its building. Old replays round each position by four cells.
_BESIDE_CELLS = 9
_SALVAGED = ("Bunker", "Sensor Tower")
# Older data has costlier or slower units, also when a new build of the game plays it.
_LAST_BUILD_BEFORE_LEGACY = 38749


@dataclass(frozen=True, eq=False)
class Losses:
    """What players paid for and lost before the game ended, in order of death."""

    unit: NDArray[np.intp]
    """Row of `Tracker.units`."""
    loop: NDArray[np.int32]
    player: NDArray[np.uint8]
    killer: NDArray[np.uint8]
    """The owner, for a Baneling that explodes or a building that burns down."""
    name: NDArray[np.uint16]
    """Index into `Tracker.strings`: what it was when it died, or before its cocoon."""
    killer_name: NDArray[np.uint16]
    """What the enemy unit that killed it was then, or 0. Recorded from patch 2.1."""
    role: NDArray[np.int64]
    building: Mask
    value: NDArray[np.int64]
    """Minerals plus gas."""
    x: NDArray[np.int16]
    y: NDArray[np.int16]


def data_build(game: Game) -> int:
    """The build whose costs and times this game was played with."""
    if game.starting_workers == 6:
        return min(game.build, _LAST_BUILD_BEFORE_LEGACY)
    return max(game.build, _LAST_BUILD_BEFORE_LEGACY + 1)


def named(tracker: Tracker, *names: str) -> Mask:
    """For each of the tracker's strings, whether it is one of these."""
    return np.array([name in names for name in tracker.strings])


def last_types(tracker: Tracker) -> NDArray[np.uint16]:
    """What each unit had become in the end. One in a cocoon is still what went in."""
    morphs, types = tracker.morphs, tracker.units.type.copy()
    kept = column(tracker.strings, "role")[morphs.type] != Role.EGG
    types[morphs.unit[kept]] = morphs.type[kept]
    return types


def types_at(
    tracker: Tracker, units: NDArray[np.int32], loops: NDArray[np.int32]
) -> NDArray[np.uint16]:
    """What each of these units was at its loop. One in a cocoon is still what went in."""
    morphs = tracker.morphs
    kept = np.flatnonzero(column(tracker.strings, "role")[morphs.type] != Role.EGG)
    keys = morphs.unit[kept].astype(np.int64) << 32 | morphs.loop[kept]
    order = np.argsort(keys, kind="stable")
    places = keys[order].searchsorted(units.astype(np.int64) << 32 | loops, "right")
    last = np.append(-1, kept[order])[places]
    changed = np.append(morphs.unit, -1)[last] == units
    types = np.where(changed, np.append(morphs.type, 0)[last], tracker.units.type[units])
    return types.astype(np.uint16)


def hallucinated(game: Game) -> Mask:
    """For each of the tracker's units, whether a Sentry made it up.

    The tracker names it as the real thing. It gives itself away by appearing with the order to
    hallucinate it, or far from any building that trains it.
    """
    if game.tracker is None:
        return np.zeros(0, np.bool_)
    tracker, units = game.tracker, game.tracker.units
    found = np.zeros(len(units.type), np.bool_)
    casters = set(units.owner[named(tracker, "Sentry")[units.type]].tolist())
    if not casters:
        return found
    strings = tracker.strings
    protoss = (column(strings, "race") == "Protoss") & column(strings, "is_loss")
    born = protoss[units.type] & (units.done == units.begun) & (units.begun > 0)
    born &= ~column(strings, "building")[units.type]
    trains = named(tracker, "Nexus", "Gateway", "Warp Gate", "Robotics Facility", "Stargate")
    for player in game.players:
        if player.number not in casters:
            continue
        own = units.owner == player.number
        rows, homes = np.flatnonzero(born & own), np.flatnonzero(trains[units.type] & own)
        across = np.maximum(
            abs(units.x[rows, None] - units.x[homes]), abs(units.y[rows, None] - units.y[homes])
        )
        stood = units.begun[homes] <= units.begun[rows, None]
        found[rows] = ~((across <= _BESIDE_CELLS) & stood).any(axis=1)
        raw = player.actions.raw
        for index, order in enumerate(player.actions.strings):
            if order.startswith(_HALLUCINATE):
                alike = rows[named(tracker, order.removeprefix(_HALLUCINATE))[units.type[rows]]]
                after = units.begun[alike, None] - raw.loop[raw.name == index]
                found[alike[((after >= 0) & (after <= _CAST_LOOPS)).any(axis=1)]] = True
    return found


def losses(game: Game, fake: Mask, values: NDArray[np.int64]) -> Losses | None:
    """None without tracker events.

    A unit that hatches, merges or becomes a building ends with no killer. One that is cancelled or
    salvaged is ended by its owner, who gets most of the cost back.
    """
    if game.tracker is None:
        return None
    tracker, units = game.tracker, game.tracker.units
    types = last_types(tracker)
    role = column(tracker.strings, "role")[types]
    refunded = (units.killer == units.owner) & (
        (units.done < 0) | named(tracker, *_SALVAGED)[types]
    )
    # A hallucination that nothing else gave away ends when its time is up.
    expired = (units.killer == units.owner) & (units.died - units.begun == _HALLUCINATION_LOOPS)
    expired &= (column(tracker.strings, "race") == "Protoss")[types]
    lost = (units.died >= 0) & (units.died <= game.end_loop) & (units.killer > 0) & ~refunded
    lost &= (role >= Role.WORKER) & ~fake & ~expired
    lost &= np.isin(units.owner, [player.number for player in game.players])
    rows = np.flatnonzero(lost)
    rows = rows[np.argsort(units.died[rows], kind="stable")]
    killer = units.killer_unit[rows]
    killer_name = types_at(tracker, killer, units.died[rows])
    by_enemy = (killer >= 0) & (units.killer[rows] != units.owner[rows])
    # Some spells kill through a dummy unit that no player knows.
    by_enemy &= column(tracker.strings, "role")[killer_name] > Role.NEUTRAL
    return Losses(
        unit=rows,
        loop=units.died[rows],
        player=units.owner[rows],
        killer=units.killer[rows],
        name=types[rows],
        killer_name=killer_name * by_enemy,
        role=role[rows],
        building=column(tracker.strings, "building")[types[rows]],
        value=values[types[rows]],
        x=units.died_x[rows],
        y=units.died_y[rows],
    )
