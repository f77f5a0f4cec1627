"""The difference between two groups in one measure, with the player as the unit.

A unit is one person's mean over their games in one group. The difference is the group's coefficient
in a regression on those means, so one formula serves with and without covariates. It must pass two
tests. The first has HC2 errors clustered by person, which is Welch's test for separate groups and
the paired t test for the same people. The second takes its variance from the null hypothesis, as a
permutation test would: the first is fooled by a rare event that a small group happens to lack.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, inf, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

Floats = NDArray[np.float64]

MIN_PLAYERS = 5
"""A measure must apply to this many in each group, or to all of a smaller group."""
_CHUNK = 32


@dataclass(frozen=True)
class Estimate:
    a: float
    b: float
    players_a: int
    players_b: int
    spread: float
    """The pooled standard deviation."""
    effect: float
    effect_error: float
    t: float
    """Of the robust test."""
    df: int
    z: float
    """Of the test under the null hypothesis."""


class Grouping:
    """Who is in which group, and who played whom. The arguments have one entry for each game."""

    def __init__(
        self,
        people: NDArray[np.intp],
        replays: NDArray[np.intp],
        a: NDArray[np.bool_],
        b: NDArray[np.bool_],
        covariates: Sequence[NDArray[np.floating]] = (),
    ) -> None:
        games = np.concatenate([np.flatnonzero(a), np.flatnonzero(b)])
        keys, unit = np.unique(
            2 * people[games] + (np.arange(len(games)) < a.sum()), return_inverse=True
        )
        person, self.in_a = keys // 2, (keys % 2).astype(np.float64)
        self.least = [min(MIN_PLAYERS, int((self.in_a == side).sum())) for side in (1, 0)]
        # A person's two units are neighbours; this is the first of each such pair.
        self.paired = np.flatnonzero(np.diff(person) == 0)
        ones = np.ones(len(games), np.float32)
        self.members = sparse.csr_array((ones, (unit, games)), (len(keys), len(people)))
        # Opponents are not independent either: their game is as long for both.
        weights = 1 / np.sqrt(np.bincount(unit)[unit])
        played = sparse.csr_array((weights, (unit, replays[games])))
        met = sparse.triu(played @ played.T, 1, "coo")
        others = person[met.row] != person[met.col]
        self.met = (
            met.row[others].astype(np.intp),
            met.col[others].astype(np.intp),
            met.data[others],
        )
        self.covariates = list(self.means(np.array(covariates)))

    def means(self, values: NDArray[np.floating]) -> Iterator[Floats]:
        """For each row of values by game, the units' means; NaN for a unit with no value."""
        for start in range(0, len(values), _CHUNK):
            chunk = np.array(values[start : start + _CHUNK].T, order="C")
            known = ~np.isnan(chunk)
            np.putmask(chunk, ~known, 0)
            with np.errstate(invalid="ignore"):
                means = (self.members @ chunk) / (self.members @ known.astype(np.float32))
            yield from means.T.astype(np.float64, order="C")

    def estimate(self, means: Floats) -> Estimate | None:
        """None if too few players have a value, or if all have the same."""
        known = ~np.isnan(sum(self.covariates, means))
        rows = np.flatnonzero(known)
        y, group = means[rows], self.in_a[rows]
        n, n_a = len(rows), int(group.sum())
        n_b, used = n - n_a, 2 + len(self.covariates)
        if n_a < self.least[0] or n_b < self.least[1] or n - used < 2:
            return None
        mean = float(y.mean())
        null, group, leverage = y - mean, group - n_a / n, np.full(n, 1 / n)
        within = float(null @ null - (group @ null) ** 2 / (group @ group))
        basis: list[Floats] = []
        for covariate in self.covariates:
            x = covariate[rows] - covariate[rows].mean()
            for earlier in basis:
                x -= (earlier @ x) * earlier
            if x @ x > 1e-10 * (covariate[rows] @ covariate[rows]):
                x /= sqrt(x @ x)
                basis.append(x)
                null, group = null - (x @ null) * x, group - (x @ group) * x
                leverage += x * x
        total, size = float(null @ null), float(group @ group)
        # Rounding leaves a trace of variance where there is none.
        noise = 1e-10 * float(y @ y)
        if total <= noise or size < 1e-9:
            return None
        weights = group / size
        difference = float(weights @ null)
        residual = null - difference * group

        def by_unit(values: Floats) -> Floats:
            spread = np.zeros(len(means))
            spread[rows] = values
            return spread

        first = self.paired[known[self.paired] & known[self.paired + 1]]
        unit_weights = by_unit(weights)
        alone = 1 / size - float((unit_weights[first] ** 2 + unit_weights[first + 1] ** 2).sum())

        def pooled(residuals: Floats, df: int) -> float:
            """One variance for all who are in one group only."""
            scores = by_unit(weights * residuals) if len(first) else unit_weights
            both = scores[first] + scores[first + 1]
            return float(residuals @ residuals / df * max(alone, 0) + both @ both)

        room = np.maximum(1 - leverage - group * weights, 1e-9)
        scores = by_unit(weights * residual / np.sqrt(room))
        one, other, shared = self.met
        robust = float(scores @ scores + 2 * scores[first] @ scores[first + 1])
        robust = max(robust, 0) + max(2 * float(scores[one] * shared @ scores[other]), 0)
        error = sqrt(max(robust, pooled(residual, n - used)))
        spread = sqrt(within / (n - 2) if within > noise else total / (n - 1))
        shrink = 1 - 3 / (4 * n - 9)
        effect = shrink * difference / spread
        df = min(n_a, n_b) - used + 1
        # A line through the covariates can run past what anyone has, to a share of 122%.
        a, b = np.clip(mean + difference * np.array([n_b, -n_a]) / n, y.min(), y.max()).tolist()
        return Estimate(
            a=a,
            b=b,
            players_a=n_a,
            players_b=n_b,
            spread=spread,
            effect=effect,
            effect_error=sqrt((shrink * error / spread) ** 2 + effect**2 / (2 * (n - 2))),
            t=_ratio(difference, robust, spread) if df > 0 else 0,
            df=df if df > 0 else n - used,
            z=_ratio(difference, pooled(null, n - used + 1), spread),
        )


def _ratio(difference: float, variance: float, spread: float) -> float:
    if abs(difference) < 1e-6 * spread:
        return 0
    return difference / sqrt(variance) if variance > 0 else difference * inf


def p_values(estimates: Sequence[Estimate]) -> Floats:
    """Two-sided: the larger of the two tests'."""
    t, df, z = np.array([(e.t, e.df, e.z) for e in estimates]).reshape(-1, 3).T
    return np.asarray(2 * np.maximum(special.stdtr(df, -abs(t)), special.ndtr(-abs(z))))


def intervals(estimates: Sequence[Estimate]) -> Floats:
    """A row of (low, high) for each effect."""
    rows = np.array([(e.effect, e.effect_error, e.df) for e in estimates]).reshape(-1, 3)
    half = special.stdtrit(rows[:, 2], 0.975) * rows[:, 1]
    return np.column_stack([rows[:, 0] - half, rows[:, 0] + half])


def margin(values: Floats) -> float:
    """Half the 95% interval of the mean of independent values."""
    return float(special.stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / sqrt(len(values)))


def needed(effect: float, level: float) -> int:
    """The size of two equal groups at which four tests in five find such an effect."""
    z, power = -float(special.ndtri(level / 2)), float(special.ndtri(0.8))
    # The last term is Guenther's correction for using a t test.
    return ceil(2 * ((z + power) / effect) ** 2 + z**2 / 4)


def holm(p: Floats) -> Floats:
    """Adjusted so that the chance of any false finding is at most the level."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
