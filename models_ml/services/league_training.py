"""Trains a league model on a project's stored features, and tries it against the live one."""

from dataclasses import replace

from annotations.models import Project
from annotations.services.errors import Refused
from annotations.services.library import derived
from models_ml.league.dataset import Dataset
from models_ml.league.features import ERAS, VERSION, Era
from models_ml.league.model import LeagueModel, starter
from models_ml.league.scores import (
    MEASURES,
    MMR_MEASURES,
    breakdown_tables,
    mmr_scores,
    player_scores,
)
from models_ml.models import ModelVersion
from models_ml.reports import Progress, counted, part, quiet
from models_ml.services import league, league_features
from models_ml.services.versions import Candidate, Scores

# With fewer test players, a model that learnt nothing would too often win by luck.
MIN_TEST_PLAYERS = 30


def current_data(project: Project, progress: Progress) -> Dataset:
    derived.rebuild(project, progress)
    data = league_features.dataset(project)
    if not data.ranked.any():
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
    if not training.ranked.any():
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
    no_worse, verdict = _decide(fair, model, rival, rival_name)
    rated = tested[rival.unseen_for_mmr(tested)]
    model, mmr_no_worse, mmr_verdict = _decide_mmr(rated, model, rival, rival_name)
    scores = _named(model, scored, rated[model.unseen_for_mmr(rated)])
    rival_scores = _named(rival, fair, rated)
    estimates = model.estimate(scored.features)

    facts = training.summary()
    eras = [era for era, known in zip(ERAS, model.eras, strict=True) if known]
    return Candidate(
        content=model.to_bytes(),
        summary=f"{counted(facts['games'], 'game')} of {counted(facts['players'], 'player')} "
        f"({method})",
        data={**facts, "method": method, "features_version": VERSION, "eras": eras},
        scores=scores,
        rival=rival_name,
        rival_scores=rival_scores,
        tables=breakdown_tables("test", "Test players", scored, estimates)
        if scored.ranked.any()
        else [],
        no_worse=no_worse and mmr_no_worse,
        verdict=f"{verdict} {mmr_verdict}".strip(),
    )


def _named(model: LeagueModel, data: Dataset, rated: Dataset) -> Scores:
    scores = player_scores(data, model.estimate(data.features))
    keys = "mean_error", "exact", "off_by_two", "coverage"
    found = {MEASURES[key]: getattr(scores, key) for key in keys}
    if len(rated):
        scores = mmr_scores(rated, model.estimate(rated.features).mmr)
        found |= {MMR_MEASURES[key]: getattr(scores, key) for key in ("mean_error", "coverage")}
    return found


def _decide_mmr(
    rated: Dataset, model: LeagueModel, rival: LeagueModel, rival_name: str
) -> tuple[LeagueModel, bool, str]:
    """A version gives its own MMR only where that is shown to be no worse than the live one's."""
    if not model.eras[Era.MODERN :].any():
        return model, True, ""
    left = replace(model, rates=False)
    if rated.rated_players() < MIN_TEST_PLAYERS:
        return left, True, "It leaves MMR to the starter: too few test players have one."
    ours, theirs = (
        mmr_scores(rated, one.estimate(rated.features).mmr).mean_error or 0
        for one in (model, rival)
    )
    if not model.rates and not rival.rates:
        return model, True, "It leaves MMR to the starter."
    sentence = (
        f"On {rated.rated_players():,} test players its MMR is off by {ours:,.0f}, "
        f"{'no worse' if ours <= theirs else 'worse'} than the {theirs:,.0f} of {rival_name}."
    )
    if ours > theirs and not rival.rates:
        return left, True, f"{sentence} So it leaves MMR to the starter."
    return model, ours <= theirs, sentence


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
            if starter().eras[era]:
                sentences.append(f"It leaves {name} games to the starter.")
            continue
        rows = fair[fair.features.era == era]
        ours, theirs = (
            player_scores(rows, one.estimate(rows.features)).mean_error or 0
            for one in (model, rival)
        )
        no_worse &= ours <= theirs
        word = "no worse" if ours <= theirs else "worse"
        sentences.append(
            f"On {players[era]:,} test players of {name} games its mean error is {ours:.3f} "
            f"leagues, {word} than the {theirs:.3f} of {rival_name}."
        )
    return no_worse, " ".join(sentences)
