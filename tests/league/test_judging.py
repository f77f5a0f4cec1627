"""The starter's verdicts on games: what it may look at, and when it declines."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from annotations.analysis.game import Analysis
from annotations.replays import LEAGUES, SAMPLE_REPLAY, ActionList, ReplayError, read_replay
from models_ml.league.features import CONTEXT, PlayerFeatures, measure, names
from models_ml.league.habits import HABITS
from models_ml.league.model import STARTER_FILE, starter
from models_ml.league.verdicts import assess, judge
from tests.factories import game_bytes
from tests.real import real_replays
from tests.writer import Script


def game(seed=0, **options):
    return read_replay(game_bytes(seed, **options))


def with_another_opponent_and_record(original):
    """Everything changes but the first player's own play."""
    own, other = original.players
    own = replace(own, name="Other", handle="9-S2-1-9", league=7, mmr=7000, result="tie")
    other = replace(other, league=1, mmr=100, race="Zerg", actions=game(5).players[1].actions)
    tracker = original.tracker
    if tracker:
        units, stats, upgrades = tracker.units, tracker.stats, tracker.upgrades
        theirs = stats.player == other.number
        economy = {k: np.where(theirs, 7, v) for k, v in vars(stats).items() if k != "player"}
        economy |= {"killed_value": stats.killed_value + 999, "lost_value": stats.lost_value + 9}
        begun = np.where(units.owner == other.number, 1, units.begun)
        tracker = replace(
            tracker,
            stats=replace(stats, **economy),
            units=replace(units, begun=begun, died=units.begun + 50, killer=units.killer * 0 + 2),
            upgrades=replace(upgrades, loop=upgrades.loop * (upgrades.player == own.number)),
        )
    changed = {"loops": original.loops + 5000, "map_name": "Elsewhere", "played_at": None}
    return replace(original, players=(own, other), tracker=tracker, **changed)


def assert_only_own_play_counts(original):
    changed, number = with_another_opponent_and_record(original), original.players[0].number
    np.testing.assert_array_equal(
        measure(Analysis(original)).own[0], measure(Analysis(changed)).own[0]
    )
    before, after = (judge(one)[number].league for one in (original, changed))
    shown_beside = {"recorded": None, "gap": None}
    assert before | shown_beside == after | shown_beside


def test_league_mmr_name_result_and_opponent_change_nothing():
    assert_only_own_play_counts(game())


@pytest.mark.real_replays
def test_nor_do_they_in_real_games():
    for path in real_replays("ladder-2013", 3) + real_replays("ladder-modern", 3):
        assert_only_own_play_counts(read_replay(path.read_bytes()))


def test_the_sample_game_gets_a_league_and_habits():
    for verdict in judge(read_replay(SAMPLE_REPLAY.read_bytes())).values():
        league = verdict.league
        assert list(league["probabilities"]) == list(LEAGUES)
        assert sum(league["probabilities"].values()) == pytest.approx(1, abs=1e-5)
        assert 1 <= len(league["habits"]) <= 3
        low, high = league["mmr"]["range"]
        assert 1000 < low < league["mmr"]["estimate"] < high < 7000


def test_faster_play_is_judged_higher():
    slow, fast = (verdict.league["level"] for verdict in judge(game(leagues=(1, 7))).values())
    assert fast > slow


def test_a_large_gap_is_pointed_out():
    slow = game(leagues=(1, 1))
    verdicts = judge(slow, recorded=[7, None])
    assert "below the Grandmaster on record" in verdicts[1].league["gap"]
    assert verdicts[2].league["gap"] is None
    fitting = LEAGUES.index(verdicts[1].league["name"]) + 1
    assert judge(slow, recorded=[fitting, None])[1].league["gap"] is None


@pytest.mark.parametrize(
    ("options", "code"), [({"minutes": 1}, "too_short"), ({"leagues": (3, 3, 3, 3)}, "mode")]
)
def test_it_declines_with_the_reason(options, code):
    verdict = judge(game(**options))[1]
    assert (verdict.league, verdict.reason.code) == (None, code)


def test_a_game_whose_names_are_unsure_is_declined():
    assert judge(replace(game(), standard=False))[1].reason.code == "unsure_names"


def test_a_computer_and_its_opponent_are_declined():
    human, other = game().players
    computer = replace(other, human=False, actions=ActionList.from_rows([]))
    verdicts = judge(replace(game(), mode="computer", players=(human, computer)))
    assert [verdict.reason.code for verdict in verdicts.values()] == ["mode", "computer"]


@pytest.mark.parametrize(("build", "era"), [(25604, "classic"), (93333, "modern")])
@pytest.mark.parametrize("tracker", [True, False])
def test_both_eras_are_judged_with_and_without_tracker_events(build, era, tracker):
    league = judge(game(build=build, tracker=tracker))[1].league
    assert (league["era"], league["tracker_events"]) == (era, tracker)


def test_dropping_the_trackers_features_is_the_same_as_never_having_them():
    dropped = measure(Analysis(game())).without_tracker()
    np.testing.assert_array_equal(dropped.own, measure(Analysis(replace(game(), tracker=None))).own)


def test_features_survive_storage():
    features = measure(Analysis(game()))
    stored = PlayerFeatures.from_bytes(features[:1].to_bytes() + features[1:].to_bytes())
    np.testing.assert_array_equal(stored.own, features.own)
    np.testing.assert_array_equal(stored.paper, features.paper)


def test_the_starter_is_small_and_fits_todays_features():
    assert STARTER_FILE.stat().st_size < 2_000_000
    assert starter().estimator.design.features.tolist() == list(names()[len(CONTEXT) :])


def test_prediction_needs_neither_scikit_learn_nor_scipy():
    code = (
        "import sys; from models_ml.league import features, history, verdicts;"
        "rows = features.PlayerFeatures.from_bytes(bytes.fromhex(input()));"
        "verdicts.assess(rows, verdicts.starter(), 'starter', None, 22.4);"
        "print({'sklearn', 'scipy', 'django'} & set(sys.modules))"
    )
    rows = measure(Analysis(game()))[:1].to_bytes().hex()
    loaded = subprocess.check_output([sys.executable, "-c", code], input=rows, text=True)
    assert loaded.strip() == "set()"


@pytest.mark.real_replays
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_duel_of_every_version_is_judged_and_the_rest_declined():
    judged = 0
    for path in real_replays("versions"):
        try:
            played = read_replay(path)
        except ReplayError:
            continue
        duel = played.mode == "1v1" and played.standard
        for player, verdict in zip(played.players, judge(played).values(), strict=True):
            long_enough = duel and min(player.actions.raw.loop[-1], played.end_loop) > 2700
            assert bool(verdict.declined) != (verdict.league is not None)
            assert verdict.league if long_enough else duel or verdict.declined
            if long_enough:
                judged += 1
                assert 1 <= verdict.league["level"] <= 7
                assert (verdict.league["mmr"] is None) == (played.starting_workers == 6)
    assert judged >= 120


def test_eight_workers_are_an_era_of_their_own_with_no_timing_advice():
    slow = game(leagues=(1, 1), minutes=6)
    timed = {habit.feature for habit in HABITS if habit.timed}
    named = {}
    for workers in (12, 8):
        features = measure(Analysis(replace(slow, starting_workers=workers)))[:1]
        for habit in HABITS:
            if not habit.timed:  # So that only timings are left to find fault with.
                features.column(habit.feature)[:] = np.nan
        league = assess(features, starter(), "starter", None, 22.4)
        named[league["era"]] = {habit["feature"] for habit in league["habits"]}
    assert named["modern"] & timed
    assert named["eight-worker"] == set()
    assert judge(replace(slow, starting_workers=8))[1].league["habits"]


@pytest.mark.real_replays
def test_the_players_of_patch_5_0_16_are_not_told_to_expand_sooner():
    (path,) = [path for path in real_replays("versions") if path.stem == "0577070fa61b32aa"]
    for verdict in judge(read_replay(path)).values():
        assert verdict.league["era"] == "eight-worker"
        assert verdict.league["level"] > 5
        assert "second_base" not in [habit["feature"] for habit in verdict.league["habits"]]


def test_a_player_who_never_expanded_is_told_so():
    def said(features):
        habits = starter().norms.shortfalls(features, 4, 22.4, count=20)
        return next(habit["text"] for habit in habits if habit["feature"] == "second_base")

    script = Script()
    one, two = script.player(), script.player()
    for player in (one, two):
        player.report(50, 0, 600, 12, 12, 15, 0)
    two.at(400).make("CommandCenter", (100, 100), after=71, building=True)
    for player in (one, two):
        player.at(480).select(player.base)
    features = measure(Analysis(read_replay(script.to_bytes())))
    assert said(features[:1]).startswith("Never expanded; Diamond players: ")
    assert said(features[1:]).startswith("On one base until 6:40;")
    assert said(features[[0, 0, 1]]).startswith("Never expanded in 2 of 3 games;")


def test_what_a_winner_does_after_the_end_is_not_judged():
    assert measure(Analysis(replace(game(), end_loop=3000))).minutes.max() <= 3000 / 22.4 / 60
