"""How good estimates are, and the tables that show it. What cannot be measured is None."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES, RACES
from models_ml.league.dataset import Dataset
from models_ml.league.estimates import Estimates
from models_ml.league.measuring import Floats
from models_ml.reports import Cell, Table

Leagues = NDArray[np.intp]

RESAMPLES = 2000
MEASURES = {
    "exact": "Exact",
    "off_by_two": "Off by 2 or more",
    "mean_error": "Mean error",
    "coverage": "In range",
    "width": "Range width",
}
MMR_MEASURES = {"mean_error": "MMR error", "coverage": "MMR in range", "width": "MMR range width"}


@dataclass(frozen=True)
class PlayerScores:
    """Each player counts once, however many games they have."""

    players: int
    mean_error: float | None
    coverage: float | None
    width: float | None
    exact: float | None = None
    off_by_two: float | None = None


def confusion(truth: Leagues, predicted: Leagues) -> NDArray[np.intp]:
    """Counts, with a row for each true league."""
    size = len(LEAGUES)
    return np.bincount(truth * size + predicted, minlength=size**2).reshape(size, size)


def share(part: Any, whole: Any) -> float | None:
    return round(float(part / whole), 4) if whole else None


def player_scores(data: Dataset, estimates: Estimates) -> PlayerScores:
    """Of the league, on the rows that have one."""
    data, estimates = data[data.ranked], estimates[data.ranked]
    error = np.abs(estimates.league - data.league)
    width = estimates.high - estimates.low + 1
    return _means(data, error, estimates.holds(data.league), width, error == 0, error >= 2)


def mmr_scores(data: Dataset, mmr: Floats) -> PlayerScores:
    """Of `Estimates.mmr`, on the rows that have both an MMR and an estimate."""
    known = data.rated & ~np.isnan(mmr[:, 0])
    data, (estimate, low, high) = data[known], mmr[known].T
    held = (low <= data.mmr) & (data.mmr <= high)
    return _means(data, np.abs(estimate - data.mmr), held, high - low)


def _means(data: Dataset, *columns: NDArray[Any]) -> PlayerScores:
    weights = 1 / data.games_of_player()
    return PlayerScores(round(weights.sum()), *(share(weights @ c, weights.sum()) for c in columns))


def error_ratio(
    data: Dataset, ours: Estimates, other: Estimates
) -> tuple[float | None, list[float] | None]:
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
    return share(*errors.sum(axis=1)), None if interval is None else interval.round(3).tolist()


def scores_table(
    slug: str, title: str, scores: Mapping[str, PlayerScores], note: str = ""
) -> Table:
    return _table(slug, title, scores, note, MEASURES, ("g", ".1%", ".1%", ".3f", ".1%", ".1f"))


def mmr_table(slug: str, title: str, scores: Mapping[str, PlayerScores], note: str = "") -> Table:
    return _table(slug, title, scores, note, MMR_MEASURES, ("g", ",.0f", ".1%", ",.0f"))


def _table(
    slug: str,
    title: str,
    scores: Mapping[str, PlayerScores],
    note: str,
    measures: Mapping[str, str],
    formats: tuple[str, ...],
) -> Table:
    rows: list[list[Cell]] = [
        [name, row.players, *(getattr(row, measure) for measure in measures)]
        for name, row in scores.items()
    ]
    return Table(slug, title, ["", "Players", *measures.values()], rows, note, formats)


def confusion_table(slug: str, title: str, matrix: list[list[int]]) -> Table:
    rows: list[list[Cell]] = [[name, *row] for name, row in zip(LEAGUES, matrix, strict=True)]
    note = "Rows are the true league and columns the predicted one."
    return Table(slug, title, ["League", *LEAGUES], rows, note, chart="matrix")


def breakdown_tables(slug: str, title: str, data: Dataset, estimates: Estimates) -> list[Table]:
    """`player_scores` by league and by race, and the confusion matrix."""
    data, estimates = data[data.ranked], estimates[data.ranked]
    groups = {
        name: player_scores(data[rows], estimates[rows])
        for names, index in ((LEAGUES, data.league), (RACES, data.features.race))
        for place, name in enumerate(names)
        if (rows := index == place).any()
    }
    matrix = confusion(data.league, estimates.league).tolist()
    return [
        scores_table(f"{slug}-groups", f"{title}, by league and by race", groups),
        confusion_table(f"{slug}-confusion", f"{title}: confusion matrix", matrix),
    ]
