"""What is usual in each league, and where a player falls furthest short of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES
from models_ml.league import scaling
from models_ml.league.dataset import Dataset
from models_ml.league.features import ERAS, Features
from models_ml.league.habits import HABITS, Habit
from models_ml.league.measuring import Floats
from models_ml.league.paper_features import RACES
from models_ml.league.scaling import KNOTS, Table

_MIN_PLAYERS = 20
# A habit that goes with league less than this is not worth a player's practice.
_MIN_CORRELATION = 0.15
# A value within this share of the typical one is named only for want of other habits.
_SLIGHT = 0.1
# A league's own players count as much as the trend over all leagues once they are this many.
_TREND_WEIGHT = 20


@dataclass(frozen=True)
class Shortfall:
    """Values are on the game's own clock."""

    feature: str
    title: str
    value: float
    typical: float
    league: str
    text: str
    advice: str

    @property
    def slight(self) -> bool:
        return abs(self.value - self.typical) < _SLIGHT * self.typical


@dataclass(frozen=True, eq=False)
class Norms:
    """The arrays are indexed by era, race and feature."""

    features: NDArray[np.str_]
    knots: Table
    levels: Table
    typical: Table
    """For each league."""
    correlation: Table
    """With league; 0 where there were too few players to tell."""

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        names = [habit.feature for habit in HABITS]
        shape = (len(ERAS), len(RACES), len(names))
        sizes = ((KNOTS,), (KNOTS,), (len(LEAGUES),), ())
        knots, levels, typical, correlation = (np.zeros(shape + n, np.float32) for n in sizes)
        table, weights = data.features.columns(names), 1 / data.games_of_player()
        for at in np.ndindex(shape):
            era, race, column = at
            rows = (data.features.era == era) & (data.features.race == race)
            rows &= ~np.isnan(table[:, column])
            values, league = table[rows, column], data.league[rows]
            if weights[rows].sum() >= _MIN_PLAYERS and np.ptp(values) and np.ptp(league):
                norm = _norm(values, league, weights[rows])
                knots[at], levels[at], typical[at], correlation[at] = norm
        return cls(np.array(names), knots, levels, typical, correlation)

    def knows(self, era: int, race: int) -> bool:
        return race < len(RACES) and bool(self.correlation[era, race].any())

    def shortfalls(
        self, features: Features, league: int, loops_per_second: float, count: int = 3
    ) -> list[Shortfall]:
        """Where these games of one race and era are furthest behind `league`, the worst first.

        A gap counts by its size among all players and by how closely the habit goes with league.
        """
        era, race = int(features.era[0]), int(features.race[0])
        if not self.knows(era, race):
            return []
        places = {name: place for place, name in enumerate(self.features.tolist())}
        minutes = float(features.minutes.max())
        ranked: list[tuple[float, Habit, Shortfall]] = []
        for habit in HABITS:
            values = np.sort(features.column(habit.feature))
            known = int((values == values).sum())
            if habit.feature not in places or not known:
                continue
            at = era, race, places[habit.feature]
            pair = (values[(known - 1) // 2] + values[known // 2]) / 2, self.typical[at][league]
            own, usual = np.interp(pair, self.knots[at], self.levels[at])
            strength, gap = habit.better * self.correlation[at], habit.better * (usual - own)
            value, typical = (habit.on_clock(float(one), loops_per_second) for one in pair)
            visible = habit.shown(value) != habit.shown(typical)
            if strength >= _MIN_CORRELATION and gap > 0 and visible:
                finding = habit.said(value, RACES[race], minutes, loops_per_second)
                text = f"{finding}; {LEAGUES[league]} players: {habit.shown(typical)}."
                facts = round(value, 3), round(typical, 3), LEAGUES[league], text, habit.advice
                ranked.append(
                    (gap * strength, habit, Shortfall(habit.feature, habit.title, *facts))
                )
        by_theme: dict[str, Shortfall] = {}
        ranked.sort(key=lambda entry: (entry[2].slight, -entry[0]))
        for _, habit, shortfall in ranked:
            if not shortfall.slight:
                by_theme.setdefault(habit.theme, shortfall)
        return list(dict.fromkeys([*by_theme.values(), *(entry[2] for entry in ranked)]))[:count]


def _norm(values: Table, league: np.ndarray, weights: Floats) -> tuple[Table, Table, Floats, float]:
    """Thin leagues lean on the trend, so that a better league never has the worse habit."""
    knots, levels = scaling.learn(values[:, None], weights)
    standing = scaling.standing(values[:, None], knots, levels)[:, 0]
    (spread, joint), (_, variance) = np.cov(league, standing, aweights=weights, bias=True)
    trend = np.polyval(np.polyfit(league, standing, 1, w=np.sqrt(weights)), range(len(LEAGUES)))
    players = np.bincount(league, weights, len(LEAGUES))
    usual = np.bincount(league, weights * standing, len(LEAGUES)) + _TREND_WEIGHT * trend
    usual = np.sort(usual / (players + _TREND_WEIGHT))[:: 1 if joint > 0 else -1]
    typical = np.interp(usual, levels[:, 0], knots[:, 0])
    return knots[:, 0], levels[:, 0], typical, joint / np.sqrt(spread * variance + 1e-12)
