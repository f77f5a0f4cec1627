"""One game beside the built-in benchmarks."""

import re
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
import sc2reader

from annotations.analysis.game import Analysis, LayerLabels
from annotations.replays import read_replay
from annotations.segments import TAG, Segmentation
from models_ml.benchmarks import gaps, model, plays, training
from models_ml.benchmarks.plays import CURVES, PLANS, TECHS, Plays
from tests.factories import game_bytes
from tests.real import real_replays

EVEN = {"races": ("Terran", "Terran")}


def planned(game, plan):
    tag = Segmentation((plan,), np.array([[0, 1, 0]], np.int32))
    layer = LayerLabels(TAG, {}, {player.number: tag for player in game.players})
    return Analysis(game).with_labels({"plan": layer})


def slow_game(mmr=3000):
    return read_replay(game_bytes(minutes=10, leagues=(1, 1), mmrs=(mmr, mmr)))


def test_a_gap_sets_the_players_figure_against_the_next_levels():
    game = slow_game()
    analysis, player = planned(game, "MACRO"), game.players[0]
    found = gaps.of_player(analysis, player)
    [gap] = [gap for gap in found["gaps"] if "workers" in gap["text"]]
    own, theirs = map(int, re.search(r"had (\d+) workers.* have (\d+)\.", gap["text"]).groups())
    [row] = [r for r in gaps.rows(analysis, player) if r[:2] == ("workers", gap["time"])]
    band = found["measures"]["workers"]["typical"][found["time"].index(gap["time"])]
    assert (own, theirs, band) == (row.value, round(row.target), row.target)
    assert row.low < row.typical < row.target < row.high
    assert (found["mmr"], found["estimated"]) == (3000, False)


@pytest.mark.parametrize("plan", PLANS[1:])
def test_an_all_in_is_not_told_of_workers_or_bases(plan):
    game = slow_game()
    for player in game.players:
        said = str(gaps.of_player(planned(game, plan), player)["gaps"])
        assert not re.search("worker|base|second|third", said)


def test_an_expert_is_told_nothing_of_the_opening():
    game = read_replay(game_bytes(minutes=12, leagues=(1, 1), mmrs=(6500, 6500), **EVEN))
    found = gaps.of_player(planned(game, "MACRO"), game.players[0])
    assert found["level"].startswith("The best players")
    assert min(gap["time"] for gap in found["gaps"]) > gaps.OPENING_SECONDS


def test_without_an_mmr_the_estimate_is_the_level():
    game = slow_game()
    game = replace(game, players=tuple(replace(player, mmr=None) for player in game.players))
    found = gaps.of_player(Analysis(game), game.players[0])
    assert found["estimated"] and found["mmr"] and found["time"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"starting_workers": 8}, "too few rated games with 8"),
        ({"mode": "team"}, "1v1"),
        ({"tracker": None}, "no economy"),
    ],
)
def test_a_game_without_benchmarks_says_why(change, reason):
    game = replace(slow_game(), **change)
    found = gaps.of_player(Analysis(game), game.players[0])
    assert reason in found["note"]
    assert found["time"] == found["gaps"] == gaps.rows(game, game.players[0]) == []


def test_the_fits_find_the_quantiles_and_odds_of_made_up_players():
    random = np.random.default_rng(0)
    given = np.column_stack([np.full(4000, 100), 5 * random.normal(size=4000)])
    values, weights = 7 + given[:, 1] / 5 + random.normal(size=4000), np.ones(4000)
    found = training._quantiles(given, values, weights)
    assert 5 * found[:, 1] == pytest.approx([1, 1, 1], abs=0.1)
    assert (values < found @ given.T).mean(axis=1) == pytest.approx([0.1, 0.5, 0.9], abs=0.03)
    truth = random.random(4000) < 1 / (1 + np.exp(1 - given[:, 1] / 5))
    assert training._log_odds(given, truth, weights) * [100, 5] == pytest.approx([-1, 1], abs=0.15)


def test_the_file_holds_no_text():
    assert {array.dtype.kind for array in vars(model.starter()).values()} == {"f", "i"}


@pytest.mark.parametrize("place", range(4))
def test_a_play_agrees_with_sc2reader(place):
    path = real_replays("pro")[place]
    game, replay = (
        read_replay(path),
        sc2reader.load_replay(BytesIO(path.read_bytes()), load_level=3),
    )
    ids = {"Stimpack": "Stimpack", "Warp Gate": "WarpGateResearch"}
    ids["Metabolic Boost"] = "zerglingmovementspeed"
    for player in game.players:
        play = Plays.from_bytes(plays.measure(Analysis(game), player))
        events = [e for e in replay.tracker_events if getattr(e, "pid", 0) == player.number]
        # The samples that fall on 5:00 and after it, 160 loops apart.
        stats = next(e for e in events if e.name == "PlayerStatsEvent" and e.frame >= 6720)
        assert play.curves[0, CURVES.index("supply"), 4] == pytest.approx(stats.food_used, abs=0.5)
        assert play.curves[0, 0, 4] == pytest.approx(stats.workers_active_count, abs=1)
        done = {getattr(e, "upgrade_type_name", ""): e.frame / 22.4 for e in reversed(events)}
        for tech, time in zip(TECHS, play.techs[0], strict=True):
            if tech.name in ids and not np.isnan(time):
                assert time == pytest.approx(done.get(ids[tech.name], np.inf), abs=0.1)
