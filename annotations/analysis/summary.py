"""What questions across games need to know of each player's game."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import measures
from annotations.analysis.moments import Moment
from annotations.analysis.openings import STEPS, Made, Step
from annotations.replays import Kind, Player
from annotations.replays.names.vocabulary import Role, column

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

VERSION = 3
"""Rises whenever a game would get another summary, so that stored ones are rebuilt."""

# A building is a proxy if it is about as far from home as from an enemy's, or farther.
_PROXY_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Summary:
    player: int
    era: int
    """The starting workers."""
    made: tuple[Made, ...]
    steps: tuple[Step, ...]
    moments: tuple[Moment, ...]
    measures: NDArray[np.float32]
    """One for each of `measures.MEASURES`."""


def of_player(analysis: "Analysis", player: Player) -> Summary:
    game, made = analysis.game, analysis.production
    rows, seconds = _begun(analysis, player)
    times = defaultdict(list)
    for name, time in zip(made.name[rows].tolist(), seconds.tolist(), strict=True):
        times[made.names[name]].append(time)
    own = tuple(moment for moment in analysis.moments if moment["player"] == player.number)
    return Summary(
        player=player.number,
        era=game.starting_workers,
        made=tuple(Made(name, tuple(begun)) for name, begun in times.items()),
        steps=analysis.part(first_steps, player),
        moments=own,
        measures=measures.of_player(analysis, player, times, own),
    )


def first_steps(analysis: "Analysis", player: Player) -> tuple[Step, ...]:
    made, (rows, seconds) = analysis.production, _begun(analysis, player)
    role = column(made.names, "role")[made.name[rows]]
    built = (made.kind[rows] == Kind.BUILD) & (role != Role.SUPPLY) & (role != Role.ADD_ON)
    return tuple(
        Step(made.names[made.name[row]], time, _proxy(analysis, player, made.x[row], made.y[row]))
        for row, time in zip(rows[built][:STEPS], seconds[built].tolist(), strict=False)
    )


def _begun(analysis: "Analysis", player: Player) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The player's rows of `production` that were not cancelled, and when each was begun."""
    made = analysis.production
    rows = np.flatnonzero((made.player == player.number) & ~made.cancelled)
    return rows, (made.begun[rows] / analysis.game.loops_per_second).round(1)


def _proxy(analysis: "Analysis", player: Player, x: int, y: int) -> bool:
    starts = analysis.bases.homes
    far = {other: abs(home - complex(x, y)) for other, home in starts.items()}
    friends = [d for other, d in far.items() if other.team == player.team]
    enemies = [d for other, d in far.items() if other.team != player.team]
    return bool(x >= 0 and friends and enemies and min(friends) > _PROXY_SHARE * min(enemies))
