"""A player's economy: as they ordered it, and as the tracker recorded it for them alone."""

from math import log, nan
from typing import NamedTuple

import numpy as np

from annotations.analysis.economy import quantities
from annotations.analysis.game import Analysis
from annotations.replays import ActionList, Kind, Stats, UnitClass
from annotations.replays.names.vocabulary import Role, column
from models_ml.league.measuring import (
    MINUTE,
    SECOND,
    SUPPLY,
    TOWN_HALLS,
    WORKERS,
    Measures,
    gaps,
    mean,
    named,
    nth_time,
    quantiles,
    ratio,
)

WORKER_MINUTES = 7
_MARKS = (2, 3, 4, 5, 6, 8, 10, 13)
_PHASES = {"opening": (0, 3), "early": (3, 6), "middle": (6, 10), "game": (0, 20)}
_BOOSTS = ("Spawn Larva", "Call Down MULE", "Chrono Boost")
_SCOUTING_DISTANCE = 60
TIMINGS = (
    "worker_order_rate", "boost_rate", "first_worker_order", "first_supply_order",
    "first_hall_order", "first_tech_order", "first_boost", "first_scout",
)  # fmt: skip
"""The features of `ordered` that depend on how many workers the game starts with."""


def ordered(actions: ActionList, end: int) -> Measures:
    """What needs no tracker events."""
    raw, strings = actions.raw, actions.strings
    minutes = end / MINUTE
    train, build = raw.kind == Kind.TRAIN, raw.kind == Kind.BUILD
    worker = train & named(strings, WORKERS)[raw.name]
    supply = (train | build) & named(strings, SUPPLY)[raw.name]
    boost = (raw.kind == Kind.ABILITY) & named(strings, _BOOSTS)[raw.name]
    tech = (raw.kind == Kind.UPGRADE) | (raw.kind == Kind.RESEARCH)
    early = raw.loop < WORKER_MINUTES * MINUTE
    halls = raw.loop[build & named(strings, TOWN_HALLS)[raw.name]]
    attacks, making = raw.loop[raw.kind == Kind.ATTACK], raw.loop[train | build]
    home = actions.start or (nan, nan)
    away = np.hypot(raw.x - home[0], raw.y - home[1]) > _SCOUTING_DISTANCE
    sent = away & (raw.kind != Kind.CAMERA) & (raw.selection_class == UnitClass.WORKER)
    next_made = np.append(making, end)[np.searchsorted(making, attacks)]
    return {
        "worker_order_rate": ratio((worker & early).sum(), min(minutes, WORKER_MINUTES)),
        "boost_rate": ratio(boost.sum(), max(minutes - 2, 0)),
        "tech_rate": ratio(len(np.unique(raw.name[tech])), minutes),
        "rally_rate": ratio(
            ((raw.kind == Kind.RIGHT_CLICK) & (raw.selection_class == UnitClass.TOWN_HALL)).sum(),
            minutes,
        ),
        "mineral_click_rate": ratio(
            ((raw.target_class == UnitClass.MINERAL) & (raw.loop < MINUTE)).sum(), min(minutes, 1)
        ),
        "abilities_used": float(len(np.unique(raw.name[raw.kind == Kind.ABILITY]))),
        "first_worker_order": nth_time(raw.loop[worker], 0, end),
        "first_supply_order": nth_time(raw.loop[supply], 0, end),
        "first_hall_order": nth_time(halls, 0, end),
        "first_tech_order": nth_time(raw.loop[tech], 0, end),
        "first_boost": nth_time(raw.loop[boost], 0, end),
        "first_scout": nth_time(raw.loop[sent], 0, end) if actions.start else nan,
        "away_share": mean(away[raw.kind == Kind.CAMERA]) if actions.start else nan,
        "production_pause": _usual_wait(raw.loop[train]),
        "worker_pause": _usual_wait(raw.loop[worker & early]),
        "boost_pause": _usual_wait(raw.loop[boost]),
        "attack_to_production": mean(np.log1p((next_made - attacks) / SECOND)),
        **quantiles("worker_order_gap", gaps(raw.loop[worker & early])),
        **quantiles("train_gap", gaps(raw.loop[train]), (20, 50, 80, 95)),
    }


def _usual_wait(loops: np.ndarray) -> float:
    """The length of the gap that a random moment falls in: bursts of key presses weigh nothing."""
    seconds = gaps(loops)
    return ratio((seconds**2).sum(), seconds.sum())


class Tracked(NamedTuple):
    """What the tracker recorded of one player. All but `stats` are rising loops.

    Kills and losses are left out: they tell as much of the opponent as of the player.
    """

    stats: Stats
    workers: np.ndarray
    """When each worker was finished. The buildings below count from when they were begun."""
    halls: np.ndarray
    gas: np.ndarray
    production: np.ndarray
    upgrades: np.ndarray
    """When each was finished, cosmetic ones included: stored models were trained so."""

    @classmethod
    def of(cls, analysis: Analysis, player: int) -> "Tracked | None":
        tracker, made = analysis.game.tracker, analysis.production
        if tracker is None or player not in analysis.samples:
            return None
        role = np.where(made.player == player, column(made.names, "role")[made.name], -1)
        built = made.kind == Kind.BUILD
        return cls(
            analysis.samples[player],
            workers=np.sort(made.done[role == Role.WORKER]),
            halls=made.begun[built & (role == Role.TOWN_HALL)],
            gas=made.begun[built & (role == Role.GAS)],
            production=made.begun[built & (role == Role.PRODUCTION)],
            upgrades=tracker.upgrades.loop[tracker.upgrades.player == player],
        )


def tracked(own: Tracked, end: int) -> Measures:
    return _stats(own.stats, end) | _made(own, end)


def _stats(stats: Stats, end: int) -> Measures:
    sampled = {name: values[stats.loop <= end] for name, values in quantities(stats).items()}
    minute, minerals, income = sampled["loop"] / MINUTE, sampled["minerals"], sampled["income"]
    curves = {
        "income": income,
        "mined": np.cumsum(income),
        "supply": sampled["supply_used"],
        "in_progress": sampled["in_progress_value"],
        "per_worker": income / np.maximum(sampled["workers"], 1),
    }
    found: Measures = {}
    for mark in _MARKS:
        start, stop = np.searchsorted(minute, [mark - 0.5, mark])
        stop = stop if end >= mark * MINUTE else start
        found |= {f"{name}_at_{mark}": mean(curve[start:stop]) for name, curve in curves.items()}
    for phase, (first, last) in _PHASES.items():
        span = slice(*np.searchsorted(minute, [first, last]))
        bank, earned = mean(sampled["bank"][span]), mean(income[span])
        found |= {
            f"bank_{phase}": bank,
            f"minerals_{phase}": mean(minerals[span]),
            f"bank_to_income_{phase}": ratio(bank, earned),
            # The community's spending quotient: income set against the log of the bank.
            f"spending_{phase}": 35 * (0.00137 * earned - log(max(bank, 1))) + 240,
            f"blocked_{phase}": mean(sampled["supply_blocked"][span]),
            f"spare_supply_{phase}": mean(sampled["supply_free"][span]),
        }
    return found | quantiles("minerals", minerals[minute < 12], (20, 50, 90))


def _made(own: Tracked, end: int) -> Measures:
    workers, halls, gas, production = (loops[loops <= end] for loops in own[1:5])
    upgrades = own.upgrades
    span = min(end, WORKER_MINUTES * MINUTE)
    found = {
        "worker_interval": ratio(span / SECOND, (workers <= span).sum()),
        "first_worker": nth_time(workers, 0, end),
        "second_base": nth_time(halls, 0, end) if end > 5 * MINUTE or len(halls) else nan,
        "third_base": nth_time(halls, 1, end) if end > 9 * MINUTE or len(halls) > 1 else nan,
        "first_gas": nth_time(gas, 0, end),
        "first_upgrade": nth_time(upgrades, 0, end),
        **quantiles("worker_gap", gaps(workers[workers <= span]), (50, 80, 95)),
    }
    counted = {"workers": workers, "halls": halls, "production": production, "upgrades": upgrades}
    for name, loops in counted.items():
        for mark in _MARKS if name == "workers" else (5, 8, 13):
            reached = end >= mark * MINUTE
            found[f"{name}_by_{mark}"] = float((loops <= mark * MINUTE).sum()) if reached else nan
    return found
