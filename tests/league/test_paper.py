"""The paper's features, windows, filter and experiments."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_rel
from sklearn.metrics import precision_recall_fscore_support

from annotations.analysis.game import Analysis
from annotations.replays import ActionList, read_replay
from models_ml.league import dataset, study
from models_ml.league import paper_features as paper
from models_ml.league.features import measure
from models_ml.league.forest import Forest, paper_classifier
from models_ml.league.scores import confusion
from tests.factories import game_bytes
from tests.league import made_up


def test_features_are_counts_per_second_inside_the_window():
    events = [
        ("camera", "camera", None), ("camera", "camera", None), ("select", "selection", None),
        ("hotkey_assign", "group_set", 1), ("hotkey_assign", "group_add", 1),
        ("select", "group_recall", 1), ("select", "group_recall", 4), ("train", "command", None),
        ("train", "repeat", None), ("build", "command_point", None),
        ("right_click", "command_unit", None), ("right_click", "update_unit", None),
        ("right_click", "update_point", None),
    ]  # fmt: skip
    rows = [{"loop": 160, "kind": k, "event": e, "group": g} for k, e, g in events]
    actions = ActionList.from_rows([*rows, {"loop": 161, "kind": "train"}], "Zerg", 16)

    inside, empty = paper.paper_features(actions, [np.array([[0, 160]]), np.empty((0, 2), int)])

    assert dict(zip(paper.NAMES, inside, strict=True)) == pytest.approx(
        {
            "camera": 0.2, "actions": 1.1, "train": 0.2, "build": 0.1, "group_set": 0.1,
            "group_use": 0.2, "group_add": 0.1, "groups": 0.2, "command_basic": 0.1,
            "command_unit": 0.1, "command_point": 0.1, "update_unit": 0.1, "update_point": 0.1,
            "race": 2,
        }
    )  # fmt: skip
    assert np.isnan(empty).all()


def test_a_combat_is_ten_seconds_of_deaths_at_most_three_apart():
    seconds = [0, 3, 6, 9, 10, 14, 17, 20, 23, 40]
    assert paper.chain_deaths(np.array(seconds) * 16, 16).tolist() == [[0, 160]]


def test_windows_are_on_the_games_own_clock():
    game = replace(read_replay(game_bytes()), end_loop=16_000, loops_per_second=16, tracker=None)
    assert [window.tolist() for window in paper.windows(Analysis(game))] == [
        [], [[0, 288]], [[15_712, 16_000]], [[0, 4800]], [[11_200, 16_000]], [[0, 16_000]],
    ]  # fmt: skip
    assert np.isnan(measure(Analysis(game)).paper[:, 0]).all()


def test_the_filter_keeps_pairs_at_most_one_league_apart():
    data = replace(made_up.ladder(7), league=np.array([3, 3, 3, 4, 2, 4, 5]))
    assert data.evenly_matched().tolist() == [True] * 4 + [False] * 3


@pytest.mark.parametrize("seed", range(3))
def test_no_player_and_no_game_is_on_both_sides(seed):
    players = np.random.default_rng(seed).integers(60, size=300)
    games = np.arange(300) // 2
    folds = list(dataset.folds(players, games, 5))
    assert (sum(held_out for _, held_out in folds) == 1).all()
    for training, held_out in folds:
        assert not set(players[training]) & set(players[held_out])
        assert not set(games[training]) & set(games[held_out])


def test_the_test_players_are_locked():
    keys = np.array([dataset.player_key(f"1-S2-1-{number}", "", 1) for number in range(20)])
    assert np.flatnonzero(dataset.is_test(keys)).tolist() == [0, 4, 9, 14]


def test_scaling_is_learnt_from_training_rows_and_spares_race():
    table = made_up.ladder(50).features.paper[:, -1]
    scaling = paper_classifier("knn", 50).fit(table, np.arange(50) % 7)[0]
    scaled = scaling.transform(table)
    assert scaled[:, :-1].min(axis=0) == pytest.approx([1] * 13, abs=1e-4)
    assert scaled[:, :-1].max(axis=0) == pytest.approx([10] * 13, abs=1e-4)
    assert (scaled[:, -1] == table[:, -1]).all()
    assert scaling.transform(table * 9).max() > 10


def test_the_stored_forest_votes_as_scikit_learns():
    training, new = made_up.ladder(200), made_up.ladder(50, seed=1)
    original = paper_classifier("forest", 200).fit(training.features.paper[:, -1], training.league)
    ours = Forest.fit(training).estimate(new.features).probabilities
    assert ours == pytest.approx(original.predict_proba(new.features.paper[:, -1]))


def test_the_measures_match_scikit_learn():
    truth, predicted = np.random.default_rng(0).integers(7, size=(2, 300))
    scores = study.paper_scores(confusion(truth, predicted))
    expected = precision_recall_fscore_support(truth, predicted, average="macro")[:3]
    assert [scores.precision, scores.recall, scores.f1] == pytest.approx(expected, abs=2e-4)
    assert scores.within_one == pytest.approx((abs(truth - predicted) <= 1).mean(), abs=1e-4)


def test_random_rows_flatter_a_model_that_knows_the_players(monkeypatch):
    monkeypatch.setattr("models_ml.league.forest.TREES", 5)
    twice = made_up.ladder(80)[np.tile(np.arange(80), 3)]
    twice = replace(twice, games=np.arange(240) // 2)
    accuracy = {row[0]: row[-1] for row in study.study(twice)[1].rows}
    assert accuracy["Random forest, random rows"] > accuracy["Random forest, by player"] + 0.3


def test_the_t_tests_pair_the_folds():
    hits = np.random.default_rng(0).integers(20, 80, size=(6, 5))
    matrices = {
        window: np.array([[[hit, 100 - hit], [0, 0]] for hit in folds])
        for window, folds in zip(paper.WINDOWS, hits, strict=True)
    }
    tests = {test.pair: test.t for test in study.t_tests(study.with_groups(matrices))}
    assert len(tests) == 7
    assert tests["D4", "D6"] == pytest.approx(ttest_rel(hits[3], hits[5]).statistic, abs=0.01)
    groups = ttest_rel(hits[:3].sum(axis=0), hits[3:].sum(axis=0)).statistic
    assert tests[tuple(study.GROUPS)] == pytest.approx(groups, abs=0.01)
