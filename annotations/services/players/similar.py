"""Other games of a project in which a player won from a similar position."""

from typing import TypedDict

import numpy as np
from django.contrib.auth.models import User

from annotations.analysis import minutes
from annotations.models import Replay, StoredList
from annotations.replays import clock
from annotations.services.questions.view import ProjectView

MOST = 3
_NEWEST = 3000
"""So many of the matchup's wins are looked at."""
_NEAR = {"workers": (4, 0.15), "bases": (1, 0), "army": (500, 0.3), "chance": (12, 0)}
"""A similar position differs in each by at most this much, plus this share."""


class SimilarGame(TypedDict):
    replay: int
    time: float
    title: str
    text: str


def similar_games(user: User, replay: Replay, player: int, seconds: float) -> list[SimilarGame]:
    """The wins in this matchup and era whose state at the nearest minute is most like this one."""
    view = ProjectView(replay.project, user)
    fields = ("player_state__minutes", "player_facts__matchup", "player_facts__era")
    own = view.current(replay.lists.filter(player=player)).values_list(*fields).first()
    if not (own and own[0] and own[1]):
        return []
    states = minutes.unpack(own[0])
    minute = round(min(max(seconds / 60, 1), len(states)))
    wins = view.current(view.lists()).filter(
        player_facts__project=replay.project_id,
        player_facts__matchup=own[1],
        player_facts__era=own[2],
        player_state__isnull=False,
        replay__mode="1v1",
        result="win",
    )
    others = wins.exclude(replay__in=[replay.id, replay.twin_of_id or 0])
    others = others.order_by("-player_facts__stored_list_id")
    rows = list(others.values_list("id", fields[0])[:_NEWEST])
    columns = [list(minutes.QUANTITIES).index(name) for name in _NEAR]
    here = states[minute - 1, columns]
    there = minutes.at([content for _, content in rows], minute)[:, columns]
    least, share = np.transpose(list(_NEAR.values()))
    apart = np.abs(there - here) / (least + share * here)
    near = np.flatnonzero((apart <= 1).all(axis=1))
    near = near[np.argsort((apart[near] ** 2).sum(axis=1), kind="stable")[:MOST]]
    lists = StoredList.objects.select_related("replay").prefetch_related("replay__lists")
    found = lists.in_bulk([rows[place][0] for place in near])
    return [_worded(found[rows[place][0]], minute, there[place].tolist()) for place in near]


def _worded(winner: StoredList, minute: int, state: list[float]) -> SimilarGame:
    had = [minutes.counted(f"{value:,.0f}", name) for name, value in zip(_NEAR, state, strict=True)]
    sides = sorted(winner.replay.lists.all(), key=lambda row: row.id != winner.id)
    names = [row.name or "Unnamed" for row in sides]
    return SimilarGame(
        replay=winner.replay_id,
        time=60.0 * minute,
        title=" vs ".join(names),
        text=f"At {minute}:00 {names[0]} had {', '.join(had[:-1])} and {had[-1]}, "
        f"and won at {clock(winner.replay.seconds)}.",
    )
