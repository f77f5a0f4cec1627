"""A player's state at each whole minute, in a few bytes that a database can compare."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis
    from annotations.analysis.state import State

QUANTITIES = {
    "workers": "{} workers",
    "bases": "{} bases",
    "supply": "{} supply",
    "army": "an army worth {}",
    "upgrades": "{} upgrades",
    "chance": "a win chance of {}%",
}
"""Each as a search names it, and in words."""
_COLUMNS = ("workers", "bases", "supply_used", "army_value", "upgrades")
NUMBER = np.dtype(">f4")
"""Big-endian, because such bytes sort as their numbers do, from 0 up, with NaN last."""


def state(analysis: "Analysis") -> "State":
    """At each whole minute from 1:00, until the game was decided."""
    game = analysis.game
    return analysis.state_at(np.arange(60, int(game.seconds(game.end_loop)) + 1, 60))


def of_player(analysis: "Analysis", player: int) -> bytes:
    """Empty for a game without tracker events."""
    if player not in analysis.samples:
        return b""
    whole, chance = state(analysis), analysis.chance
    columns = [whole.of(player, name) for name in _COLUMNS]
    columns.append(
        np.array([100 * chance.at(player, t) if chance else np.nan for t in whole.seconds])
    )
    return np.column_stack(columns).astype(NUMBER).tobytes()


def unpack(content: bytes | memoryview) -> NDArray[np.float64]:
    """As (minutes, quantities), from 1:00 for as long as the game lasted. NaN where unknown."""
    return np.frombuffer(content, NUMBER).reshape(-1, len(QUANTITIES)).astype(float)


def at(contents: Sequence[bytes | memoryview], minute: int) -> NDArray[np.float64]:
    """Many players' states at one minute, as (players, quantities). NaN once a game is over."""
    start, end = offset(minute), offset(minute + 1)
    over = np.full(len(QUANTITIES), np.nan, NUMBER).tobytes()
    return unpack(b"".join([content[start:end] or over for content in contents]))


def offset(minute: int, quantity: str = "workers") -> int:
    """Where a number's bytes begin."""
    return ((minute - 1) * len(QUANTITIES) + list(QUANTITIES).index(quantity)) * NUMBER.itemsize


def rounded_up(limit: float) -> bytes:
    """The least number that can be stored and is not below this one."""
    near = np.float32(limit)
    least = near if float(near) >= limit else np.nextafter(near, np.float32(np.inf))
    return np.array(least, NUMBER).tobytes()


def counted(amount: str, quantity: str) -> str:
    """Such as "under 30 workers"."""
    return re.sub(r"\b(1 \w+)s$", r"\1", QUANTITIES[quantity].format(amount))
