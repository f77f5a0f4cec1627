import pytest

from annotations.replays import ActionList, ReplayError, read_replay
from frontend.editor_data import action_columns, script_text
from tests.editor.lists import ROUND
from tests.real import real_replays


def test_actions_are_alike_whatever_their_place_number_or_queueing():
    more = [ROUND[1] | {"count": 4}, ROUND[6] | {"selection": {"Overlord": 1}}]
    rows = [row | {"loop": 0} for row in ROUND + more]
    likeness = action_columns(ActionList.from_rows(rows))["likeness"].tolist()
    assert [likeness.index(code) for code in likeness] == [0, 1, 1, 3, 4, 5, 6, 6, 5, 9, 1, 11]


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
                assert "null" not in script_text(columns)
                assert [columns["texts"][i] for i in columns["text"]] == player.actions.texts()
                shown += 1
    assert shown
