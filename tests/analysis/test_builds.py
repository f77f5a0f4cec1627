"""The build order holds what was really made, and when it was begun."""

from annotations.analysis.builds import build_order, making
from annotations.analysis.economy import army
from annotations.analysis.game import Analysis
from tests.analysis.scenes import Scene


def steps(scene, **options):
    game = scene.game(**options)
    found = build_order(Analysis(game), game.players[0])
    return [(round(s["time"]), s["name"], s["count"], s["cancelled"]) for s in found]


def test_units_count_by_their_births_whatever_was_pressed():
    scene = Scene(seconds=150)
    for second in (50, 50.1, 50.2, 130, 130.1):
        scene.order(second, "train", "Queen")
    scene.add("Queen", born=86)
    scene.add("Zergling", born=117, count=2)
    scene.add("Oracle", born=140)
    scene.add("Drone", born=30)
    assert steps(scene) == [
        (50, "Queen", 1, False),
        (100, "Zergling", 2, False),
        (103, "Oracle", 1, False),
    ]


def test_a_warp_in_counts_when_it_began():
    scene = Scene()
    scene.add("Stalker", born=240, done=244)
    assert steps(scene) == [(240, "Stalker", 1, False)]


def test_a_cancelled_building_is_marked_and_a_destroyed_one_is_not():
    scene = Scene()
    scene.add("Extractor", born=17, done=None, died=18, killer=1)
    scene.add("Extractor", born=20, done=41, died=99, killer=1)
    scene.add("Spine Crawler", born=50, done=None, died=60)
    assert steps(scene) == [
        (17, "Extractor", 1, True),
        (20, "Extractor", 1, False),
        (50, "Spine Crawler", 1, False),
    ]


def test_warp_gate_is_the_research_and_morphs_count_once_they_succeed():
    scene = Scene()
    scene.upgrade(220, "Warp Gate")
    scene.morph(scene.add("Gateway"), 230, "Warp Gate")
    for result in ("Ravager", "Roach"):
        roach = scene.add("Roach")
        scene.morph(roach, 300, "Ravager Cocoon")
        scene.morph(roach, 312, result)
    assert steps(scene) == [(120, "Warp Gate", 1, False), (300, "Ravager", 1, False)]
    game = scene.game()
    alive = army(Analysis(game), game.players[0])
    at = [alive["time"].index(time) for time in (307.1, 314.3)]
    assert {name: [counts[i] for i in at] for name, counts in alive["units"].items()} == {
        "Roach": [2, 1],
        "Ravager": [0, 1],
    }


def test_chrono_boost_shortens_only_what_it_was_cast_on():
    scene = Scene()
    scene.order(100, "research", "Blink")
    scene.order(201, "ability", "Chrono Boost", x=50, y=50)
    scene.upgrade(201, "Blink")
    scene.add("Immortal", born=229.3, at=(52, 50))
    scene.add("Void Ray", born=242.9, at=(70, 50))
    assert steps(scene) == [
        (100, "Blink", 1, False),
        (200, "Immortal", 1, False),
        (200, "Void Ray", 1, False),
    ]


def test_what_is_being_made_includes_workers_and_the_unfinished():
    scene = Scene(seconds=100)
    scene.add("Probe", born=12.1)
    scene.add("Forge", born=90, done=None)
    game = scene.game()
    found = [(m["name"], m["start"], m["end"]) for m in making(Analysis(game), game.players[0])]
    assert found == [("Probe", 0, 12), ("Forge", 90, 100)]


def test_without_tracker_events_repeated_orders_count_once():
    scene = Scene()
    for second in (40, 41, 45):
        scene.order(second, "build", "Spawning Pool", x=40, y=40 + second % 2)
    for press in range(17):
        scene.order(60 + press / 20, "train", "Roach", selection={"Larva": 7})
    for second in (90, 91):
        scene.order(second, "research", "Burrow")
    assert steps(scene, tracker=False) == [
        (45, "Spawning Pool", 1, False),
        (60, "Roach", 7, False),
        (90, "Burrow", 1, False),
    ]
