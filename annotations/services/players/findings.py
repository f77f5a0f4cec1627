"""What goes wrong for a player: their record, and the moments that recur."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotations.analysis.moments import KINDS
from annotations.analysis.openings import win_rate
from annotations.analysis.search.syntax import quoted
from annotations.services.players.career import Career, OwnGame

ENOUGH = 5
"""With fewer games, no share or difference is stated."""
AGGRESSIVE = ("ALL-IN", "CHEESE")
MOST_ROWS = 6
_EXAMPLES = 3
_LENGTHS = (
    (0, "Under 6 min", "<6:00"),
    (360, "6 to 10 min", "6:00-9:59"),
    (600, "10 to 15 min", "10:00-14:59"),
    (900, "15 min or more", ">=15:00"),
)


@dataclass(frozen=True)
class WinLoss:
    name: str
    query: str
    wins: int
    losses: int

    @property
    def decided(self) -> int:
        return self.wins + self.losses

    @property
    def share(self) -> float | None:
        return self.wins / self.decided if self.decided >= ENOUGH else None

    @property
    def lead(self) -> float:
        """The wins less the losses, in standard deviations of a fair coin's."""
        return float((self.wins - self.losses) / max(self.decided, 1) ** 0.5)

    @cached_property
    def interval(self) -> tuple[float | None, ...]:
        """At 95%. The games are one player's, so each counts on its own."""
        return win_rate(np.repeat([1.0, 0], [self.wins, self.losses]), np.arange(self.decided))[1:]


@dataclass(frozen=True)
class Instance:
    game: OwnGame
    time: float
    swing: float


@dataclass(frozen=True)
class Recurring:
    kind: str
    query: str
    swing: float
    """The mean over all the games, also those without it."""
    games: int
    out_of: int
    costliest: list[Instance]
    """Each from another game."""

    @property
    def title(self) -> str:
        return KINDS[self.kind].many


def record_of(name: str, query: str, games: Iterable[OwnGame]) -> WinLoss:
    results = [game.result for game in games]
    return WinLoss(name, query, results.count("win"), results.count("loss"))


def records(career: Career) -> dict[str, list[WinLoss]]:
    """Wins and losses by matchup and length, and on the most played maps and openings."""

    def grouped(key: Callable[[OwnGame], str | None]) -> dict[str, list[OwnGame]]:
        groups = defaultdict(list)
        for game in career.as_race:
            groups[key(game) or ""].append(game)
        return {name: games for name, games in groups.items() if name}

    def commonest(field: str, key: Callable[[OwnGame], str | None], most: int) -> list[WinLoss]:
        groups = sorted(grouped(key).items(), key=lambda group: (-len(group[1]), group[0]))
        return [
            record_of(name, career.search(f"{field}:{quoted(name)}"), games)
            for name, games in groups[:most]
        ]

    starts = [start for start, _, _ in _LENGTHS]
    lengths = grouped(lambda game: _LENGTHS[bisect(starts, game.seconds) - 1][1])
    return {
        "Matchup": commonest("matchup", lambda game: game.matchup, 9),
        "Length": [
            record_of(name, career.search(f"length:{term}"), lengths[name])
            for _, name, term in _LENGTHS
            if name in lengths
        ],
        "Map": commonest("map", lambda game: game.map, MOST_ROWS),
        "Opening": commonest("opening", lambda game: game.opening, MOST_ROWS),
    }


def is_planned(kind: str, plan: str | None) -> bool:
    """Whether a moment is only the price of an all-in or a cheese."""
    return plan in AGGRESSIVE and "workers" in KINDS[kind].factors and kind != "supply-block"


def recurring(career: Career, plans: Mapping[int, str]) -> list[Recurring]:
    """The kinds of moment that cost the most win chance. `plans` is by list id."""
    games = [game for game in career.main if game.moments is not None and game.curve]
    swings: dict[str, float] = defaultdict(float)
    worst: dict[str, dict[int, tuple[OwnGame, float, float]]] = defaultdict(dict)
    for game in games:
        for kind, start, _, _, swing in game.moments or ():
            if not is_planned(kind, plans.get(game.id)):
                swings[kind] += (swing or 0) / len(games)
                worst[kind].setdefault(game.id, (game, start, swing or 0))
    found, had = [], set(plans.values())
    for kind in sorted(swings, key=lambda kind: -swings[kind])[:MOST_ROWS]:
        costliest = sorted(worst[kind].values(), key=lambda one: -one[2])[:_EXAMPLES]
        unplanned = [
            f"-plan:{plan}" for plan in AGGRESSIVE if plan in had and is_planned(kind, plan)
        ]
        query = career.search(f"moment:{kind}", *unplanned, main=True)
        instances = [Instance(*one) for one in costliest]
        found.append(Recurring(kind, query, swings[kind], len(worst[kind]), len(games), instances))
    return found
