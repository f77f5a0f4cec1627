"""Openings' names and rules, the explorer, and the measures of labels."""

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from annotations.analysis import measures, openings
from annotations.analysis.game import Analysis
from annotations.analysis.openings import Builds, Definition, OpeningError, Step
from tests.analysis.scenes import Scene

ENEMY_SIDE = (100, 110)


def opening(race, *buildings, definitions=openings.DEFAULTS):
    """One is begun every 20 s. A unit is born so that it was begun at about that time."""
    scene = Scene()
    for place, words in enumerate(buildings, 1):
        name, time = words.removeprefix("proxy "), 20 * place
        if name in ("Reaper", "Marine", "Overlord"):
            scene.add(name, born=time + (32 if name == "Reaper" else 18))
        else:
            scene.add(name, born=time, done=time + 40, at=ENEMY_SIDE if name != words else None)
    summary = Analysis(scene.game()).summaries[0]
    return openings.name_of(definitions, race, summary.steps, summary.made)


@pytest.mark.parametrize(
    ("name", "race", "buildings"),
    [
        ("Hatch first", "Zerg", "Overlord, Hatchery, Extractor, Spawning Pool"),
        ("Pool first", "Zerg", "Overlord, Spawning Pool, Hatchery"),
        ("Early pool", "Zerg", "Spawning Pool, Overlord"),
        ("Reaper expand", "Terran", "Supply Depot, Barracks, Refinery, Reaper, Command Center"),
        ("One-Barracks expand", "Terran", "Barracks, Marine, Command Center, Factory"),
        ("Proxy Barracks", "Terran", "Supply Depot, proxy Barracks, proxy Barracks"),
        ("Cannon rush", "Protoss", "Forge, proxy Photon Cannon"),
        ("Forge expand", "Protoss", "Forge, Photon Cannon, Nexus, Gateway"),
        (None, "Protoss", "Pylon"),
    ],
)
def test_common_openings_have_their_names(name, race, buildings):
    assert opening(race, *buildings.split(", ")) == name


@pytest.mark.parametrize(
    ("rule", "fits"),
    [
        ("2 gateways before  NEXUS", True),
        ("3 Gateway before Nexus", False),
        ("Nexus before 1:01, no Forge", True),
        ("Nexus before 1:00", False),
        ("no Gateway before Nexus", False),
        ("proxy Gateway", False),
    ],
)
def test_a_project_may_write_its_own_rule(rule, fits):
    own = [Definition("Mine", "Protoss", rule)]
    assert (opening("Protoss", "Gateway", "Gateway", "Nexus", definitions=own) == "Mine") == fits


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("Stargat before Nexus", "Did you mean “Stargate”"),
        ("Nexus,", "Write a condition"),
        ("Nexus before 1:99", "“1:99” is no unit"),
        ("Barracks", "Barracks is Terran"),
        ("proxy Zealot", "Only a building"),
        ("Nexus, " * 50, "at most 300"),
    ],
)
def test_a_faulty_rule_is_explained(rule, message):
    with pytest.raises(OpeningError, match=message):
        openings.parse(rule, "Protoss")


def test_the_default_rules_name_things_of_their_own_race():
    assert all(openings.parse(one.rule, one.race) for one in openings.DEFAULTS)


def group(people=range(5)):
    games = [[Step("Hatchery", 50 + n), Step("Extractor", 70 + 2 * n)] for n in range(3)]
    games += [[Step("Hatchery", 60), Step("Hatchery", 90, True)], []]
    return Builds.of(games, np.array([1, 1, 0, np.nan, 0]), np.array(people))


def test_the_explorer_says_what_came_next():
    gas, proxy = openings.next_steps(group(), ["Hatchery"])
    assert (gas["name"], gas["games"], gas["share"]) == ("Extractor", 3, 0.75)
    assert (gas["early"], gas["time"], gas["late"]) == (71, 72, 73)
    assert (gas["low"], gas["high"]) == pytest.approx(proportion_confint(2, 3, method="wilson"))
    assert (proxy["name"], proxy["win_rate"]) == ("Proxy Hatchery", None)
    assert openings.next_steps(group())[0]["share"] == 1
    assert openings.next_steps(group(), ["Lair"]) == []


def test_a_win_rate_is_less_sure_when_few_people_played_the_games():
    won = np.repeat([1.0, 0], 50)
    _, *by_two = openings.win_rate(won, np.repeat([0, 1], 50))
    assert by_two == pytest.approx(proportion_confint(1, 2, method="wilson"))


def test_a_build_beside_the_median_has_what_it_lacks():
    rows = openings.beside_median([Step("Spawning Pool", 20), Step("Hatchery", 80)], group())
    assert [(row["name"], row["time"], row["median"], row["share"]) for row in rows] == [
        ("Spawning Pool", 20, None, 0),
        ("Extractor", None, 72, 0.75),
        ("Hatchery", 80, 51.5, 1),
    ]


def label_measures(kind, *games):
    blobs = [
        None if spans is None else measures.of_labels(*np.array(spans).reshape(-1, 3).T, 300, kind)
        for spans in games
    ]
    block = measures.label_block("x", kind, {0: "A", 7: "B"}, blobs, ["gold"] * len(games))
    names = [measure.name.removesuffix(" (x)") for measure in block.measures]
    return dict(zip(names, block.values.tolist(), strict=True)), names, block.time


def test_segments_give_time_budgets_and_sequences():
    found, names, time = label_measures("segments", [(0, 0, 25), (7, 25, 75), (0, 75, 100)])
    assert found == {
        "Time in A": [0.5],
        "Time in B": [0.5],
        "A > B": [0.5],
        "B > A": [0.5],
        "A > B > A": [1],
    }
    assert time(names.index("B > A"), 0) == 25


def test_no_episode_is_a_rate_of_zero_and_no_labels_are_unknown():
    found, *_ = label_measures("episodes", [(7, 60, 135)], [], None)
    assert found["B per 10 min"] == pytest.approx([2, 0, np.nan], nan_ok=True)
    assert found["First B"] == pytest.approx([60, np.nan, np.nan], nan_ok=True)
