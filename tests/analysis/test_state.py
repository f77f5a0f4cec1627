"""The state, with a pencil and against sc2reader's tracker events."""

from collections import Counter

import numpy as np
import pytest

from annotations.analysis.game import Analysis
from annotations.analysis.state import TOPICS, words
from annotations.replays import SAMPLE_REPLAY, read_replay
from tests.analysis import oracle
from tests.analysis.scenes import Scene
from tests.analysis.test_chance import FOLDERS, cut_short
from tests.real import real_replays


def test_what_stands_what_is_being_made_and_what_was_lost():
    scene = Scene(workers=12)
    scene.add("Gateway", born=50, done=96)
    scene.add("Stalker", born=130, died=200, count=2)
    scene.upgrade(190, "Ground Weapons Level 1")
    state = Analysis(scene.game()).state_at([40, 60, 125, 195, 205])
    expected = {
        "making:Gateway": [0, 1, 0, 0, 0],
        "production_buildings": [0, 0, 1, 1, 1],
        "making_army_units": [0, 0, 2, 0, 0],
        "army_value": [0, 0, 0, 350, 0],
        "attack_upgrades": [0, 0, 0, 1, 1],
        "value_lost": [0, 0, 0, 0, 350],
        "has:Carrier": [0] * 5,
        "workers": [12] * 5,
        "bases": [1] * 5,
    }
    assert {name: state.of(1, name).tolist() for name in expected} == expected
    assert state.of(2, "value_killed").tolist() == expected["value_lost"]


def test_a_drone_that_turns_into_a_building_is_no_worker():
    scene = Scene()
    scene.add("Drone", count=5)
    scene.add("Drone", died=96, killer=0)
    scene.add("Spawning Pool", born=50, done=96)
    assert Analysis(scene.game()).state_at([40, 60, 100]).of(1, "workers").tolist() == [6, 5, 5]


@pytest.mark.parametrize("tracker", [True, False])
def test_every_column_has_words_and_a_value_for_each_player_and_second(tracker):
    game = read_replay(SAMPLE_REPLAY) if tracker else Scene().game(tracker=False)
    state = Analysis(game).state
    for name, values in state.columns().items():
        assert words(name) and values.shape == (2, len(state)) and np.isfinite(values).all()


@pytest.mark.real_replays
def test_the_counts_agree_with_the_games_own_samples():
    right = Counter()
    for path in (path for folder in FOLDERS for path in real_replays(folder, 2)):
        analysis, truth = Analysis(read_replay(path)), oracle.record(path.read_bytes())
        state = analysis.sampled
        for player, samples in truth.stats.items():
            for at, loop in enumerate(state.loops.tolist()):
                if sample := samples.get(loop):
                    ours = {
                        name: state.of(player, name)[at]
                        for name in ("workers", "army_value", "minerals")
                    }
                    right["all"] += 1
                    right["minerals"] += ours["minerals"] == sample["minerals"]
                    right["workers"] += ours["workers"] == sample["workers"]
                    right["army"] += ours["army_value"] == pytest.approx(
                        sample["army_value"], rel=0.1, abs=200
                    )
    assert right["minerals"] == right["all"] > 1000
    assert right["workers"] > 0.98 * right["all"] and right["army"] > 0.95 * right["all"]


@pytest.mark.real_replays
def test_a_command_center_that_flew_to_an_expansion_is_a_base():
    """sc2reader sees it land. The income then needs more bases than were built on their sites."""
    flown = 0
    for path in real_replays("pro", 12):
        analysis = Analysis(read_replay(path))
        for player in (p for p in analysis.game.players if p.race == "Terran"):
            state = analysis.sampled
            bases, mules = state.of(player.number, "bases"), state.of(player.number, "has:MULE")
            # A full base yields about 950 a minute, and a MULE 215.
            mined = state.of(player.number, "mineral_income") - 215 * mules
            assert np.mean(mined <= 1150 * bases + 300) > 0.93
            flown += any(
                h.done == h.begun > 0 and h.owner == player.number for h in analysis.bases.halls
            )
    assert flown >= 3


@pytest.mark.real_replays
def test_topics_that_do_not_look_ahead_are_the_same_in_a_replay_that_is_cut_short():
    topics = [topic for topic in TOPICS if not topic.looks_ahead]
    for path in (path for folder in FOLDERS for path in real_replays(folder, 1)):
        game = read_replay(path)
        whole, part = Analysis(game).state, Analysis(cut_short(game, game.end_loop // 2)).state
        for name, values in part.columns(topics).items():
            assert values == pytest.approx(whole[name][:, : len(part)], abs=1e-3), name
