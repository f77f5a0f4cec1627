"""What the regression of a tag model knows of a player's game: the guide to plans, in numbers.

Stored models read these by name. Add more freely, but change none under its name.
"""

from collections.abc import Mapping

import numpy as np

from annotations.analysis.game import Analysis
from annotations.replays import RACES, Tracker
from annotations.replays.names.vocabulary import Role, column, names_with
from annotations.segments import Segmentation
from models_ml.classifiers import Inputs
from models_ml.episodes.events import LOOPS, Events, events_of
from models_ml.episodes.model import starter
from models_ml.episodes.series import Numbers

LATE = 600
"""Seconds. Anything later, or never, counts as this."""
PROXY_CELLS = 55
SHORTEST_PUSH = 20
BUILDINGS = (Role.TOWN_HALL, Role.GAS, Role.PRODUCTION, Role.TECH, Role.DEFENCE, Role.ADD_ON)
WORDS = {
    "plan: pause": "a long pause in workers",
    "plan: late natural": "a late natural",
    "plan: early proxy": "a very early proxy or worker rush",
    "plan: proxy": "a proxy",
    "plan: early pool": "a very early pool",
    "plan: attacks": "a push",
    "plan: strikes first": "pushing first",
    "plan: early attack": "an early push",
    "plan: stall": "no workers around the push",
    "plan: stall and strike": "cutting workers to push first",
    "plan: no workers before": "no workers before the push",
    "plan: no workers after": "no workers after the push",
    "plan: few bases": "a push from few bases",
    "plan: one base": "staying on one base",
    "plan: no later base": "no new base behind the push",
    "plan: few workers": "few workers",
    "plan: fewer workers": "fewer workers than the enemy",
    "plan: more army": "more army than the enemy",
}


def plans(analysis: Analysis) -> Inputs:
    """For a game that `is_duel`, with a column for each player."""
    game, sides = analysis.game, analysis.part(events_of)
    assert game.tracker is not None
    episodes = starter().predict(analysis)
    attacks = {p.number: _attack(episodes[p.number]) if episodes else None for p in game.players}
    return _both([_plan(game.tracker, *pair, attacks) for pair in (sides, sides[::-1])])


def builds(analysis: Analysis) -> Inputs:
    """The same for what only the models of release 0.2.0 read."""
    tracker, sides = analysis.game.tracker, analysis.part(events_of)
    assert tracker is not None
    return _both([_opening(analysis, tracker, *pair) for pair in (sides, sides[::-1])])


def _both(sides: list[dict[str, float]]) -> Inputs:
    return Inputs.of({name: [side[name] for side in sides] for name in sides[0]})


def _first(times: Numbers) -> float:
    return float(times.min(initial=LATE))


def _opening(analysis: Analysis, tracker: Tracker, own: Events, enemy: Events) -> dict[str, float]:
    """When each thing was begun, and its place in the build order."""
    units, morphs = tracker.units, tracker.morphs
    mine = (units.owner == own.player.number) & ~analysis.hallucinated
    made = np.flatnonzero(mine & (units.begun > 0))
    # A building that lifts off and lands is not made again.
    turned = np.unique(morphs.unit.astype(np.int64) << 16 | morphs.type, return_index=True)[1]
    turned = turned[mine[morphs.unit[turned]]]
    turned = turned[morphs.type[turned] != units.type[morphs.unit[turned]]]
    time = np.concatenate([units.begun[made], morphs.loop[turned]]) / LOOPS
    types = np.concatenate([units.type[made], morphs.type[turned]])
    role = column(tracker.strings, "role")[types]
    role[len(made) :] = Role.NEUTRAL

    times = {tracker.strings[t]: time[types == t] for t in set(types.tolist())}
    times |= {sort.name.lower(): time[role == sort] for sort in BUILDINGS}
    names = (*names_with(Role.ARMY, *BUILDINGS), *(sort.name.lower() for sort in BUILDINGS))
    firsts = np.full((len(names), 4), float(LATE))
    for row, name in zip(firsts, names, strict=True):
        if name in times:
            at = np.sort(times[name])[: len(row)]
            row[: len(at)] = np.minimum(at, LATE)
    first, natural = firsts[:, 0], firsts[names.index("town_hall"), 0]

    def rank(*roles: Role) -> Numbers:
        earlier = np.searchsorted(np.sort(time[np.isin(role, roles)]), first)
        return np.where(first < LATE, earlier, LATE)

    facts = {
        "first": first,
        "second": firsts[:, 1],
        "by 5:00": (firsts < 300).sum(axis=1),
        "before the natural": (firsts < natural).sum(axis=1),
        "buildings before": rank(*BUILDINGS),
        "main buildings before": rank(Role.TOWN_HALL, Role.PRODUCTION, Role.TECH),
    }
    found: dict[str, float] = {race: own.player.race == race for race in RACES}
    found |= {f"against {race}": enemy.player.race == race for race in RACES}
    for fact, values in facts.items():
        found |= {f"{fact}: {name}": v for name, v in zip(names, values.tolist(), strict=True)}
    return found


def _attack(episodes: Segmentation) -> int | None:
    """The step at which the first push of some length begins."""
    starts, ends, _ = (episodes.spans[episodes.codes({"PUSH": 0}) == 0] / LOOPS).T
    long = starts[ends - starts >= SHORTEST_PUSH]
    return int(long[0]) if len(long) else None


def _plan(
    tracker: Tracker, own: Events, enemy: Events, attacks: Mapping[int, int | None]
) -> dict[str, float]:
    """The guide's sentences about plans, as numbers that mostly lie between 0 and 1."""
    units, end = tracker.units, len(own.clock.steps)
    role, time = column(tracker.strings, "role")[units.type], units.begun / LOOPS
    mine = (units.owner == own.player.number) & (units.begun > 0)
    halls = own.bases.begun[own.bases.begun > 0] / LOOPS
    far = np.abs(units.x + 1j * units.y - own.bases.start) > PROXY_CELLS
    proxy = _first(time[mine & far & np.isin(role, BUILDINGS[2:5])])
    pool = _first(time[mine & (np.array(tracker.strings)[units.type] == "Spawning Pool")])
    workers = time[mine & (role == Role.WORKER)]
    attack, attacked = attacks[own.player.number], attacks[enemy.player.number]
    at = end - 1 if attack is None else attack

    def rate(start: float, stop: float) -> float:
        """Workers made, as a share of what two town halls can."""
        start, stop = max(start, 0), min(stop, end)
        made = np.count_nonzero((workers >= start) & (workers < stop))
        return min(made * 6 / max(stop - start, 1), 1)

    def falls(value: float, full: float, none: float) -> float:
        return float(np.interp(value, (full, none), (1, 0)))

    pushes = attack is not None
    strikes_first = pushes and (attacked is None or at < attacked)
    stall = falls(rate(at - 45, at + 60), 0.05, 0.45)
    few_bases = falls((halls < at - 30).sum(), 1, 2)
    pulled = own.orders.forward & (own.orders.workers > 5) & (own.orders.step < 120)
    # The longest time without a new worker, on two bases at most, before any attack came.
    peace = min(attacked or end, end, at + 90, _first(halls[1:]))
    pause = np.diff(workers[workers < peace], prepend=0, append=peace).max()
    return {
        "plan: pause": 1 - falls(pause, 30, 130),
        "plan: late natural": 1 - falls(min(_first(halls), end), 150, 400),
        "plan: early proxy": max(falls(proxy, 110, 170), float(pulled.any())),
        "plan: proxy": falls(proxy, 200, 300),
        "plan: early pool": falls(pool, 24, 40),
        "plan: attacks": pushes,
        "plan: strikes first": strikes_first,
        "plan: early attack": pushes * falls(at, 120, 480),
        "plan: stall": pushes * stall,
        "plan: stall and strike": strikes_first * stall * few_bases,
        "plan: no workers before": pushes * falls(rate(at - 90, at), 0.05, 0.6),
        "plan: no workers after": pushes * falls(rate(at, at + 150), 0.05, 0.5),
        "plan: few bases": pushes * few_bases,
        "plan: one base": not (halls < at).any(),
        "plan: no later base": pushes * (not np.any((halls > at - 60) & (halls < at + 120))),
        "plan: few workers": falls(own.workers[: at + 60].max(), 20, 55),
        "plan: fewer workers": falls(own.workers[at] - enemy.workers[at], -15, 10),
        "plan: more army": falls((enemy.army[at] + 200) / (own.army[at] + 200), 0.4, 1.4),
    }
