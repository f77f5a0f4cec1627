"""Where a player's units probably stand at each step, summed up by zone."""

import numpy as np

from annotations.analysis.game import Analysis
from annotations.analysis.losses import last_types, named
from annotations.analysis.positions import Positions
from annotations.replays.names.vocabulary import Role, column
from models_ml.episodes.events import (
    BASE_RADIUS,
    DOOR_RADIUS,
    LOOKOUTS,
    LOOPS,
    RAIDERS,
    Events,
    is_force,
)
from models_ml.episodes.series import NEVER, Numbers, Series
from models_ml.segmenter.compiling import exact

EVERY = 2
"""Steps. The positions are no more exact than that."""
_ZONES = "deep", "inside", "forward", "over", "out"
_NEAREST = "force", "worker", "lookout"


def presence(analysis: Analysis, positions: Positions, own: Events, enemy: Events) -> Series:
    clock, steps = own.clock, own.clock.steps
    sampled = _sampled(analysis, positions, own, enemy, steps[::EVERY] * LOOPS)
    series = {name: values.repeat(EVERY)[: len(steps)] for name, values in sampled.items()}
    for name in ("army to enemy", "nearest force", "nearest worker", "nearest lookout"):
        now = series[name]
        series[f"{name} ahead"] = now.take(steps + 10, mode="clip") - now
        series[f"{name} back"] = now - now.take(steps - 10, mode="clip")
    soon = steps + np.arange(0, 35, 5)[:, None]
    for name in ("stands inside", "stands inside share", "stands forward share"):
        series[f"{name} soon"] = series[name].take(soon, mode="clip").max(axis=0)
    inside = series["stands inside"] > 0
    visit = clock.runs(inside, 10, 15, 3)
    facts = ("stands inside", "stands forward share", "stands forward raiders", "nearest force")
    return (
        series
        | clock.timing({"force inside": inside, "army inside": series["stands inside share"] > 0.4})
        | visit.named("visit", {name: visit.mean(series[name] * inside, inside) for name in facts})
    )


def _sampled(
    analysis: Analysis, positions: Positions, own: Events, enemy: Events, loops: Numbers
) -> Series:
    tracker = analysis.game.tracker
    assert tracker is not None
    names, types, fake = tracker.strings, last_types(tracker), analysis.hallucinated
    values = (is_force(names) * column(names, "value"))[types] * ~fake
    is_worker = column(names, "role")[types] == Role.WORKER
    sorts = np.column_stack([values > 0, is_worker, named(tracker, *LOOKOUTS)[types] | fake])
    mine = np.flatnonzero((tracker.units.owner == own.player.number) & sorts.any(axis=1))
    now = positions.at(loops, mine)
    place, loop = now.x + 1j * now.y, loops[now.time]
    far = own.bases.distance(place, loop), enemy.bases.distance(place, loop)
    worth = np.column_stack([values, values * named(tracker, *RAIDERS)[types]]).astype(np.float64)
    sums, least = _by_sample(len(loops), now.time, now.unit, *far, worth, sorts)
    *zones, whole, raiders, forward_units, to_enemy, to_own = sums.T
    army = np.maximum(whole, 1)
    stands = {f"stands {name}": there for name, there in zip(_ZONES, zones, strict=True)}
    return {
        **stands,
        **{f"{name} share": there / army for name, there in stands.items()},
        "stands forward raiders": raiders / np.maximum(stands["stands forward"], 1),
        "stands forward units": forward_units,
        **{f"nearest {name}": row for name, row in zip(_NEAREST, least.T, strict=True)},
        "army to enemy": to_enemy / army,
        "army to own": to_own / army,
    }


@exact
def _by_sample(
    samples: int,
    sample: Numbers,
    unit: Numbers,
    to_own: Numbers,
    to_enemy: Numbers,
    worth: Numbers,
    sorts: Numbers,
) -> tuple[Numbers, Numbers]:
    """The sums that `_sampled` unpacks, and each sort's least distance to the enemy.

    The zones are those of `Placed`. `worth` has each unit's value, and its value as a raider.
    """
    sums, least = np.zeros((samples, 10)), np.full((samples, 3), NEVER, np.float32)
    for row in range(len(sample)):
        at, own, enemy, value = sample[row], to_own[row], to_enemy[row], worth[unit[row], 0]
        for sort in range(3):
            if sorts[unit[row], sort]:
                least[at, sort] = min(least[at, sort], enemy)
        if value > 0:
            over = enemy < own
            forward = over and enemy < DOOR_RADIUS
            sums[at, 0] += value * (enemy < 10)
            sums[at, 1] += value * (over and enemy < BASE_RADIUS)
            sums[at, 2] += value * forward
            sums[at, 3] += value * over
            sums[at, 4] += value * (over or own >= BASE_RADIUS)
            sums[at, 5] += value
            sums[at, 6] += worth[unit[row], 1] * forward
            sums[at, 7] += forward
            sums[at, 8] += value * enemy
            sums[at, 9] += value * own
    return sums, least
