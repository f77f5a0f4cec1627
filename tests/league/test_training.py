"""Stored features, training against the starter, and the evaluation."""

from dataclasses import asdict, replace
from json import dumps

import numpy as np
import pytest

from annotations.analysis.game import Analysis
from annotations.replays import read_replay
from annotations.services.errors import Refused
from annotations.services.library import ingest, leagues
from models_ml.league import dataset
from models_ml.league.features import measure
from models_ml.league.model import METHODS, LeagueModel, starter
from models_ml.models import LeagueFeatures
from models_ml.services import league, league_evaluation, league_features, league_training, versions
from tests.factories import game_bytes, stored_replay
from tests.league import made_up
from tests.real import real_replays


@pytest.fixture
def games(project):
    return [stored_replay(project, seed, leagues=(seed % 6 + 1, seed % 6 + 2)) for seed in range(8)]


def trained(project, method="ordinal"):
    live = versions.live(project, "league")
    candidate = league_training.train(project, live, method)
    return versions.record(project=project, kind="league", candidate=candidate, live_before=live)


def holding(monkeypatch, data):
    monkeypatch.setattr(league_features, "dataset", lambda project: data)


def test_features_are_stored_at_import(project, replay):
    stored = league_features.dataset(project).features
    np.testing.assert_array_equal(stored.own, measure(Analysis(read_replay(game_bytes()))).own)


def test_stale_features_are_measured_anew_and_rebuilt_before_training(project, replay):
    lists = list(replay.lists.all())
    before = [bytes(content) for content in league_features.contents_of(lists)]
    LeagueFeatures.objects.filter(stored_list=lists[0]).update(version=0, content=b"old")
    LeagueFeatures.objects.filter(stored_list=lists[1]).delete()
    project.replays.update(derived="")

    assert league_features.contents_of(lists) == before
    data = league_training.current_data(project, lambda _: None)
    assert data.features.to_bytes() == b"".join(before)


def test_a_player_with_only_an_mmr_trains_unless_an_admin_said_no(project):
    first, second = stored_replay(project, leagues=(None, 4), mmrs=(2500, 3100)).lists.all()
    data = league_features.dataset(project)
    assert sorted(zip(data.league, data.mmr, strict=True)) == [(-1, 2500), (3, 3100)]
    leagues.correct(stored_list=first if first.league else second, league=None)
    assert league_features.dataset(project).mmr.tolist() == [2500]


def test_only_judgeable_players_with_a_league_train(project):
    stored_replay(project, 1, leagues=(None, 4))
    stored_replay(project, 2, minutes=1)
    stored_replay(project, 3, leagues=(3, 3, 3, 3))
    assert league_features.dataset(project).league.tolist() == [3]


def test_an_empty_project_is_told_what_to_do(project):
    with pytest.raises(Refused, match="Import ladder replays"):
        trained(project)


@pytest.mark.parametrize("method", METHODS)
def test_a_handful_of_games_gives_a_version_that_serves_only_if_pinned(project, games, method):
    version = trained(project, method)
    assert not version.promoted
    assert "Too little to compare" in version.verdict

    pinned = versions.pin(project=project, kind="league", name=version.name).version
    assert league.judge_stored(games[0], pinned)[1].league["model"] == "league:1"


@pytest.mark.real_replays
@pytest.mark.slow
def test_a_project_trains_and_predicts_on_real_games_of_every_source(project):
    paths = [path for name in ("ladder-wide", "amateur", "pro") for path in real_replays(name, 4)]
    stored = [ingest.store_replay(project=project, name="", data=p.read_bytes()) for p in paths]
    pinned = versions.pin(project=project, kind="league", name=trained(project).name).version
    verdicts = [v for one in stored for v in league.judge_stored(one.replay, pinned).values()]
    judged = [verdict.league for verdict in verdicts if verdict.league]
    assert len(judged) >= 20
    assert all(one["model"] == "league:1" and one["mmr"]["estimate"] > 1000 for one in judged)


def test_a_better_model_goes_live_and_a_worse_one_does_not(project, monkeypatch):
    data = made_up.ladder(400)
    holding(monkeypatch, data)
    better = trained(project)
    assert better.promoted
    assert better.scores["Mean error"] < better.rival_scores["Mean error"]
    assert better.scores["MMR error"] < better.rival_scores["MMR error"]
    assert league.model_of(better)[0].rates
    assert league.model_of(better)[0].unseen(data[dataset.is_test(data.players)]).all()

    worse = trained(project, "forest")
    assert (worse.promoted, worse.rival) == (False, "league:1")


def test_an_era_with_few_test_players_stays_with_the_starter(project, monkeypatch):
    data = made_up.ladder(400, era=0)
    data.features.column("era")[::5] = 1
    holding(monkeypatch, data)
    assert data.split()[0].players_by_era()[1] >= 30 > data.split()[1].players_by_era()[1]
    version = trained(project, "forest")
    assert (version.promoted, version.data["eras"]) == (True, ["classic"])
    assert "leaves modern games to the starter" in version.verdict
    assert league.model_of(version)[0].for_era(1) is starter()


def test_the_starter_is_never_scored_on_its_own_games(project, monkeypatch):
    data = replace(made_up.ladder(400), games=np.repeat(starter().games[:200], 2))
    holding(monkeypatch, data)
    version = trained(project)
    assert not version.promoted
    assert version.rival_scores["Mean error"] is None
    assert version.scores["Mean error"] is not None


def test_training_learns_from_corrections(project, games):
    for stored_list in project.lists.all():
        leagues.correct(stored_list=stored_list, league="Grandmaster")
    model = LeagueModel.from_bytes(league_training.train(project, None, "forest").content)
    assert set(model.estimate(league_features.dataset(project).features).league) == {6}


def test_the_evaluation_has_the_papers_tables_for_both_splits(project, games, monkeypatch):
    monkeypatch.setattr("models_ml.league.forest.TREES", 3)
    report = league_evaluation.evaluate(project)
    tables = {table.slug: table for table in report.tables}
    assert tables["table-1"].rows[0][1:] == [2, 4, 3, 2, 2, 2, 1]
    for name in ("table-3", "table-4-knn", "table-5", "figure-1", "figure-2", "t-tests"):
        assert {f"{name}-player", f"{name}-rows"} <= set(tables)
    assert {"modern", "starter"} <= set(tables)
    assert "0.753" in report.as_text()
    dumps(asdict(report), allow_nan=False)


def test_the_evaluation_says_how_many_games_it_needs(project, replay):
    with pytest.raises(Refused, match="This project has 1"):
        league_evaluation.evaluate(project)


def test_the_export_has_a_row_for_each_player_and_window(replay):
    table = league_features.export_table()
    rows = [dict(zip(table.columns, row, strict=True)) for _, row in table.rows(replay.lists.all())]
    assert [row["window"] for row in rows] == ["D1", "D2", "D3", "D4", "D5", "D6"] * 2
    first = read_replay(game_bytes()).players[0]
    cameras = (first.actions.raw.kind == 2).sum()
    assert rows[5]["camera"] == pytest.approx(cameras / replay.seconds, abs=1e-5)
    assert (rows[5]["league"], rows[5]["race"]) == ("Gold", first.race)
