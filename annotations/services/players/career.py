"""One person's games, as the tables of facts have them."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import F

from annotations.analysis.search.syntax import quoted
from annotations.models import StoredList
from annotations.services.library.leagues import lists_of_player
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView

RECENT_GAMES = 20


class OwnGame(NamedTuple):
    """What comes from `PlayerFacts` is None while the game awaits a rebuild."""

    id: int
    replay: int
    name: str
    race: str
    opponent_race: str
    result: str
    league: int | None
    replay_league: int | None
    mmr: int | None
    played_at: datetime | None
    map: str
    mode: str
    standard: bool
    loops: int
    loops_per_second: float
    matchup: str | None
    era: int | None
    opening: str | None
    apm: int | None
    moments: list[tuple[str, float, float, int, float | None]] | None
    """The kind, start, end and cost of each."""

    @property
    def seconds(self) -> float:
        return self.loops / self.loops_per_second


_FIELDS = (
    *OwnGame._fields[:9],
    *(f"replay__{name}" for name in ("played_at", "map_name", *OwnGame._fields[11:15])),
    *(f"player_facts__{name}" for name in OwnGame._fields[15:19]),
    "player_measures__moments",
)


@dataclass(frozen=True)
class Career:
    view: ProjectView
    player: StoredList
    query: str
    """The search that finds these games, which links add their own terms to."""
    games: list[OwnGame]
    """The oldest first."""

    @cached_property
    def counted(self) -> list[OwnGame]:
        """The 1v1 games between two people; for someone who has none, all games."""
        return [game for game in self.games if game.mode == "1v1"] or self.games

    @cached_property
    def current(self) -> list[OwnGame]:
        """Those of the newest game's era. No timing carries over from another."""
        return [game for game in self.counted if game.era == self.counted[-1].era]

    @cached_property
    def main(self) -> list[OwnGame]:
        """Those as the race that the player has lately played most. Each race has its own MMR."""
        races = Counter(game.race for game in self.current[: -RECENT_GAMES - 1 : -1])
        return [
            game for race, _ in races.most_common(1) for game in self.current if game.race == race
        ]

    def search(self, *terms: str, current: bool = False) -> str:
        """A query for those of the counted games, or of the `current`, that meet these terms."""
        duels = ["mode:1v1"] * (len(self.counted) < len(self.games))
        narrower = current and len(self.current) < len(self.counted) and self.current[0].era
        return " ".join([self.query, *duels, *[f"era:{narrower}"] * bool(narrower), *terms])


def career_of(view: ProjectView, player: StoredList, query: str = "") -> Career:
    """`query` narrows the games as in a search, and may raise `BadQuery`."""
    own = lists_of_player(player)
    # A twin without a handle is nobody else's game, so it is shown.
    lists = own.filter(replay__twin_of=None) if player.handle else own
    who = f"player:{quoted(player.handle or player.name)}"
    if not player.handle:
        who = f"replay:{player.replay.sha256[:12]} {who if player.name else ''}"
    if query.strip():
        search = Search(view, query)
        lists = search.lists(within=own.values_list("id", flat=True))
        ids = list(lists.values_list("id", flat=True))
        for labels in view.used.values():
            labels.show(ids)
    rows = lists.order_by(F("replay__played_at").asc(nulls_first=True), "id").values_list(*_FIELDS)
    return Career(view, player, f"{who} {query}".strip(), list(map(OwnGame._make, rows)))
