"""The attributes of an action that need its game: where it is aimed, and the state at its time.

Stored models read these columns by name. Add columns freely, but change none under its name.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import state
from annotations.analysis.game import Analysis
from annotations.analysis.state.whereabouts import LANDMARKS, advance, distances

NONE = 255
PLACES = {
    **{f"to {mark}": f"the distance from {LANDMARKS[mark]}" for mark in list(LANDMARKS)[1:]},
    "advance": "how far across the map it is aimed",
}
_STEPS = {
    "minerals": 25, "gas": 25, "supply_used": 1, "supply_free": 1, "workers": 1, "bases": 1,
    "army_value": 50, "army_sent_in_enemy_bases": 50,
}  # fmt: skip
"""Columns of the state, and how much of each makes one level of its attribute."""
_OF_THE_ENEMY = "army_value", "army_sent_in_enemy_bases"
WORDS = {
    **PLACES,
    "to loss": "the time to the nearest loss on either side",
    **{name: state.words(name) for name in _STEPS},
    **{f"enemy {name}": f"the enemy's {state.words(name)}" for name in _OF_THE_ENEMY},
}


class InGame(Protocol):
    """The player whose list it is."""

    @property
    def number(self) -> int: ...
    @property
    def analysis(self) -> Analysis: ...


def situation(player: InGame | None) -> dict[str, Any]:
    """Each column's level for each action. Without the game, distances are `NONE` and amounts 0."""
    found: dict[str, Any] = {name: NONE * (name in PLACES or name == "to loss") for name in WORDS}
    if player is None:
        return found
    analysis = player.analysis
    game, now, lost = analysis.game, analysis.sampled, analysis.losses
    own = game.player(player.number)
    clean, enemies = own.actions.clean, [p.number for p in game.players if p.team != own.team]
    far = distances(analysis, own, clean.x + 1j * clean.y, clean.loop)
    found |= {f"to {mark}": _level(far[mark]) for mark in list(LANDMARKS)[1:]}
    found["advance"] = _level(100 * advance(far))
    if lost and len(lost.loop):
        sides = lost.loop.take(
            lost.loop.searchsorted(clean.loop) - np.array([[1], [0]]), mode="clip"
        )
        found["to loss"] = _level(abs(sides - clean.loop).min(axis=0) / game.loops_per_second)
    if len(now):
        last = (now.loops.searchsorted(clean.loop, "right") - 1).clip(0)
        found |= {
            name: _level(now.of(own.number, name) / step)[last] for name, step in _STEPS.items()
        }
        for name in _OF_THE_ENEMY if enemies else ():
            total = np.sum([now.of(enemy, name) for enemy in enemies], axis=0)
            found[f"enemy {name}"] = _level(total / _STEPS[name])[last]
    return found


def _level(values: NDArray[Any]) -> NDArray[np.uint16]:
    levels: NDArray[np.uint16] = np.fmin(np.ceil(values).clip(0), NONE).astype(np.uint16)
    return levels
