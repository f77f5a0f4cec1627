"""Build times and costs: the table follows the patches, and the replay overrules it."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from annotations.analysis import costs
from annotations.analysis.game import Analysis
from annotations.analysis.losses import data_build
from annotations.replays import read_replay
from annotations.replays.names.vocabulary import column, facts_of, research_loops
from tests.analysis.scenes import Scene
from tests.real import FOLDER, real_replays


def begun(game, name):
    made = Analysis(game).production
    return [
        round(game.seconds(loop), 1) for loop in made.begun[made.name == made.names.index(name)]
    ]


def real(name):
    real_replays(name.partition("/")[0])
    return read_replay(FOLDER / f"{name}.SC2Replay")


@pytest.mark.parametrize("takes", [14, 25])
def test_a_build_time_that_the_table_lacks_comes_from_the_orders(takes):
    scene = Scene()
    for second in (100, 137, 211):
        scene.order(second, "train", "Marine")
        scene.add("Marine", born=second + takes)
    assert begun(scene.game(), "Marine") == pytest.approx([100, 137, 211], abs=0.11)


def test_units_that_waited_in_a_queue_keep_the_tables_time():
    scene = Scene()
    for ordered, born in ((100, 140), (103, 157.86), (111, 175.71)):
        scene.order(ordered, "train", "Marine")
        scene.add("Marine", born=born)
    assert begun(scene.game(), "Marine") == pytest.approx([122.1, 140, 157.9], abs=0.11)


def test_nothing_is_begun_before_its_first_order():
    scene = Scene()
    scene.order(100, "train", "Battlecruiser")
    scene.add("Battlecruiser", born=150)
    assert begun(scene.game(), "Battlecruiser") == [100]


@pytest.mark.parametrize(("day", "start"), [(15, 283.7), (17, 286.4)])
def test_warp_gate_research_shortens_training_from_5_0_16(day, start):
    scene = Scene()
    scene.upgrade(200, "Warp Gate")
    scene.add("Zealot", born=150)
    scene.add("Zealot", born=300)
    game = replace(scene.game(), played_at=datetime(2026, 7, day, tzinfo=UTC))
    assert begun(replace(game, build=97425), "Zealot") == pytest.approx([122.9, start], abs=0.11)
    assert begun(replace(game, build=96883), "Zealot") == pytest.approx([122.9, 272.9], abs=0.11)


def test_research_begins_with_its_order_unless_it_waited():
    scene = Scene()
    scene.order(100, "research", "Stimpack")
    scene.order(190, "research", "Combat Shield")
    scene.upgrade(220, "Stimpack")
    scene.upgrade(298.6, "Combat Shield")
    game = scene.game()
    assert (begun(game, "Stimpack"), begun(game, "Combat Shield")) == ([100], [220])


@pytest.mark.parametrize(("price", "count"), [(250, 1), (175, 1), (325, 3)])
def test_a_price_that_the_table_lacks_comes_from_the_tracker(price, count):
    scene = Scene()
    for player in (1, 2):
        scene.between(0, 600, player, army_value=0)
    for number in range(1, count + 1):
        scene.add("Cyclone", born=101 * number)
        scene.between(101 * number, 600, army_value=price * number)
    game = replace(scene.game(), build=94137)
    values = dict(zip(game.tracker.strings, costs.values(Analysis(game)), strict=True))
    assert (values["Cyclone"], values["Nexus"]) == (price, 400)


@pytest.mark.parametrize(
    ("name", "build", "value"),
    [
        ("Armory", 91115, 250), ("Armory", 92174, 200), ("Cyclone", 91115, 175),
        ("Cyclone", 92174, 175), ("Cyclone", 94137, 250), ("Spire", 96883, 450),
        ("Spire", 97364, 350),
    ],
)  # fmt: skip
def test_prices_by_build(name, build, value):
    assert facts_of(name, build).value == value


@pytest.mark.real_replays
def test_real_games_are_dated_by_their_orders():
    assert begun(real("ladder-modern/a0ca5c7466932e9c"), "Stalker")[1:3] == [312.3, 312.4]
    hotfix = real("versions/0577070fa61b32aa")
    assert begun(hotfix, "Reaper") == [109.1]
    old = real("versions/f71c6b8fe4164525")
    assert round(old.seconds(research_loops(old.build)["Shadow Stride"])) == 121
    assert int(begun(old, "Shadow Stride")[0]) in (299, 300)


@pytest.mark.real_replays
def test_the_tables_prices_are_those_of_real_games():
    for path in real_replays("ladder-modern", 30):
        game = read_replay(path)
        if game.tracker:
            listed = column(game.tracker.strings, "value", data_build(game))
            assert costs.values(Analysis(game)).tolist() == listed.tolist(), path.name
