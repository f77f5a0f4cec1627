"""The habits that a report can name, what is usual in each league, and who falls short of it."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES, RACES, clock
from models_ml.league.dataset import Dataset
from models_ml.league.design import KNOTS, learn_scale, standing
from models_ml.league.economy import WORKER_MINUTES
from models_ml.league.estimates import LEAGUE_NAMES, League
from models_ml.league.features import ERAS, PlayerFeatures
from models_ml.league.measuring import SECOND, Floats, Matrix

Unit = Literal["seconds", "clock", "a minute", "share", "number"]
BOOSTS = {"Protoss": "Chrono Boosts", "Terran": "MULEs", "Zerg": "larva injects"}
_MIN_PLAYERS = 20
# A habit that goes with league less than this is not worth a player's practice.
_MIN_CORRELATION = 0.15
# A value within this share of the typical one is not worth naming.
_SLIGHT = 0.1
# A league's own players count as much as the trend over all leagues once they are this many.
_TREND_WEIGHT = 20


@dataclass(frozen=True)
class Habit:
    """`finding` holds {value}. A second habit of one `theme` is named only for want of others."""

    feature: str
    theme: str
    better: Literal[-1, 1]
    unit: Unit
    title: str
    finding: str
    advice: str
    least: float
    """The smallest gap that is worth a player's practice."""
    timed: bool = False
    """Whether it depends on how many workers the game starts with."""
    never: str = ""
    """In place of `finding`, for a time that the game did not last until."""

    def on_clock(self, value: float, loops_per_second: float) -> float:
        """Features are in real time, but a player thinks in the time that their game showed."""
        pace = SECOND / loops_per_second
        return value * {"seconds": pace, "clock": pace, "a minute": 1 / pace}.get(self.unit, 1)

    def shown(self, value: float) -> str:
        if self.unit == "clock":
            return clock(value)
        if self.unit == "share":
            return f"{value:.0%}"
        if self.unit == "number":
            return f"{value:,.0f}"
        digits = 0 if value >= 10 else 1 if value >= 1 or self.unit == "a minute" else 2
        return f"{value:.{digits}f}{' s' if self.unit == 'seconds' else ''}"

    def said(self, value: float, games: PlayerFeatures, loops_per_second: float) -> str:
        """The finding, for games of one race."""
        values = games.column(self.feature)
        missed, known = (values >= games.minutes * 60 - 0.01).sum(), (values == values).sum()
        if self.never and 2 * missed >= known:
            return (
                f"{self.never} in {missed} of {len(games)} games" if len(games) > 1 else self.never
            )
        minutes = min(WORKER_MINUTES, games.minutes.max())
        until, boosts = (
            clock(minutes * 60 * SECOND / loops_per_second),
            BOOSTS[RACES[games.race[0]]],
        )
        return self.finding.format(value=self.shown(value), until=until, boosts=boosts)


HABITS = (
    Habit(
        "worker_interval", "workers", -1, "seconds", "Keep making workers",
        "A worker every {value} up to {until}",
        "Unless you mean to go all in, start the next worker before you do anything else.",
        least=1.5, timed=True,
    ),
    Habit(
        "blocked_game", "supply", -1, "share", "Stay ahead of supply",
        "Supply blocked {value} of the time",
        "Look at your supply after each round of units, and build more before you need it.",
        least=0.03,
    ),
    Habit(
        "minerals_p50", "spending", -1, "number", "Spend your minerals",
        "Typically {value} minerals unspent",
        "When the bank grows although everything is producing, add production or a base.",
        least=100,
    ),
    Habit(
        "second_base", "bases", -1, "clock", "Expand sooner",
        "On one base until {value}",
        "Practise one opening with an early second base, and learn what it must scout to be safe.",
        least=20, timed=True, never="Never expanded",
    ),
    Habit(
        "boost_rate", "boosts", 1, "a minute", "Spend your energy on the economy",
        "{value} {boosts} a minute",
        "Make it the first step of every round of production, so that energy never piles up.",
        least=0.3, timed=True,
    ),
    Habit(
        "train_gap_p95", "production", -1, "seconds", "Never let production stop",
        "The longer breaks in training last {value}",
        "Return to production on a steady beat, also while the army is moving or fighting.",
        least=4, timed=True,
    ),
    Habit(
        "train_by_hotkey", "hotkeys", 1, "share", "Produce from control groups",
        "{value} of training is done by control group",
        "Keep town halls and production on hotkeys, and train without looking at them.",
        least=0.1,
    ),
    Habit(
        "groups_used", "hotkeys", 1, "number", "Use more control groups",
        "Control groups in regular use: {value}",
        "Add one at a time: town halls, production, main army, then casters or harassment.",
        least=1,
    ),
    Habit(
        "army_by_hotkey", "hotkeys", 1, "share", "Keep the army on hotkeys",
        "{value} of army orders go by control group",
        "Add new units to a group as they arrive, so that one key reaches them from anywhere.",
        least=0.1,
    ),
    Habit(
        "look_delay_p50", "pace", -1, "seconds", "Act as soon as you look",
        "{value} from a camera move to an action",
        "Decide what you will do there before you move the camera.",
        least=0.08,
    ),
    Habit(
        "idle_share", "pace", -1, "share", "Watch less, do more",
        "Pauses of over two seconds take {value} of the game",
        "When nothing is urgent, run a fixed loop: workers, supply, army, upgrades, minimap.",
        least=0.04,
    ),
    Habit(
        "home_switch_rate", "pace", 1, "a minute", "Split your attention",
        "{value} switches a minute between army and base",
        "Give the army one order, do one job at home, and come back.",
        least=0.8,
    ),
    Habit(
        "jump_rate", "pace", 1, "a minute", "Jump, don't scroll",
        "{value} camera jumps a minute",
        "Get around by camera hotkeys, the minimap and double-tapped control groups.",
        least=1.5,
    ),
    Habit(
        "first_scout", "scouting", -1, "clock", "Scout earlier",
        "No worker is sent to scout before {value}",
        "Make the scout a fixed step of your opening, and know what it should look for.",
        least=20, timed=True, never="Never sent a worker to scout",
    ),
)  # fmt: skip


class Shortfall(TypedDict):
    """A habit in which the player is behind the next league."""

    feature: str
    title: str
    value: Annotated[float, "The player's, on the game's own clock."]
    typical: Annotated[float, "For the player's race in `league`."]
    league: Annotated[League, "The next one up."]
    text: str
    advice: str


@dataclass(frozen=True, eq=False)
class Norms:
    """The arrays are indexed by era, race and feature."""

    features: NDArray[np.str_]
    knots: Matrix
    levels: Matrix
    typical: Matrix
    """For each league."""
    correlation: Matrix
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
        inside = era < len(self.correlation) and race < len(RACES)
        return inside and bool(self.correlation[era, race].any())

    def shortfalls(
        self,
        features: PlayerFeatures,
        league: int,
        loops_per_second: float,
        count: int = 3,
        among: int | None = None,
    ) -> list[Shortfall]:
        """Where these games of one race and era are furthest behind `league`, the worst first.

        A gap counts by its size among all players and by how closely the habit goes with league.
        `among` is another era to compare with, and then no timing is compared.
        """
        era, race = int(features.era[0]) if among is None else among, int(features.race[0])
        if not self.knows(era, race):
            return []
        places = {name: place for place, name in enumerate(self.features.tolist())}
        ranked: list[tuple[float, str, Shortfall]] = []
        for habit in HABITS:
            values = np.sort(features.column(habit.feature))
            known = int((values == values).sum())
            if habit.feature not in places or not known or (habit.timed and among is not None):
                continue
            at = era, race, places[habit.feature]
            pair = (values[(known - 1) // 2] + values[known // 2]) / 2, self.typical[at][league]
            own, usual = np.interp(pair, self.knots[at], self.levels[at])
            strength, gap = habit.better * self.correlation[at], habit.better * (usual - own)
            value, typical = (habit.on_clock(float(one), loops_per_second) for one in pair)
            worth = abs(value - typical) >= max(_SLIGHT * typical, habit.least)
            if strength >= _MIN_CORRELATION and gap > 0 and worth:
                finding = habit.said(value, features, loops_per_second)
                shortfall = Shortfall(
                    feature=habit.feature,
                    title=habit.title,
                    value=round(value, 3),
                    typical=round(typical, 3),
                    league=LEAGUE_NAMES[league],
                    text=f"{finding}; {LEAGUES[league]} players: {habit.shown(typical)}.",
                    advice=habit.advice,
                )
                ranked.append((gap * strength, habit.theme, shortfall))
        ranked.sort(key=lambda entry: -entry[0])
        themes = [theme for _, theme, _ in ranked]
        order = sorted(range(len(ranked)), key=lambda place: themes[place] in themes[:place])
        return [ranked[place][2] for place in order[:count]]


def _norm(
    values: Matrix, league: np.ndarray, weights: Floats
) -> tuple[Matrix, Matrix, Floats, float]:
    """Thin leagues lean on the trend, so that a better league never has the worse habit."""
    knots, levels = learn_scale(values[:, None], weights)
    stands = standing(values[:, None], knots, levels)[:, 0]
    (spread, joint), (_, variance) = np.cov(league, stands, aweights=weights, bias=True)
    trend = np.polyval(np.polyfit(league, stands, 1, w=np.sqrt(weights)), range(len(LEAGUES)))
    players = np.bincount(league, weights, len(LEAGUES))
    usual = np.bincount(league, weights * stands, len(LEAGUES)) + _TREND_WEIGHT * trend
    usual = np.sort(usual / (players + _TREND_WEIGHT))[:: 1 if joint > 0 else -1]
    typical = np.interp(usual, levels[:, 0], knots[:, 0])
    return knots[:, 0], levels[:, 0], typical, joint / np.sqrt(spread * variance + 1e-12)
