"""From games' scores to leagues' probabilities, for one game of a player or for many.

A game's score is the player's skill plus that day's luck, which shrinks with the game's length.
More games average the luck away. They do nothing for the gap between a player's skill and their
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
# A game of this length has twice the luck of an endless one.
_LUCK_MINUTES = 8
# Short games never show a player's late game, however many there are.
_UNSEEN_POWER = 0.35
# The share of a score's variance that is luck, until enough players with several games say.
_USUAL_LUCK, _USUAL_LUCK_WEIGHT = 0.12, 10
# Rare leagues weigh more, by this power of their rarity: which leagues a collection of replays
# holds is largely chance, and without it the two ends would hardly ever be named.
BALANCE = 0.3


@dataclass(frozen=True, eq=False)
class Ladder:
    """The leagues of one era, as cuts along the scale of the scores."""

    mean: float
    skill_variance: float
    luck_variance: float
    league_variance: float
    """Of a player's league about their skill."""
    mass: float
    """The probability that a range must hold to be right 90% of the time."""
    combined_mass: float
    """The same for an estimate from several games."""
    cuts: Floats

    def as_array(self) -> Floats:
        return np.hstack(astuple(self))

    @classmethod
    def of(cls, array: Floats) -> Self:
        mean, skill, luck, league, mass, combined_mass = array[:6].tolist()
        return cls(mean, skill, luck, league, mass, combined_mass, array[6:])

    def estimate(
        self, scores: Floats, minutes: Floats, player: NDArray[np.intp] | None = None
    ) -> Estimates:
        """One row for each game, or for each value of `player` (0, 1, ...) from all its games."""
        games = np.ones(len(scores)) if player is None else np.bincount(player)
        mass = np.where(games > 1, self.combined_mass, self.mass)
        return Estimates.of(self._probabilities(*self._skill(scores, minutes, player)), mass)

    def _skill(
        self, scores: Floats, minutes: Floats, player: NDArray[np.intp] | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """Each player's likeliest skill, its variance, and how little of it their games show."""
        player = np.arange(len(scores)) if player is None else player
        trust = 1 / (self.luck_variance * _luck(minutes))
        doubt = 1 / (1 / self.skill_variance + np.bincount(player, trust))
        skill = self.mean + doubt * np.bincount(player, trust * (scores - self.mean))
        length = np.bincount(player, minutes) / np.bincount(player)
        return skill, doubt, (np.minimum(length, 22) / 12) ** -_UNSEEN_POWER

    def _probabilities(self, skill: Floats, doubt: Floats, unseen: Floats) -> Floats:
        scale = np.sqrt(self.league_variance * unseen + doubt) / _LOGISTIC_SD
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
    ) -> "Ladder":
        """`scores` must come from models that did not train on these players."""
        from scipy.optimize import minimize

        size = len(LEAGUES)
        mean = float(np.average(scores, weights=weights))
        variance = float(np.average((scores - mean) ** 2, weights=weights)) + 1e-3
        luck = _luck_variance(scores, minutes, players, variance)
        skill_variance = max(variance - luck * _luck(minutes).mean(), variance / 4)
        start = cls(
            mean,
            skill_variance,
            luck,
            1.0,
            coverage,
            coverage,
            np.linspace(0.5, size - 1.5, size - 1),
        )

        counts = np.bincount(league, weights, size)
        balanced = weights * (counts[league] / counts.max()) ** -BALANCE
        # One imagined player in each league keeps the cuts in order where real ones are missing.
        skill, *spread = start._skill(scores, minutes)
        skill = np.r_[skill, np.arange(size)]
        doubt, unseen = (np.r_[part, np.full(size, part.mean())] for part in spread)
        truth, balanced = np.r_[league, np.arange(size)], np.r_[balanced, np.full(size, 0.25)]

        def shaped(free: Floats) -> Ladder:
            cuts = np.cumsum(np.r_[free[1], np.exp(free[2:])])
            return replace(start, league_variance=float(np.exp(free[0])), cuts=cuts)

        def loss(free: Floats) -> float:
            chances = shaped(free)._probabilities(skill, doubt, unseen)[
                np.arange(len(truth)), truth
            ]
            return float(-np.average(np.log(chances + 1e-9), weights=balanced))

        bounds = [(-3, 3), (-10, 10), *[(-3, 3)] * (size - 2)]
        ladder = shaped(minimize(loss, np.r_[0, 0.5, np.zeros(size - 2)], bounds=bounds).x)
        chances = ladder.estimate(scores, minutes).probabilities
        _, first, player, games = np.unique_all(players)
        together = ladder.estimate(scores, minutes, player).probabilities
        return replace(
            ladder,
            mass=_calibrated_mass(chances, league, weights, coverage),
            combined_mass=_calibrated_mass(
                together, league[first], (games > 1).astype(float), coverage
            ),
        )


def _luck(minutes: Floats) -> Floats:
    return 1 + _LUCK_MINUTES / minutes


def _luck_variance(
    scores: Floats, minutes: Floats, players: NDArray[np.int64], variance: float
) -> float:
    """How much one player's scores differ. No player counts for more than four games."""
    _, player, games = np.unique(players, return_inverse=True, return_counts=True)
    deviation = scores - (np.bincount(player, scores) / games)[player]
    each = np.bincount(player, deviation**2 / _luck(minutes)) / np.maximum(games - 1, 1)
    weight = np.minimum(games - 1, 3)
    usual = _USUAL_LUCK * variance / _luck(minutes).mean()
    return float((each @ weight + usual * _USUAL_LUCK_WEIGHT) / (weight.sum() + _USUAL_LUCK_WEIGHT))


def _calibrated_mass(
    chances: Floats, league: NDArray[np.intp], weights: Floats, goal: float
) -> float:
    """With few players their coverage is mostly chance, so the answer stays near 90%."""
    masses = np.linspace(0.8, 0.97, 18)
    covered = np.array([Estimates.of(chances, mass).holds(league) @ weights for mass in masses])
    coverage = (covered + 100 * masses) / (weights.sum() + 100)
    return float(np.interp(goal, coverage, masses))
