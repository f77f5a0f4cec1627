"""Each kind of moment, its cost, and what is no moment. Samples fall on multiples of 50 s."""

import re

import pytest

from annotations.analysis.game import Analysis
from annotations.replays import read_replay
from tests.analysis import scenes
from tests.real import real_replays


def Scene(workers=22):
    return scenes.Scene(workers=workers)


def found(scene):
    """The facts alone, as in a game without a win chance."""
    moments = Analysis(scene.game(mode="team")).moments
    assert all(moment["swing"] is None for moment in moments)
    return [(m["kind"], m["start"], m["end"], m["cost"], m["text"]) for m in moments]


def swings(scene, player=2):
    analysis = Analysis(scene.game())
    return [(m["kind"], m["text"]) for m in analysis.moments if m["player"] == player]


def verdict(scene):
    return Analysis(scene.game()).verdict


@pytest.mark.parametrize(("bank", "cost"), [(300, 300), (1000, 1000)])
def test_a_supply_block_costs_the_income_that_lay_unspent(bank, cost):
    scene = Scene()
    scene.between(100, 150, supply_used=60, minerals=bank)
    assert found(scene) == [("supply-block", 100, 150, cost, "Supply blocked at 60 for 50 s")]


def test_a_maxed_out_player_may_bank_and_stop_making_workers():
    scene = Scene(workers=10)
    for player in (1, 2):
        scene.between(0, 600, player, supply_used=200, supply_made=200, minerals=5000)
    assert found(scene) == []


def test_a_pause_in_workers_costs_what_they_would_have_mined():
    scene = Scene(workers=20)
    scene.add("Probe", 2, count=2)
    scene.add("Probe", died=99.9, killer=0, count=2)
    scene.add("Probe", born=413, count=2)
    ((kind, start, end, cost, _),) = found(scene)
    # Two workers, 12 and 24 s late, at 56 a minute.
    assert (kind, start, end, cost) == ("no-workers", 100, 400, pytest.approx(526, abs=5))
    for born in range(110, 410, 50):
        scene.add("Probe", born=born, died=born + 1, killer=0)
    assert found(scene) == []


def test_a_mined_out_base_needs_no_workers():
    scene = Scene(workers=10)
    for unit in scene.units:
        unit["died"] = 1000 if unit["owner"] == 0 else -1
    assert found(scene) == []


def test_an_unspent_bank():
    scene = Scene()
    scene.between(100, 200, minerals=2000)
    text = "Money unspent for 100 s, up to 2,000 minerals and 0 gas"
    assert found(scene) == [("unspent-bank", 100, 200, 1500, text)]


def test_a_raid_is_workers_lost_and_not_also_a_lost_fight():
    scene = Scene()
    scene.add("Probe", died=200, count=10)
    assert found(scene) == [("workers-lost", 200, 200, 1060, "Lost 10 workers in Blue’s main base")]


def test_a_lost_fight_and_the_production_that_stood_still_in_it():
    scene = Scene()
    for second in range(199, 252, 4):
        scene.add("Stalker", died=second, at=(80, 80))
    scene.add("Roach", 2, died=220, at=(80, 80), count=4)
    scene.between(0, 600, 2, minerals=0)
    scene.between(190, 260, minerals=700)
    lost, idle = found(scene)
    text = (
        "Lost a fight in the middle of the map: 2,450 resources against 400, including 14 Stalkers"
    )
    assert lost == ("lost-fight", 199, 251, 2050, text)
    assert idle[:4] == ("idle-production", 200, 250, 700)
    scene.add("Carrier", born=255)
    assert found(scene) == [lost]


def test_without_a_win_chance_a_losers_last_minute_has_no_moments():
    scene = Scene()
    scene.add("Probe", 2, died=580, count=10)
    assert found(scene) == []
    scene.add("Probe", 2, died=420, count=10)
    assert [moment[:2] for moment in found(scene)] == [("workers-lost", 420)]


def test_a_lapse_that_cost_no_win_chance_is_no_moment():
    scene = Scene()
    scene.between(100, 150, 2, supply_used=60, minerals=300)
    scene.between(100, 150, 1, minerals=300)
    assert len(found(scene)) == 1
    assert swings(scene) == []


def test_falling_behind_in_workers_is_a_moment_and_the_verdict():
    scene = Scene()
    for second in range(305, 415, 5):
        scene.add("Probe", born=second)
        scene.between(second, 600, mineral_income=1200 + 11 * (second - 300))
    ((kind, text),) = swings(scene)
    assert kind == "behind-in-workers"
    assert re.fullmatch(
        r"Fell behind in workers, 22 against 44 by [678]:\d\d \(from 22 against 22\)", text
    )
    # The last worker comes at 6:50, and income takes a while to tell.
    assert re.fullmatch(
        r"Even until 5:00. By [678]:\d\d Red was 22 workers behind, and never recovered.",
        verdict(scene),
    )


def test_the_mop_up_of_a_lost_game_ranks_after_the_fight_that_lost_it():
    scene = Scene()
    scene.add("Stalker", 1, count=12)
    scene.add("Stalker", 2, died=303, at=(80, 80), count=12)
    scene.add("Gateway", 2, died=500, count=30)
    scene.add("Gateway", 1, count=30)
    first, *rest = swings(scene)
    assert first[0] == "lost-fight" and {kind for kind, _ in rest} <= {"buildings-lost"}
    assert verdict(scene) == (
        "Even until 5:00. Then Red lost 12 Stalkers in a fight in the middle of the map, "
        "and never recovered."
    )


def test_an_economy_that_was_given_up_for_an_attack_that_paid_is_no_moment():
    scene = Scene()
    for second in range(105, 165, 5):
        scene.add("Probe", 2, born=second, died=205)
    scene.add("Probe", 2, died=205, count=5)
    assert swings(scene, 1) == []


@pytest.mark.parametrize(
    ("stalkers", "expected"),
    [
        (0, "A close game: Red left at 10:00 while it was still open."),
        (10, "Red left at 10:00 while ahead, with a win chance of"),
    ],
)
def test_the_verdict_on_a_game_that_was_not_lost(stalkers, expected):
    scene = Scene()
    scene.add("Stalker", 2, born=400, count=stalkers)
    for player in (1, 2):
        scene.add("Pylon", player)
    assert verdict(scene).startswith(expected)


@pytest.mark.real_replays
@pytest.mark.parametrize(
    ("stem", "said"),
    [
        ("633ddf91d3e59010", "At 10:21 .* lost 14 Stalkers and 22 Zealots in a fight"),
        ("583c945475dbbfa3", "By 4:02 .* was 14 workers behind"),
        ("c0e50ad7395b9853", "lost 6 Banelings in a fight"),
        ("e590fc6bc42d1313", "proxied 3 Barracks\\. .* lost 22 workers and a Nexus"),
        ("432660720547544e", "proxied a Barracks, in vain"),
        ("2e398a365eef6759", "9 workers behind, level at 7:44, and 28 behind by 10:42"),
        ("ee5afe6fc779384f", "edge from 9:02\\. By 11:40 .* was 37 workers behind"),
    ],
)
def test_a_verdict_names_the_cheese_or_the_blow_and_no_trifle(stem, said):
    (path,) = (path for path in real_replays("ladder-wide") if path.stem == stem)
    assert re.search(said, Analysis(read_replay(path)).verdict)


def test_only_a_duel_with_tracker_events_has_a_verdict():
    assert Analysis(Scene().game(mode="team")).verdict is None
    assert Analysis(Scene().game(tracker=False)).verdict is None
