"""The columns that the regression sees, made from the features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from models_ml.league import scaling
from models_ml.league.features import Era, Features, names, tracker_names
from models_ml.league.measuring import Floats
from models_ml.league.paper_features import RACES
from models_ml.league.scaling import Table

# The main directions in which players differ. Their products with each other, and with the game's
# length, let a feature count for more in one style of play than in another.
STYLES = 16
_CONTEXT = ("era", "race", "tracked")
_SAMPLE_ROWS = 10_000
_FIRST, _SECOND = np.triu_indices(STYLES + 1)
# A larger column is held less by the penalty: the constant hardly at all.
_CONSTANT, _RACE, _LENGTH, _PRODUCT = 30, 6, 5, 0.55
_LARGEST_PRODUCT = 12


@dataclass(frozen=True, eq=False)
class Design:
    features: NDArray[np.str_]
    knots: Table
    """By era, as is `levels`: a player is measured against those of their own era."""
    levels: Table
    styles: Table
    """Over the features that need no tracker events, which come first."""

    @classmethod
    def fit(cls, features: Features, weights: Floats) -> Self:
        used = [name for name in names() if name not in _CONTEXT]
        scales, standings = [], []
        for era in Era:
            rows = np.flatnonzero(features.era == era)
            rows = rows[:: len(rows) // _SAMPLE_ROWS + 1]
            table = features[rows].columns(used)
            scales.append(scaling.learn(table, weights[rows]))
            standings.append(scaling.standing(table, *scales[-1])[:, : -len(tracker_names())])
        sample = np.concatenate(standings)
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        variances = variances[-STYLES:] + 0.01
        # Halfway to equal variances, so that the main styles weigh more but do not drown the rest.
        styles = axes[:, -STYLES:] / (variances * variances.mean()) ** 0.25
        knots, levels = map(np.array, zip(*scales, strict=True))
        return cls(np.array(used), knots, levels, styles)

    @property
    def tracker_columns(self) -> int:
        """They come last, so the model without tracker events is on the first columns."""
        return len(self.features) - len(self.styles)

    def of(self, features: Features, era: int) -> Table:
        table = features.columns(self.features.tolist())
        standing = scaling.standing(table, self.knots[era], self.levels[era])
        length = _LENGTH * np.log(features.column("minutes") / 12).clip(-1.5, 0.6)[:, None]
        style = np.hstack([standing[:, : len(self.styles)] @ self.styles, length])
        products = (style[:, _FIRST] * style[:, _SECOND]).clip(-_LARGEST_PRODUCT, _LARGEST_PRODUCT)
        races = _RACE * (features.race[:, None] == range(len(RACES)))
        constant = np.full_like(length, _CONSTANT)
        return np.hstack([constant, races, length, _PRODUCT * products, standing], dtype=np.float32)
