"""The benchmarks as regressions on MMR, matchup, opening and plan. The file holds only weights."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import RACES
from models_ml import archives
from models_ml.benchmarks.plays import CURVES, OPENINGS, PLANS, TECHS, Plays

Floats = NDArray[np.floating[Any]]

FORMAT = 1
STARTER_FILE = Path(__file__).with_name("starter.npz")
STARTING_WORKERS = 12
"""The era that the benchmarks know. No timing carries over to another."""
LEVEL = 500
"""The MMR from one level to the next."""
KNOTS = (1800, 2600, 3400, 4400, 5500, 6600)
"""The benchmarks are linear in MMR between these, and constant beyond them."""
SHARES = np.array([0.1, 0.5, 0.9])
TECH_TIMES = np.arange(60, 841, 20)
LATEST = 180
"""Seconds. To be later than this is no worse."""
ENOUGH_PLAYERS = 15
"""With fewer in a plan at a minute, or with an opening, that is too little to go by."""


@dataclass(frozen=True, eq=False)
class Benchmarks:
    curves: Floats
    """As (race, `CURVES`, `MINUTES`, `SHARES`, inputs): for the square root of each quantile."""
    techs: Floats
    """As (`TECHS`, `TECH_TIMES`, inputs): for the log-odds of having it, if the game lasts."""
    lasting: NDArray[np.int32]
    """As (race, `PLANS`, `MINUTES`): the players who had a game that long."""
    opened: NDArray[np.int32]
    """The players of each of `OPENINGS`, and 0 for none of them."""
    worth: Floats
    """As (`CURVES`, `MINUTES`): the win chance that goes with one more than the benchmark."""
    tech_worth: Floats
    """For each of `TECHS`, the win chance that goes with having it a second later."""

    def at_minutes(self, plays: Plays, plans: Sequence[int], mmr: Floats) -> Floats:
        """As (rows, `CURVES`, `MINUTES`, `SHARES`). NaN where there is too little to go by."""
        given = inputs(plays, plans, mmr)
        found = np.empty((len(plays), *self.curves.shape[1:-1]))
        for race, weights in enumerate(self.curves):
            rows = plays.race == race
            found[rows] = np.tensordot(given[rows], weights, (1, 3))
        known = self.lasting[plays.race, plans] >= ENOUGH_PLAYERS
        found = np.sort(found.clip(0) ** 2).round(1)
        found[:, CURVES.index("supply")] = found[:, CURVES.index("supply")].clip(max=200)
        few = [CURVES.index("bases"), CURVES.index("upgrades")]
        found[:, few] = found[:, few].round()
        return np.where(known[:, None, :, None], found, np.nan)

    def tech_times(
        self, plays: Plays, plans: Sequence[int], mmr: Floats, shares: Floats = SHARES
    ) -> Floats:
        """When each share of players has it, as (rows, `TECHS`, shares). NaN if they never do."""
        odds = np.tensordot(inputs(plays, plans, mmr), self.techs, (1, 2))
        having = np.sort(1 / (1 + np.exp(-odds)))[:, :, None]
        # Each step of time counts for as much of it as passes before the share is reached.
        rise = np.diff(having).clip(1e-9)
        steps = ((shares[:, None] - having[..., :-1]) / rise).clip(0, 1)
        times = TECH_TIMES[0] + steps @ np.diff(TECH_TIMES)
        until = 60 * (self.lasting[plays.race, plans] >= ENOUGH_PLAYERS).sum(axis=1)
        own = np.array([RACES.index(tech.race) for tech in TECHS]) == plays.race[:, None]
        known = own[..., None] & (having[..., -1] >= shares) & (times <= until[:, None, None])
        return np.where(known, times, np.nan)

    def to_bytes(self) -> bytes:
        return archives.pack({"format": FORMAT}, vars(self))

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        arrays = archives.unpack(content, FORMAT)[1]
        return cls(*(arrays[field.name] for field in fields(cls)))


def inputs(plays: Plays, plans: Sequence[int], mmr: Floats) -> Floats:
    """A row for each play. `plans` are indices into `PLANS`.

    A column's scale says how freely its weight may move, since all have one penalty.
    """
    level = (np.clip(mmr, KNOTS[0], KNOTS[-1])[:, None] - 4000) / 1500
    bends = (level - (np.array(KNOTS[1:-1]) - 4000) / 1500).clip(0)
    against, plan = np.eye(len(RACES))[plays.against], np.eye(len(PLANS))[plans, 1:]
    opening = np.eye(len(OPENINGS) + 1)[plays.opening]
    return np.hstack(
        [
            np.full_like(level, 100),
            5 * level,
            bends,
            against,
            0.5 * against * level,
            5 * plan,
            plan * level,
            opening,
            0.5 * opening * plan.sum(axis=1, keepdims=True),
        ]
    )


def lateness(plays: Plays, times: Floats) -> Floats:
    """Seconds behind `times`, as (rows, `TECHS`). NaN if the game ended too soon to tell."""
    late = np.minimum(plays.techs, plays.seconds[:, None]) - times
    return np.where(plays.seconds[:, None] >= times + 60, late.clip(-LATEST, LATEST), np.nan)


@cache
def starter() -> Benchmarks:
    """Those that ship with Labelr. Their card is in docs/model-cards.md."""
    return Benchmarks.from_bytes(STARTER_FILE.read_bytes())
