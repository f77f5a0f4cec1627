"""One person's games, as the tables of facts have them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import F

from annotations.analysis.search.syntax import narrowed, quoted
from annotations.models import PlayerMeasures, StoredList
from annotations.services.id_sets import among
from annotations.services.library.leagues import lists_of_player
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView

RECENT_GAMES = 20


class OwnGame(NamedTuple):
    """One of a player's games. What comes from the facts may be None until it is rebuilt."""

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
    """The kind, start, end, cost and swing of each, the worst first."""
    curve: bytes | memoryview | None
    """Evenly spaced win chances, in percent."""

    @property
    def seconds(self) -> float:
        return self.loops / self.loops_per_second


class Opponent(NamedTuple):
    id: int
    name: str
    human: bool
    opening: str | None


_FIELDS = (
    *OwnGame._fields[:9],
    *(f"replay__{name}" for name in ("played_at", "map_name", *OwnGame._fields[11:15])),
    *(f"player_facts__{name}" for name in OwnGame._fields[15:19]),
    *(f"player_measures__{name}" for name in OwnGame._fields[19:]),
)


@dataclass(frozen=True)
class Career:
    view: ProjectView
    player: StoredList
    query: str
    """The search that finds these games, which links add their own terms to."""
    games: list[OwnGame]
    """The oldest first."""
    chosen_race: str = ""

    @property
    def name(self) -> str:
        return (self.games[-1].name if self.games else self.player.name) or "Unnamed"

    @cached_property
    def counted(self) -> list[OwnGame]:
        """The 1v1 games between two people; for someone who has none, all games."""
        return [game for game in self.games if game.mode == "1v1"] or self.games

    @cached_property
    def races(self) -> dict[str, int]:
        """The number of `counted` games as each race, the most played first."""
        return dict(Counter(game.race for game in self.counted).most_common())

    @cached_property
    def race(self) -> str:
        """The chosen race, or else the one lately played most. Each race has its own MMR."""
        if self.chosen_race and self.chosen_race in self.races:
            return self.chosen_race
        recent = Counter(game.race for game in self.counted[: -RECENT_GAMES - 1 : -1])
        return max(recent, key=recent.__getitem__, default="")

    @cached_property
    def as_race(self) -> list[OwnGame]:
        return [game for game in self.counted if game.race == self.race]

    @cached_property
    def main(self) -> list[OwnGame]:
        """The games `as_race` of the newest one's era. No timing carries over from another era."""
        era = next((game.era for game in reversed(self.as_race) if game.era), None)
        return [game for game in self.as_race if game.era in (era, None)]

    def search(self, *terms: str, main: bool = False) -> str:
        """A query for those of the games `as_race`, or of the `main`, that meet these terms."""
        duels = ["mode:1v1"] * (len(self.counted) < len(self.games))
        race = [f"race:{self.race}"] * (len(self.races) > 1 and bool(self.race))
        era = main and len(self.main) < len(self.as_race) and max(g.era or 0 for g in self.main)
        return " ".join([self.query, *duels, *race, *[f"era:{era}"] * bool(era), *terms])


def career_of(
    view: ProjectView, player: StoredList, query: str = "", race: str = "", most: int | None = None
) -> Career:
    """The player's newest `most` games among those that `query` finds. May raise `BadQuery`."""
    own = lists_of_player(player)
    # A twin without a handle is nobody else's game, so it is shown.
    lists = own.filter(replay__twin_of=None) if player.handle else own
    who = f"player:{quoted(player.handle or player.name)}"
    if not player.handle:
        who = f"replay:{player.replay.sha256[:12]} {who if player.name else ''}"
    if query.strip():
        found = Search(view, query).found(within=own.values_list("id", flat=True))
        lists = own.filter(id__in=among(found.ids))
    newest_first = lists.order_by(F("replay__played_at").desc(nulls_last=True), "-id")
    games = list(map(OwnGame._make, newest_first.values_list(*_FIELDS)[:most]))[::-1]
    if view.rebuilding:
        current = set(view.current(lists).values_list("id", flat=True))
        games = [game if game.id in current else game._replace(moments=None) for game in games]
    return Career(view, player, f"{who} {narrowed(query)}".strip(), games, race)


def opponents_in(games: Sequence[OwnGame]) -> dict[int, Opponent]:
    """The opponent in each of these games that has just one, by list id."""
    own = {game.replay: game.id for game in games if game.opponent_race}
    rows = StoredList.objects.filter(replay__in=among(own)).order_by()
    fields = ("replay", "id", "name", "human", "player_facts__opening")
    return {
        own[row[0]]: Opponent(*row[1:])
        for row in rows.values_list(*fields)
        if row[1] != own[row[0]]
    }


def verdicts_in(games: Sequence[OwnGame]) -> dict[int, str]:
    rows = PlayerMeasures.objects.filter(stored_list__in=among([game.id for game in games]))
    return dict(rows.values_list("stored_list", "verdict"))
