"""A player's build order. Times are seconds on the game's own clock."""

from bisect import bisect, insort
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np

from annotations.replays import LANDED, Game, Kind, Player, Tracker, UnitClass
from models_ml.league.measuring import MINUTE, SECOND, WORKERS, named

BUILD_ORDER_MINUTES = 8
_SAME_ROUND_SECONDS = 10
# From an order to its result, with time in the queue.
_LONGEST_WAIT = round(3 * MINUTE)
_LONGEST_MORPH = round(1.3 * MINUTE)
# A larva has no queue, so its unit hatches within these real seconds on every patch.
_HATCHES_WITHIN = {"Overlord": 21, "Zergling": 21, "Roach": 23, "Hydralisk": 27, "Mutalisk": 27}
_HATCHES_WITHIN |= {"Corruptor": 32, "Swarm Host": 32, "Viper": 32, "Infestor": 39, "Ultralisk": 53}
_WARPED = ("Zealot", "Stalker", "Sentry", "Adept", "High Templar", "Dark Templar")
_NOT_BUILT = ("Creep Tumor", "Auto", "Point Defense", "KD8", "Oracle", "Stasis", "Interceptor")


def build_order(game: Game, player: Player) -> list[dict[str, Any]]:
    """The opening, without workers. Buildings are those really begun, where the tracker tells."""
    steps: list[dict[str, Any]] = []
    latest: dict[tuple[str, bool], dict[str, Any]] = {}
    for loop, kind, name, cancelled in sorted(_begun(game, player)):
        if not name or name in WORKERS or name.startswith(_NOT_BUILT):
            continue
        time, before = round(game.seconds(loop), 1), latest.get((name, cancelled))
        if before and time - before["time"] <= _SAME_ROUND_SECONDS:
            before["count"] += 1
            continue
        step = {"time": time, "supply": _supply(game, player, loop), "name": name, "count": 1}
        step |= {"kind": Kind(kind).name.lower(), "cancelled": cancelled}
        latest[name, cancelled] = step
        steps.append(step)
    return steps


def _begun(game: Game, player: Player) -> Iterator[tuple[int, int, str, bool]]:
    """(loop, kind, name, cancelled) of each thing that the player started in the opening.

    Players repeat and cancel orders, so an order counts only if the tracker saw its result.
    Buildings, warp-ins and Archons need no order, because the tracker has their very start.
    """
    clean, strings, tracker = player.actions.clean, player.actions.strings, game.tracker
    horizon = BUILD_ORDER_MINUTES * MINUTE
    kinds = [Kind.TRAIN, Kind.UPGRADE, Kind.RESEARCH, *([] if tracker else [Kind.BUILD])]
    rows = np.isin(clean.kind, kinds) & (clean.loop <= horizon)
    made = clean.count
    if tracker:
        warped = named(strings, _WARPED)[clean.name] & (clean.x > 0)
        rows &= ~(warped | named(strings, ["Archon"])[clean.name])
    else:
        # A count is of key presses, and a held key gives more of them than there are larvae.
        larvae = clean.selection_class == UnitClass.LARVA
        made = np.where(larvae, np.minimum(made, clean.selection_size), made)
    columns = (clean.loop, clean.kind, clean.name, made)
    orders = zip(*(column[rows].tolist() for column in columns), strict=True)
    results = _results(tracker, player.number) if tracker else None
    counted: Counter[str] = Counter()
    for loop, kind, index, count in orders:
        name, due = strings[index], loop + _LONGEST_WAIT
        if kind == Kind.RESEARCH or "Level" in name:
            count = 1 - counted[name]
        elif kind == Kind.UPGRADE:
            due = loop + _LONGEST_MORPH
        elif name in _HATCHES_WITHIN:
            due = loop + round(_HATCHES_WITHIN[name] * SECOND)
            count *= 2 if name == "Zergling" else 1
        if results is not None and due < game.loops:
            count = min(count, bisect(results[name], due) - counted[name])
        counted[name] += max(count, 0)
        yield from [(loop, kind, name, False)] * count
    if tracker:
        yield from _placed(tracker, player.number)


def _placed(tracker: Tracker, player: int) -> Iterator[tuple[int, int, str, bool]]:
    units = tracker.units
    building = np.isin(units.unit_class, LANDED)
    warped = named(tracker.strings, [*_WARPED, "Archon"])[units.type] & (units.done != units.begun)
    early = (units.begun > 0) & (units.begun <= BUILD_ORDER_MINUTES * MINUTE)
    given_up = (units.done < 0) & (units.died >= 0) & np.isin(units.killer, (0, player))
    for row in np.flatnonzero((units.owner == player) & early & (building | warped)):
        kind = Kind.BUILD if building[row] else Kind.TRAIN
        yield int(units.begun[row]), kind, tracker.strings[units.type[row]], bool(given_up[row])


def _results(tracker: Tracker, player: int) -> dict[str, list[int]]:
    """By name, the loops at which the player got a unit, a morph or an upgrade."""
    units, morphs, upgrades = tracker.units, tracker.morphs, tracker.upgrades
    results: dict[str, list[int]] = defaultdict(list)
    born = (units.begun > 0) & (units.done == units.begun)
    for owner, loops, names in (
        (units.owner * born, units.begun, units.type),
        (units.owner[morphs.unit], morphs.loop, morphs.type),
        (upgrades.player, upgrades.loop, upgrades.name),
    ):
        own = (owner == player) & (loops <= BUILD_ORDER_MINUTES * MINUTE + _LONGEST_WAIT)
        for loop, name in zip(loops[own].tolist(), names[own].tolist(), strict=True):
            insort(results[tracker.strings[name]], loop)
    return results


def _supply(game: Game, player: Player, loop: int) -> int | None:
    """At the tracker's last sample before this moment."""
    if game.tracker is None:
        return None
    stats = game.tracker.stats
    earlier = stats.supply_used[(stats.player == player.number) & (stats.loop <= max(loop, 1))]
    return ceil(earlier[-1]) if len(earlier) else None
