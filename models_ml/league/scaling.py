"""Puts any feature on one scale: where a value stands among the training players, as a z-score.

So no unit, skew or outlier matters, and a value that no training game had counts as the extreme.
"""

from math import erf, sqrt

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float32]

KNOTS = 17
_LIMIT = 2.5
_SHARES = np.array([(1 + erf(z / sqrt(2))) / 2 for z in np.linspace(-_LIMIT, _LIMIT, KNOTS)])
_CHUNK = 500


def learn(table: Table, weights: NDArray[np.float64]) -> tuple[Table, Table]:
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


def standing(table: Table, knots: Table, levels: Table) -> Table:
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
