"""MMR from a player's own play: ridge regression of its logarithm, with a range.

The same play has had different ratings over the years, so the model also knows the game's patch.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from models_ml.league import regression
from models_ml.league.dataset import Dataset, folds
from models_ml.league.estimates import COVERAGE
from models_ml.league.features import PlayerFeatures
from models_ml.league.measuring import Floats, Matrix

MIN_PLAYERS = 30
# Chosen by cross-validation on the players outside the test set.
_PENALTY, _PATCH, _DRIFT, _STEPS = 600.0, 15.0, 1.2, 9
# A rating that is off by more than this share, as a new account's is, pulls no harder for it.
_REACH = 0.1
_CENTRE = np.log(3300)


@dataclass(frozen=True, eq=False)
class Rating:
    """`weights` and `margins` are indexed by whether there are tracker events."""

    builds: Floats
    """The scale may change at a steady pace from each of these to the next, and not beyond."""
    weights: Matrix
    margins: Floats
    """How far the logarithm of a range's ends is from that of the estimate."""
    limits: Floats
    """Of the logarithms that it was trained on."""

    def logs(self, features: PlayerFeatures, design: Matrix, bare: int, first: int) -> Floats:
        """Shape (2, rows): without and with tracker events.

        In `design`, the features start at column `first`, and the tracker's at `bare`.
        """
        table = _columns(self.builds, features, design, bare, first)
        return np.asarray(np.clip(self.weights @ table.T + _CENTRE, *self.limits))

    def ranges(self, logs: Floats, tracked: NDArray[np.bool_]) -> Floats:
        """The estimate and its range's ends, for one game or for the mean of several.

        Several games do not narrow it: most of an error is the player's style, not a game's noise.
        """
        margin = self.margins[tracked.astype(int)]
        return np.asarray(np.exp(logs[:, None] + margin[:, None] * [0, -1, 1]))

    @classmethod
    def fit(
        cls, data: Dataset, design: Matrix, bare: int, first: int, weights: Floats
    ) -> tuple[Self, Floats]:
        """The model, and each row's `logs` from one that did not train on that player."""
        rated, truth = data.rated, np.log(data.mmr)
        # A player with many games must not decide where the steps are.
        copies = np.ceil(4 * weights[rated]).astype(int)
        played = np.repeat(data.features.column("build")[rated], copies).astype(np.float64)
        builds: Floats = np.unique(np.quantile(played, np.linspace(0.02, 0.98, _STEPS + 1)))
        table = _columns(builds, data.features, design, bare, first)
        widths = table.shape[1] - 2 * (design.shape[1] - bare), table.shape[1]
        targets = np.where(rated, truth - _CENTRE, 0)

        def regress(rows: NDArray[np.bool_]) -> Matrix:
            return regression.ridge(
                table, targets, weights * (rows & rated), widths, _PENALTY, _REACH
            )

        limits = np.array([truth[rated].min(), truth[rated].max()])
        held_out = np.full((2, len(data)), truth[rated].mean())
        for training, rows in folds(data.players, data.games, regression.fold_count(len(data))):
            held_out[:, rows] = np.clip(regress(training) @ table[rows].T + _CENTRE, *limits)
        held_out[1] = np.where(data.features.tracked, held_out[1], held_out[0])

        errors, once = held_out[:, rated] - truth[rated], 1 / data[rated].games_of_player()
        # With few players, the quantile must reach further to hold for the next one.
        share = min(COVERAGE * (1 + 1 / once.sum()), 1)
        margins = np.quantile(np.abs(errors), share, axis=1, weights=once, method="inverted_cdf")
        return cls(builds, regress(rated), margins, limits), held_out


def _columns(
    builds: Floats, features: PlayerFeatures, design: Matrix, bare: int, first: int
) -> Matrix:
    """The design, steps in the scale, and each feature's drift. The tracker's come last."""
    steps = ((features.column("build")[:, None] - builds[:-1]) / np.diff(builds)).clip(0, 1) - 0.5
    steps = steps.astype(np.float32)
    drift = design[:, first:] * (_DRIFT * 2 / _STEPS * steps.sum(axis=1, keepdims=True))
    untracked, tracked = np.split(drift, [bare - first], axis=1)
    return np.hstack([_PATCH * steps, design[:, :bare], untracked, design[:, bare:], tracked])
