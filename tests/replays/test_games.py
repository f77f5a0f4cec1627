"""Who played, what kind of game it was, and what the tracker recorded."""

from datetime import UTC, datetime
from io import BytesIO

import pytest
import sc2reader

from annotations.replays import SAMPLE_REPLAY, UnitClass, read_replay
from annotations.replays.decode.archive import Archive
from tests.replays.oracle import differences
from tests.writer import Script, encoding, sample_game, scripted_game


def test_the_facts_of_a_game():
    script = Script()
    script.player("Åsa", "Zerg", league=7, mmr=5200, handle="2-S2-1-5", result=1).at(100).camera(
        1, 1
    )
    script.player("불곰", "Terran", league=8, mmr=-36400, result=2)
    game = read_replay(script.to_bytes())
    assert (game.version, game.mode, game.map_size) == ("5.0.14.93333", "1v1", (160, 160))
    assert (game.played_at, int(game.seconds())) == (datetime(2025, 1, 1, 12, tzinfo=UTC), 100)
    assert [(p.name, p.race, p.league, p.mmr, p.handle, p.result) for p in game.players] == [
        ("Åsa", "Zerg", 7, 5200, "2-S2-1-5", "win"),
        ("불곰", "Terran", None, None, "", "loss"),
    ]
    assert game.player(2).actions.start == (128, 128)


@pytest.mark.parametrize("build", [93333, 25604])
def test_observers_are_not_players(build):
    script = Script(build=build)
    observer = script.player("Caster", observer=True)
    one, two = script.player("One"), script.player("Two", "Zerg")
    observer.select(two.base)
    one.select(one.base)
    game = read_replay(script.to_bytes())
    assert [(p.number, p.name, p.actions.texts()) for p in game.players] == [
        (1, "One", ["Select Command Center"]),
        (2, "Two", []),
    ]


def test_an_archon_pair_is_one_player_with_two_selections():
    script = Script()
    leader = script.player("A")
    script.player("C", "Zerg")
    partner = script.player("B", leader=leader)
    leader.at(1).select(leader.base)
    partner.at(2).select(*leader.workers)
    leader.at(3).order("SCV")
    game = read_replay(script.to_bytes())
    assert (game.mode, [p.name for p in game.players]) == ("archon", ["A & B", "C"])
    assert [(row["text"], row["selection"]) for row in game.players[0].actions.rows()] == [
        ("Select Command Center", {"Command Center": 1}),
        ("Select SCV ×12", {"SCV": 12}),
        ("Train SCV", {"Command Center": 1}),
    ]


@pytest.mark.parametrize(
    ("options", "players", "mode", "standard"),
    [
        ({}, [{}], "solo", True),
        ({}, [{}, {}, {}], "ffa", True),
        ({}, [{}, {"team": 1}, {}], "team", True),
        ({}, [{}, {"human": False}], "computer", True),
        ({"map_file": "Ladder/Plains.SC2Map"}, [{}, {}], "computer", False),
        ({}, [{"commander": "Raynor"}, {"commander": "Swann"}, {"human": False}], "coop", False),
        ({}, [{}, {"base": False}], "arcade", False),
        ({"cooperative": True}, [{}, {"team": 1}], "coop", False),
        ({"cooperative": True}, [{}, {"human": False}], "computer", True),
        ({"cooperative": True}, [{}, {"team": 1}, {"human": False, "base": False}], "coop", False),
    ],
)
def test_modes(options, players, mode, standard):
    script = Script(**options)
    for facts in players:
        script.player(**facts)
    game = read_replay(script.to_bytes())
    assert (game.mode, game.standard, bool(game.warnings)) == (mode, standard, not standard)


def test_an_anonymised_game_in_another_language():
    script = Script(tracker=False)
    player = script.player("", "Zerg", race_name="ザーグ")
    player.select(*player.workers)
    members = script.members()
    for name in ("replay.details", "replay.initData"):
        members[f"{name}.backup"] = members.pop(name)
    (player,) = read_replay(encoding.archive(script.header(), members)).players
    assert (player.name, player.race) == ("Player 1", "Zerg")


@pytest.mark.parametrize("tracker", [True, False])
def test_a_race_in_an_unknown_language_is_not_the_opponents(tracker):
    script = Script(tracker=tracker)
    zerg, terran = script.player(race="Zerg", race_name="Зерги"), script.player(race_name="?")
    zerg.select(*terran.workers).select(zerg.workers[0]).order("Spawning Pool", (30, 30))
    terran.select(terran.base)
    players = read_replay(script.to_bytes()).players
    assert [(p.race, p.actions.race) for p in players] == [("Zerg", "Zerg"), ("Terran", "Terran")]


def test_the_widest_maps_have_their_size():
    script = Script(map_size=(256, 200))
    script.player()
    assert read_replay(script.to_bytes()).map_size == (256, 200)


def test_a_resumed_game_has_its_lists_but_no_tracker():
    script = Script(build=25604)
    player = script.player()
    player.select(player.base).order("SCV").at(50).make("SCV")
    script.tracked = [event for event in script.tracked if event[0] > 0]
    game = read_replay(script.to_bytes())
    assert game.players[0].actions.texts() == ["Select Command Center", "Train SCV"]
    assert (game.tracker, game.standard) == (None, True)
    assert "resumed" in game.warnings[0]


def test_names_stay_one_line_of_text():
    script = Script(map_name="a\x00b\x1b[2J\nc")
    script.player("x\r\ny")
    game = read_replay(script.to_bytes())
    assert (game.map_name, game.players[0].name) == ("a b [2J c", "x  y")


@pytest.mark.parametrize("build", [93333, 25604])
def test_tracker_tables(build):
    script = Script(build=build)
    player, enemy = script.player(), script.player(race="Zerg")
    player.loop = 100
    depot = player.make("SupplyDepot", (40, 44), after=10, building=True)
    player.loop = 400
    player.finish("SprayTerran")
    player.finish("TerranInfantryWeaponsLevel1")
    player.report(50, 8, 600, workers=12, supply=13, supply_made=15, army_value=75)
    player.lose(depot, killer=enemy)
    tracker = read_replay(script.to_bytes()).tracker
    unit = {name: column[-1] for name, column in vars(tracker.units).items()}
    assert tracker.strings[unit.pop("type")] == "Supply Depot"
    assert (tracker.ids[unit.pop("id")], tracker.ids[unit.pop("ability")]) == ("SupplyDepot", "")
    assert unit == {
        "owner": 1, "unit_class": UnitClass.BUILDING, "begun": 100,
        "done": 324 if script.modern else 260, "died": 400,
        "x": 40, "y": 44, "died_x": 40, "died_y": 44, "killer": 2,
        "tag": depot.tag, "killer_unit": -1, "creator": -1,
    }  # fmt: skip
    assert [tracker.strings[i] for i in tracker.upgrades.name] == ["Infantry Weapons Level 1"]
    stats = tracker.stats
    assert [*stats.minerals, *stats.supply_used, *stats.army_value] == [50, 13, 75]


@pytest.mark.parametrize("build", [93333, 25604])
def test_stock_sc2reader_opens_a_scripted_game_and_sees_the_same_events(build):
    data = scripted_game(build=build, races=("Terran", "Zerg"))
    replay = sc2reader.load_replay(BytesIO(data))
    assert [(p.name, p.play_race, p.highest_league) for p in replay.players] == [
        ("Bot 0A", "Terran", 3),
        ("Bot 0B", "Zerg", 4),
    ]
    assert "TrainSCV" in {getattr(event, "ability_name", "") for event in replay.game_events}
    found, compared = differences(data)
    assert (found, compared > 400) == ([], True)


def test_the_shipped_sample_is_the_scripted_one():
    shipped = SAMPLE_REPLAY.read_bytes()
    for name in ("replay.game.events", "replay.tracker.events"):
        assert Archive(shipped).member(name) == Archive(sample_game()).member(name)
    game = read_replay(shipped)
    assert (game.scripted, game.warnings, game.mode) == (True, (), "1v1")
