"""What a topic of the state is, and the sums over time from which its columns are made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotations.replays import Game

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

Numbers = NDArray[Any]
Columns = dict[str, Numbers]


class Times:
    """The rising loops at which a state is asked for. What happens in a loop counts at it."""

    def __init__(self, game: Game, loops: Numbers) -> None:
        self.loops, self.shape = loops, (len(game.players), len(loops))
        self._rows = np.full(256, len(game.players))
        self._rows[[player.number for player in game.players]] = range(len(game.players))

    def row(self, player: int) -> int:
        return int(self._rows[player])

    def count(
        self, player: Numbers, loop: Numbers, weight: ArrayLike = 1, name: ArrayLike = 0
    ) -> Numbers:
        """The sum of what happened since the time before, as (names, players, times)."""
        players, times = self.shape[0] + 1, self.shape[1] + 1
        size = (int(np.max(name, initial=0)) + 1) * players * times
        keys = (np.asarray(name, np.intp) * players + self._rows[player]) * times
        keys += self.loops.searchsorted(loop)
        sums = np.bincount(keys, np.broadcast_to(weight, keys.shape), size)
        dtype = np.float32 if np.asarray(weight).dtype.kind == "f" else np.int32
        return sums.reshape(-1, players, times)[:, :-1, :-1].astype(dtype)

    def so_far(
        self, player: Numbers, loop: Numbers, weight: ArrayLike = 1, name: ArrayLike = 0
    ) -> Numbers:
        """The sum of all that has happened, as (names, players, times)."""
        counts = self.count(player, loop, weight, name)
        return counts.cumsum(axis=2, dtype=counts.dtype)

    def during(
        self,
        player: Numbers,
        start: Numbers,
        end: Numbers,
        weight: ArrayLike = 1,
        name: ArrayLike = 0,
    ) -> Numbers:
        """The sum of what has started and not ended, as (names, players, times)."""
        weight, name = (np.broadcast_to(one, player.shape) for one in (weight, name))
        signed = np.concatenate([weight * 1, weight * -1])
        return self.so_far(np.tile(player, 2), np.append(start, end), signed, np.tile(name, 2))

    def latest(self, loop: Numbers, values: Numbers, before: float = 0) -> Numbers:
        """At each time, the last of one player's values."""
        return np.insert(values, 0, before)[loop.searchsorted(self.loops, "right")]


def family(prefix: str, names: Sequence[str], sums: Numbers) -> Columns:
    """A column for each name that occurs, from sums as (names, players, times)."""
    used = np.flatnonzero(sums.any(axis=(1, 2))).tolist()
    return {prefix + names[name]: sums[name] for name in used}


@dataclass(frozen=True, eq=False)
class Topic:
    """Columns that are worked out together."""

    name: str
    work: Callable[["Analysis", Times], Columns]
    words: Mapping[str, str]
    """By column, what a player would call it. A family's key ends in a colon, and has a {}."""
    looks_ahead: bool = False
    """Whether its value at a time may depend on what happened later."""
    tracked: bool = True
    """Whether it needs tracker events."""
