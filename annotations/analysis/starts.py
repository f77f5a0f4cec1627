"""When things were begun, of which the tracker sees only the end.

The table's build times are a first guess: a patch may change one before the table does, and without
a new build number. The player's orders have the last word.
"""

from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.losses import data_build, named
from annotations.replays import Game, Player, Tracker
from annotations.replays.kinds import MAKING
from annotations.replays.names.vocabulary import column

Ints = NDArray[Any]
# Chrono Boost adds half again for 20 s. From 3.0 until 4.0 it was a slight, lasting boost.
_BOOST, _BOOST_SECONDS, _LASTING_BOOST_BUILDS = 0.5, 20, range(38750, 59587)
_BOOSTED_CELLS = 4.5
# From 5.0.16, Warp Gate research shortens training in a Gateway. A hotfix made it shorter still.
_QUICK_GATEWAYS_BUILD, _HALVED_SINCE = 97364, datetime(2026, 7, 16, tzinfo=UTC)
_SLACK = 3
# A build time is in doubt if, of the first units, less than this share began with an order.
_TELLING_UNITS, _USUALLY_AT_ONCE = 16, 0.3
_NEVER = 2**31 - 1


def trained(
    game: Game, tracker: Tracker, player: Player, unit: Ints, name: Ints, done: Ints
) -> Ints:
    """The loops at which a player's units were begun, or began to turn into `name`."""
    build, units, upgrades = data_build(game), tracker.units, tracker.upgrades
    takes = column(tracker.strings, "build_loops", build)[name].astype(float)
    quick = np.zeros(len(unit), np.bool_)
    if build >= _QUICK_GATEWAYS_BUILD:
        research = (upgrades.player == player.number) & named(tracker, "Warp Gate")[upgrades.name]
        since = done - upgrades.loop[research].min(initial=_NEVER)
        quick = (column(tracker.strings, "made_from") == "Gateway")[name] & (since > 0)
        share = 0.5 if (game.played_at or _HALVED_SINCE) >= _HALVED_SINCE else 0.6
        takes -= quick * np.minimum(takes, since / share) * (1 - share)
    boosts = _Boosts(game, player, units.x[unit], units.y[unit])
    begun = boosts.start(done, takes)

    orders, maker = _orders(player), units.creator[unit]
    for key in np.unique(name * 2 + quick).tolist():
        rows = np.flatnonzero(name * 2 + quick == key)
        given = orders.get(tracker.strings[key // 2])
        if given is None:
            continue
        early = rows[np.argsort(done[rows], kind="stable")[:_TELLING_UNITS]]
        if len(early) > 1 and _share_near(given, begun[early]) < _USUALLY_AT_ONCE:
            # Each was begun by an order, or when the one before it left the same building.
            queues = [done[(maker == maker[row]) & (maker >= 0)] for row in early]
            work = [
                boosts.work(row, np.append(given, queue), done[row])
                for row, queue in zip(early, queues, strict=True)
            ]
            if shown := _commonest(work, float(takes[rows].min())):
                takes[rows] = shown
                begun = np.where(name * 2 + quick == key, boosts.start(done, takes), begun)
        first = rows[begun[rows].argmin()]
        if begun[first] < given[0] <= done[first] - takes[first] / 3:
            begun[first] = given[0]
    return begun


def researched(tracker: Tracker, player: Player, name: str, done: int, takes: int) -> int:
    """Research began with its order, unless it may have waited for something else to finish."""
    raw, strings = player.actions.raw, player.actions.strings
    rows = np.flatnonzero(raw.name == (strings.index(name) if name in strings else -1))
    given = raw.loop[rows[np.isin(raw.kind[rows], MAKING)]]
    order = int(given[given <= done - takes / 2].max(initial=-1))
    if order < max(done - 1.5 * takes, 0):
        return done - takes
    units, upgrades = tracker.units, tracker.upgrades
    queens = (units.owner == player.number) & named(tracker, "Queen")[units.type]
    ends = np.append(upgrades.loop[upgrades.player == player.number], units.done[queens])
    waited = ((ends > order) & (ends <= done - takes / 2)).any()
    return max(order, done - takes) if waited else order


def _orders(player: Player) -> dict[str, Ints]:
    """The rising loops of a player's orders to make each thing."""
    raw = player.actions.raw
    making = np.isin(raw.kind, MAKING)
    loop, name = raw.loop[making], raw.name[making]
    return {player.actions.strings[key]: loop[name == key] for key in np.unique(name).tolist()}


def _share_near(rising: Ints, loops: Ints) -> float:
    before, after = (
        rising.searchsorted(loops - _SLACK),
        rising.searchsorted(loops + _SLACK, "right"),
    )
    return float((before < after).mean())


def _commonest(candidates: list[Ints], usual: float) -> float | None:
    """The one build time that fits the most units, if that is over half of them."""
    candidates = [np.unique(own[(own > usual / 2.5) & (own < usual * 1.6)]) for own in candidates]
    times = np.append(usual, np.unique(np.concatenate(candidates)))
    fits = np.sum([(abs(times[:, None] - own) <= 1).any(axis=1) for own in candidates], axis=0)
    best = int(np.argmax(fits))
    rivals = (fits == fits[best]) & (abs(times - times[best]) > _SLACK)
    return float(times[best]) if 2 * fits[best] > len(candidates) and not rivals.any() else None


class _Boosts:
    """A player's Chrono Boosts, and for each unit those that were cast where it appeared."""

    def __init__(self, game: Game, player: Player, x: Ints, y: Ints) -> None:
        raw, strings = player.actions.raw, player.actions.strings
        boosted = "Chrono Boost" in strings and data_build(game) not in _LASTING_BOOST_BUILDS
        casts = np.flatnonzero(raw.name == (strings.index("Chrono Boost") if boosted else -1))
        self.cast, cast_x, cast_y = raw.loop[casts], raw.x[casts], raw.y[casts]
        # A second cast on one building replaces what is left of the first.
        again = np.triu((cast_x[:, None] == cast_x) & (cast_y[:, None] == cast_y), 1)
        full = self.cast + round(_BOOST_SECONDS * game.loops_per_second)
        self.end = np.minimum(full, np.where(again, self.cast, _NEVER).min(axis=1, initial=_NEVER))
        self.near = np.maximum(abs(x[:, None] - cast_x), abs(y[:, None] - cast_y)) <= _BOOSTED_CELLS

    def work(self, rows: Any, begun: Ints, done: Any) -> Ints:
        """The loops that these units would have taken without a boost."""
        last = np.minimum(np.asarray(done)[..., None], self.end)
        during = (last - np.maximum(begun[:, None], self.cast)).clip(0) * self.near[rows]
        return np.asarray(done - begun + _BOOST * np.minimum(during.sum(axis=1), done - begun))

    def start(self, done: Ints, takes: Ints) -> Ints:
        """When each unit was begun, if it needed this much work."""
        begun = done - takes
        for _ in range(4 if len(self.cast) else 0):
            begun = begun + (self.work(slice(None), begun, done) - takes) / (1 + _BOOST / 2)
        return np.asarray(begun.round(), np.int64)
