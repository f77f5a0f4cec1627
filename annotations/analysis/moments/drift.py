"""What a player's win chance did outside battles, and the gaps and lapses that explain it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from annotations.analysis.chance import Chance, Floats
from annotations.analysis.moments.kinds import KINDS, MINOR_COST, Gap, MomentKind, Setback
from annotations.replays import Player, clock

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

_LONGEST_FALL, _SOON = 34, 12
"""Samples: about four minutes, and a minute and a half."""
_SLOPE = 0.002
"""A fall must be steeper than this for each sample, or it would begin with the game."""
_LARGE_BATTLE = 0.15
"""The swing of one that a fall does not run across."""
_SMALL_ARMY, _KEPT_SHARE, _LEVEL_SHARE = 250, 0.5, 0.88


def _falls(
    curve: Floats, waiting: list[tuple[int, int]], least: float
) -> Iterator[tuple[int, int]]:
    """The deepest fall within each stretch of samples, and then the same before and after it."""
    tilted = curve + _SLOPE * np.arange(len(curve))
    ends = (np.arange(len(curve))[:, None] + np.arange(_LONGEST_FALL + 1)).clip(max=len(curve) - 1)
    while waiting:
        first, last = waiting.pop()
        within = ends[first : last + 1].clip(max=last)
        depths = tilted[first : last + 1, None] - tilted[within]
        start, length = divmod(int(depths.argmax()), _LONGEST_FALL + 1)
        if depths[start, length] > least / 3:
            yield first + start, int(within[start, length])
            waiting += [(first, first + start), (int(within[start, length]), last)]


class Drift:
    """One player's chance by factor, without what battles did to it."""

    def __init__(self, analysis: "Analysis", player: Player, chance: Chance) -> None:
        self.chance, self.own, self.state = chance, chance.of(player.number), analysis.sampled
        self.rows = [(row := analysis.game.players.index(player)), 1 - row]
        steps, fought = np.diff(self.own, prepend=0.5), analysis.swings[player.number].sum(axis=0)
        rest = 1 - np.divide(fought, steps, out=np.zeros(len(steps)), where=steps != 0)
        self.parts = {
            factor: np.cumsum(np.diff(part, prepend=0) * rest)
            for factor, part in chance.factors(player.number).items()
        }
        self.whole = np.sum(list(self.parts.values()), axis=0)
        swings = analysis.swings[player.number]
        self._at_war = swings[abs(swings.sum(axis=1)) >= _LARGE_BATTLE].any(axis=0)

    def gaps(self, least: float) -> Iterator[Setback]:
        edges = np.flatnonzero(np.diff(~self._at_war[1:], prepend=False, append=False))
        between = [(first, last) for first, last in edges.reshape(-1, 2).tolist()]
        falls = (fall for fall in _falls(self.whole, between, least) if self._swing(*fall) >= least)
        return filter(None, map(self._explained, falls))

    def _fall(self, first: int, last: int, factors: tuple[str, ...]) -> float:
        return float(sum(self.parts[name][first] - self.parts[name][last] for name in factors))

    def _swing(self, first: int, last: int) -> float:
        return float(min(curve[first] - curve[last] for curve in (self.whole, self.own)))

    def _is_investment(self, first: int, last: int, kind: MomentKind) -> bool:
        """Whether the fall was soon made good, or was the price of an attack."""
        soon = slice(last, last + _SOON)
        sent = self.state["army_sent_on_enemy_side"][self.rows[0], first : soon.stop]
        against = self.state["army_value"][self.rows[1], first : soon.stop]
        attacks = "army" not in kind.factors and (sent > 1.5 * against + _SMALL_ARMY).any()
        return bool(attacks or self.own[soon].max() >= self.own[first])

    def weighed(self, lapse: Setback) -> Setback:
        first, last = self.chance.before(lapse.start), self.chance.after(lapse.end)
        kind, lapse = KINDS[lapse.kind], replace(lapse, minor=lapse.cost < MINOR_COST)
        if not kind.factors:
            lost = np.ptp(self.state["value_lost"][self.rows[0], [first, last]])
            share = lapse.cost / (lapse.cost + lost)
            return replace(lapse, swing=float((self.own[first] - self.own[last]) * share))
        swing = min(self._swing(first, last), self._fall(first, last, kind.factors))
        return replace(lapse, swing=0 if self._is_investment(first, last, kind) else swing)

    def _behind(
        self, fall: tuple[int, int], factor: str
    ) -> tuple[str, Gap, list[list[int]]] | None:
        """The first gap that this factor explains and that grew, with both players' figures."""
        for name, kind in KINDS.items():
            if isinstance(gap := kind.find, Gap) and factor in kind.factors:
                own, other = self.state[gap.column][self.rows]
                behind, (first, last) = other - own, fall
                grown = behind[last] - behind[first]
                # It must be large, last a while, and not be mostly what was killed.
                if min(grown, behind[last], 2 * behind[last:][: _SOON // 2].min()) < gap.least:
                    continue
                # A figure that collapsed, or is nearly level, is no slow falling behind.
                if own[last] < _KEPT_SHARE * own[first] or own[last] > _LEVEL_SHARE * other[last]:
                    continue
                killed = np.subtract(*self.state[gap.lost][self.rows]) if gap.lost else own * 0
                if killed[last] - killed[first] <= grown / 2:
                    figures = [own[list(fall)].tolist(), other[list(fall)].tolist()]
                    return None if self._is_investment(*fall, kind) else (name, gap, figures)
        return None

    def _explained(self, fall: tuple[int, int]) -> Setback | None:
        """By the gaps of the two factors that fell most. It counts up to twice their part."""
        found: dict[str, tuple[Gap, list[list[int]]]] = {}
        for factor in sorted(self.parts, key=lambda name: -self._fall(*fall, (name,))):
            large = self._fall(*fall, (factor,)) >= self._swing(*fall) / 5
            if large and len(found) < 2 and (behind := self._behind(fall, factor)):
                found[behind[0]] = behind[1:]
        if not found:
            return None
        # The one in which the player has the smaller share is named first.
        found = dict(sorted(found.items(), key=lambda one: one[1][1][0][1] / one[1][1][1][1]))
        (gap, ((had, has), (their, theirs))), *others = found.values()
        before, now = f" (from {had:,} against {their:,})", f"{has:,} against {theirs:,}"
        start, end = self.chance.time[list(fall)].tolist()
        text = f"Fell behind in {gap.words}, {now} by {clock(end)}{before * bool(had or their)}"
        for other, ((_, own), (_, enemy)) in others:
            text += f", and in {other.words}, {own:,} against {enemy:,}"
        clause = f"was behind in {gap.words}, {now}"
        if gap.column == "workers":
            clause = f"was {theirs - has} workers behind"
        factors = {factor for name in found for factor in KINDS[name].factors}
        swing = min(self._swing(*fall), 2 * sum(max(self._fall(*fall, (f,)), 0) for f in factors))
        cost = (theirs - has - (their - had)) * gap.price
        return Setback(next(iter(found)), start, end, swing, cost, text, clause)
