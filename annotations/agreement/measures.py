"""Agreement coefficients, from counts that were added up first, and their 95% intervals.

The last axis runs over labels; any before it over lists or resamples. For two people's labels of
the same `units`, `agreed[j]` counts those to which both gave label j, and `used[j]` is the mean of
how often each gave it. Kappa is written as a sum over labels, each present or absent. With one
label a unit that is the usual formula, and it also holds where labels overlap. An undefined value
is NaN here, and never leaves the package as one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import hypot, isnan

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RESAMPLES = 1000
FEWEST_GAMES = 3
# More games than this are drawn in as many groups, so that time stops growing with them.
MOST_GROUPS = 250

# Table II(b) of Gong et al. (2012): the highest kappa of each band, to two decimals.
BANDS = (
    (-0.01, "Poor agreement"),
    (0.20, "Slight agreement"),
    (0.40, "Fair agreement"),
    (0.60, "Moderate agreement"),
    (0.80, "Substantial agreement"),
    (1.00, "Almost perfect agreement"),
)


def ratio(above: Floats, below: Floats) -> Floats:
    """`above / below`, undefined where `below` is nothing but rounding error."""
    result = np.full(np.broadcast(above, below).shape, np.nan)
    np.divide(above, below, out=result, where=below > 1e-12)
    return result


def observed(agreed: Floats, used: Floats) -> Floats:
    """The share of one person's labels that the other gave too, which is also their F1."""
    return ratio(agreed.sum(-1), used.sum(-1))


def cohen(agreed: Floats, first: Floats, second: Floats, units: Floats) -> Floats:
    """Cohen (1960). `first` and `second` count how often each person gave each label."""
    used = (first + second).sum(-1) / 2
    by_chance = used - ratio((first * second).sum(-1), units)
    return 1 - ratio(ratio(used - agreed.sum(-1), units), ratio(by_chance, units))


def fleiss(agreed: Floats, used: Floats, units: Floats) -> Floats:
    """Fleiss (1971), where each of a list's m pairs of people has the weight 1 / m.

    So every unit counts once, however many people labelled it.
    """
    return cohen(agreed, used, used, units)


def fleiss_by_label(agreed: Floats, used: Floats, units: Floats) -> Floats:
    """Fleiss' kappa of each label, present against absent."""
    return fleiss(agreed[..., None], used[..., None], units[..., None])


def krippendorff(agreed: Floats, used: Floats) -> Floats:
    """Krippendorff's nominal alpha, where each pair of a list's n people weighs 2 / (n - 1)."""
    values = used.sum(-1)
    return 1 - (1 - fleiss(agreed, used, values)) * (1 - ratio(np.ones(()), values))


def band(kappa: float | None) -> str | None:
    if kappa is None:
        return None
    rounded = round(kappa, 2)
    return next(words for highest, words in BANDS if rounded <= highest)


@dataclass(frozen=True, slots=True)
class Estimate:
    """`value` is None where it is undefined, and `reason` then says why."""

    value: float | None
    interval: tuple[float, float] | None = None
    reason: str | None = None

    @property
    def band(self) -> str | None:
        return band(self.value)

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference of two independent estimates; their margins add in quadrature."""
        if self.value is None or other.value is None:
            return Estimate(None, reason=self.reason or other.reason)
        gap = self.value - other.value
        if not (self.interval and other.interval):
            return Estimate(gap)
        below = hypot(self.value - self.interval[0], other.interval[1] - other.value)
        above = hypot(self.interval[1] - self.value, other.value - other.interval[0])
        return Estimate(gap, (gap - below, gap + above))


@lru_cache(maxsize=64)
def _draws(groups: int) -> NDArray[np.uint8]:
    """How often each resample holds each group. Seeded, so that a report never flickers."""
    picks = np.random.default_rng(groups).integers(groups, size=(RESAMPLES, groups))
    picks += np.arange(RESAMPLES)[:, None] * groups
    counts = np.bincount(picks.ravel(), minlength=picks.size)
    return counts.reshape(RESAMPLES, groups).astype(np.uint8)


def _widening(games: int) -> float:
    """Resampling few games gives too narrow an interval; this makes it as wide as Student's."""
    free = games - 1
    t_over_z = 1 + 1.2104 / free + 1.4401 / free**2 + 1.304 / free**3 + 0.81 / free**4
    return float(t_over_z * (games / free) ** 0.5)


class GameCounts:
    """Rows of counts that belong to games. `games` gives each row's, in ascending order."""

    def __init__(self, games: NDArray[np.intp]) -> None:
        self._starts = np.flatnonzero(np.diff(games, prepend=-1))
        self.count = len(self._starts)
        if self.count > MOST_GROUPS:
            self._starts = self._starts[np.arange(MOST_GROUPS) * self.count // MOST_GROUPS]
        self._weights = np.ones((1, len(self._starts)))
        if self.count >= FEWEST_GAMES:
            self._weights = np.vstack([self._weights, _draws(len(self._starts))])

    def sums(self, *counts: Floats) -> list[Floats]:
        """Each array's rows added up: first as they are, then once for every resample."""
        return [self._weights @ np.add.reduceat(rows, self._starts) for rows in counts]

    def estimate(
        self, measure: Callable[..., Floats], sums: Sequence[Floats], reason: str
    ) -> Estimate:
        """`measure(*sums)`, or `reason` where that is undefined."""
        lowest = 0 if measure is observed else -1
        return self.summarise(measure(*sums), reason, self.count, lowest)

    @staticmethod
    def summarise(values: Floats, reason: str, games: int, lowest: float = -1) -> Estimate:
        """The first value, with an interval from the rest. `games` is how many it rests on."""
        value = float(values[0])
        if isnan(value):
            return Estimate(None, reason=reason)
        draws = np.sort(values[1:][~np.isnan(values[1:])])
        if games < FEWEST_GAMES or not len(draws):
            return Estimate(value)
        tail, wider = len(draws) // 40, _widening(min(games, MOST_GROUPS))
        low = value - wider * max(value - float(draws[tail]), 0)
        high = value + wider * max(float(draws[-1 - tail]) - value, 0)
        return Estimate(value, (max(low, lowest), min(high, 1.0)))
