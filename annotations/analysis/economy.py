"""A player's economy and army over time, at the tracker's samples: one every 160 loops."""

from functools import lru_cache
from typing import Annotated, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.losses import hallucinated
from annotations.replays import Game, Player, Stats
from annotations.replays.names.vocabulary import Role, column

MAX_SUPPLY = 200


class Economy(TypedDict):
    """As the game recorded it. Each list has one value for each time."""

    time: list[float]
    workers: list[int]
    army_value: Annotated[list[int], "Minerals plus gas."]
    mineral_income: Annotated[list[int], "A minute, as the game reports it."]
    gas_income: list[int]
    minerals: Annotated[list[int], "In the bank."]
    gas: list[int]
    supply_used: list[float]
    supply_cap: list[float]


class Army(TypedDict):
    time: list[float]
    units: Annotated[dict[str, list[int]], "By name, how many were alive at each time."]


@lru_cache(maxsize=16)
def samples(game: Game, player: int) -> Stats | None:
    """The player's own, one for each loop, up to the game's end. None if there are none."""
    if game.tracker is None:
        return None
    stats = game.tracker.stats
    rows = np.flatnonzero((stats.player == player) & (stats.loop <= game.end_loop))
    rows = rows[np.diff(stats.loop[rows], prepend=-1) > 0]
    return Stats(**{name: v[rows] for name, v in vars(stats).items()}) if len(rows) else None


def supply_at(game: Game, player: int, loops: NDArray[np.int64]) -> NDArray[np.float32]:
    """At the last sample up to each loop, rounded up as the game shows it; NaN if unknown."""
    stats = samples(game, player)
    if stats is None:
        return np.full(len(loops), np.nan, np.float32)
    before = np.searchsorted(stats.loop, loops, "right") - 1
    return np.asarray(np.ceil(stats.supply_used[before.clip(0)]))


def _times(game: Game, stats: Stats) -> list[float]:
    return [round(game.seconds(loop), 1) for loop in stats.loop.tolist()]


def economy(game: Game, player: Player) -> Economy | None:
    stats = samples(game, player.number)
    if stats is None:
        return None
    return Economy(
        time=_times(game, stats),
        workers=stats.workers.tolist(),
        army_value=stats.army_value.tolist(),
        mineral_income=stats.mineral_income.tolist(),
        gas_income=stats.gas_income.tolist(),
        minerals=stats.minerals.tolist(),
        gas=stats.gas.tolist(),
        supply_used=stats.supply_used.tolist(),
        supply_cap=np.minimum(stats.supply_made, MAX_SUPPLY).tolist(),
    )


def army(game: Game, player: Player) -> Army | None:
    """Finished army units, the most used first. One in a cocoon is still what went in."""
    stats = samples(game, player.number)
    if stats is None or game.tracker is None:
        return None
    units, morphs, strings = game.tracker.units, game.tracker.morphs, game.tracker.strings
    role = column(strings, "role")
    own = (units.owner == player.number) & (units.done >= 0) & ~hallucinated(game)
    changes = own[morphs.unit] & (role[morphs.type] != Role.EGG)
    # Each form of each unit lasts until its next one, or until the unit ends.
    unit = np.concatenate([np.flatnonzero(own), morphs.unit[changes]])
    order = np.argsort(unit, kind="stable")
    unit = unit[order]
    name = np.concatenate([units.type[own], morphs.type[changes]])[order]
    start = np.concatenate([units.done[own], morphs.loop[changes]])[order]
    died = np.where(units.died[unit] >= 0, units.died[unit], game.end_loop + 1)
    end = np.minimum(np.where(np.diff(unit, append=-1) == 0, np.roll(start, -1), died), died)
    counted = (role[name] == Role.ARMY) & (start < end)
    steps = np.zeros((len(strings), len(stats.loop) + 1), np.int64)
    for loops, step in ((start, 1), (end, -1)):
        np.add.at(steps, (name[counted], np.searchsorted(stats.loop, loops[counted])), step)
    alive = steps.cumsum(axis=1)[:, :-1]
    use = alive.sum(axis=1) * column(strings, "value")
    ranked = np.argsort(-use, kind="stable")[: np.count_nonzero(use)]
    return Army(time=_times(game, stats), units={strings[i]: alive[i].tolist() for i in ranked})
