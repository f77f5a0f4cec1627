"""The columns that the regressions see, made from the features.

Each feature becomes a z-score by where it stands among the training players. So no unit, skew or
outlier matters, and a value that no training game had counts as the extreme.
"""

from dataclasses import dataclass
from math import erf, sqrt
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import RACES
from models_ml.league.features import CONTEXT, Era, PlayerFeatures, names, tracker_names
from models_ml.league.measuring import Floats, Matrix

KNOTS = 17
_LIMIT = 2.5
_SHARES = np.array([(1 + erf(z / sqrt(2))) / 2 for z in np.linspace(-_LIMIT, _LIMIT, KNOTS)])
_CHUNK = 500

# The main directions in which players differ. Their products with each other, and with the game's
# length, let a feature count for more in one style of play than in another.
STYLES = 16
_SAMPLE_ROWS = 10_000
_FIRST, _SECOND = np.triu_indices(STYLES + 1)
# A larger column is held less by the penalty: the constant hardly at all.
_CONSTANT, _RACE, _LENGTH, _PRODUCT = 30, 6, 5, 0.55
_LARGEST_PRODUCT = 12
FIRST_FEATURE = 2 + len(RACES) + len(_FIRST)


@dataclass(frozen=True, eq=False)
class Design:
    features: NDArray[np.str_]
    knots: Matrix
    """By era, as is `levels`: a player is measured against those of their own era."""
    levels: Matrix
    styles: Matrix
    """Over the features that need no tracker events, which come first."""

    @classmethod
    def fit(cls, features: PlayerFeatures, weights: Floats) -> Self:
        used = [name for name in names() if name not in CONTEXT]
        scales, standings = [], []
        for era in Era:
            rows = np.flatnonzero(features.era == era)
            rows = rows[:: len(rows) // _SAMPLE_ROWS + 1]
            table = features[rows].columns(used)
            scales.append(learn_scale(table, weights[rows]))
            standings.append(standing(table, *scales[-1])[:, : -len(tracker_names())])
        sample = np.concatenate(standings)
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        variances = variances[-STYLES:] + 0.01
        # Halfway to equal variances, so that the main styles weigh more but do not drown the rest.
        styles = axes[:, -STYLES:] / (variances * variances.mean()) ** 0.25
        knots, levels = map(np.array, zip(*scales, strict=True))
        return cls(np.array(used), knots, levels, styles)

    @property
    def untracked_columns(self) -> int:
        """The tracker's come last, so the model without tracker events is on the first columns."""
        return FIRST_FEATURE + len(self.styles)

    def of(self, features: PlayerFeatures) -> Matrix:
        """The rows' eras must be among those that it was fitted with."""
        table = np.empty((len(features), FIRST_FEATURE + len(self.features)), np.float32)
        for era in set(features.era.tolist()):
            table[features.era == era] = self._of_era(features[features.era == era], era)
        return table

    def _of_era(self, features: PlayerFeatures, era: int) -> Matrix:
        table = features.columns(self.features.tolist())
        stands = standing(table, self.knots[era], self.levels[era])
        length = _LENGTH * np.log(features.column("minutes") / 12).clip(-1.5, 0.6)[:, None]
        style = np.hstack([stands[:, : len(self.styles)] @ self.styles, length])
        products = (style[:, _FIRST] * style[:, _SECOND]).clip(-_LARGEST_PRODUCT, _LARGEST_PRODUCT)
        races = _RACE * (features.race[:, None] == range(len(RACES)))
        constant = np.full_like(length, _CONSTANT)
        return np.hstack([constant, races, length, _PRODUCT * products, stands], dtype=np.float32)


def learn_scale(table: Matrix, weights: NDArray[np.float64]) -> tuple[Matrix, Matrix]:
    """Each column's quantiles and their z-scores, both of shape (KNOTS, columns)."""
    from scipy.special import ndtri

    knots, levels = np.zeros((2, KNOTS, table.shape[1]), np.float32)
    for place, column in enumerate(table.T):
        known = np.isfinite(column)
        if known.any():
            values, index = np.unique(column[known], return_inverse=True)
            shares = np.bincount(index, weights[known]) / weights[known].sum()
            upto = shares.cumsum()
            at = np.searchsorted(upto, _SHARES)
            # A value that many players share stands in the middle of them.
            knots[:, place], levels[:, place] = values[at], ndtri(upto[at] - shares[at] / 2)
    return knots, levels.clip(-_LIMIT, _LIMIT)


def standing(table: Matrix, knots: Matrix, levels: Matrix) -> Matrix:
    """What did not happen (NaN) stands in the middle."""
    found = np.empty(table.shape, np.float32)
    columns = np.arange(table.shape[1])
    for start in range(0, len(table), _CHUNK):
        values = table[start : start + _CHUNK]
        left = (knots[1:-1] <= values[:, None]).sum(axis=1, dtype=np.uint8)
        low, high = knots[left, columns], knots[left + 1, columns]
        along = ((values - low) / np.maximum(high - low, 1e-9)).clip(0, 1)
        between = levels[left, columns] * (1 - along) + levels[left + 1, columns] * along
        found[start : start + _CHUNK] = np.where(np.isnan(values), 0, between)
    return found
