"""The league paper's experiments, and our model beside its forest, on a project's replays."""

import numpy as np

from annotations.models import Project
from annotations.services.errors import Refused
from models_ml.league.comparison import compare, trial_tables
from models_ml.league.dataset import TEST_ONE_IN, Dataset, apart_from, is_test
from models_ml.league.model import starter
from models_ml.league.scores import mmr_scores, mmr_table, player_scores, scores_table
from models_ml.league.study import FOLDS, study
from models_ml.reports import Progress, Report, Table, part, quiet
from models_ml.services.league_training import current_data

QUICK_GAMES = 500


def evaluate(project: Project, quick: bool = False, progress: Progress = quiet) -> Report:
    """With `quick`, on a fixed sample of the games."""
    data = current_data(project, part(progress, 0, 0.05))
    games = np.unique(data.games)
    notes = [
        f"{len(games):,} games of {len(np.unique(data.players)):,} players have a league or an MMR."
    ]
    if quick and len(games) > QUICK_GAMES:
        data = data[data.games <= games[QUICK_GAMES - 1]]
        notes.append(f"This quick run took {QUICK_GAMES} of them.")
    matched = int(data.evenly_matched().sum()) // 2
    if matched < FOLDS:
        raise Refused(
            "too_few_games",
            f"The evaluation takes {FOLDS} 1v1 games whose players' leagues are known and at most "
            f"one apart. This project has {matched}: import more ladder replays.",
        )
    notes.append(
        f"The paper's tables are from {FOLDS}-fold cross-validation on the {matched:,} games that "
        "pass its filter. Split by player, no player and no game is on both sides."
    )
    paper = study(data, part(progress, 0.05, 0.85))

    tested = is_test(data.players)
    training = apart_from(tested, data.games)
    eras = {}
    if tested.any() and training.any():
        eras = compare(data, [(training, tested)], part(progress, 0.85, 0.95))
        notes.append(
            "Our model and the paper's forest are compared on the test players, one in "
            f"{TEST_ONE_IN}, after training on the games that hold none of them."
        )
    compared = [
        t for era, one in eras.items() for t in trial_tables(data, one, era, f"{era} games")
    ]
    found = [*paper, *compared, *_starter(data, notes)]
    return Report("League prediction", notes, found)


def _starter(data: Dataset, notes: list[str]) -> list[Table]:
    unseen = data[starter().unseen(data)]
    if not len(unseen):
        notes.append("The starter model is not scored: it trained on all of these games.")
        return []
    estimates = starter().estimate(unseen.features)
    scores = {"The starter": player_scores(unseen, estimates)}
    note = f"{len(data) - len(unseen):,} lists are left out, as it trained on their games."
    found = [scores_table("starter", "The starter model, on games new to it", scores, note)]
    if unseen.rated.any():
        scores = {"The starter": mmr_scores(unseen, estimates.mmr)}
        found.append(mmr_table("starter-mmr", "The starter's MMR, on games new to it", scores))
    return found
