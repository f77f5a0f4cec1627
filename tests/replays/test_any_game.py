"""Real games that were once misread, and what must hold for any game."""

from collections import Counter
from dataclasses import replace

import pytest

from annotations.analysis.game import Analysis
from annotations.analysis.maps import map_key, map_names
from annotations.replays import Game, read_replay
from tests.real import FOLDER, real_replays
from tests.replays.invariants import faults

pytestmark = pytest.mark.real_replays
MISREAD = (
    "amateur/c10f7bcb5b009ccd", "ladder-modern/c18dbabc0392ab23", "ladder-wide/afd7e7c786d1d8c3",
    "versions/21c6b390cb97241e", "versions/aa3d92f599b10d97", "versions/570408fff3aa9989",
    "ladder-2013/2c9ca942f4cbef8e",
)  # fmt: skip


def real(name):
    real_replays(name.partition("/")[0])
    return read_replay(FOLDER / f"{name}.SC2Replay")


@pytest.mark.parametrize("name", MISREAD)
def test_what_must_hold_for_any_game(name):
    found = faults(Analysis(real(name)))
    assert len(found) >= 5 and not any(found.values()), found


def test_each_kind_of_fault_is_noticed():
    game = real(MISREAD[0])
    assert faults(Analysis(replace(game, map_size=(0, 0))))["units start where they were born"]
    players = tuple(replace(player, race="Terran") for player in game.players)
    assert faults(Analysis(replace(game, players=players)))["race of the starting units"]


def test_a_game_that_was_stored_with_a_size_of_0_is_mended():
    stored = replace(real(MISREAD[0]), map_size=(0, 200)).to_bytes()
    assert Game.from_bytes(stored).map_size == (256, 200)


@pytest.mark.parametrize("name", ["versions/1531d84fac1c488f", "versions/27fec10bd8cd6b8d"])
def test_the_people_of_a_mission_are_allies(name):
    game = real(name)
    assert game.mode == "coop"
    assert {(p.human, p.team, p.mmr) for p in game.players} == {(True, 1, None), (False, 2, None)}


@pytest.mark.parametrize("name", MISREAD[3:5])
def test_gameheart_leaves_out_those_who_only_watch(name):
    game = real(name)
    assert sorted(player.result for player in game.players) == ["loss", "win"]
    assert (game.mode, game.starting_workers) == ("1v1", 6)
    assert all(len(player.actions) > 300 for player in game.players)


def test_a_map_has_one_name_across_languages_regions_and_revisions():
    names = {
        "ladder-modern/dcc9db94de942305": "Acropolis LE",
        "ladder-modern/6d43688154a80bc0": "Acropolis LE",
        "amateur/c10f7bcb5b009ccd": "Ice and Chrome LE",
    }
    games = [real(name) for name in names]
    assert games[0].map_name == "Akropol ER" and games[0].map_id != games[1].map_id
    for shown in (games, [replace(games[0], tracker=None), *games[1:]]):
        seen = Counter((map_key(one), one.map_name, one.map_name_english) for one in shown)
        assert list(map_names(seen).values()) == list(names.values())
