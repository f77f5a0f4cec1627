"""Choosing the data pack, and saying when names are unsure."""

import pytest

from annotations.replays import Kind, read_replay
from annotations.replays.names import packs, vocabulary
from tests.writer import Script, scripted_game

RACES = "Terran", "Protoss"


def texts(game):
    return [player.actions.texts() for player in game.players]


def play(**options):
    return read_replay(scripted_game(seed=1, minutes=5, races=RACES, **options))


def test_a_newer_build_with_the_same_data_reads_without_a_warning():
    game = play(build=99999)
    assert (texts(game), game.warnings) == (texts(play()), ())


@pytest.mark.parametrize(
    "moved",
    [lambda link: link + 3, lambda link: link - 2 * (link > 60), lambda link: link + (link > 700)],
    ids=["all", "most", "the last few"],
)
def test_a_patch_that_moves_abilities_is_followed_and_says_so(moved):
    game = play(build=99999, moved=moved)
    assert texts(game) == texts(play())
    assert game.standard
    assert "Rare names are unsure" in game.warnings[0]


def test_the_game_overrules_what_is_known_for_its_build():
    assert texts(play(moved=lambda link: link + 3)) == texts(play())


def test_data_that_fits_no_pack_is_unknown_and_kept_out_of_training():
    game = play(build=99999, moved=lambda link: 3000 - 7 * link % 1000)
    kinds = set(game.players[0].actions.clean.kind.tolist())
    assert kinds == {Kind.SELECT, Kind.HOTKEY_ASSIGN, Kind.RIGHT_CLICK, Kind.UNKNOWN}
    assert not game.standard
    assert "Names are unsure" in game.warnings[0]


def test_without_a_tracker_a_known_build_is_named_and_a_new_one_warns():
    known = play(tracker=False)
    assert (texts(known), known.warnings, known.tracker) == (texts(play()), (), None)
    assert "unsure" in play(tracker=False, build=99999).warnings[0]


def test_no_psionic_storm_from_a_nexus():
    script = Script()
    player = script.player(race="Protoss")
    player.select(player.base).order("Probe").order("Psionic Storm", (5, 5))
    actions = read_replay(script.to_bytes()).players[0].actions
    assert actions.texts() == ["Select Nexus", "Train Probe", "Unknown ability"]


def test_things_made_with_no_order_make_names_unsure():
    script = Script()
    player = script.player()
    for name in ("Thor", "Raven", "Ghost", "Banshee"):
        player.at(5).make(name)
    assert "Names are unsure" in read_replay(script.to_bytes()).warnings[0]


def test_the_tables_spell_each_name_alike():
    units = {row["name"] for row in vocabulary.table("units")}
    upgrades = {row["name"] for row in vocabulary.table("upgrades")}
    removed_before_trackers = {"Khaydarin Amulet", "Seeker Missile"}
    for row in vocabulary.table("abilities"):
        for order in vocabulary.orders(row["ids"].split()[0], 99999).values():
            assert order.casters <= units
            if order.kind in (Kind.TRAIN, Kind.BUILD, Kind.UPGRADE, Kind.RESEARCH):
                assert order.name.split(" Level ")[0] in units | upgrades | removed_before_trackers


def test_each_listed_upgrade_has_an_order():
    ordered = {
        order.name.split(" Level ")[0]
        for row in vocabulary.table("abilities")
        for build in (0, 99999)
        for order in vocabulary.orders(row["ids"].split()[0], build).values()
    }
    assert {row["name"] for row in vocabulary.table("upgrades")} <= ordered


def test_each_known_build_has_one_pack_that_loads():
    known = packs.known_packs()
    for pack in known:
        assert [p for p in known if p.covers(pack.expansion, pack.first)] == [pack]
        assert "LarvaTrain" in packs.catalogue(pack.abilities, "abilities").values()
        assert "Larva" in packs.catalogue(pack.units, "units").values()
