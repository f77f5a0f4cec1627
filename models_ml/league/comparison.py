"""Our model against the paper's forest: the same training rows, and the same held-out players."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from models_ml.league.dataset import Dataset, Mask
from models_ml.league.estimates import Estimates
from models_ml.league.features import ERAS, Era
from models_ml.league.forest import TREES, Forest
from models_ml.league.history import COMBINED_GAMES
from models_ml.league.ordinal import Ordinal
from models_ml.league.paper_features import WHOLE_GAME
from models_ml.league.scores import (
    breakdown_tables,
    error_ratio,
    mmr_scores,
    mmr_table,
    player_scores,
    scores_table,
)
from models_ml.reports import Progress, Table, quiet


@dataclass(frozen=True, eq=False)
class Trial:
    """Held-out rows of one era, and what each model made of them."""

    rows: np.ndarray
    ours: Estimates
    untracked: Estimates
    forest: Estimates
    combined: Estimates
    """For each row, from all of its player's games."""

    def of(self, wanted: Mask) -> "Trial":
        """The part whose rows are wanted."""
        return Trial(*(column[wanted[self.rows]] for column in vars(self).values()))


def compare(
    data: Dataset, splits: Iterable[tuple[Mask, Mask]], progress: Progress = quiet
) -> dict[str, Trial]:
    """For each era, pooled over (training, held-out) splits. The forest is that era's own."""
    trials: dict[str, list[Trial]] = {}
    for training, held_out in splits:
        training = training & data[training].known_eras()[data.features.era]
        ours = Ordinal.fit(data[training], progress) if training.any() else None
        for era in Era:
            of_era = data.features.era == era
            if ours and (training & of_era).any() and (held_out & of_era).any():
                rows = np.flatnonzero(held_out & of_era)
                trial = _try(data, rows, ours, data[training & of_era])
                trials.setdefault(ERAS[era], []).append(trial)
    return {era: _joined(found) for era, found in trials.items()}


def _try(data: Dataset, rows: np.ndarray, ours: Ordinal, training: Dataset) -> Trial:
    features = data.features[rows]
    forest = Forest.fit(training[training.ranked]).estimate(features)
    if training.rated.any():
        from sklearn.ensemble import RandomForestRegressor

        rated = training[training.rated]
        regressor = RandomForestRegressor(TREES, max_features=1 / 3, random_state=0)
        regressor.fit(rated.features.paper[:, WHOLE_GAME], rated.mmr)
        mmr = regressor.predict(features.paper[:, WHOLE_GAME])
        forest = replace(forest, mmr=mmr[:, None] * [1, np.nan, np.nan])
    _, player = np.unique(data.players[rows], return_inverse=True)
    by_player = np.split(np.argsort(player, kind="stable"), np.bincount(player).cumsum()[:-1])
    combined = Estimates.joined([ours.combine(features[own[:COMBINED_GAMES]]) for own in by_player])
    untracked = ours.estimate(features.without_tracker())
    return Trial(rows, ours.estimate(features), untracked, forest, combined[player])


def _joined(trials: list[Trial]) -> Trial:
    rows, *estimates = zip(*(vars(trial).values() for trial in trials), strict=True)
    return Trial(np.concatenate(rows), *(Estimates.joined(list(parts)) for parts in estimates))


def trial_tables(data: Dataset, trial: Trial, slug: str, games: str) -> Iterator[Table]:
    """The league's scores, the MMR's if there are any, and then our model's in detail."""
    held_out = data[trial.rows]
    every, several = np.ones(len(held_out), np.bool_), held_out.games_of_player() > 1
    models = {
        "The paper's forest": (every, trial.forest),
        "Ours": (every, trial.ours),
        "Ours, without tracker events": (every, trial.untracked),
    }
    if several.any():
        models["Players with several games: one"] = several, trial.ours
        models["Players with several games: all"] = several, trial.combined
    ranked, note = held_out.ranked, "Each player counts once."
    if ranked.any():
        ratio, interval = error_ratio(held_out[ranked], trial.ours[ranked], trial.forest[ranked])
        if ratio is not None and interval:
            note += f" Our mean error is {ratio:.2f} times the forest's (95% paired bootstrap"
            note += f" interval over players: {interval[0]:.2f} to {interval[1]:.2f})."
    scores = {name: player_scores(held_out[r], found[r]) for name, (r, found) in models.items()}
    yield scores_table(slug, f"Ours and the paper's forest: {games}", scores, note)
    if held_out.rated.any() and not np.isnan(trial.ours.mmr).all():
        scores = {name: mmr_scores(held_out[r], one.mmr[r]) for name, (r, one) in models.items()}
        forest = "The paper's forest"
        scores[forest] = replace(scores[forest], coverage=None, width=None)
        note = "The forest is a regression on the paper's features, and gives no range."
        yield mmr_table(f"{slug}-mmr", f"MMR: {games}", scores, note)
    yield from breakdown_tables(slug, f"Ours on {games}", held_out, trial.ours)
