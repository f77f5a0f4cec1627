"""Where units were: on scripted games that can be checked by hand, and on real ones."""

from dataclasses import replace

import numpy as np
import pytest

from annotations.analysis.positions import camera, estimate
from annotations.replays import Game, read_replay
from tests.real import real_replays
from tests.replays.hiding import Hidden
from tests.writer import Script, scripted_game


@pytest.fixture
def terran():
    script = Script()
    player = script.player()
    script.player(race="Zerg").at(200).camera(1, 1)
    return player


def place(player, unit, *seconds):
    game = read_replay(player.script.to_bytes())
    rows = np.flatnonzero(game.tracker.units.tag == unit.tag)
    return estimate(game).sample(np.array(seconds) * 22.4, rows)[:, 0]


def near(x, y, cells=1.5):
    return pytest.approx([x, y], abs=cells)


def test_a_unit_walks_at_its_speed_through_its_queue_and_stays(terran):
    marine = terran.make("Marine", (40, 60))
    terran.at(10).select(marine).right_click((100, 60)).right_click((100, 90), queued=True)
    before, walking, second_leg, after = place(terran, marine, 9, 20, 36, 150)
    assert (before, after) == (near(40, 60), near(100, 90))
    assert walking == near(68, 60, 3.5)
    assert second_leg == near(100, 72, 5)


def test_a_sighting_is_met_and_moves_those_who_went_along(terran):
    seen, unseen = (terran.make("Marine", (40, 60)) for _ in range(2))
    terran.at(1).select(seen, unseen).right_click((60, 60))
    seen.x, seen.y = 60, 72
    terran.script.sample([seen], 720)
    assert place(terran, seen, 720 / 22.4)[0] == near(60, 72, 0.5)
    assert place(terran, unseen, 720 / 22.4)[0][1] > 64


def test_a_unit_reaches_the_place_of_its_death_without_a_jump_and_is_then_gone(terran):
    marine = terran.make("Marine", (40, 60))
    marine.x = 90
    terran.at(100).lose(marine)
    track = place(terran, marine, *np.arange(1, 100), 99.99, 101)
    assert track[-2] == near(90, 60)
    assert np.abs(np.diff(track[:-1], axis=0)).max() < 6
    assert np.isnan(track[-1]).all()


def test_workers_mine_at_their_base_and_new_ones_follow_the_rally(terran):
    far = [terran.script.unit("MineralField", 0, (96 + i, 23)) for i in range(8)]
    terran.make("CommandCenter", (100, 30))
    terran.at(5).select(terran.base).right_click(far[3])
    new = terran.make("SCV", (33, 29), after=12)
    for worker in terran.workers:
        assert np.abs(place(terran, worker, 30, 190) - (32, 27)).max() < 5
    assert place(terran, new, 100)[0] == near(100, 26, 4)


def test_passengers_travel_with_their_transport_until_it_unloads(terran):
    marine, medivac = terran.make("Marine", (40, 60)), terran.make("Medivac", (46, 60))
    terran.at(5).select(marine).right_click(medivac)
    terran.at(10).select(medivac).order("Unload All", (120, 60))
    terran.at(60).right_click((46, 60))
    positions = estimate(read_replay(terran.script.to_bytes()))
    flying, landed = positions.at(20 * 22.4), positions.at(150 * 22.4)
    row = marine.index - 1
    assert (flying.carrier[row], landed.carrier[row]) == (medivac.index - 1, -1)
    assert place(terran, marine, 20)[0] == near(*place(terran, medivac, 20)[0], 1)
    assert 70 < flying.x[row] < 90
    assert (landed.x[row], landed.x[row + 1]) == near(120, 46)


def test_a_building_moves_only_while_it_is_lifted(terran):
    barracks = terran.make("Barracks", (40, 60))
    terran.at(5).select(barracks).right_click((80, 80))
    terran.at(50).order("Lift Off").morph(barracks, "BarracksFlying")
    terran.order("Land", (60, 60))
    assert list(place(terran, barracks, 49, 120)) == [near(40, 60), near(60, 60)]


def test_an_attack_halts_in_range_of_an_enemy(terran):
    terran.script.unit("SpineCrawler", 2, (80, 60))
    marine = terran.make("Marine", (40, 60))
    terran.at(1).select(marine).order("Attack", (120, 60))
    assert 68 < place(terran, marine, 100)[0][0] < 76


@pytest.mark.parametrize("build", [93333, 25604])
def test_a_stored_game_gives_every_living_unit_a_place_on_the_map(build):
    game = Game.from_bytes(read_replay(scripted_game(build=build)).to_bytes())
    positions, units = estimate(game), game.tracker.units
    for loop in (0, 1001, game.loops):
        found = positions.at(loop)
        living = (units.begun <= loop) & ((units.died < 0) | (units.died > loop))
        assert found.unit.tolist() == np.flatnonzero(living).tolist()
        assert ((found.x >= 0) & (found.x <= 160) & (found.y >= 0) & (found.y <= 160)).all()
    assert (np.diff(positions.loop)[np.diff(positions.unit) == 0] > 0).all()
    assert estimate(replace(game, tracker=None)) is None
    with pytest.raises(ValueError, match="must rise"):
        positions.sample([5, 4])


def test_the_camera_is_as_recorded(terran):
    terran.at(10).camera(50.5, 60)
    moves = camera(read_replay(terran.script.to_bytes()).players[0])
    assert [column.tolist() for column in moves] == [[224], [50.5], [60]]


@pytest.mark.real_replays
def test_hidden_samples_of_real_games_are_found():
    paths = [path for path in real_replays("ladder-modern") if int(path.name[:2], 16) % 2]
    games = [Hidden.of(path.read_bytes()) for path in paths[::12] if read_replay(path).tracker]
    for hidden in games:
        assert not np.isin(hidden.loop, hidden.game.tracker.samples.loop).any()
    errors = np.concatenate([hidden.errors() for hidden in games])
    assert len(errors) > 1000
    assert np.median(errors) <= 3.5
    assert (errors <= 10).mean() >= 0.85


@pytest.mark.real_replays
def test_every_version_and_mode_has_finite_positions():
    for path in real_replays("versions"):
        if path.stem[:4] not in ("69f8", "cd56") and (positions := estimate(read_replay(path))):
            assert np.isfinite(positions.x + positions.y).all(), path.name
