"""Ridge regression, and ordinal logistic regression whose eras nearly share their weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES
from models_ml.league.measuring import Floats, Matrix

MIDDLE = (len(LEAGUES) - 1) / 2
# Chosen by cross-validation on the players outside the test set.
PENALTY = 750.0
ERA_FREEDOM = 0.15
_NOISE = 0.42
_ROUNDS, _HUBER_ROUNDS = 20, 6
_CHUNK = 5000


@dataclass(frozen=True, eq=False)
class Rows:
    """The training rows of one era. A row that is held out has no weight."""

    design: Matrix
    league: NDArray[np.intp]
    weights: Floats


def fold_count(rows: int) -> int:
    """For finding how far off a model is for players who are new to it."""
    return 8 if rows < 10_000 else 3


def _gram(design: Matrix, weights: Floats) -> Floats:
    total = np.zeros((design.shape[1],) * 2)
    for start in range(0, len(design), _CHUNK):
        rows = start + np.flatnonzero(weights[start : start + _CHUNK])
        scaled = design[rows] * np.sqrt(weights[rows, None], dtype=np.float32)
        total += scaled.T @ scaled
    return total


def ridge(
    design: Matrix,
    targets: Floats,
    weights: Floats,
    widths: Sequence[int],
    penalty: float,
    reach: float = np.inf,
) -> Matrix:
    """Weights of shape (widths, columns): a model on the first columns, for each width.

    An error beyond `reach` pulls no harder than one of that size: Huber's loss.
    """
    from scipy.linalg import cho_solve, cholesky

    # The factor of a matrix's first rows and columns is the first part of the whole one's.
    factor = cholesky(_gram(design, weights) + penalty * np.eye(design.shape[1]))
    found = np.zeros((len(widths), design.shape[1]), np.float32)
    for row, width in zip(found, widths, strict=True):
        own, pulled = (np.asfortranarray(factor[:width, :width]), False), targets
        for _ in range(_HUBER_ROUNDS if reach < np.inf else 1):
            moments = (weights * pulled).astype(np.float32) @ design
            row[:width] = cho_solve(own, moments[:width], check_finite=False)
            fitted = design @ row
            pulled = fitted + (targets - fitted).clip(-reach, reach)
    return found


def fit(eras: Sequence[Rows], widths: Sequence[int]) -> Matrix:
    """Weights of shape (widths, eras, columns): a model on the first columns, for each width."""
    grams = [_gram(era.design, era.weights) for era in eras]
    weights = np.zeros((len(widths), len(eras), len(grams[0])), np.float32)
    for found, width in zip(weights, widths, strict=True):
        found[:, :width] = _fit(eras, [gram[:width, :width] for gram in grams])
    return weights


def _fit(eras: Sequence[Rows], grams: list[Floats]) -> Matrix:
    """The loss's curvature has a fixed bound, so each round is a ridge fit with the same matrix."""
    from scipy.linalg import block_diag, cho_factor, cho_solve

    width = len(grams[0])
    prior = PENALTY * np.linalg.inv(1 + ERA_FREEDOM * np.eye(len(eras)))
    factor = cho_factor(block_diag(*grams) + np.kron(prior, np.eye(width)), check_finite=False)
    targets = [era.league - MIDDLE for era in eras]
    cuts = [np.r_[-np.inf, np.arange(1, len(LEAGUES)) - 0.5 - MIDDLE, np.inf] for _ in eras]
    for _ in range(_ROUNDS):
        moments = [
            (era.weights * target).astype(np.float32) @ era.design[:, :width]
            for era, target in zip(eras, targets, strict=True)
        ]
        solved = cho_solve(factor, np.concatenate(moments), check_finite=False)
        weights: Matrix = solved.reshape(len(eras), width).astype(np.float32)
        targets = [
            _pull(era, era.design[:, :width] @ own, own_cuts)
            for era, own, own_cuts in zip(eras, weights, cuts, strict=True)
        ]
    return weights


def _pull(era: Rows, scores: Matrix, cuts: Floats) -> Floats:
    """Move `cuts` a step, and give each score's next target.

    A row pulls by less than one league however wrong its label is, so smurfs do little harm.
    """
    below = 0.5 + 0.5 * np.tanh((cuts - scores[:, None]) / (2 * _NOISE))
    missed = era.weights @ ((era.league[:, None] < np.arange(len(cuts))) - below)
    cuts += _NOISE * missed / (era.weights @ (below * (1 - below)) + 1)
    rows = np.arange(len(scores))
    targets: Floats = scores + 2 * _NOISE * (
        below[rows, era.league] + below[rows, era.league + 1] - 1
    )
    return targets
