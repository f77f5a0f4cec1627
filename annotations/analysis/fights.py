"""Fights: runs of deaths, with their place and what each side lost."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.losses import Losses
from annotations.replays import Game, Kind
from annotations.replays.names.vocabulary import Role

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

GAP_SECONDS = 8
MIN_DEATHS = 5
# A side is ahead if it lost at most this share of what the next side did, and this much less.
AHEAD_SHARE, AHEAD_VALUE = 0.8, 100
_FOCUS_CELLS, _FOCUS_SAMPLE = 12, 200


class FightSide(TypedDict):
    player: int
    army_lost: Annotated[int, "Without Overlords, summoned units and hallucinations."]
    workers_lost: int
    buildings_lost: int
    value_lost: Annotated[int, "The minerals plus gas of all in `lost`."]
    lost: Annotated[dict[str, int], "By name, the greatest value first."]
    training_orders: Annotated[int, "Orders to train units, given during the fight."]


class Fight(TypedDict):
    """At least five units or workers killed, with no pause over 8 s."""

    start: float
    end: float
    x: Annotated[float, "Where most value was lost."]
    y: float
    place: Annotated[str, "The same in words, such as “in Blue's main base”."]
    ahead: Annotated[int | None, "The team that lost clearly least; null for an even trade."]
    players: list[FightSide]


def runs(loops: NDArray[np.int32], gap: float, least: int) -> list[tuple[int, int]]:
    """The first and last loop of each run of `least` or more with no pause over `gap` loops."""
    edges = np.flatnonzero(np.diff(loops, prepend=-np.inf, append=np.inf) > gap)
    first, after = edges[:-1], edges[1:]
    long = after - first >= least
    return list(zip(loops[first[long]].tolist(), loops[after[long] - 1].tolist(), strict=True))


def fights(analysis: "Analysis") -> list[Fight]:
    game, lost = analysis.game, analysis.losses
    if lost is None:
        return []
    deaths = lost.loop[(lost.role == Role.ARMY) | (lost.role == Role.WORKER)]
    teams = {player.number: player.team for player in game.players}
    trained = {p.number: p.actions.raw.loop[p.actions.raw.kind == Kind.TRAIN] for p in game.players}
    found = []
    for start, end in runs(deaths, GAP_SECONDS * game.loops_per_second, MIN_DEATHS):
        rows = np.arange(*lost.loop.searchsorted([start, end + 1]))
        sides = [
            _side(game, lost, rows, number, np.diff(loops.searchsorted([start, end + 1])).item())
            for number, loops in trained.items()
        ]
        took_part = {*lost.player[rows].tolist(), *lost.killer[rows].tolist()} & teams.keys()
        costs = Counter[int]()
        for side in sides:
            if side["player"] in took_part:
                costs[teams[side["player"]]] += side["value_lost"]
        x, y = focus(lost, rows)
        found.append(
            Fight(
                start=round(game.seconds(start), 1),
                end=round(game.seconds(end), 1),
                x=x,
                y=y,
                place=analysis.bases.place(x, y, start),
                ahead=_ahead(costs),
                players=sides,
            )
        )
    return found


def _side(game: Game, lost: Losses, rows: NDArray[np.intp], player: int, orders: int) -> FightSide:
    assert game.tracker
    own = rows[lost.player[rows] == player]
    names, roles = lost.name[own], lost.role[own].tolist()
    counts, values = np.bincount(names), np.bincount(names, lost.value[own])
    ranked = sorted(set(names.tolist()), key=lambda name: (-values[name], name))
    return FightSide(
        player=player,
        army_lost=roles.count(Role.ARMY),
        workers_lost=roles.count(Role.WORKER),
        buildings_lost=int(np.count_nonzero(lost.building[own])),
        value_lost=int(values.sum()),
        lost={game.tracker.strings[name]: int(counts[name]) for name in ranked},
        training_orders=orders,
    )


def _ahead(costs: Counter[int]) -> int | None:
    if len(costs) < 2:
        return None
    (team, least), (_, next_least) = costs.most_common()[:-3:-1]
    return team if least <= min(AHEAD_SHARE * next_least, next_least - AHEAD_VALUE) else None


def focus(lost: Losses, rows: NDArray[np.intp]) -> tuple[float, float]:
    """The middle of the spot where most value was lost. A mean could lie between two fronts."""
    spots, value = lost.x[rows] + 1j * lost.y[rows], lost.value[rows]
    near = abs(spots[:: len(rows) // _FOCUS_SAMPLE + 1, None] - spots) <= _FOCUS_CELLS
    weights = near[(near @ value).argmax()] * value
    middle = complex(weights @ spots / weights.sum())
    return round(middle.real, 1), round(middle.imag, 1)
