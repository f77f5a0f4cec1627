"""The two regressions, against scikit-learn and against data whose truth is known."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from models_ml.league import regression


def players(count, direction, seed=0):
    """A constant column and two features, with the league that `direction` gives them."""
    random = np.random.default_rng(seed)
    design = np.column_stack([np.full(count, 30), random.normal(size=(count, 2))]).astype("f4")
    skill = regression.MIDDLE + design[:, 1:] @ direction + random.logistic(0, 0.42, count)
    return regression.Rows(design, np.rint(skill).clip(0, 6).astype(int), np.ones(count))


def test_ridge_is_scikit_learns_for_each_width():
    random = np.random.default_rng(0)
    design, weights = random.normal(size=(200, 6)).astype("f4"), random.random(200).round(1)
    targets = design @ np.arange(6) + random.normal(size=200)
    found = regression.ridge(design, targets, weights, (4, 6), 30)
    for row, width in zip(found, (4, 6), strict=True):
        expected = Ridge(30, fit_intercept=False).fit(design[:, :width], targets, weights).coef_
        assert row == pytest.approx([*expected, *[0] * (6 - width)], abs=1e-3)


def test_with_a_reach_an_outlier_hardly_moves_the_ridge():
    design = np.linspace(-1, 1, 100, dtype="f4")[:, None]
    targets = np.r_[2 * design[:-1, 0], 100]
    plain, robust = (
        regression.ridge(design, targets, np.ones(100), (1,), 0, r) for r in (np.inf, 1)
    )
    assert (plain[0, 0] > 4, robust[0, 0]) == (True, pytest.approx(2, abs=0.1))


def test_the_ordinal_fit_finds_the_true_weights_and_keeps_to_a_width():
    narrow, wide = regression.fit([players(40_000, [1.0, -0.5])], (2, 3))[:, 0]
    assert wide[1:] == pytest.approx([1.0, -0.5], rel=0.12)
    assert (narrow[1] > 0.7, narrow[2]) == (True, 0)


def test_a_row_without_weight_changes_nothing():
    rows = players(600, [1.0, 0])
    kept = np.arange(600) < 400
    league = np.where(kept, rows.league, 6 - rows.league)
    weighed = regression.fit([regression.Rows(rows.design, league, kept * 1.0)], (3,))
    cut = regression.fit([regression.Rows(rows.design[kept], league[kept], np.ones(400))], (3,))
    assert weighed == pytest.approx(cut, abs=1e-4)


def test_a_small_era_leans_on_the_other_and_a_large_one_does_not():
    large = players(40_000, [1.0, 0])
    few, many = (
        regression.fit([large, players(count, [0, 1.0], seed=1)], (3,))[0, 1, 1:]
        for count in (20, 100_000)
    )
    assert few[0] > 0.6 > 0.2 > few[1]
    assert many[1] > 0.8 > 0.2 > many[0]


def test_wrong_labels_pull_less_than_in_least_squares():
    rows = players(20_000, [1.5, 0])
    league = np.where(rows.design[:, 1] > 1.9, 0, rows.league)

    def slopes(labels):
        ordinal = regression.fit([regression.Rows(rows.design, labels, rows.weights)], (3,))
        return np.array([ordinal[0, 0, 1], np.polyfit(rows.design[:, 1], labels, 1)[0]])

    ordinal, plain = 1 - slopes(league) / slopes(rows.league)
    assert ordinal < plain
