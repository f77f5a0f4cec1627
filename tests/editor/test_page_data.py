from dataclasses import replace

import pytest

from annotations.replays import ActionList, ReplayError, read_replay
from frontend.editor_data import action_columns, map_of, script_text
from tests import factories
from tests.editor.lists import ROUND
from tests.real import real_replays


def test_actions_are_alike_whatever_their_place_number_or_queueing():
    more = [ROUND[1] | {"count": 4}, ROUND[6] | {"selection": {"Overlord": 1}}]
    rows = [row | {"loop": 0} for row in ROUND + more]
    likeness = action_columns(ActionList.from_rows(rows))["likeness"].tolist()
    assert [likeness.index(code) for code in likeness] == [0, 1, 1, 3, 4, 5, 6, 6, 5, 9, 1, 11]


@pytest.mark.parametrize("tracked", [True, False])
def test_each_player_sees_the_others_buildings_as_the_enemys(tracked):
    game = read_replay(factories.game_bytes())
    game = game if tracked else replace(game, tracker=None)

    def places(number, side):
        things = map_of(game, number, game.player(number).actions)["things"]
        return [thing[:2] for thing in things if thing[3] == side]

    assert places(1, "own") == places(2, "enemy") != []
    assert places(2, "own") == places(1, "enemy") != places(1, "own")


@pytest.mark.real_replays
def test_games_of_every_version_give_data_that_a_browser_can_parse():
    shown = 0
    for path in real_replays("versions"):
        try:
            game = read_replay(path.read_bytes())
        except ReplayError:
            continue
        for player in game.players[:2]:
            if len(player.actions):
                columns = action_columns(player.actions)
                assert "null" not in script_text(
                    columns | map_of(game, player.number, player.actions)
                )
                assert [columns["texts"][i] for i in columns["text"]] == player.actions.texts()
                shown += 1
    assert shown
