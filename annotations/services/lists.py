"""Reads stored action lists and games back, without parsing a replay."""

from dataclasses import replace
from functools import lru_cache

from annotations.analysis.game import Analysis
from annotations.models import ListData, Replay, ReplayData, StoredList
from annotations.replays import ActionList, Game


def actions_of(stored_list: StoredList) -> ActionList:
    """The list's actions. For many lists, `select_related("data")` saves a query each."""
    # The list never changes, but a rebuild may mend the race of its row.
    return replace(ActionList.from_bytes(stored_list.data.content), race=stored_list.race)


def game_of(replay: Replay) -> Game:
    return analysis_of(replay).game


def analysis_of(replay: Replay) -> Analysis:
    """A stored game's analysis. The last two are cached, as a page and its map ask in turn."""
    return _analysis(replay.id, bytes(ReplayData.objects.get(replay=replay).content))


@lru_cache(maxsize=2)
def _analysis(replay_id: int, content: bytes) -> Analysis:
    rows = ListData.objects.filter(stored_list__replay=replay_id)
    actions = {
        player: ActionList.from_bytes(packed)
        for player, packed in rows.values_list("stored_list__player", "content")
    }
    return Analysis(Game.from_bytes(content, actions))
