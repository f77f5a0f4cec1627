"""Trains a league model on a project's stored features, and tries it against the live one."""

from dataclasses import replace

from annotations.models import Project
from annotations.services.errors import Refused
from models_ml.league.dataset import Dataset
from models_ml.league.estimates import Estimates
from models_ml.league.features import ERAS, VERSION
from models_ml.league.model import LeagueModel
from models_ml.league.scores import breakdown, player_scores
from models_ml.league.tables import MEASURES, breakdown_tables
from models_ml.models import ModelVersion
from models_ml.reports import Progress, counted, part, quiet
from models_ml.services import league, league_features
from models_ml.services.versions import Candidate, Scores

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
    method: str = "ordinal",
    progress: Progress = quiet,
) -> Candidate:
    data = current_data(project, part(progress, 0, 0.1))
    training, tested = data.split()
    if not len(training):
        training, tested = data, data[:0]
    model = LeagueModel.fit(training, method, part(progress, 0.1, 0.95))

    rival, rival_name = league.model_of(live)
    unseen = rival.unseen(tested)
    # A win in one era says nothing of the other, which stays with the starter until it is tested.
    testable = model.eras & (tested[unseen].players_by_era() >= MIN_TEST_PLAYERS)
    if testable.any():
        model = replace(model, eras=testable)
    served = model.eras[tested.features.era]
    tested, fair = tested[served], tested[served & unseen]
    # Where the rival has seen every game, the new model's scores still tell something.
    scored = fair if len(fair) else tested
    estimates = model.estimate(scored.features)
    scores = _named(scored, estimates)
    rival_scores = _named(fair, rival.estimate(fair.features))
    no_worse, verdict = _decide(fair, model, rival, rival_name)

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


def _decide(
    fair: Dataset, model: LeagueModel, rival: LeagueModel, rival_name: str
) -> tuple[bool, str]:
    """It must be no worse in each era that it would serve."""
    players = fair.players_by_era()
    if players.max() < MIN_TEST_PLAYERS:
        return False, (
            f"Too little to compare: it takes {MIN_TEST_PLAYERS} test players of one era in games "
            f"that {rival_name} has not trained on, and there are {players.max()}. About one "
            "player in four is a test player."
        )
    no_worse, sentences = True, []
    for era, name in enumerate(ERAS):
        if not model.eras[era]:
            sentences.append(f"It leaves {name} games to the starter.")
            continue
        rows = fair[fair.features.era == era]
        ours, theirs = (
            player_scores(rows, one.estimate(rows.features))["mean_error"] for one in (model, rival)
        )
        no_worse &= ours <= theirs
        word = "no worse" if ours <= theirs else "worse"
        sentences.append(
            f"On {players[era]:,} test players of {name} games its mean error is {ours:.3f} "
            f"leagues, {word} than the {theirs:.3f} of {rival_name}."
        )
    return no_worse, " ".join(sentences)
