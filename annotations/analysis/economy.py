"""A player's economy and army over time, at the tracker's samples: one every 160 loops."""

from typing import TYPE_CHECKING, Annotated, Any, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from annotations.replays import Game, Player, Stats
from annotations.replays.names.vocabulary import Role, facts_of

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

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


def samples(game: Game, player: int) -> Stats | None:
    """The player's own, one for each loop, up to the game's end. None if there are none."""
    if game.tracker is None:
        return None
    stats = game.tracker.stats
    rows = np.flatnonzero((stats.player == player) & (stats.loop <= game.end_loop))
    rows = rows[np.diff(stats.loop[rows], prepend=-1) > 0]
    # In team games, the game's own values fall below 0 when units change hands.
    own = {name: np.maximum(values[rows], 0) for name, values in vars(stats).items()}
    return Stats(**own) if len(rows) else None


def quantities(stats: Stats) -> dict[str, NDArray[Any]]:
    """The samples' columns, with those that follow from them."""
    cap = np.minimum(stats.supply_made, MAX_SUPPLY)
    # The game rounds a Zergling's half up.
    free = cap - np.ceil(stats.supply_used)
    return vars(stats) | {
        "bank": stats.minerals + stats.gas,
        "income": stats.mineral_income + stats.gas_income,
        "supply_cap": cap,
        "supply_free": free,
        "supply_blocked": (free <= 0) & (cap < MAX_SUPPLY),
    }


def supply_at(stats: Stats | None, loops: NDArray[np.int64]) -> NDArray[np.float32]:
    """At the last sample up to each loop, rounded up as the game shows it; NaN if unknown."""
    if stats is None:
        return np.full(len(loops), np.nan, np.float32)
    before = np.searchsorted(stats.loop, loops, "right") - 1
    return np.asarray(np.ceil(stats.supply_used[before.clip(0)]))


def _times(game: Game, stats: Stats) -> list[float]:
    return [round(game.seconds(loop), 1) for loop in stats.loop.tolist()]


def economy(analysis: "Analysis", player: Player) -> Economy | None:
    if (stats := analysis.samples.get(player.number)) is None:
        return None
    found = quantities(stats) | {"time": np.array(_times(analysis.game, stats))}
    return cast(Economy, {name: found[name].tolist() for name in Economy.__annotations__})


def army(analysis: "Analysis", player: Player) -> Army | None:
    """Finished army units, the most used first."""
    game, state, stats = analysis.game, analysis.sampled, analysis.samples.get(player.number)
    if stats is None or game.tracker is None:
        return None
    own = state.loops.searchsorted(stats.loop)
    names = [name for name in game.tracker.strings if facts_of(name).role == Role.ARMY]
    alive = {name: state.of(player.number, f"has:{name}")[own] for name in names}
    used = [name for name in names if alive[name].any()]
    used.sort(key=lambda name: -int(alive[name].sum()) * facts_of(name).value)
    return Army(time=_times(game, stats), units={name: alive[name].tolist() for name in used})
