"""How good predictions are. What cannot be measured is None."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES
from models_ml.league.dataset import Dataset
from models_ml.league.estimates import Estimates
from models_ml.league.measuring import Floats
from models_ml.league.paper_features import RACES

Leagues = NDArray[np.intp]
Scores = dict[str, Any]

RESAMPLES = 2000


def confusion(truth: Leagues, predicted: Leagues) -> NDArray[np.intp]:
    """Counts, with a row for each true league."""
    size = len(LEAGUES)
    return np.bincount(truth * size + predicted, minlength=size**2).reshape(size, size)


def paper_scores(matrix: NDArray[np.intp]) -> Scores:
    """The paper's four measures. Precision, recall and F1 are means over the leagues present."""
    size = len(LEAGUES)
    hits, actual, called = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    near = (matrix * (np.abs(np.subtract.outer(range(size), range(size))) <= 1)).sum(axis=1)
    leagues = {
        name: {
            "lists": int(actual[i]),
            "precision": _share(hits[i], called[i]),
            "recall": _share(hits[i], actual[i]),
            "f1": _share(2 * hits[i], actual[i] + called[i]),
            "within_one": _share(near[i], actual[i]),
        }
        for i, name in enumerate(LEAGUES)
    }
    present = [scores for scores in leagues.values() if scores["lists"]]
    return {
        "accuracy": _share(hits.sum(), actual.sum()),
        "within_one": _share(near.sum(), actual.sum()),
        **{
            measure: _share(sum(scores[measure] or 0 for scores in present), len(present))
            for measure in ("precision", "recall", "f1")
        },
        "leagues": leagues,
        "confusion": matrix.tolist(),
    }


def _share(part: Any, whole: Any) -> float | None:
    return round(float(part / whole), 4) if whole else None


def player_scores(data: Dataset, estimates: Estimates) -> Scores:
    """Each player counts once, however many games they have."""
    weights = 1 / data.games_of_player()
    error = np.abs(estimates.league - data.league)
    measures = {
        "exact": error == 0,
        "off_by_two": error >= 2,
        "mean_error": error,
        "coverage": estimates.holds(data.league),
        "width": estimates.high - estimates.low + 1,
    }
    return {"players": round(weights.sum()), "lists": len(data)} | {
        name: _share(weights @ values, weights.sum()) for name, values in measures.items()
    }


def breakdown(data: Dataset, estimates: Estimates) -> Scores:
    """`player_scores` in all, by league and by race, and the confusion matrix."""

    def by(names: tuple[str, ...], index: NDArray[np.intp]) -> Scores:
        groups = {name: index == place for place, name in enumerate(names)}
        return {n: player_scores(data[r], estimates[r]) for n, r in groups.items() if r.any()}

    return player_scores(data, estimates) | {
        "leagues": by(LEAGUES, data.league),
        "races": by(RACES, data.features.race),
        "confusion": confusion(data.league, estimates.league).tolist(),
    }


def error_ratio(data: Dataset, ours: Estimates, other: Estimates) -> Scores:
    """Our mean error over the other's, with a paired 95% bootstrap interval over players."""
    _, player, games = np.unique(data.players, return_inverse=True, return_counts=True)
    errors: Floats = np.array(
        [np.bincount(player, np.abs(e.league - data.league)) / games for e in (ours, other)]
    )
    random = np.random.default_rng(0)
    draws = (random.integers(len(games), size=len(games)) for _ in range(RESAMPLES))
    sums = np.array([errors @ np.bincount(draw, minlength=len(games)) for draw in draws])
    defined = len(games) > 1 and sums[:, 1].all()
    interval = np.percentile(sums[:, 0] / sums[:, 1], [2.5, 97.5]) if defined else None
    return {
        "ratio": _share(*errors.sum(axis=1)),
        "interval": None if interval is None else interval.round(3).tolist(),
    }
