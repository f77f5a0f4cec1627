"""Trains a league model on a project's stored features, and tries it against the live one."""

import numpy as np

from annotations.models import Project
from annotations.services.errors import Refused
from models_ml.league import model as models
from models_ml.league.dataset import Dataset
from models_ml.league.estimates import Estimates
from models_ml.league.features import ERAS, VERSION
from models_ml.league.model import LeagueModel
from models_ml.league.scores import breakdown, player_scores
from models_ml.league.tables import MEASURES, breakdown_tables
from models_ml.models import ModelVersion
from models_ml.reports import Progress, counted, quiet
from models_ml.services import league, league_features
from models_ml.services.versions import Candidate, Scores

METHODS = tuple(models.METHODS)
# With fewer test players, a model that learnt nothing would too often win by luck.
MIN_TEST_PLAYERS = 30


def current_data(project: Project, progress: Progress) -> Dataset:
    league_features.rebuild(project, progress)
    data = league_features.dataset(project)
    if not len(data):
        raise Refused(
            "no_league_data",
            "No player of a 1v1 game in this project has a league. Import ladder replays, or set "
            "players' leagues on their games' reports.",
        )
    return data


def train(
    project: Project,
    live: ModelVersion | None,
    method: str = METHODS[0],
    progress: Progress = quiet,
) -> Candidate:
    if method not in METHODS:
        raise Refused("invalid", f"The method must be one of {', '.join(METHODS)}.")
    data = current_data(project, lambda share: progress(0.1 * share))
    training, tested = data.split()
    if not len(training):
        training, tested = data, data[:0]
    model = LeagueModel.fit(training, method, lambda share: progress(0.1 + 0.85 * share))

    rival, rival_name = league.model_of(live)
    tested = tested[model.eras[tested.features.era]]
    fair = tested[rival.unseen(tested)]
    # Where the rival has seen every game, the new model's scores still tell something.
    scored = fair if len(fair) else tested
    estimates = model.estimate(scored.features)
    scores = _named(scored, estimates)
    rival_scores = _named(fair, rival.estimate(fair.features))
    no_worse, verdict = _decide(fair, scores, rival_scores, rival_name)

    facts = training.summary()
    eras = [era for era, known in zip(ERAS, model.eras, strict=True) if known]
    return Candidate(
        content=model.to_bytes(),
        summary=f"{counted(facts['games'], 'game')} of {counted(facts['players'], 'player')} "
        f"({method})",
        data=facts | {"method": method, "features_version": VERSION, "eras": eras},
        scores=scores,
        rival=rival_name,
        rival_scores=rival_scores,
        tables=breakdown_tables("test", "Test players", breakdown(scored, estimates))
        if len(scored)
        else [],
        no_worse=no_worse,
        verdict=verdict,
    )


def _named(data: Dataset, estimates: Estimates) -> Scores:
    scores = player_scores(data, estimates)
    return {MEASURES[key]: scores[key] for key in ("mean_error", "exact", "off_by_two", "coverage")}


def _decide(fair: Dataset, scores: Scores, rival_scores: Scores, rival: str) -> tuple[bool, str]:
    players = len(np.unique(fair.players))
    ours, theirs = scores["Mean error"], rival_scores["Mean error"]
    if players < MIN_TEST_PLAYERS or ours is None or theirs is None:
        return False, (
            f"Too little to compare: it takes {MIN_TEST_PLAYERS} test players in games that "
            f"{rival} has not trained on, and there are {players}. About one player in four is a "
            "test player."
        )
    return ours <= theirs, (
        f"On {players:,} test players its mean error is {ours:.3f} leagues, "
        f"{'no worse' if ours <= theirs else 'worse'} than the {theirs:.3f} of {rival}."
    )
