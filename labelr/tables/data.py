"""`labelr.Data`: the tables of many games, with search, comparison and openings."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from math import isfinite
from numbers import Real
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotations.analysis import compare, measures, openings, tables
from annotations.analysis.game import Analysis
from annotations.analysis.maps import map_names
from annotations.analysis.search import matches
from annotations.analysis.search.conditions import Not
from annotations.analysis.search.frames import condition_of
from annotations.analysis.search.vocabulary import buildings_named
from annotations.times import parse_time
from labelr.tables.groups import Group, Searched, blocks_of, differences, mask_of
from labelr.tables.source import Games, Twin, Unread, positions_of, public, state_of, table_of

Time = float | str
_KEPT_GAMES = 32


def _seconds(time: object) -> float:
    seconds = parse_time(time) if isinstance(time, str) else time
    if not isinstance(seconds, Real) or not isfinite(seconds) or seconds < 0:
        raise ValueError(f"The time must be seconds from the game's start, not {time!r}.")
    return float(seconds)


class Data:
    """Games as pandas DataFrames, each made when it is first asked for.

    In every table `replay` is the file's SHA-256 and `player` the game's own player number. Times
    are seconds on the in-game clock, and positions are map cells.

    Attributes:
        errors: The files that could not be read, each with a code and a message.
        twins: The files that were left out because their game is here already.
    """

    def __init__(
        self, games: Games, errors: Iterable[Unread] = (), twins: Iterable[Twin] = ()
    ) -> None:
        self._games, self.errors, self.twins = games, list(errors), list(twins)
        self._tables: dict[str, pd.DataFrame] = {}
        self._analysis = lru_cache(_KEPT_GAMES)(self._analysed)

    def __reduce__(self) -> tuple[object, ...]:
        return Data, (self._games, self.errors, self.twins)

    def __repr__(self) -> str:
        count = len(self._games.replays)
        unread = f", {len(self.errors):,} unread" if self.errors else ""
        return f"<labelr.Data: {count:,} game{'s' * (count != 1)}{unread}>"

    def _table(self, name: str) -> pd.DataFrame:
        """Our own copy, which stays as it is when a caller sorts or changes theirs."""
        if name not in self._tables:
            table = table_of(name, self._games.layers, self._games.sheets(name))
            if name == "games":
                names = map_names(Counter(table["_map"]))
                table["map"] = pd.Categorical([names[key] or None for key in table["_map"]])
            self._tables[name] = table
        return self._tables[name]

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game: file, version, map, mode, played_at, seconds, era, verdict."""
        return public(self._table("games"))

    @cached_property
    def players(self) -> pd.DataFrame:
        """A row for each player's game: name, race, result, league, mmr, apm, plan, opening..."""
        return public(self._table("players"))

    @cached_property
    def actions(self) -> pd.DataFrame:
        """A row for each action of the clean lists: time, kind, name, count, text, x, y."""
        return public(self._table("actions"))

    @cached_property
    def segments(self) -> pd.DataFrame:
        """The layer `actions`: start, end, start_time, end_time, seconds, label, source."""
        return self.labels("actions")

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """The layer `episodes`: start_time, end_time, label, source."""
        return self.labels("episodes")

    @cached_property
    def units(self) -> pd.DataFrame:
        """A row for each of the players' units and buildings: name, born_time, died_time, lost."""
        return public(self._table("units"))

    @cached_property
    def economy(self) -> pd.DataFrame:
        """The game's samples, about 7 s apart: workers, army_value, minerals, gas, supply_used."""
        return public(self._table("economy"))

    @cached_property
    def armies(self) -> pd.DataFrame:
        """At the times of `economy`, a row for each kind of army unit that lives: name, count."""
        return public(self._table("armies"))

    @cached_property
    def cameras(self) -> pd.DataFrame:
        """A row for each move of a player's camera: time, x, y."""
        return public(self._table("cameras"))

    @cached_property
    def builds(self) -> pd.DataFrame:
        """Units, buildings and upgrades by their start: time, supply, name, count, cancelled."""
        return public(self._table("builds"))

    @cached_property
    def fights(self) -> pd.DataFrame:
        """A row for each player in each fight: army_lost, workers_lost, value_lost, ahead."""
        return public(self._table("fights"))

    @cached_property
    def moments(self) -> pd.DataFrame:
        """Supply blocks, lost workers and the like: start_time, end_time, kind, swing, text."""
        return public(self._table("moments"))

    @cached_property
    def benchmarks(self) -> pd.DataFrame:
        """Each player beside others: measure, time, value, low, typical, high, target."""
        return public(self._table("benchmarks"))

    def labels(self, layer: str) -> pd.DataFrame:
        """The segments, episodes or tags of any layer.

        Args:
            layer: Its name, such as "plan".

        Example:
            >>> data.labels("plan").label.value_counts()
        """
        if layer not in self._games.layers:
            raise LookupError(f"No layer {layer!r}. There are: {', '.join(self._games.layers)}.")
        return public(self._table(f"layer {layer}"))

    def positions(self, time: Time | Iterable[Time], replay: str | None = None) -> pd.DataFrame:
        """Where the players' living units are estimated to have been.

        Args:
            time: Seconds on the in-game clock, or "5:12", or several such. A game that is over
                has no rows.
            replay: One game's SHA-256, or its start. By default all, at about 20 ms each.

        Returns:
            A row for each unit: replay, unit, player, name, x, y, carried. With several times, a
            row for each time and unit, in order of the column `time`.

        Example:
            >>> data.positions(312.5).plot.scatter("x", "y", c="player")
            >>> data.positions(range(0, 600, 10)).groupby(["time", "player"]).x.mean()
        """
        several = isinstance(time, Iterable) and not isinstance(time, str)
        times = (
            sorted(set(map(_seconds, cast(Iterable[Time], time)))) if several else _seconds(time)
        )
        replays = self._games.replays if replay is None else [self._known(replay)]
        sheets = {
            analysis.game.sha256: tables.snapshot(analysis.game, analysis.positions, times)
            for analysis in filter(None, map(self._analysis, replays))
        }
        return positions_of(sheets, several)

    def state(self, replay: str) -> pd.DataFrame:
        """What each player has, is making and is doing, until the game was decided.

        Args:
            replay: The game's SHA-256, or its start.

        Returns:
            A row for each player and second, and a column for each quantity. `attrs["words"]`
            says what each is. `attrs["looks_ahead"]` lists those that were worked out with
            hindsight: leave them out of a forecast.

        Example:
            >>> data.state(game).pivot(index="time", columns="player", values="workers").plot()
        """
        if (analysis := self._analysis(self._known(replay))) is None:
            raise LookupError("That replay has been deleted since the project was opened.")
        return state_of({analysis.game.sha256: tables.state(analysis)})

    def _known(self, replay: str) -> str:
        """`labelr search` prints only the start of a SHA-256."""
        if not isinstance(replay, str):
            raise TypeError(f"Name a replay by its SHA-256, as in `games.replay`, not {replay!r}.")
        found = [key for key in self._games.replays if key.startswith(replay)]
        if len(found) != 1:
            how_many = "More than one" if found[1:] else "No"
            raise LookupError(f"{how_many} replay's SHA-256 starts with {replay!r}.")
        return found[0]

    def _analysed(self, replay: str) -> Analysis | None:
        game = self._games.game(replay)
        return Analysis(game) if game else None

    def search(self, query: str) -> pd.DataFrame:
        """The rows of `players` for which all terms of a query hold.

        Args:
            query: As in the search box of the Replays page.

        Raises:
            ValueError: The query has a mistake, which the message points at.

        Example:
            >>> data.search("made:Stargate<4:00 result:win")
        """
        found = self._table("players").index[self._mask(query)]
        return self.players.loc[self.players.index.isin(found)]

    def _mask(self, group: Group) -> NDArray[np.bool_]:
        if isinstance(group, str):
            return matches(group, Searched(self._games, self._table))
        return mask_of(group, self._table("players"), self.players.index)

    def _people(self, group: Group) -> NDArray[np.bool_]:
        return np.asarray(self._mask(group) & self._table("players")["human"].to_numpy(bool))

    def compare(self, a: Group, b: Group | None = None, hold_apm: bool = False) -> pd.DataFrame:
        """What sets two groups of players' games apart, with the player as the unit.

        Computers are left out.

        Args:
            a: A query, a Boolean mask over `players`, or rows of `players`.
            b: The same, for the other group. By default, all that are not in `a`.
            hold_apm: Whether to compare the groups as if their APM were equal.

        Returns:
            A row for each measure, the largest effect first: both means, Hedges' g as `effect`,
            its 95% interval from `low` to `high`, and whether it is `significant` after Holm's
            correction. `attrs["warnings"]` says how else the groups differ.

        Raises:
            ValueError: A group is empty, or a query has a mistake.

        Example:
            >>> data.compare("league:master", "league:gold").query("significant")
        """
        players = self._table("players")
        seconds = self._table("games").set_index("replay")["seconds"].reindex(players["replay"])
        first = self._people(a)
        second = self._people("") & ~first if b is None else self._people(b)
        timed = players.assign(seconds=seconds.to_numpy())
        searched = Searched(self._games, self._table)
        of_a, of_b = (condition_of(q if isinstance(q, str) else "", searched) for q in (a, b))
        asked = of_a, Not(of_a) if b is None else of_b
        found = compare.compare(timed, self._blocks, first, second, hold_apm, asked)
        return differences(found, players)

    @cached_property
    def _blocks(self) -> list[measures.Block]:
        return blocks_of(self._table("players"), self._games.layers)

    def next_steps(self, group: Group, *path: str) -> pd.DataFrame:
        """The opening explorer: what a group built next, how often, when, and how it went.

        Args:
            group: As for `compare`. Keep it to one match-up and era.
            path: The buildings so far, without supply buildings and add-ons.

        Returns:
            A row for each next building: games, players, share, the median time with its
            quartiles `early` and `late`, and win_rate with its 95% interval.

        Example:
            >>> data.next_steps("matchup:ZvT era:12", "Hatchery", "Extractor")
        """
        builds = self._builds(group)
        steps = openings.next_steps(builds, buildings_named(path, builds.words))
        return pd.DataFrame(steps, columns=list(openings.NextStep.__annotations__))

    def beside_median(self, replay: str, player: int, group: Group) -> pd.DataFrame:
        """One player's first buildings beside the median times of a group.

        Args:
            replay: The game's SHA-256, or its start.
            player: The player's number in it.
            group: As for `compare`. Only its games of the same race and era count.

        Example:
            >>> data.beside_median(game, 1, "league:grandmaster vs:zerg")
        """
        players = self._table("players")
        own = players[(players["replay"] == self._known(replay)) & (players["player"] == player)]
        if own.empty:
            raise LookupError(f"That game has no player {player}.")
        alike = (players["race"] == own["race"].iloc[0]) & (players["era"] == own["era"].iloc[0])
        builds = self._builds(alike & self._mask(group))
        rows = openings.beside_median(own["_steps"].iloc[0], builds)
        return pd.DataFrame(rows, columns=list(openings.BesideMedian.__annotations__))

    def _builds(self, group: Group) -> openings.Builds:
        players = self._table("players")[self._people(group)]
        won = np.select([players["result"] == "win", players["result"] == "loss"], [1.0, 0], np.nan)
        return openings.Builds.of(players["_steps"].tolist(), won, compare.people_of(players))
