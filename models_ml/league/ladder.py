"""From games' scores to leagues' probabilities, for one game of a player or for many.

A game's score is the player's skill plus that game's noise, which shrinks with the game's length.
More games average the noise away. They do nothing for the gap between a player's skill and their
league, so an estimate sharpens only so far, and its range stays honest.
"""

from dataclasses import astuple, dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES
from models_ml.league.estimates import COVERAGE, Estimates
from models_ml.league.measuring import Floats

_LOGISTIC_SD = np.pi / np.sqrt(3)
# A game of this length has twice the noise of an endless one.
_NOISE_MINUTES = 8
# Short games never show a player's late game, however many there are.
_UNSEEN_POWER = 0.35
# The share of a score's variance that is noise, until enough players with several games say.
_USUAL_NOISE, _USUAL_WEIGHT = 0.12, 10
# Rare leagues weigh more, by this power of their rarity: which leagues a collection of replays
# holds is largely chance, and without it the two ends would hardly ever be named.
BALANCE = 0.3


@dataclass(frozen=True, eq=False)
class Ladder:
    """The leagues of one era, as cuts along the scale of the scores."""

    mean: float
    skill_variance: float
    noise_variance: float
    league_variance: float
    """Of a player's league about their skill."""
    mass: float
    """The probability that a range must hold to be right 90% of the time."""
    combined_mass: float
    """The same for an estimate from several games."""
    cuts: Floats
    weak_mass: float = 0
    """In place of `mass`, if higher, for a player below the mean."""
    stale: bool = False
    """Whether many leagues on record are years old, and so say little of weak players' play."""

    def as_array(self) -> Floats:
        return np.hstack(astuple(self))

    @classmethod
    def of(cls, array: Floats) -> Self:
        mean, skill, noise, league, mass, combined_mass = array[:6].tolist()
        weak_mass, stale = array[12:].tolist() or (0, 0)
        return cls(
            mean, skill, noise, league, mass, combined_mass, array[6:12], weak_mass, stale > 0
        )

    def estimate(
        self, scores: Floats, minutes: Floats, player: NDArray[np.intp] | None = None
    ) -> Estimates:
        """One row for each game, or for each value of `player` (0, 1, ...) from all its games."""
        games = np.ones(len(scores)) if player is None else np.bincount(player)
        mass = np.where(games > 1, self.combined_mass, self.mass)
        skill, *spread = self._skill(scores, minutes, player)
        mass = np.maximum(mass, self.weak_mass * (skill < self.mean))
        chances = self._probabilities(skill, *spread)
        return Estimates.of(peaked_at_median(chances) if self.stale else chances, mass)

    def _skill(
        self, scores: Floats, minutes: Floats, player: NDArray[np.intp] | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """Each player's likeliest skill, its variance, and how little of it their games show."""
        player = np.arange(len(scores)) if player is None else player
        precision = 1 / (self.noise_variance * _noise(minutes))
        variance = 1 / (1 / self.skill_variance + np.bincount(player, precision))
        skill = self.mean + variance * np.bincount(player, precision * (scores - self.mean))
        length = np.bincount(player, minutes) / np.bincount(player)
        return skill, variance, (np.minimum(length, 22) / 12) ** -_UNSEEN_POWER

    def _probabilities(self, skill: Floats, variance: Floats, unseen: Floats) -> Floats:
        scale = np.sqrt(self.league_variance * unseen + variance) / _LOGISTIC_SD
        below = 0.5 + 0.5 * np.tanh((self.cuts - skill[:, None]) / (2 * scale[:, None]))
        return np.diff(below, prepend=0, append=1)

    @classmethod
    def fit(
        cls,
        scores: Floats,
        minutes: Floats,
        league: NDArray[np.intp],
        players: NDArray[np.int64],
        weights: Floats,
        coverage: float = COVERAGE,
        stale: bool = False,
    ) -> "Ladder":
        """`scores` must come from models that did not train on these players."""
        mean = float(np.average(scores, weights=weights))
        variance = float(np.average((scores - mean) ** 2, weights=weights)) + 1e-3
        noise = _noise_variance(scores, minutes, players, variance)
        ladder = cls(
            mean=mean,
            skill_variance=max(variance - noise * _noise(minutes).mean(), variance / 4),
            noise_variance=noise,
            league_variance=1,
            mass=coverage,
            combined_mass=coverage,
            cuts=np.arange(0.5, len(LEAGUES) - 1, dtype=float),
            stale=stale,
        )._with_fitted_cuts(scores, minutes, league, weights)

        _, first, player, games = np.unique_all(players)
        several = (games > 1).astype(float)
        alone, together = ladder.estimate(scores, minutes), ladder.estimate(scores, minutes, player)
        # Each league counts alike here: collections hold far fewer weak players than the ladder.
        weak = weights * (scores < mean) / np.bincount(league, weights)[league]
        weak *= weights.sum() / max(weak.sum(), 1)
        return replace(
            ladder,
            weak_mass=_mass_for(coverage, alone, league, weak) * stale,
            mass=_mass_for(coverage, alone, league, weights),
            combined_mass=_mass_for(coverage, together, league[first], several),
        )

    def _with_fitted_cuts(
        self, scores: Floats, minutes: Floats, league: NDArray[np.intp], weights: Floats
    ) -> "Ladder":
        """The cuts and the `league_variance` that make these players' leagues likeliest."""
        from scipy.optimize import minimize

        # One imagined player in each league keeps the cuts in order where real ones are missing.
        size = len(LEAGUES)
        skill, *spread = self._skill(scores, minutes)
        skill, truth = np.r_[skill, np.arange(size)], np.r_[league, np.arange(size)]
        variance, unseen = (np.r_[part, np.full(size, part.mean())] for part in spread)
        counts = np.maximum(np.bincount(league, weights, size), 1)
        balanced = np.r_[weights * (counts[league] / counts.max()) ** -BALANCE, np.full(size, 0.25)]

        def shaped(free: Floats) -> Ladder:
            cuts = np.cumsum(np.r_[free[1], np.exp(free[2:])])
            return replace(self, league_variance=float(np.exp(free[0])), cuts=cuts)

        def loss(free: Floats) -> float:
            chances = shaped(free)._probabilities(skill, variance, unseen)
            of_truth = chances[np.arange(len(truth)), truth]
            return float(-np.average(np.log(of_truth + 1e-9), weights=balanced))

        bounds = [(-3, 3), (-10, 10), *[(-3, 3)] * (size - 2)]
        return shaped(minimize(loss, np.r_[0, self.cuts[0], np.zeros(size - 2)], bounds=bounds).x)


def peaked_at_median(chances: Floats) -> Floats:
    """Each row with its median league levelled with any that is likelier.

    Stale records put a second peak at Bronze. The median is the guess with the least mean error.
    """
    rows, median = np.arange(len(chances)), (chances.cumsum(axis=1) < 0.5).sum(axis=1)
    others = chances.copy()
    own, others[rows, median] = chances[rows, median, None], 0
    pooled = np.hstack([own, -np.sort(-others)]).cumsum(axis=1) / np.arange(1, len(LEAGUES) + 2)
    level = pooled.max(axis=1)
    peaked = np.minimum(chances, level[:, None])
    peaked[rows, median] = level + 1e-4
    return np.asarray(peaked / peaked.sum(axis=1, keepdims=True))


def _mass_for(
    coverage: float, estimates: Estimates, league: NDArray[np.intp], weights: Floats
) -> float:
    """With few players their coverage is mostly chance, so the answer stays near `coverage`."""
    masses = np.linspace(0.8, 0.98, 19)
    ranges = (Estimates.of(estimates.probabilities, mass) for mass in masses)
    covered = np.array([one.holds(league) @ weights for one in ranges])
    return float(np.interp(coverage, (covered + 100 * masses) / (weights.sum() + 100), masses))


def _noise(minutes: Floats) -> Floats:
    return 1 + _NOISE_MINUTES / minutes


def _noise_variance(
    scores: Floats, minutes: Floats, players: NDArray[np.int64], variance: float
) -> float:
    """How much one player's scores differ. No player counts for more than four games."""
    _, player, games = np.unique(players, return_inverse=True, return_counts=True)
    deviation = scores - (np.bincount(player, scores) / games)[player]
    each = np.bincount(player, deviation**2 / _noise(minutes)) / np.maximum(games - 1, 1)
    weight = np.minimum(games - 1, 3)
    usual = _USUAL_NOISE * variance / _noise(minutes).mean()
    return float((each @ weight + usual * _USUAL_WEIGHT) / (weight.sum() + _USUAL_WEIGHT))
