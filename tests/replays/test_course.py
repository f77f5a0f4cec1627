"""A game as a whole: its start and end, its twins, its map and its score screen."""

import json
from datetime import UTC, datetime

import numpy as np
import pytest

from annotations.replays import GAME_VERSION, SAMPLE_REPLAY, Game, packing, read_replay
from annotations.replays.decode import layout as at
from annotations.replays.decode.archive import Archive
from tests.real import real_replays
from tests.writer import Script, encoding, scripted_game


def real(name):
    (path,) = [path for path in real_replays("versions") if path.name.startswith(name)]
    return read_replay(path)


def duel(**options):
    script = Script(**options)
    one, two = script.player(), script.player(race="Zerg")
    one.select(one.base).order("SCV")
    return script, one, two


def test_a_path_reads_as_its_bytes_do_and_a_game_shows_briefly():
    game = read_replay(SAMPLE_REPLAY)
    assert game.sha256 == read_replay(str(SAMPLE_REPLAY)).sha256
    assert game.to_bytes() == read_replay(SAMPLE_REPLAY.read_bytes()).to_bytes()
    assert len(repr((game, game.players, game.tracker, game.players[0].actions))) < 400
    with pytest.raises(FileNotFoundError):
        read_replay("https://example.invalid/a.SC2Replay")


def test_twins_are_one_game_and_a_resumed_game_is_another():
    def identity(seed=5, stay=0, resumed=None, **options):
        script, one, two = duel(random_seed=seed, **options)
        if resumed:
            one.at(20).emit(at.RESUME, {}).at(resumed).order("SCV")
        two.at(60).leave()
        one.at(60 + stay).order("SCV")
        return read_replay(script.to_bytes()).identity

    later = datetime(2025, 1, 1, 13, tzinfo=UTC)
    assert identity() == identity(stay=30, played_at=later)
    assert identity(resumed=30) == identity(resumed=30, stay=9)
    others = identity(), identity(6), identity(resumed=30), identity(resumed=31), identity(0)
    assert len({*others, identity(0, stay=1)}) == 6


def test_a_game_ends_when_one_team_is_left():
    script = Script()
    players = [script.player(team=team) for team in (1, 1, 2, 2)]
    for player, second in zip(players, (10, 300, 20, 50), strict=True):
        player.at(second).camera(1, 1).leave()
    game = read_replay(script.to_bytes())
    assert (game.end_loop, game.player(1).left) == (1124, 228)
    assert game.loops > 300 * 22.4


def test_a_game_ends_with_a_players_last_building():
    script, one, two = duel()
    two.at(50).lose(two.base, killer=one)
    one.at(100).camera(1, 1)
    assert read_replay(script.to_bytes()).end_loop == 1120


def test_the_score_screen_gives_apm_and_a_missing_mmr():
    script = Script()
    script.player(mmr=3000).scores(APM=212.0, MMR=2900)
    script.player().scores(APM=99.0, MMR=4100)
    script.player().scores(MMR=198)
    found = [(player.apm, player.mmr) for player in read_replay(script.to_bytes()).players]
    assert found == [(212, 3000), (99, 4100), (None, None)]


@pytest.mark.parametrize("text", ["", "[]", '{"Players": [1]}', '{"Players": [{"APM": NaN}]}'])
def test_a_broken_score_screen_spoils_nothing(text):
    script, *_ = duel()
    members = script.members() | {"replay.gamemetadata.json": text.encode()}
    assert read_replay(encoding.archive(script.header(), members)).players[0].apm is None


@pytest.mark.parametrize(
    ("name", "english"),
    [("Akilon Wastes", True), ("Pillars of Gold LE", True), ("Désert d'Akilon", False),
     ("Steppe von Akilon", False), ("Givre EC", False)],
)  # fmt: skip
def test_a_map_has_one_id_in_every_language(name, english):
    game = read_replay(duel(map_name=name, map_checksum=0xABC)[0].to_bytes())
    assert (game.map_id, game.map_name_english) == ("00000abc", english)


def test_changes_of_hands_and_killers_are_recorded():
    script, one, two = duel()
    two.at(10).take(one.workers[0])
    one.at(20).lose(one.workers[1], killer=two, by=two.workers[2])
    tracker = read_replay(script.to_bytes()).tracker
    assert [column.tolist() for column in vars(tracker.owners).values()] == [[224], [1], [1], [2]]
    assert tracker.units.tag[tracker.units.killer_unit[2]] == two.workers[2].tag


def test_a_game_stored_by_the_first_release_opens():
    game = read_replay(scripted_game())
    header, tables = packing.unpack(game.to_bytes())
    new = "end_loop identity map_id map_name_english starting_workers game_version ids".split()  # noqa: SIM905
    header = {key: value for key, value in header.items() if key not in new}
    tables = {name: tables[name] for name in ("units", "morphs", "upgrades", "stats")}
    del tables["units"]["tag"], tables["units"]["creator"]
    old = Game.from_bytes(packing.pack(header, tables))
    assert (old.game_version < GAME_VERSION, old.starting_workers) == (True, 12)
    assert (old.tracker.units.died == game.tracker.units.died).all()
    assert set(old.tracker.units.creator) == {-1}
    assert Game.from_bytes(old.to_bytes()).game_version == old.game_version


@pytest.mark.real_replays
def test_gameheart_is_the_duel_that_was_played():
    game = real("dc945e07")
    assert (game.mode, game.standard, game.starting_workers) == ("1v1", True, 6)
    found = [(p.number, p.team, p.race, p.result) for p in game.players]
    assert found == [(5, 1, "Terran", "loss"), (6, 2, "Protoss", "win")]
    # The lobby took 547 loops, and the loser left at 10,652.
    assert game.end_loop == 10_652 - 547
    assert all(player.actions.seconds()[0] < 5 for player in game.players)


@pytest.mark.real_replays
def test_a_tracker_that_wraps_goes_on_where_it_was():
    stats = real("5affa0c1").tracker.stats
    assert np.unique(stats.loop).tolist() == [1, *range(160, 3787, 160), 3787]


@pytest.mark.real_replays
def test_real_twins_ends_and_eras():
    first, second = real("cd87282c"), real("64cf8fb5")
    assert (first.identity, first.end_loop) == (second.identity, second.end_loop)
    assert real("b18abd60").end_loop == 18_001
    eras = [real(name).starting_workers for name in ("ca43221c", "98a14693", "0577070f")]
    assert eras == [6, 12, 8]


@pytest.mark.real_replays
def test_apm_is_the_score_screens_in_real_games():
    for path in real_replays("amateur", 8):
        screen = json.loads(Archive(path.read_bytes()).member("replay.gamemetadata.json"))
        for player, shown in zip(read_replay(path).players, screen["Players"], strict=True):
            assert player.apm == shown["APM"]
            assert player.mmr == shown.get("MMR") or shown.get("MMR", 0) < 1000
