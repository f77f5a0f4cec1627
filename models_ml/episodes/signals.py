"""What an episode model may know of each second of a player's game.

Stored models read these series by name. Add more freely, but change none under its name.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annotations.analysis.game import Analysis
from annotations.replays import Kind
from annotations.replays.names.vocabulary import Role
from models_ml.classifiers import Inputs
from models_ml.episodes.events import LOOKOUTS, Events, Mask, events_of
from models_ml.episodes.presence import presence
from models_ml.episodes.series import NEVER, Numbers, Series

MAIN_SHARE = 0.45
"""Of the army's value. An order to so much of it is an order to the army."""
SCOUTS = "scouts: "
SIEGE_WORKS = ("Photon Cannon", "Bunker", "Spine Crawler", "Shield Battery")


def describe(analysis: Analysis) -> Inputs:
    """For a game that `is_duel`: the first player's steps, and then the second's."""
    sides, positions = analysis.part(events_of), analysis.positions
    assert positions is not None
    steps = sides[0].clock.steps
    private, shared = [], []
    for own, enemy in (sides, sides[::-1]):
        groups = Groups.of(own)
        clock = {"time": steps, "time left": np.minimum(len(steps) - steps, NEVER)}
        scouting = _scouting(own, groups)
        looks = clock | scouting | _without_builders(own, groups, scouting)
        private.append(Inputs.of(looks | _fights(own, enemy, groups)))
        stands = presence(analysis, positions, own, enemy)
        shared.append(
            Inputs.of(_attacks(own, enemy, groups) | _defence(own, enemy, groups) | stands)
        )
    theirs = tuple(f"enemy {name}" for name in shared[0].names)
    rows = [[part.values for part in pair] for pair in (private, shared, shared[::-1])]
    return Inputs(private[0].names + shared[0].names + theirs, np.block(rows))


@dataclass(frozen=True, eq=False)
class Groups:
    """Who gets each order, in the words of the guide."""

    share: Numbers
    worker: Mask
    lookout: Mask
    cheap: Mask
    troops: Mask
    raiders: Mask
    main: Mask
    fighting: Mask

    @classmethod
    def of(cls, own: Events) -> Self:
        o = own.orders
        force = o.units > 0
        share = np.minimum(o.value / np.maximum(own.army.take(o.step, mode="clip"), 1), 1)
        cheap = force & (o.value <= 100) & (o.units <= 2) & (o.raider_value == 0)
        dropped = (o.transports > 0) & (o.value < 900) & (share < 0.5)
        return cls(
            share,
            worker=~force & (o.workers > 0) & (o.workers <= 2) & (o.kind != Kind.BUILD),
            lookout=~force & (o.lookouts > 0),
            cheap=cheap,
            troops=force & ~cheap,
            raiders=force & ((o.raider_value > 0.6 * o.value) | dropped),
            main=force & (share >= MAIN_SHARE) & (o.value > 250),
            fighting=(o.kind == Kind.ATTACK) | o.at_enemy | (force & (o.kind == Kind.ABILITY)),
        )


def _ordered(side: Events, chosen: Mask, weight: Numbers | None = None) -> Numbers:
    return side.clock.count(side.orders.step[chosen], None if weight is None else weight[chosen])


def _died(side: Events, chosen: Mask, weight: Numbers | None = None) -> Numbers:
    return side.clock.count(side.deaths.step[chosen], None if weight is None else weight[chosen])


def _scouting(own: Events, groups: Groups) -> Series:
    o, d, clock = own.orders, own.deaths, own.clock
    scan = (o.name == "Scanner Sweep") & o.forward
    scouts = {
        "worker": (groups.worker, d.role == Role.WORKER, 70),
        "lookout": (groups.lookout, np.isin(d.name, LOOKOUTS), 50),
        "cheap": (groups.cheap, d.fighter & (d.value <= 50), 50),
    }
    any_scout = groups.worker | groups.lookout | groups.cheap
    streams = {
        "look": _ordered(own, any_scout & o.forward | scan),
        "look inside": _ordered(own, (any_scout | scan) & o.inside),
        "worker field": _ordered(own, groups.worker & ~o.forward & ~o.home),
        "lookout deep": _ordered(own, groups.lookout & (o.to_enemy < 10)),
        "scan": _ordered(own, scan),
    }
    trips = {}
    for name, (group, mortal, pause) in scouts.items():
        streams[f"{name} forward"] = _ordered(own, group & o.forward)
        streams[f"{name} dies"] = _died(own, mortal & d.forward)
        # A trip runs from order to order, or to a death; a single order lasts ten seconds.
        at = o.step[group & o.forward]
        ends = np.append(np.sort(np.concatenate([at, d.step[mortal & d.forward]])), 10**6)
        following = ends[np.searchsorted(ends, at, side="right")]
        until = np.where(following - at <= pause, following, at + 3)
        until = np.where(np.diff(at, prepend=-np.inf) > 50, np.maximum(until, at + 10), until)
        trips[f"{name} trip"] = np.cumsum(clock.count(at) - clock.count(until)) > 0
    series = clock.timing(streams) | trips
    series["trips"] = np.sum([*trips.values(), series["scan since"] < 10], axis=0)
    out = any_scout & ~o.home
    facts = {"to enemy": o.to_enemy[out], "sort": (groups.worker + 2 * groups.cheap)[out]}
    return series | clock.around("look", o.step[out], facts)


def _without_builders(own: Events, groups: Groups, scouting: Series) -> Series:
    """The same, but that a worker who leaves to build a proxy is no scout."""
    builder = groups.worker & own.orders.at_proxy
    if builder.any():
        scouting = _scouting(own, replace(groups, worker=groups.worker & ~builder))
    errands = own.clock.timing({"builder": _ordered(own, builder)})
    return {SCOUTS + name: values for name, values in scouting.items()} | errands


def is_outdated(name: str, names: Collection[str]) -> bool:
    """Whether only stored models still read this one of the signals."""
    return SCOUTS + name in names


def _attacks(own: Events, enemy: Events, groups: Groups) -> Series:
    o, d, kills, clock = own.orders, own.deaths, enemy.deaths, own.clock
    small, builds = groups.troops & ~groups.main, (o.kind == Kind.BUILD) & o.forward
    sent = groups.troops & o.forward
    orders = {
        "raiders inside": groups.raiders & o.inside,
        "raiders back": groups.raiders & ~o.forward,
        "small inside": small & o.inside,
        "small deep": small & (o.to_enemy < 5),
        "main inside": groups.main & o.inside,
        "main forward": groups.main & o.forward,
        "main back": groups.main & ~o.over,
        "troops forward": sent,
        "troops inside": groups.troops & o.inside,
        "builds forward": builds & (o.workers > 0),
        "siege": builds & np.isin(o.name, SIEGE_WORKS),
        "reinforces": (o.units == 0) & (o.kind == Kind.TRAIN) & o.over,
        "fights inside": (o.units > 0) & groups.fighting & o.inside,
    }
    streams = {name: _ordered(own, chosen) for name, chosen in orders.items()}
    streams["army dies forward"] = _died(own, d.fighter & d.forward)
    series = clock.timing(streams) | {"army": own.army, "workers": own.workers}
    for name, group in {"main": groups.main, "small": small, "troops": groups.troops}.items():
        places = {"to enemy": o.to_enemy[group], "to own": o.to_own[group]}
        series |= clock.around(name, o.step[group], places)
    facts = {"share": groups.share, "value": o.value, "units": o.units, "to enemy": o.to_enemy}
    facts["raiders"] = o.raider_value / np.maximum(o.value, 1)
    out = (o.units > 0) & o.forward
    series |= clock.around("forward", o.step[out], {k: v[out] for k, v in facts.items()})

    counts, workers = streams["troops forward"], kills.role == Role.WORKER
    sortie = clock.runs(
        counts + _died(own, d.fighter & d.inside) + _died(enemy, kills.home), 20, 5, 5
    )
    totals = {name: sortie.mean(_ordered(own, sent, fact), counts) for name, fact in facts.items()}
    totals |= {
        "orders": sortie.total(counts),
        "lost": sortie.total(_died(own, d.fighter & d.forward, d.value)),
        "workers": sortie.total(_died(enemy, kills.home & workers)),
        "killed": sortie.total(_died(enemy, kills.home & ~workers, kills.value)),
    }
    return series | sortie.named("sortie", totals) | _standing_orders(own)


def _standing_orders(own: Events) -> Series:
    """The value of the units whose last order, by type and within 45 s, sent them each way."""
    o, steps = own.orders, own.clock.steps
    zones = {"inside": o.inside, "forward": o.forward, "over": o.over}
    sent = np.zeros((len(zones), len(steps)))
    for held in o.by_type.T:
        rows = np.flatnonzero(held)
        last = rows[np.maximum(np.searchsorted(o.step[rows], steps, side="right") - 1, 0)]
        age = steps - o.step[last]
        value = held[last] / o.units[last] * o.value[last] * (age >= 0) * (age < 45)
        sent += value * np.array([zone[last] for zone in zones.values()])
    series = {f"sent {name}": row for name, row in zip(zones, sent, strict=True)}
    army = np.maximum(own.army, 1)
    return series | {f"{name} share": np.minimum(row / army, 1) for name, row in series.items()}


def _defence(own: Events, enemy: Events, groups: Groups) -> Series:
    o, d, theirs, kills = own.orders, own.deaths, enemy.orders, enemy.deaths
    guards = (o.units > 0) | (o.queens > 0) | (o.workers > 2)
    deaths = _died(own, d.home) + _died(enemy, kills.inside & kills.fighter)
    targets = _ordered(own, guards & o.at_enemy & o.home & ~o.at_worker)
    targeted = _ordered(enemy, (theirs.units > 0) & theirs.at_enemy & theirs.inside)
    return own.clock.timing(
        {
            "fights home": _ordered(own, guards & groups.fighting & o.home),
            "targets home": targets,
            "pulls workers": _ordered(own, (o.workers > 2) & groups.fighting),
            "workers die": _died(own, (d.role == Role.WORKER) & d.home),
            "home deaths": deaths,
            "home contact": deaths + targets + targeted,
        }
    )


def _fights(own: Events, enemy: Events, groups: Groups) -> Series:
    o, d, theirs, kills, clock = own.orders, own.deaths, enemy.orders, enemy.deaths, own.clock
    at = np.concatenate([d.step[d.fighter], kills.step[kills.fighter]])
    to_own = np.concatenate([d.to_own[d.fighter], kills.to_enemy[kills.fighter]])
    to_enemy = np.concatenate([d.to_enemy[d.fighter], kills.to_own[kills.fighter]])
    to_base, order = np.minimum(to_own, to_enemy), at.argsort(kind="stable")
    places = {"to own": to_own, "to enemy": to_enemy, "to base": to_base}
    deaths, in_field = clock.count(at), clock.count(at[to_base >= 25])
    series = clock.timing(
        {
            "field attack": _ordered(own, (o.units > 0) & groups.fighting & o.field),
            "field target": _ordered(own, (o.units > 0) & o.at_enemy & o.field)
            + _ordered(enemy, (theirs.units > 0) & theirs.at_enemy & theirs.field),
            "field deaths": in_field,
            "far deaths": clock.count(at[to_base > 33]),
        }
    )
    series |= clock.around("death", at[order], {k: v[order] for k, v in places.items()})
    lost, killed = _died(own, d.fighter, d.value), _died(enemy, kills.fighter, kills.value)
    for name, runs in {
        "fight": clock.runs(deaths, 10, 6, 1),
        "field fight": clock.runs(in_field, 15, 6, 1),
    }.items():
        facts = {k: runs.mean(clock.count(at, v), deaths) for k, v in places.items()}
        facts |= {"deaths": runs.total(deaths), "lost": runs.total(lost)}
        facts |= {"killed": runs.total(killed), "in field": runs.mean(in_field, deaths)}
        series |= runs.named(name, facts | {"both": np.minimum(facts["lost"], facts["killed"])})
    return series
