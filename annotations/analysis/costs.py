"""What each unit and building cost in one game: the table's price, unless the game shows another.

A patch may change a price before the table does, and without a new build number. But each of the
tracker's samples holds the value of all that a player owns, so the step from one to the next is the
price of what came and went in between.
"""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.losses import data_build, named
from annotations.analysis.state.holdings import forms
from annotations.replays import Tracker
from annotations.replays.names.vocabulary import Role, column

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

Ints = NDArray[np.int64]
# The tracker counts these at another time, only now and then, or with their Interceptors.
_MISCOUNTED = ("Archon", "Carrier", "Dropperlord", "Lurker Den", "Reactor", "Tech Lab")
_COIN = 25


def values(analysis: "Analysis") -> Ints:
    """Minerals plus gas, for each of the tracker's strings."""
    tracker = analysis.game.tracker
    if tracker is None:
        return np.zeros(0, np.int64)
    found: Ints = column(tracker.strings, "value", data_build(analysis.game))
    changes, gains = _steps(analysis, tracker)
    while mended := _most_wrong(changes, gains - changes @ found, found):
        found[mended[0]] += mended[1]
    return found


def _steps(analysis: "Analysis", tracker: Tracker) -> tuple[Ints, Ints]:
    """From each sample to a player's next: the change in each name's number, and in their value."""
    units, stats, names = tracker.units, tracker.stats, tracker.strings
    order = np.lexsort((stats.loop, stats.player))
    order = order[stats.loop[order] <= analysis.game.end_loop]
    samples = stats.player[order].astype(np.int64) << 32 | stats.loop[order]

    def step_of(player: NDArray[np.integer], loop: NDArray[np.integer]) -> NDArray[np.intp]:
        return np.searchsorted(samples, player.astype(np.int64) << 32 | loop, "right")

    had, changes = analysis.part(forms), np.zeros((len(samples) + 1, len(names)), np.int64)
    np.add.at(changes, (step_of(had.owner, had.start), had.name), 1)
    np.add.at(changes, (step_of(had.owner, had.end), had.name), -1)
    if "Drone" in names:  # Its value goes when its building is begun, though it lives on inside.
        sites = (column(names, "made_from") == "Drone")[units.type] & (units.begun > 0)
        ended = np.where(units.done >= 0, units.done, units.died)
        drones = changes[:, names.index("Drone")]
        np.add.at(drones, step_of(units.owner, units.begun)[sites], -1)
        np.add.at(drones, step_of(units.owner, ended)[sites & (ended >= 0)], 1)
    changes[:, column(names, "role") < Role.WORKER] = 0

    plain = np.append(np.diff(samples >> 32, prepend=-1) == 0, False)
    plain &= ~changes[:, named(tracker, *_MISCOUNTED)].any(axis=1)
    plain[step_of(tracker.upgrades.player, tracker.upgrades.loop)] = False
    owned = (stats.army_value + stats.economy_value + stats.technology_value)[order]
    return changes[plain], np.diff(owned, prepend=0)[plain[:-1]]


def _most_wrong(changes: Ints, unexplained: Ints, prices: Ints) -> tuple[int, int] | None:
    """The name whose price the most steps find off by one amount, and that amount."""
    fitting, gained = unexplained == 0, changes > 0
    doubted = ~gained[fitting].any(axis=0)
    # What happens in a sample's own loop can upset the steps on both sides of it.
    clean = np.roll(fitting, 1) & np.roll(fitting, -1) & (changes >= 0).all(axis=1)
    clean &= gained[:, doubted].sum(axis=1) == 1
    found = []
    for name in np.flatnonzero(gained.any(axis=0) & doubted).tolist():
        steps = np.flatnonzero(changes[:, name])
        errors = unexplained[steps] / changes[steps, name]
        ((error, count),) = Counter(errors.tolist()).most_common(1)
        agreed = 2 * count > len(steps) and (count > 1 or clean[steps[0]])
        if agreed and error and error % _COIN == 0 and 2 * abs(error) < prices[name]:
            found.append((count, name, int(error)))
    return max(found)[1:] if found else None
