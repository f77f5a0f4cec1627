"""Reads stored action lists and games back, without parsing a replay."""

from annotations.models import ListData, Replay, ReplayData, StoredList
from annotations.replays import ActionList, Game


def actions_of(stored_list: StoredList) -> ActionList:
    """For many lists, `select_related("data")` saves a query each."""
    return ActionList.from_bytes(stored_list.data.content)


def game_of(replay: Replay) -> Game:
    rows = ListData.objects.filter(stored_list__replay=replay)
    actions = {
        player: ActionList.from_bytes(content)
        for player, content in rows.values_list("stored_list__player", "content")
    }
    return Game.from_bytes(ReplayData.objects.get(replay=replay).content, actions)
