"""Our model against the paper's forest: the same training rows, and the same held-out players."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from models_ml.league.dataset import Dataset
from models_ml.league.estimates import Estimates
from models_ml.league.features import ERAS
from models_ml.league.forest import Forest
from models_ml.league.history import COMBINED_GAMES
from models_ml.league.ordinal import Ordinal
from models_ml.league.scores import Scores, breakdown, error_ratio, player_scores
from models_ml.league.splits import Mask
from models_ml.reports import Progress, quiet


@dataclass(frozen=True)
class _Trial:
    """One era of one split."""

    rows: np.ndarray
    ours: Estimates
    untracked: Estimates
    forest: Estimates
    regulars: np.ndarray
    """One row for each player with several games; `combined` is from all of theirs."""
    combined: list[Estimates]


def compare(
    data: Dataset, splits: Iterable[tuple[Mask, Mask]], progress: Progress = quiet
) -> Scores:
    """For each era, pooled over (training, held-out) splits. The forest is that era's own."""
    trials: dict[str, list[_Trial]] = {}
    for training, held_out in splits:
        ours = Ordinal.fit(data[training], progress)
        for index, era in enumerate(ERAS):
            of_era = data.features.era == index
            if (training & of_era).any() and (held_out & of_era).any():
                forest = Forest.fit(data[training & of_era])
                rows = np.flatnonzero(held_out & of_era)
                trials.setdefault(era, []).append(_try(data, rows, ours, forest))
    return {era: _score(data, found) for era, found in trials.items()}


def _try(data: Dataset, rows: np.ndarray, ours: Ordinal, forest: Forest) -> _Trial:
    features = data.features[rows]
    by_player: dict[tuple[int, int], list[int]] = {}
    for row in rows.tolist():
        by_player.setdefault((data.players[row], data.league[row]), []).append(row)
    several = [games[:COMBINED_GAMES] for games in by_player.values() if len(games) > 1]
    return _Trial(
        rows,
        ours.estimate(features),
        ours.estimate(features.without_tracker()),
        forest.estimate(features),
        np.array([games[0] for games in several], np.intp),
        [ours.combine(data.features[games]) for games in several],
    )


def _score(data: Dataset, trials: list[_Trial]) -> Scores:
    rows = np.concatenate([trial.rows for trial in trials])
    held_out = data[rows]
    ours, untracked, forest = (
        Estimates.joined([getattr(trial, name) for trial in trials])
        for name in ("ours", "untracked", "forest")
    )
    models = {
        "The paper's forest": player_scores(held_out, forest),
        "Ours": player_scores(held_out, ours),
        "Ours, without tracker events": player_scores(held_out, untracked),
    }
    if combined := [estimate for trial in trials for estimate in trial.combined]:
        regulars = data[np.concatenate([trial.regulars for trial in trials])]
        theirs = np.isin(held_out.players, regulars.players)
        models["Players with several games: one"] = player_scores(held_out[theirs], ours[theirs])
        models["Players with several games: all"] = player_scores(
            regulars, Estimates.joined(combined)
        )
    return {
        "models": models,
        "ours": breakdown(held_out, ours),
        "mean_error": error_ratio(held_out, ours, forest),
    }
