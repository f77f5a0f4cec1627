"""Where a player's units probably stand at each step, summed up by zone."""

import numpy as np

from annotations.analysis.game import Analysis
from annotations.analysis.losses import last_types
from annotations.analysis.positions import Positions
from annotations.replays.names.vocabulary import Role, column
from models_ml.episodes.events import LOOKOUTS, LOOPS, RAIDERS, Events, Mask, Placed, is_force
from models_ml.episodes.series import NEVER, Clock, Numbers, Series

EVERY = 2
"""Steps. The positions are no more exact than that."""
AT_ONCE = 400
"""Samples. A long game has thousands of units, but few of them live at one time."""


def presence(analysis: Analysis, positions: Positions, own: Events, enemy: Events) -> Series:
    clock, steps = own.clock, own.clock.steps
    loops = steps[::EVERY] * LOOPS
    parts = [
        _sampled(analysis, positions, own, enemy, loops[start : start + AT_ONCE])
        for start in range(0, len(loops), AT_ONCE)
    ]
    series = {name: np.concatenate([p[name] for p in parts])[steps // EVERY] for name in parts[0]}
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
    game = analysis.game
    assert game.tracker is not None
    names, units = game.tracker.strings, game.tracker.units
    types, fake = last_types(game.tracker), analysis.hallucinated
    is_worker = column(names, "role")[types] == Role.WORKER
    is_lookout = np.isin(names, LOOKOUTS)[types] | fake
    values = (is_force(names) * column(names, "value"))[types] * ~fake
    alive = (units.begun <= loops[-1]) & ((units.died < 0) | (units.died >= loops[0]))
    rows = np.flatnonzero(
        alive & (units.owner == own.player.number) & (is_worker | is_lookout | (values > 0))
    )
    points = positions.sample(loops, rows)
    sample, which = np.nonzero(np.isfinite(points[..., 0]))
    unit, place, loop = rows[which], points[sample, which].view(np.complex64)[:, 0], loops[sample]
    at = Placed(sample, own.bases.distance(place, loop), enemy.bases.distance(place, loop))
    clock, value = Clock(np.arange(len(loops))), values[unit]

    def nearest(chosen: Mask) -> Numbers:
        least = np.full(len(loops), NEVER, at.to_enemy.dtype)
        np.minimum.at(least, sample[chosen], at.to_enemy[chosen])
        return least

    army = np.maximum(clock.count(sample, value), 1)
    zones = {"deep": at.to_enemy < 10, "inside": at.inside, "forward": at.forward}
    zones |= {"over": at.over, "out": ~at.home}
    stands = {f"stands {name}": clock.count(sample, value * zone) for name, zone in zones.items()}
    raiders = clock.count(sample, value * at.forward * np.isin(names, RAIDERS)[types[unit]])
    return {
        **stands,
        **{f"{name} share": there / army for name, there in stands.items()},
        "stands forward raiders": raiders / np.maximum(stands["stands forward"], 1),
        "stands forward units": clock.count(sample[at.forward & (value > 0)]),
        "nearest force": nearest(value > 0),
        "nearest worker": nearest(is_worker[unit]),
        "nearest lookout": nearest(is_lookout[unit]),
        "army to enemy": clock.count(sample, value * at.to_enemy) / army,
        "army to own": clock.count(sample, value * at.to_own) / army,
    }
