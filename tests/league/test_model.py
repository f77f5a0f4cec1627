"""Our model: what it learns, how sure it is, and its file."""

import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_ml.league.dataset import Dataset
from models_ml.league.design import learn_scale, standing
from models_ml.league.estimates import Estimates
from models_ml.league.features import PlayerFeatures, names
from models_ml.league.ladder import peaked_at_median
from models_ml.league.model import LeagueModel, starter
from models_ml.league.scores import error_ratio, mmr_scores, player_scores
from tests.league import made_up


@pytest.fixture(scope="module")
def model():
    return LeagueModel.from_bytes(LeagueModel.fit(made_up.ladder(1200, games_each=4)).to_bytes())


@pytest.fixture(scope="module")
def new():
    return made_up.ladder(1000, games_each=5, seed=1)


def test_the_range_holds_nine_new_players_in_ten(model, new):
    estimates = model.estimate(new.features)
    scores = player_scores(new, estimates)
    assert 0.87 <= scores.coverage <= 0.94
    assert scores.mean_error < 0.75
    assert set(estimates.league) == set(range(7))


def test_mmr_is_learnt_and_its_range_holds_nine_new_players_in_ten(model, new):
    scores = mmr_scores(new, model.estimate(new.features).mmr)
    assert scores.mean_error < 0.6 * np.abs(new.mmr - np.median(new.mmr)).mean()
    assert 0.86 <= scores.coverage <= 0.94


def test_the_same_play_has_the_mmr_of_its_patch():
    data = made_up.ladder(400)
    data.features.column("build")[::2] = 60_000
    data.mmr[::2] *= 1.3
    fitted, play = LeagueModel.fit(data), made_up.ladder(50, seed=1).features
    found = {}
    for build in (60_000, 93_333, 200_000):
        play.column("build")[:] = build
        found[build] = fitted.estimate(play).mmr[:, 0]
    assert (found[60_000] / found[93_333]).mean() == pytest.approx(1.3, abs=0.08)
    assert (found[200_000] == found[93_333]).all()


def test_a_model_that_saw_no_mmr_leaves_it_to_the_starter(new):
    unrated = LeagueModel.fit(replace(made_up.ladder(40), mmr=np.full(40, np.nan)))
    ours, theirs = (one.estimate(new.features[:9]).mmr for one in (unrated, starter()))
    assert (ours == theirs).all()


def test_a_model_of_the_first_release_predicts_as_it_did(new):
    """That format had two eras, shorter ladders and no MMR."""
    trained = LeagueModel.fit(replace(made_up.ladder(60, era=0), mmr=np.full(60, np.nan)))
    arrays = dict(np.load(io.BytesIO(trained.to_bytes())))
    del arrays["rates"]
    for name, array in arrays.items():
        if name == "eras" or name.endswith(("knots", "levels", "typical", "correlation")):
            arrays[name] = array[:2]
    arrays["estimator.weights"] = arrays["estimator.weights"][:, :2]
    arrays["estimator.ladders"] = arrays["estimator.ladders"][:, :2, :12]
    file = io.BytesIO()
    np.savez(file, **arrays | {"format": 1})
    old, play = LeagueModel.from_bytes(file.getvalue()), made_up.ladder(9, seed=1, era=0).features
    assert (old.estimate(play).probabilities == trained.estimate(play).probabilities).all()
    play.column("era")[:] = [0, 1, 2] * 3
    assert np.isnan(old.estimate(play).mmr[:, 0]).tolist() == [True, False, False] * 3


@given(st.lists(st.floats(0.001, 1), min_size=7, max_size=7))
def test_levelling_makes_the_median_the_likeliest_and_raises_no_other(weights):
    chances = np.array([weights]) / sum(weights)
    median, (peaked,) = (chances.cumsum() < 0.5).sum(), peaked_at_median(chances)
    assert (peaked.argmax(), peaked.sum()) == (median, pytest.approx(1))
    assert (np.delete(peaked - chances[0], median) <= 1e-9).all()


def test_several_games_are_sharper_and_as_often_right(model, new):
    games = [model.estimator.combine(new.features[player::1000]) for player in range(1000)]
    several = player_scores(new[:1000], Estimates.joined(games))
    one = player_scores(new, model.estimate(new.features))
    assert several.mean_error < one.mean_error - 0.05
    assert several.width < one.width - 0.2
    assert 0.86 <= several.coverage <= 0.94


def test_no_number_of_games_gives_certainty(model, new):
    games = made_up.features_for(np.full(500, 3.0), np.random.default_rng(0))
    assert model.estimator.combine(games).probabilities.max() < 0.8


def test_without_tracker_events_the_range_is_wider(model, new):
    full = player_scores(new, model.estimate(new.features))
    bare = player_scores(new, model.estimate(new.features.without_tracker()))
    assert bare.width > full.width + 0.5
    assert bare.coverage > 0.87


def test_one_player_with_many_games_does_not_own_the_model(new):
    honest = made_up.ladder(300)
    smurf = made_up.features_for(np.full(600, 6.0), np.random.default_rng(0))
    data = Dataset(
        PlayerFeatures.from_bytes(honest.features.to_bytes() + smurf.to_bytes()),
        np.r_[honest.league, np.zeros(600, int)],
        np.r_[honest.players, np.ones(600, int)],
        np.r_[honest.games, np.arange(600)],
        np.r_[honest.mmr, np.full(600, 1500)],
    )
    best = new[new.league == 6]
    assert LeagueModel.fit(data).estimate(best.features).league.mean() > 5


def test_an_era_that_a_model_never_saw_is_left_to_the_starter(model):
    old = made_up.ladder(10, era=0)
    assert model.for_era(1) is model
    assert (model.estimate(old.features).league == starter().estimate(old.features).league).all()


def test_a_model_knows_the_games_that_it_trained_on(model, new):
    assert not model.unseen(made_up.ladder(1200)).any()
    assert model.unseen(new).all()


@pytest.mark.parametrize("method", ["ordinal", "forest"])
@pytest.mark.parametrize("players", [1, 2, 9])
def test_a_handful_of_players_still_gives_a_sound_model(method, players, new):
    small = LeagueModel.from_bytes(LeagueModel.fit(made_up.ladder(players), method).to_bytes())
    chances = small.estimate(new.features[:20]).probabilities
    assert chances.sum(axis=1) == pytest.approx(1)
    assert (chances >= 0).all()


def test_a_file_from_a_newer_release_is_refused():
    file = io.BytesIO()
    np.savez(file, format=99)
    with pytest.raises(ValueError, match="newer Labelr"):
        LeagueModel.from_bytes(file.getvalue())


def test_a_model_outlives_a_feature_that_is_dropped(model, new):
    renamed = np.array(["gone", *model.estimator.design.features[1:]])
    older = replace(model.estimator, design=replace(model.estimator.design, features=renamed))
    assert (
        np.corrcoef(older.scores(new.features), model.estimator.scores(new.features))[0, 1] > 0.99
    )


def test_habits_name_the_gap_to_the_next_league_on_the_games_clock(model):
    player = made_up.features_for(np.array([3.0]), np.random.default_rng(0))
    player.own[0, names().index("worker_interval")] = 28
    habit = model.norms.shortfalls(player, 4, 22.4)[0]
    assert habit["text"] == "A worker every 28 s up to 7:00; Diamond players: 22 s."
    slower_clock = model.norms.shortfalls(player, 4, 16)[0]
    assert slower_clock["text"].startswith("A worker every 39 s up to 9:48;")
    assert slower_clock["typical"] == pytest.approx(habit["typical"] * 1.4, abs=0.01)

    player.own[0, names().index("worker_interval")] = 23
    trivial = model.norms.shortfalls(player, 4, 22.4, count=20)
    assert habit["feature"] not in [each["feature"] for each in trivial]


@given(st.lists(st.floats(0.001, 1), min_size=7, max_size=7))
def test_a_range_always_holds_the_likeliest_league(weights):
    estimates = Estimates.of(np.array([weights]) / sum(weights))
    assert estimates.holds(estimates.league).all()


def test_a_range_holds_as_near_to_ninety_per_cent_as_it_can():
    estimates = Estimates.of(np.array([[0, 0.02, 0.2, 0.5, 0.19, 0.09, 0]]))
    assert estimates.as_json(0)["range"] == ["Gold", "Diamond"]


def test_no_range_as_wide_holds_more_than_the_one_given(new):
    estimates = starter().estimate(new[:300].features)
    for chances, low, high in zip(
        estimates.probabilities, estimates.low, estimates.high, strict=True
    ):
        best, width = chances.argmax(), high - low
        rivals = [
            chances[start : start + width + 1].sum()
            for start in range(max(best - width, 0), best + 1)
        ]
        assert chances[low : high + 1].sum() == pytest.approx(max(rivals))


def test_scaling_keeps_order_and_tames_outliers():
    values = np.random.default_rng(0).lognormal(size=(2000, 1)).astype("f4")
    scale = learn_scale(values, np.ones(2000))
    probes = np.array([[-5], [1], [np.e], [1e9], [np.nan]], "f4")
    assert standing(probes, *scale)[:, 0] == pytest.approx([-2.5, 0, 1, 2.5, 0], abs=0.1)


def test_scores_count_each_player_once():
    data = replace(made_up.ladder(4), league=np.zeros(4, int), players=np.array([1, 1, 1, 2]))
    ours, other = (Estimates.of(np.eye(7)[leagues]) for leagues in ([0, 0, 0, 2], [4, 4, 4, 4]))
    scores = player_scores(data, ours)
    assert (scores.exact, scores.off_by_two, scores.mean_error) == (0.5, 0.5, 1)
    assert error_ratio(data, ours, other) == (0.25, [0, 0.5])
