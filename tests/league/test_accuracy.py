"""A floor under the recipe's accuracy, on real players whom it has not trained on."""

import numpy as np
import pytest

from models_ml.league.dataset import apart_from, is_card_test, is_test
from models_ml.league.model import LeagueModel
from models_ml.league.scores import mmr_scores, player_scores
from models_ml.league.train_starter import collection
from tests.real import FOLDER, real_replays


@pytest.mark.slow
@pytest.mark.real_replays
def test_league_and_mmr_stay_accurate_for_new_players():
    """The model card's test players stay locked, so this holds out a quarter of the others."""
    real_replays("ladder-wide")
    data, folder_of = collection(FOLDER)
    data = data[~is_card_test(data.players)]
    held_out = is_test(data.players)
    model = LeagueModel.fit(data[apart_from(held_out, data.games)])
    folders = np.array([folder_of[game] for game in data.games.tolist()])
    floors = {"ladder-2013": (0.72, None), "amateur": (0.70, 520), "ladder-wide": (1.0, 340)}
    for folder, (league_error, mmr_error) in floors.items():
        rows = data[held_out & (folders == folder)]
        estimates = model.estimate(rows.features)
        league, mmr = player_scores(rows, estimates), mmr_scores(rows, estimates.mmr)
        assert league.players >= 30, folder
        assert (league.mean_error <= league_error, league.coverage >= 0.85) == (True, True), league
        if mmr_error:
            assert (mmr.mean_error <= mmr_error, mmr.coverage >= 0.75) == (True, True), mmr
