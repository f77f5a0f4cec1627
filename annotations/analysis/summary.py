"""What questions across games need to know of each player's game."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import measures
from annotations.analysis.builds import Production, production
from annotations.analysis.fights import homes
from annotations.analysis.moments import Moment, moments
from annotations.analysis.openings import STEPS, Made, Step
from annotations.replays import Game, Kind, Player
from annotations.replays.names.vocabulary import Role, column

VERSION = 1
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


def summaries(game: Game) -> list[Summary]:
    """One for each of `game.players`."""
    return [_summary(game, player, production(game)) for player in game.players]


def _summary(game: Game, player: Player, made: Production) -> Summary:
    rows = np.flatnonzero((made.player == player.number) & ~made.cancelled)
    seconds = (made.begun[rows] / game.loops_per_second).round(1)
    times = defaultdict(list)
    for name, time in zip(made.name[rows].tolist(), seconds.tolist(), strict=True):
        times[made.names[name]].append(time)
    role = column(made.names, "role")[made.name[rows]]
    built = (made.kind[rows] == Kind.BUILD) & (role != Role.SUPPLY) & (role != Role.ADD_ON)
    steps = tuple(
        Step(made.names[made.name[row]], time, _proxy(game, player, made.x[row], made.y[row]))
        for row, time in zip(rows[built][:STEPS], seconds[built].tolist(), strict=False)
    )
    own = tuple(moment for moment in moments(game) if moment["player"] == player.number)
    return Summary(
        player=player.number,
        era=game.starting_workers,
        made=tuple(Made(name, tuple(begun)) for name, begun in times.items()),
        steps=steps,
        moments=own,
        measures=measures.of_player(game, player, times, own),
    )


def _proxy(game: Game, player: Player, x: int, y: int) -> bool:
    starts = homes(game)
    far = {other: abs(home - complex(x, y)) for other, home in starts.items()}
    friends = [d for other, d in far.items() if other.team == player.team]
    enemies = [d for other, d in far.items() if other.team != player.team]
    return bool(x >= 0 and friends and enemies and min(friends) > _PROXY_SHARE * min(enemies))
