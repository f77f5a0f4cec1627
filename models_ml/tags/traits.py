"""What a tag model may know of a player's whole game.

Stored models read these by name. Add more freely, but change none under its name.
"""

import numpy as np

from annotations.analysis.losses import hallucinated
from annotations.replays import Game, Tracker
from annotations.replays.names.vocabulary import Role, column, names_with
from models_ml.classifiers import Inputs
from models_ml.episodes.events import LOOPS, Events, events_of
from models_ml.episodes.series import Numbers
from models_ml.episodes.signals import Groups

RACES = ("Terran", "Protoss", "Zerg")
LATE = 600
"""Seconds. Anything later, or never, counts as this."""
PROXY_CELLS = 55
BUILDINGS = (Role.TOWN_HALL, Role.GAS, Role.PRODUCTION, Role.TECH, Role.DEFENCE, Role.ADD_ON)


def describe(game: Game) -> Inputs:
    """For a game that `is_duel`, with a column for each player."""
    sides = events_of(game)
    assert game.tracker is not None
    first, second = (
        _opening(game, game.tracker, own, enemy) | _plan(game.tracker, own, enemy)
        for own, enemy in (sides, sides[::-1])
    )
    return Inputs.of({name: (first[name], second[name]) for name in first})


def _first(times: Numbers, nth: int = 0) -> float:
    return min(float(times[nth]), LATE) if len(times) > nth else LATE


def _opening(game: Game, tracker: Tracker, own: Events, enemy: Events) -> dict[str, float]:
    """When each thing was begun, and how it stands to the first two expansions."""
    units, morphs = tracker.units, tracker.morphs
    mine = (units.owner == own.player.number) & ~hallucinated(game)
    made, turned = mine & (units.begun > 0), mine[morphs.unit]
    turned &= morphs.type != units.type[morphs.unit]
    loops = np.concatenate([units.begun[made], morphs.loop[turned]])
    order = loops.argsort(kind="stable")
    time = loops[order] / LOOPS
    types = np.concatenate([units.type[made], morphs.type[turned]])[order]
    role = column(tracker.strings, "role")[types]
    halls = own.bases.begun[own.bases.begun > 0] / LOOPS
    natural, third = _first(halls), _first(halls, 1)
    built = time[np.isin(role, BUILDINGS)]
    found: dict[str, float] = {race: own.player.race == race for race in RACES}
    found |= {f"against {race}": enemy.player.race == race for race in RACES}
    found |= {"natural": natural, "third": third}
    times = {tracker.strings[t]: time[types == t] for t in set(types.tolist())}
    kinds = {sort.name.lower(): time[role == sort] for sort in BUILDINGS}
    for name in (*names_with(Role.ARMY, *BUILDINGS), *kinds):
        at = times.get(name, kinds.get(name, time[:0]))
        first, second = _first(at), _first(at, 1)
        found |= {f"first {name}": first, f"second {name}": second}
        found[f"{name} by 5:00"] = np.searchsorted(at, 300)
        found[f"{name} before the natural"] = np.searchsorted(at, natural)
        found[f"buildings before {name}"] = np.searchsorted(built, first) if first < LATE else 99
    return found


def _attack(own: Events, enemy: Events) -> int | None:
    """The step at which the army first sets out on an attack that leads to losses."""
    orders, lost, kills = own.orders, own.deaths, enemy.deaths
    value = own.clock.count(lost.step[lost.forward], lost.value[lost.forward])
    killed = own.clock.count(kills.step[kills.home], kills.value[kills.home])
    sums = np.cumsum(value + killed)
    sent = Groups.of(own).main & orders.forward & (orders.raider_value < orders.value)
    at = orders.step[sent]
    bloody = sums.take(at + 60, mode="clip") - sums.take(at, mode="clip") >= 300
    at = at[bloody | (at + 45 > len(sums))]
    return min(int(at[0]), len(sums) - 1) if len(at) else None


def _plan(tracker: Tracker, own: Events, enemy: Events) -> dict[str, float]:
    """The guide's sentences about plans, as numbers that mostly lie between 0 and 1."""
    units, end = tracker.units, len(own.clock.steps)
    role, time = column(tracker.strings, "role")[units.type], units.begun / LOOPS
    mine = (units.owner == own.player.number) & (units.begun > 0)
    halls = own.bases.begun[own.bases.begun > 0] / LOOPS
    far = np.abs(units.x + 1j * units.y - own.bases.start) > PROXY_CELLS
    proxy = _first(time[mine & far & np.isin(role, BUILDINGS[2:5])])
    pool = _first(time[mine & (np.array(tracker.strings)[units.type] == "Spawning Pool")])
    workers = time[mine & (role == Role.WORKER)]
    attack, attacked = _attack(own, enemy), _attack(enemy, own)
    at = end - 1 if attack is None else attack

    def rate(start: float, stop: float) -> float:
        """Workers made, as a share of what two town halls can."""
        start, stop = max(start, 0), min(stop, end)
        made = np.count_nonzero((workers >= start) & (workers < stop))
        return min(made * 6 / max(stop - start, 1), 1)

    def falls(value: float, full: float, none: float) -> float:
        return float(np.interp(value, (full, none), (1, 0)))

    attacks = attack is not None
    strikes_first = attacks and (attacked is None or at < attacked)
    stall = falls(rate(at - 45, at + 60), 0.05, 0.45)
    few_bases = falls(np.count_nonzero(halls < at - 30), 1, 2)
    pulled = own.orders.forward & (own.orders.workers > 5) & (own.orders.step < 120)
    return {
        "plan: early proxy": max(falls(proxy, 110, 170), float(pulled.any())),
        "plan: proxy": falls(proxy, 200, 300),
        "plan: early pool": falls(pool, 24, 40),
        "plan: attacks": attacks,
        "plan: strikes first": strikes_first,
        "plan: early attack": attacks * falls(at, 120, 480),
        "plan: stall": attacks * stall,
        "plan: stall and strike": strikes_first * stall * few_bases,
        "plan: no workers before": attacks * falls(rate(at - 90, at), 0.05, 0.6),
        "plan: no workers after": attacks * falls(rate(at, at + 150), 0.05, 0.5),
        "plan: few bases": attacks * few_bases,
        "plan: one base": falls(np.count_nonzero(halls < at), 0, 1),
        "plan: no later base": attacks * (not np.any((halls > at - 60) & (halls < at + 120))),
        "plan: few workers": falls(own.workers[: at + 60].max(), 20, 55),
        "plan: fewer workers": falls(own.workers[at] - enemy.workers[at], -15, 10),
        "plan: more army": falls((enemy.army[at] + 200) / (own.army[at] + 200), 0.4, 1.4),
    }
