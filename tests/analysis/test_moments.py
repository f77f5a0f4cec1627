"""Each kind of moment, its cost, and what is no moment. Samples fall on multiples of 50 s."""

import pytest

from annotations.analysis.game import Analysis
from tests.analysis.scenes import Scene


def found(scene):
    return [
        (m["kind"], m["start"], m["end"], m["cost"], m["text"])
        for m in Analysis(scene.game()).moments
    ]


@pytest.mark.parametrize(("bank", "cost"), [(300, 300), (1000, 1000)])
def test_a_supply_block_costs_the_income_that_lay_unspent(bank, cost):
    scene = Scene()
    scene.between(100, 150, supply_used=60, minerals=bank)
    assert found(scene) == [("supply-block", 100, 150, cost, "Supply blocked at 60 for 50 s")]


def test_a_maxed_out_player_may_bank_and_stop_making_workers():
    scene = Scene()
    scene.between(100, 400, supply_used=200, supply_made=200, minerals=5000, workers=10)
    assert found(scene) == []


def test_a_pause_in_workers_costs_what_they_would_have_mined():
    scene = Scene()
    scene.between(100, 400, workers=20)
    ((kind, start, end, cost, _),) = found(scene)
    # Two workers, 12 and 24 s late, at 56 a minute.
    assert (kind, start, end, cost) == ("no-workers", 100, 400, pytest.approx(526, abs=5))
    for born in range(110, 410, 50):
        scene.add("Probe", born=born)
    assert found(scene) == []


def test_a_mined_out_base_needs_no_workers():
    scene = Scene()
    scene.between(100, 400, workers=10)
    for unit in scene.units:
        unit["died"] = 2000 if unit["owner"] == 0 else -1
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
    text = "Lost a fight between the two sides: 2,450 resources against 400"
    assert lost == ("lost-fight", 199, 251, 2050, text)
    assert idle[:4] == ("idle-production", 200, 250, 700)
    scene.add("Carrier", born=255)
    assert found(scene) == [lost]


def test_the_end_of_a_lost_game_has_no_moments():
    scene = Scene()
    scene.add("Probe", 2, died=580, count=10)
    assert found(scene) == []
    scene.add("Probe", 2, died=420, count=10)
    scene.between(400, 520, 2, minerals=3000)
    assert len(found(scene)) == 2
    scene.between(400, 600, 2, supply_used=15)
    assert found(scene) == []
