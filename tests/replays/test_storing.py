"""Lists and games as stored bytes and as JSON."""

import json

import numpy as np
import pytest

from annotations.replays import ActionList, Game, ReplayError, read_replay
from tests.writer import scripted_game, table_one


@pytest.fixture(scope="module", params=[{}, {"build": 25604}, {"tracker": False}], ids=str)
def game(request):
    return read_replay(scripted_game(**request.param))


def test_a_stored_game_comes_back_whole(game):
    # PostgreSQL's driver returns such a view.
    views = {p.number: memoryview(p.actions.to_bytes()).cast("c") for p in game.players}
    lists = {number: ActionList.from_bytes(view) for number, view in views.items()}
    again = Game.from_bytes(game.to_bytes(), lists)
    assert (again.played_at, again.map_size) == (game.played_at, game.map_size)
    for before, after in zip(game.players, again.players, strict=True):
        assert after.actions.rows() == before.actions.rows()
        assert after.actions.rows(raw=True) == before.actions.rows(raw=True)
        assert (after.name, after.actions.start) == (before.name, before.actions.start)
    for table in ("units", "morphs", "upgrades", "stats") if game.tracker else ():
        for name, column in vars(getattr(game.tracker, table)).items():
            assert np.array_equal(getattr(getattr(again.tracker, table), name), column)


def test_a_later_format_is_refused(game):
    with pytest.raises(ReplayError, match="newer Labelr"):
        ActionList.from_bytes(b"\x63" + game.players[0].actions.to_bytes()[1:])


def test_the_hash_of_a_list_never_changes():
    assert read_replay(table_one()).players[0].actions.list_hash == "c4e6453490db49f2"


def test_json_gives_the_same_clean_list(game):
    actions = game.players[0].actions
    again = ActionList.from_rows(json.loads(json.dumps(actions.rows())), actions.race)
    assert (again.list_hash, again.loops_per_second) == (actions.list_hash, game.loops_per_second)
    assert again.rows() == actions.rows()


def test_only_kind_and_time_are_needed():
    rows = [{"time": 1, "kind": "select", "name": "SCV", "count": 2}, {"time": 2, "kind": "attack"}]
    assert ActionList.from_rows(rows).texts() == ["Select SCV ×2", "Attack"]


def test_selections_and_targets_follow_from_names_alone():
    rows = read_replay(table_one()).players[0].actions.rows()
    bare = [{key: row[key] for key in ("loop", "time", "kind", "name", "count")} for row in rows]
    for ours, full in zip(ActionList.from_rows(bare).rows(), rows, strict=True):
        assert ours | {key: full[key] for key in ("x", "y", "event", "side")} == full


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"kind": "dance"}, "kind must be one of"),
        ({"kind": ["train"]}, "kind must be one of"),
        ({"loop": 4}, "earlier"),
        ({"loop": None}, "needs a loop or a time"),
        ({"loop": 5.5}, "whole number"),
        ({"count": True}, "count must be a number"),
        ({"x": float("nan")}, "x must be a number"),
        ({"name": "a\nb"}, "one line"),
        ({"name": "\ud800"}, "one line"),
        ({"selection": ["SCV"]}, "selection must be an object"),
        ({"queued": "yes"}, "true or false"),
        ({"raw": [3, 1]}, "raw must be a number"),
    ],
)
def test_a_faulty_row_is_named(change, words):
    row = {"loop": 5, "kind": "train"}
    with pytest.raises(ReplayError, match=f"Action 1: .*{words}"):
        ActionList.from_rows([row, row | change])
