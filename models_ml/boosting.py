"""Gradient-boosted oblivious trees for yes-or-no questions.

An oblivious tree, as in CatBoost, asks all nodes of a level the same question. That overfits
little on a few games, is held in three small arrays, and runs over many rows at once.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models_ml.segmenter.compiling import fast

Floats = NDArray[np.float32]
BINS = 32


@dataclass(frozen=True)
class Settings:
    trees: int
    depth: int
    rate: float
    column_share: float
    """Of the columns, the share that each level of a tree may choose from."""
    rows: int
    """About how many rows a tree sees. Those that the model is least sure of are preferred."""
    penalty: float
    """The L2 penalty on a leaf's value."""


@dataclass(frozen=True, eq=False)
class Trees:
    columns: NDArray[np.int32]
    """By tree and level."""
    thresholds: Floats
    leaves: Floats
    """By tree and leaf. Bit n of a leaf's number says that level n's threshold was exceeded."""

    def logits(self, values: Floats) -> Floats:
        """`values` has a row for each column of the data, as everywhere here."""
        return _sum_of_leaves(values, self.columns, self.thresholds, self.leaves)


@dataclass(frozen=True, eq=False)
class Binned:
    codes: NDArray[np.uint8]
    edges: Floats

    @classmethod
    def of(cls, values: Floats) -> "Binned":
        codes, edges = (
            np.empty(values.shape, np.uint8),
            np.empty((len(values), BINS - 1), np.float32),
        )
        for i, column in enumerate(values):
            # Most rows sit at a column's least or greatest value, which would take every quantile.
            inner = np.sort(column[(column > column.min()) & (column < column.max())])
            picked = inner[np.arange(BINS - 2) * len(inner) // (BINS - 2)] if len(inner) else inner
            steps = np.unique([column.min(), *picked, column.max()])
            distinct = np.unique(column)
            between = (steps[1:] + distinct[np.searchsorted(distinct, steps[1:]) - 1]) / 2
            edges[i] = np.pad(between, (0, BINS - 1 - len(between)), constant_values=1e30)
            codes[i] = np.searchsorted(edges[i], column)
        return cls(codes, edges)


def fit(
    data: Binned,
    truth: Floats,
    weight: Floats,
    start: Floats,
    settings: Settings,
    pool: NDArray[np.int64] | None = None,
) -> Trees:
    """Trees whose logits, added to `start`, explain `truth`, which lies between 0 and 1.

    They draw their columns from `pool`; by default, from all.
    """
    pool = np.arange(len(data.codes)) if pool is None else pool
    random = np.random.default_rng(0)
    shape = settings.trees, settings.depth
    columns, bins = np.empty(shape, np.int32), np.empty(shape, np.uint8)
    leaves = np.empty((settings.trees, 2**settings.depth), np.float32)
    logits = start.astype(np.float32)
    offered = max(1, round(settings.column_share * len(pool)))
    for tree in range(settings.trees):
        chance = sigmoid(logits)
        slope, curve = weight * (truth - chance), weight * chance * (1 - chance)
        size = np.abs(slope) + curve + 1e-9
        keep = np.minimum(size * (settings.rows / size.sum()), 0.7)
        rows = np.flatnonzero(random.random(len(keep), np.float32) < keep)
        choices = pool[random.integers(len(pool), size=(settings.depth, offered))]
        sample = slope[rows] / keep[rows], curve[rows] / keep[rows]
        _grow(data.codes, rows, *sample, choices, settings.penalty, columns[tree], bins[tree])
        leaf = np.zeros(len(logits), np.uint8)
        for level in range(settings.depth):
            leaf |= (data.codes[columns[tree, level]] > bins[tree, level]).view(np.uint8) << level
        slopes, curves = (np.bincount(leaf, part, leaves.shape[1]) for part in (slope, curve))
        # Rounded as a file holds them.
        leaves[tree] = (settings.rate * slopes / (curves + settings.penalty)).astype(np.float16)
        logits += leaves[tree].take(leaf)
    return Trees(columns, data.edges[columns, bins], leaves)


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)


@fast
def _grow(
    codes: NDArray[np.uint8],
    rows: NDArray[np.intp],
    slope: Floats,
    curve: Floats,
    choices: NDArray[np.int64],
    penalty: float,
    columns: NDArray[np.int32],
    bins: NDArray[np.uint8],
) -> None:
    """Fills in each level's best column and bin."""
    leaf = np.zeros(len(rows), np.uint8)
    for level in range(len(choices)):
        sums, gains = np.empty((1 << level, 2, BINS), np.float32), np.empty(BINS, np.float32)
        best = -1.0
        for column in choices[level]:
            sums[:] = 0
            for i in range(len(rows)):
                code = codes[column, rows[i]]
                sums[leaf[i], 0, code] += slope[i]
                sums[leaf[i], 1, code] += curve[i]
            gains[:] = 0
            for node in range(len(sums)):
                g, h = sums[node, 0], sums[node, 1]
                for b in range(1, BINS):
                    g[b] += g[b - 1]
                    h[b] += h[b - 1]
                all_g, all_h, ridge = g[BINS - 1], h[BINS - 1], np.float32(penalty)
                for b in range(BINS):
                    gains[b] += g[b] ** 2 / (h[b] + ridge) + (all_g - g[b]) ** 2 / (
                        all_h - h[b] + ridge
                    )
            for b in range(BINS - 1):
                if gains[b] > best:
                    best, columns[level], bins[level] = gains[b], column, b
        for i in range(len(rows)):
            leaf[i] |= (codes[columns[level], rows[i]] > bins[level]) << level


@fast
def _sum_of_leaves(
    values: Floats, columns: NDArray[np.int32], thresholds: Floats, leaves: Floats
) -> Floats:
    total, leaf = np.zeros(values.shape[1], np.float32), np.empty(values.shape[1], np.uint32)
    for tree in range(len(columns)):
        leaf[:] = 0
        for level in range(columns.shape[1]):
            column, threshold = values[columns[tree, level]], thresholds[tree, level]
            bit = np.uint32(1 << level)
            for i in range(len(leaf)):
                leaf[i] += bit if column[i] > threshold else np.uint32(0)
        for i in range(len(leaf)):
            total[i] += leaves[tree, leaf[i]]
    return total
