"""A player's targets: where their recent games fall short, by the win chance that goes with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.replays import RACES, clock
from models_ml.benchmarks.gaps import EXPERT, OPENING_SECONDS
from models_ml.benchmarks.model import LATEST, LEVEL, Floats, starter
from models_ml.benchmarks.plays import CURVES, PLANS, TECHS, Plays

MOST_TARGETS = 3
RECENT_GAMES = 40
ENOUGH_GAMES = 3
MACRO, AGGRESSIVE = KINDS = ("macro games", "all-ins and cheeses")
_LEAST_COST = 0.0005
_BLOCKED_WORTH = 0.0007
"""The swing of supply-block moments, for each second that a player is blocked."""
_ALL_IN_SECONDS = 420
"""By then an all-in has won or failed."""
_GRACE = 60
"""Seconds. A game that ends sooner than this after a time says nothing of what was due then."""


class Aim(NamedTuple):
    """Something that a target can set a number for."""

    measure: str
    """One of `CURVES`, or the name of one of `TECHS`."""
    minute: int
    """0 for a building or upgrade, whose number is a time."""
    words: str
    """With a {} for the number."""
    better: int
    step: float
    """Numbers are rounded to this. A smaller gap is not worth a player's practice."""
    doubt: int
    """So many games weigh as much as what is usual at the player's level.

    It is high for what depends on the opponent, and so differs more by game than by player.
    """
    kinds: tuple[str, ...] = KINDS

    @property
    def key(self) -> str:
        return f"{self.measure}@{self.minute}" if self.minute else self.measure

    @property
    def theme(self) -> str:
        """A lesson has one target for each."""
        return "bases" if not self.minute and TECHS[_TECHS[self.measure]].economic else self.measure

    def shown(self, value: float) -> str:
        if not np.isfinite(value):
            return "never"
        return f"{value:,.0f}" if self.minute else clock(round(value))

    def title(self, number: float) -> str:
        return self.words.format(self.shown(number))

    def values(self, plays: Plays) -> Floats:
        """One for each game. NaN where it does not apply."""
        if self.minute:
            values = plays.curves[:, CURVES.index(self.measure), self.minute - 1]
            return np.where(plays.seconds >= 60 * self.minute + _GRACE, values, np.nan)
        return plays.techs[:, _TECHS[self.measure]].astype(float)

    @property
    def worth(self) -> float:
        """The win chance that goes with being one unit behind."""
        if not self.minute:
            return -float(starter().tech_worth[_TECHS[self.measure]])
        # Whoever is ahead has more money and fills their supply sooner, which hides both costs.
        if self.measure == "blocked":
            return _BLOCKED_WORTH
        curve = CURVES.index("army" if self.measure == "bank" else self.measure)
        return abs(float(starter().worth[curve, self.minute - 1]))

    def behind(self, plays: Plays, numbers: Floats | float) -> Floats:
        """How far each game falls short. NaN where it does not apply, or ended too soon."""
        values = self.values(plays)
        if self.minute:
            return self.better * (numbers - values)
        late = (np.minimum(values, plays.seconds) - numbers).clip(-LATEST, LATEST)
        return np.where(plays.seconds >= numbers + _GRACE, late, np.nan)


_TECHS = {tech.name: place for place, tech in enumerate(TECHS)}
AIMS = {
    aim.key: aim
    for aim in (
        Aim("workers", 6, "{} workers at 6:00", 1, 1, 5, (MACRO,)),
        Aim("workers", 8, "{} workers at 8:00", 1, 1, 4, (MACRO,)),
        Aim("army", 5, "An army worth {} at 5:00", 1, 100, 200, (AGGRESSIVE,)),
        Aim("army", 8, "An army worth {} at 8:00", 1, 100, 200, (MACRO,)),
        Aim("upgrades", 10, "{} upgrades finished at 10:00", 1, 1, 200, (MACRO,)),
        Aim("workers_lost", 8, "Worker losses of at most {} by 8:00", -1, 1, 200, (MACRO,)),
        Aim("blocked", 4, "At most {} s supply blocked by 4:00", -1, 2, 4, (AGGRESSIVE,)),
        Aim("blocked", 8, "At most {} s supply blocked by 8:00", -1, 5, 5, (MACRO,)),
        Aim("bank", 5, "A mean bank under {} until 5:00", -1, 25, 4, (AGGRESSIVE,)),
        Aim("bank", 10, "A mean bank under {} until 10:00", -1, 25, 3, (MACRO,)),
        *(
            Aim(name, 0, f"{name[0].upper()}{name[1:]} finished by {{}}", -1, 10, doubt, kinds)
            for name, place in _TECHS.items()
            for kinds in [KINDS if TECHS[place].serves else (MACRO,)]
            for doubt in [8 if TECHS[place].economic else 20]
        ),
    )
}


class Target(NamedTuple):
    aim: Aim
    against: str
    """A race, or empty for any."""
    kind: str
    number: float

    def applies(self, plays: Plays, plans: Sequence[int]) -> NDArray[np.bool_]:
        macro = np.array(plans, int) == PLANS.index("MACRO")
        against = plays.against == RACES.index(self.against) if self.against else True
        return np.asarray((macro == (self.kind == MACRO)) & against)

    def behind(self, plays: Plays, plans: Sequence[int]) -> Floats:
        """Up to 0 in a game that meets it, and NaN in one that says nothing of it."""
        return np.where(self.applies(plays, plans), self.aim.behind(plays, self.number), np.nan)


@dataclass(frozen=True)
class Suggestion:
    target: Target
    cost: float
    """The win chance that goes with the gap, in each game that the target applies to."""


def suggest(plays: Plays, plans: Sequence[int], mmr: float | None) -> list[Suggestion]:
    """From games of one race and era, the costliest first, and one for each theme.

    The numbers are those of the level above `mmr` or, without one, those that the player reaches
    in their best quarter of games.
    """
    if mmr:
        usual, goals = (_benchmarks(plays, plans, level) for level in (mmr, mmr + LEVEL))
    else:
        usual = goals = _own_best(plays, plans)
    found: dict[str, Suggestion] = {}
    costs: dict[str, float] = {}
    for aim in AIMS.values():
        behind = aim.behind(plays, goals[aim])
        for kind in aim.kinds:
            rows = Target(aim, "", kind, 0).applies(plays, plans) & ~np.isnan(behind)
            # One matchup has too few games to rank by, so it says only where to begin.
            target = _where_worst(aim, kind, plays, plans, goals[aim])
            if not target or _is_pointless(target, mmr):
                continue
            expected = np.nan_to_num(aim.better * (goals[aim] - usual[aim])[rows]).mean()
            gap = (behind[rows].sum() + aim.doubt * expected) / (rows.sum() + aim.doubt)
            cost = float(gap * aim.worth)
            if cost * rows.mean() > costs.get(aim.theme, _LEAST_COST):
                found[aim.theme], costs[aim.theme] = Suggestion(target, cost), cost * rows.mean()
    return [found[theme] for theme in sorted(found, key=lambda theme: -costs[theme])]


def _is_pointless(target: Target, mmr: float | None) -> bool:
    """An all-in has no later game, and an expert's opening is what they mean it to be."""
    due = 60 * target.aim.minute or target.number
    if target.kind == AGGRESSIVE and due > _ALL_IN_SECONDS:
        return True
    return (mmr or 0) >= EXPERT and due <= OPENING_SECONDS


def _where_worst(
    aim: Aim, kind: str, plays: Plays, plans: Sequence[int], goals: Floats
) -> Target | None:
    """The matchup in which the player is furthest behind in all, or else all of them."""

    def scopes(races: Sequence[str]) -> Iterator[tuple[float, Target]]:
        for race in races:
            rows = Target(aim, race, kind, 0).applies(plays, plans) & ~np.isnan(behind)
            if rows.sum() >= ENOUGH_GAMES:
                number = aim.step * round(float(np.median(goals[rows])) / aim.step)
                if np.median(np.nan_to_num(aim.behind(plays, number)[rows])) >= aim.step:
                    yield behind[rows].sum(), Target(aim, race, kind, number)

    behind = aim.behind(plays, goals)
    return max([*scopes(RACES)] or scopes([""]), default=(0, None))[1]


def _benchmarks(plays: Plays, plans: Sequence[int], mmr: float) -> dict[Aim, Floats]:
    """Each aim's median for each game."""
    given = plays, plans, np.full(len(plays), mmr)
    curves, times = starter().at_minutes(*given)[..., 1], starter().tech_times(*given)[..., 1]
    return {
        aim: curves[:, CURVES.index(aim.measure), aim.minute - 1]
        if aim.minute
        else times[:, _TECHS[aim.measure]]
        for aim in AIMS.values()
    }


def _own_best(plays: Plays, plans: Sequence[int]) -> dict[Aim, Floats]:
    found = {aim: np.full(len(plays), np.nan) for aim in AIMS.values()}
    for aim, goals in found.items():
        for kind in aim.kinds:
            values = aim.values(plays)
            rows = Target(aim, "", kind, 0).applies(plays, plans) & np.isfinite(values)
            if rows.any():
                goals[rows] = np.percentile(values[rows], 50 + 25 * aim.better)
    return found
