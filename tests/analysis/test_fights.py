"""Fights count what was paid for and killed, and nothing else."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.analysis.game import Analysis
from annotations.analysis.pace import attention, edges
from annotations.segments import Segment
from tests.analysis.scenes import RATE, Scene


def test_a_fight_has_its_losses_place_and_winner():
    scene = Scene()
    scene.add("Marine", 1, died=200, at=(126, 130), count=4)
    scene.add("Drone", 2, died=207, at=(128, 130), count=3)
    scene.add("Overlord", 2, died=205, at=(60, 60))
    scene.add("Spine Crawler", 2, died=206)
    scene.add("Marine", 1, died=216)
    (fight,) = Analysis(scene.game()).fights
    blue, red = fight["players"]
    assert (fight["start"], fight["end"], fight["ahead"]) == (200, 207, 1)
    assert (fight["x"], fight["y"], fight["place"]) == (127.8, 130, "in Red’s main base")
    assert (blue["army_lost"], blue["value_lost"]) == (4, 200)
    assert (red["army_lost"], red["workers_lost"], red["buildings_lost"]) == (0, 3, 1)
    # The Overlord died far away.
    assert (red["value_lost"], red["lost"]) == (300, {"Drone": 3, "Spine Crawler": 1})


def test_a_base_trade_is_two_fights():
    scene = Scene()
    for second in range(200, 210):
        scene.add("Probe", 1, died=second)
        scene.add("Drone", 2, died=second)
    found = [(f["place"], [s["lost"] for s in f["players"]]) for f in Analysis(scene.game()).fights]
    assert found == [
        ("in Blue’s main base", [{"Probe": 10}, {}]),
        ("in Red’s main base", [{}, {"Drone": 10}]),
    ]


def test_a_town_hall_alone_is_a_fight():
    scene = Scene()
    scene.add("Hatchery", 2, born=100, done=170, died=300, at=(100, 130))
    (fight,) = Analysis(scene.game()).fights
    assert (fight["place"], fight["text"]) == ("at Red’s expansion", "Red lost a Hatchery.")


def test_a_fight_says_why_it_went_so():
    scene = Scene()
    hydralisk = scene.add("Hydralisk", 2, at=(80, 80))
    scene.morph(hydralisk, 150, "Lurker")
    scene.add("Roach", 2, at=(82, 80), count=10)
    scene.add("Marine", 1, died=200, at=(80, 84), count=6, by=hydralisk)
    scene.add("Siege Tank", 1, count=2)
    for level in (1, 2):
        scene.upgrade(90 * level, f"Missile Attacks Level {level}", 2)
    scene.upgrade(201, "Stimpack")
    (fight,) = Analysis(scene.game()).fights
    blue, red = fight["players"]
    assert (blue["army"], blue["army_value"], blue["elsewhere"]) == ({"Marine": 6}, 300, 550)
    assert (red["army"], red["army_value"]) == ({"Roach": 10, "Lurker": 1}, 1300)
    assert (blue["upgrades"], red["upgrades"]) == ([], ["Missile Attacks Level 2"])
    assert blue["killed_by"] == {"Marine": {"Lurker": 6}}
    assert blue["swing"] > 0.05 and red["swing"] == 0
    assert fight["text"] == (
        "Blue lost 6 Marines (to Lurkers). Blue had an army of 300 against 1,300, "
        "units worth 550 elsewhere and 0 attack and armor upgrades against 2."
    )


@given(
    st.lists(st.tuples(st.integers(1, 90), st.integers(1, 150), st.integers(1, 150)), max_size=60)
)
@settings(max_examples=40)
def test_each_loss_is_in_one_battle_and_near_its_place(deaths):
    scene = Scene()
    for number, (second, x, y) in enumerate(deaths):
        scene.add(("Marine", "Pylon")[number % 5 == 0], 1 + number % 2, died=second, at=(x, y))
    analysis = Analysis(scene.game())
    lost, battles = analysis.losses, analysis.battles
    assert sorted(row for battle in battles for row in battle.rows) == list(range(len(deaths)))
    for battle in battles:
        assert abs(lost.x[battle.rows] + 1j * lost.y[battle.rows] - battle.place).max() <= 30
        assert np.diff(lost.loop[battle.rows]).max(initial=0) <= 20 * RATE
    # The battles together never claim more of a step than the chance made.
    steps = np.diff(analysis.chance.of(1), prepend=0.5)
    assert (abs(analysis.swings[1]).sum(axis=0) <= abs(steps) + 1e-12).all()


@pytest.mark.parametrize(
    "unit",
    [
        {"name": "MULE", "killer": 1},
        {"name": "Adept Shade", "killer": 1},
        {"name": "Purification Nova", "killer": 1},
        {"name": "Locust"},
        {"name": "Changeling"},
        {"name": "Drone", "killer": 0},
        {"name": "High Templar", "killer": 0},
        {"name": "Zealot", "born": 199, "done": None, "killer": 1},
        {"name": "Phoenix", "born": 190, "at": (90, 90)},
        {"name": "Marine", "died": 601},
    ],
    ids=lambda unit: unit["name"],
)
def test_these_deaths_are_no_losses(unit):
    scene = Scene()
    scene.add("Sentry")
    scene.add(**{"died": 200, "count": 10} | unit)
    assert Analysis(scene.game()).fights == []


def test_a_hallucination_beside_a_gateway_is_known_by_its_order():
    scene = Scene()
    scene.add("Sentry")
    scene.order(190, "ability", "Hallucinate Zealot")
    scene.add("Zealot", born=190, died=200, count=2)
    scene.add("Zealot", born=191, died=200, count=5)
    assert Analysis(scene.game()).fights[0]["players"][0]["lost"] == {"Zealot": 5}


@pytest.mark.parametrize(
    ("at", "place"),
    [
        ((62, 30), "at Blue’s expansion"),
        ((30, 70), "on Blue’s side of the map"),
        ((80, 82), "in the middle of the map"),
    ],
)
def test_an_even_trade_and_its_place(at, place):
    scene = Scene()
    scene.add("Nexus", born=100, done=170, at=(60, 30))
    for player in (1, 2):
        scene.add("Marine", player, died=200, at=at, count=9 + player)
    assert [(fight["place"], fight["ahead"]) for fight in Analysis(scene.game()).fights] == [
        (place, None)
    ]


def test_attention_is_time_until_the_next_segment():
    scene = Scene()
    for second in (0, 10, 20, 45, 60):
        scene.order(second, "move", "Move")
    game = scene.game()
    actions = game.players[0].actions
    found = attention(game, actions, [Segment(0, 2, "A"), Segment(2, 3, "B"), Segment(3, 5, "A")])
    assert edges(game, actions) == pytest.approx([0, 30, 60])
    assert [label["share_by_step"] for label in found] == [[0.667, 0.5], [0.333, 0.5]]
