"""A measured value with its 95% interval, which comes from resampling whole games."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import hypot, isnan

import numpy as np
from numpy.typing import NDArray

from annotations.agreement.measures import Floats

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


class Games:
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
        return self.summarise(measure(*sums), reason, self.count)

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

    def share(
        self, measure: Callable[..., Floats], sums: Sequence[Floats], reason: str
    ) -> Estimate:
        """Like `estimate`, for a measure that cannot fall below 0."""
        return self.summarise(measure(*sums), reason, self.count, lowest=0.0)
