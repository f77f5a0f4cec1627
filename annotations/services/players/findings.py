"""What goes wrong for a player: their record, the moments that recur, and wins against losses."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotations.analysis.compare import Difference
from annotations.analysis.openings import win_rate
from annotations.analysis.search.syntax import quoted
from annotations.services.players.career import Career, OwnGame
from annotations.services.questions import comparison

ENOUGH = 5
"""With fewer games, no share or difference is stated."""
MOST_ROWS = 6
_EXAMPLES = 3
_MOST_DIFFERENCES = 5
_LENGTHS = (
    (0, "Under 6 min", "<6:00"),
    (360, "6 to 10 min", "6:00-10:00"),
    (600, "10 to 15 min", "10:00-15:00"),
    (900, "15 min or more", ">15:00"),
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

    @cached_property
    def interval(self) -> tuple[float | None, ...]:
        """At 95%. The games are one player's, so each counts on its own."""
        return win_rate(np.repeat([1.0, 0], [self.wins, self.losses]), np.arange(self.decided))[1:]


@dataclass(frozen=True)
class Instance:
    game: OwnGame
    time: float
    cost: int


@dataclass(frozen=True)
class Recurring:
    kind: str
    query: str
    cost: int
    games: int
    out_of: int
    costliest: list[Instance]
    """Each from another game."""

    @property
    def cost_a_game(self) -> int:
        return round(self.cost / self.out_of)


@dataclass(frozen=True)
class Contrast:
    wins: int
    losses: int
    queries: tuple[str, str]
    differences: list[Difference] | None
    """The significant ones, the largest first. None if the games are too few to tell."""
    warnings: Sequence[str] = ()


def record_of(name: str, query: str, games: Iterable[OwnGame]) -> WinLoss:
    results = [game.result for game in games]
    return WinLoss(name, query, results.count("win"), results.count("loss"))


def records(career: Career) -> dict[str, list[WinLoss]]:
    """By matchup, map, opening and length; of many maps or openings, the most played."""

    def grouped(key: Callable[[OwnGame], str | None]) -> dict[str, list[OwnGame]]:
        groups = defaultdict(list)
        for game in career.counted:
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


def recurring(career: Career, games: Sequence[OwnGame]) -> list[Recurring]:
    """Each kind of moment in these games, by its total cost."""
    costs: dict[str, int] = defaultdict(int)
    worst: dict[str, dict[int, tuple[int, float, OwnGame]]] = defaultdict(dict)
    for game in games:
        # A game's moments come costliest first.
        for kind, start, _, cost, *_ in game.moments or ():
            costs[kind] += cost
            worst[kind].setdefault(game.id, (cost, start, game))
    found = []
    for kind in sorted(costs, key=lambda kind: -costs[kind]):
        costliest = sorted(worst[kind].values(), key=lambda one: -one[0])[:_EXAMPLES]
        instances = [Instance(game, time, cost) for cost, time, game in costliest]
        query = career.search(f"moment:{kind}")
        found.append(Recurring(kind, query, costs[kind], len(worst[kind]), len(games), instances))
    return found


def contrast(career: Career) -> Contrast:
    """Of the games as the main race. It counts no labels, so it spoils no blind work."""
    games = [game for game in career.main if game.moments is not None]
    wins, losses = ([g.id for g in games if g.result == result] for result in ("win", "loss"))
    race = [f"race:{games[0].race}"] if games and len(career.main) < len(career.current) else []
    won, lost = (career.search(*race, f"result:{one}", current=True) for one in ("win", "loss"))
    if min(len(wins), len(losses)) < ENOUGH or not career.player.human:
        return Contrast(len(wins), len(losses), (won, lost), None)
    found = comparison.of_lists(career.view, wins, losses, layers=())
    # That lost games have lost fights is no news.
    rows = [
        row for row in found["rows"] if row["significant"] and "lost fight" not in row["measure"]
    ]
    warnings = [text for text in found["warnings"] if text.startswith("The groups differ in")]
    return Contrast(len(wins), len(losses), (won, lost), rows[:_MOST_DIFFERENCES], warnings)
