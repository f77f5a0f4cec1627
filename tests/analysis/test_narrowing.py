"""Choosing files, games, times and groups in the Python API, as people write them."""

from importlib.metadata import version

import pytest

import labelr
from tests.factories import game_bytes, stored_replay, submitted


@pytest.fixture(scope="module")
def data():
    return labelr.read(game_bytes(seed, races=("Zerg", "Terran")) for seed in range(3))


def test_a_project_opens_only_the_games_that_a_search_finds(project, owner, monkeypatch):
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    stored_replay(project, 1)
    cheese = stored_replay(project, 2)
    submitted(cheese.lists.first(), owner, [(0, 1, "CHEESE")], layer="plan")
    whole = labelr.open_project()
    for query in ("plan:cheese", "actions:train", "mmr:>9000"):
        found = labelr.open_project(search=query)
        assert set(found.games.replay) == set(whole.search(query).replay)
        assert len(found.players) == 2 * len(found.games)
    with pytest.raises(ValueError, match="Did you mean race"):
        labelr.open_project(search="rase:zerg")


def test_a_pattern_finds_files_unless_one_has_that_name(tmp_path):
    for seed, name in enumerate(["a", "b", "[ab]"]):
        (tmp_path / f"{name}.SC2Replay").write_bytes(game_bytes(seed))
    assert len(labelr.read(tmp_path / "?.SC2Replay").games) == 2
    assert len(labelr.read(tmp_path / "[ab].SC2Replay").games) == 1
    with pytest.raises(FileNotFoundError):
        labelr.read(tmp_path / "*.zip")


def test_a_time_and_a_replay_as_the_search_command_prints_them(data):
    replay = data.games.replay[0]
    assert data.positions("1:30", replay[:12]).equals(data.positions(90, replay))
    with pytest.raises(LookupError, match="More than one"):
        data.positions(90, "")
    with pytest.raises(ValueError, match="seconds"):
        data.positions("soon")


def test_one_group_is_compared_with_the_rest(data):
    assert data.compare("race:zerg").equals(data.compare("race:zerg", "race:terran"))
    with pytest.raises(ValueError, match="columns replay and player"):
        data.compare(data.games)


def test_a_mistyped_building_is_not_an_opening_that_nobody_played(data):
    first = data.next_steps("race:terran").name[0]
    after = data.next_steps("race:terran", first)
    assert len(after) and data.next_steps("race:terran", first.lower()).equals(after)
    assert data.next_steps("race:terran", "Hatchery").empty
    with pytest.raises(ValueError, match="Did you mean Hatchery"):
        data.next_steps("race:zerg", "Hatchry")


def test_the_version():
    assert labelr.__version__ == version("labelr")
