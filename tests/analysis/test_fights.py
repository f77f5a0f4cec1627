"""Fights count what was paid for and killed, and nothing else."""

import pytest

from annotations.analysis.game import Analysis
from annotations.analysis.pace import attention, edges
from annotations.segments import Segment
from tests.analysis.scenes import Scene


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
    assert (red["value_lost"], red["lost"]) == (
        400,
        {"Drone": 3, "Spine Crawler": 1, "Overlord": 1},
    )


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
        ((80, 82), "between the two sides"),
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
