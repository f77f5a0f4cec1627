"""What happened in a game, as a coach reads it: fights, build order, pace and attention.

Times are seconds on the game's own clock.
"""

from bisect import bisect, insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np

from annotations.replays import LANDED, ActionList, Game, Kind, Player, Tracker, UnitClass
from annotations.segments import Segment
from models_ml.league.features import last_loop
from models_ml.league.measuring import MINUTE, SECOND, WORKERS, named
from models_ml.league.paper_features import chain_deaths, fallen

# Wider than the paper's combat, which has no workers and breaks at each pause of three seconds.
FIGHT_GAP_SECONDS = 8
FIGHT_MIN_LOSSES = 5
BUILD_ORDER_MINUTES = 8
_SAME_ROUND_SECONDS = 10
# From an order to its result, with time in the queue.
_LONGEST_WAIT = round(3 * MINUTE)
_LONGEST_MORPH = round(1.3 * MINUTE)
# A larva has no queue, so its unit hatches within these real seconds on every patch.
_HATCHES_WITHIN = {"Overlord": 21, "Zergling": 21, "Roach": 23, "Hydralisk": 27, "Mutalisk": 27}
_HATCHES_WITHIN |= {"Corruptor": 32, "Swarm Host": 32, "Viper": 32, "Infestor": 39, "Ultralisk": 53}
_WARPED = ("Zealot", "Stalker", "Sentry", "Adept", "High Templar", "Dark Templar")
_MAX_STEPS = 60
_NOT_BUILT = ("Creep Tumor", "Auto", "Point Defense", "KD8", "Oracle", "Stasis", "Interceptor")


def step_seconds(game: Game) -> int:
    """The length of a step of the curves: half a minute, or more for a long game."""
    return 30 * max(1, ceil(game.seconds() / 30 / _MAX_STEPS))


def _edges(game: Game, actions: ActionList) -> np.ndarray:
    """Up to the player's last action. A last stub of time joins the step before it."""
    end, step = game.seconds(last_loop(actions)), step_seconds(game)
    return np.append(np.arange(max(1, round(end / step))) * step, max(end, 1))


def fights(game: Game) -> list[dict[str, Any]]:
    """Runs of deaths, with what each player lost and how many units they ordered meanwhile."""
    if game.tracker is None:
        return []
    units = game.tracker.units
    rows = fallen(game, (UnitClass.ARMY, UnitClass.WORKER))
    deaths = units.died[rows]
    found = []
    for start, end in chain_deaths(deaths, game.loops_per_second, FIGHT_GAP_SECONDS, 0).tolist():
        lost = rows[slice(*np.searchsorted(deaths, [start, end + 1]))]
        if len(lost) < FIGHT_MIN_LOSSES:
            continue
        worker = units.unit_class[lost] == UnitClass.WORKER
        sides = []
        for player in game.players:
            own, raw = units.owner[lost] == player.number, player.actions.raw
            during = slice(*np.searchsorted(raw.loop, [start, end + 1]))
            sides.append(
                {
                    "player": player.number,
                    "army_lost": int((own & ~worker).sum()),
                    "workers_lost": int((own & worker).sum()),
                    "training_orders": int((raw.kind[during] == Kind.TRAIN).sum()),
                }
            )
        times = (round(game.seconds(loop), 1) for loop in (start, end))
        found.append({"start": next(times), "end": next(times), "players": sides})
    return found


def pace(game: Game, actions: ActionList) -> dict[str, Any]:
    """Actions a minute. Raw leaves out the camera; effective is what the noise rules keep."""
    edges = _edges(game, actions)
    found: dict[str, Any] = {"edges": edges.round(1).tolist()}
    acted = actions.seconds(raw=True)[actions.raw.kind != Kind.CAMERA]
    for name, times in {"raw": acted, "effective": actions.seconds()}.items():
        found[name] = round(len(times) * 60 / edges[-1])
        counts = np.histogram(times, edges)[0]
        found[f"{name}_by_step"] = (counts * 60 / np.diff(edges)).round().astype(int).tolist()
    return found


def attention(game: Game, actions: ActionList, segments: Sequence[Segment]) -> dict[str, Any]:
    """A segment holds the player's attention from its first action until the next segment's."""
    edges = _edges(game, actions)
    times = np.append(actions.seconds(), edges[-1])
    by_label: dict[str, list[tuple[int, int]]] = {}
    for segment in segments:
        by_label.setdefault(segment.label, []).append((segment.start, segment.end))
    labels = []
    for label, bounds in by_label.items():
        spans = times[np.array(bounds)]
        # The time spent on this label so far, at each start and end.
        spent = np.cumsum(np.column_stack([np.zeros(len(spans)), spans[:, 1] - spans[:, 0]]))
        in_step = np.diff(np.interp(edges, spans.ravel(), spent))
        labels.append(
            {
                "label": label,
                "share": round(float(spent[-1] / edges[-1]), 4),
                "share_by_step": (in_step / np.diff(edges)).round(3).tolist(),
                "segments": spans.round(2).tolist(),
            }
        )
    return {"edges": edges.round(1).tolist(), "labels": labels}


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
    if tracker:
        warped = named(strings, _WARPED)[clean.name] & (clean.x > 0)
        rows &= ~(warped | named(strings, ["Archon"])[clean.name])
    orders = zip(
        *(c[rows].tolist() for c in (clean.loop, clean.kind, clean.name, clean.count)), strict=True
    )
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
