"""The tables of many games, and the questions that can be asked of them."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from math import isfinite
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from annotations.analysis import compare, measures, openings, tables
from annotations.analysis.frames import COLUMNS, Sheet, frame
from annotations.analysis.maps import map_names
from annotations.analysis.positions import Positions, estimate
from annotations.analysis.search import matches
from annotations.analysis.search.vocabulary import LayerNames
from annotations.replays import Game
from annotations.segments import TAG

Group = str | pd.Series | pd.DataFrame | NDArray[np.bool_] | Sequence[bool]
_T = TypeVar("_T")
_KEPT_POSITIONS = 32


class Unread(NamedTuple):
    file: str
    code: str
    message: str


class Twin(NamedTuple):
    file: str
    same_as: str
    """The file that counts in its place."""


class Games(Protocol):
    """Where the rows come from. Games go by their SHA-256."""

    replays: Sequence[str]
    layers: Mapping[str, tables.LayerInfo]
    definitions: Sequence[openings.Definition]

    def sheets(self, table: str) -> Mapping[str, Sheet]: ...
    def game(self, replay: str) -> Game | None: ...


def with_progress(items: Iterable[_T], total: int, progress: bool | None) -> Iterable[_T]:
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    shown = watched if progress is None else progress
    return (
        tqdm(items, total=total, unit=" replays", mininterval=0.5, delay=0 if progress else 1)
        if shown
        else items
    )


def table_of(
    name: str, layers: Mapping[str, tables.LayerInfo], sheets: Mapping[str, Sheet]
) -> pd.DataFrame:
    layer = layers[name.removeprefix("layer ")] if name.startswith("layer ") else None
    return frame(COLUMNS[layer.kind if layer else name], sheets)


def public(table: pd.DataFrame) -> pd.DataFrame:
    return table[[name for name in table.columns if not name.startswith("_")]].copy(deep=False)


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
        self._estimate = lru_cache(_KEPT_POSITIONS)(self._positions_of)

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
        """A row for each game: file, version, map, mode, played_at, seconds, era."""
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
    def builds(self) -> pd.DataFrame:
        """All that was made, by when it was begun: time, supply, name, count, cancelled."""
        return public(self._table("builds"))

    @cached_property
    def fights(self) -> pd.DataFrame:
        """A row for each player in each fight: army_lost, workers_lost, value_lost, ahead."""
        return public(self._table("fights"))

    @cached_property
    def moments(self) -> pd.DataFrame:
        """Supply blocks, lost workers and the like: start_time, end_time, kind, cost, text."""
        return public(self._table("moments"))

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

    def positions(self, time: float, replay: str | None = None) -> pd.DataFrame:
        """Where the players' living units are estimated to have been.

        Args:
            time: Seconds on the in-game clock. A game that was over by then has no rows.
            replay: One game's SHA-256. By default all, which takes about 10 ms for each.

        Returns:
            A row for each unit: replay, unit, player, name, x, y, carried.

        Example:
            >>> data.positions(312.5).plot.scatter("x", "y", c="player")
        """
        if not isfinite(time) or time < 0:
            raise ValueError(f"The time must be seconds from the game's start, not {time}.")
        replays = self._games.replays if replay is None else [self._known(replay)]
        found = ((key, self._estimate(key)) for key in replays)
        sheets = {key: tables.snapshot(*known, time) for key, known in found if known}
        return frame(COLUMNS["positions"], sheets)

    def _known(self, replay: str) -> str:
        if replay not in self._games.replays:
            raise LookupError(f"No replay here has the SHA-256 {replay!r}.")
        return replay

    def _positions_of(self, replay: str) -> tuple[Game, Positions | None] | None:
        game = self._games.game(replay)
        return (game, estimate(game)) if game else None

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
        own = self._table("players")
        if isinstance(group, str):
            return matches(group, _Searched(self))
        if isinstance(group, pd.DataFrame):
            keys = ["replay", "player"]
            return own.set_index(keys).index.isin(group.set_index(keys).index)
        mask = group if isinstance(group, pd.Series) else pd.Series(group)
        if not pd.api.types.is_bool_dtype(mask) or not mask.index.sort_values().equals(own.index):
            raise ValueError(
                f"A group is a query, rows of data.players, or a Boolean for each of its "
                f"{len(own):,} rows."
            )
        if not isinstance(group, pd.Series) and len(self.players) == len(own):
            mask.index = self.players.index
        return mask.sort_index().to_numpy(bool, na_value=False)

    def _people(self, group: Group) -> NDArray[np.bool_]:
        return np.asarray(self._mask(group) & self._table("players")["human"].to_numpy(bool))

    def compare(self, a: Group, b: Group, hold_apm: bool = False) -> pd.DataFrame:
        """What sets two groups of players' games apart, with the player as the unit.

        Computers are left out.

        Args:
            a: A query, a Boolean mask over `players`, or rows of `players`.
            b: The same, for the other group.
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
        found = compare.compare(
            players.assign(seconds=seconds.to_numpy()),
            self._blocks,
            self._people(a),
            self._people(b),
            hold_apm,
        )
        replays, numbers = players["replay"].tolist(), players["player"].tolist()
        rows = [
            {
                **row,
                "examples": [
                    (one["group"], replays[one["row"]], numbers[one["row"]], one["time"])
                    for one in row["examples"]
                ],
            }
            for row in found["rows"]
        ]
        first = ["measure", "a", "b", "effect", "low", "high", "significant"]
        columns = [*dict.fromkeys([*first, *compare.Difference.__annotations__])]
        table = pd.DataFrame(rows, columns=columns).astype({"significant": bool})
        table.attrs = {key: value for key, value in found.items() if key != "rows"}
        return table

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
        steps = openings.next_steps(self._builds(group), path)
        return pd.DataFrame(steps, columns=list(openings.NextStep.__annotations__))

    def beside_median(self, replay: str, player: int, group: Group) -> pd.DataFrame:
        """One player's first buildings beside the median times of a group.

        Args:
            replay: The game's SHA-256.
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


def blocks_of(
    players: pd.DataFrame, layers: Mapping[str, tables.LayerInfo]
) -> list[measures.Block]:
    names, races = (_texts(players[key]) for key in ("opening", "race"))
    blocks = [measures.game_block(players["_measures"].tolist())]
    blocks.append(measures.opening_block(names, races))
    for name, layer in layers.items():
        found = [labels.get(name, (None, None)) for labels in players["_labels"]]
        sources, blobs = [one[0] for one in found], [one[1] for one in found]
        labels = dict(enumerate(layer.names))
        blocks.append(measures.label_block(name, layer.kind, labels, blobs, sources))
    return blocks


def _texts(column: "pd.Series[Any]") -> list[str]:
    return [text if isinstance(text, str) else "" for text in column.tolist()]


class _Searched:
    """The tables as a query reads them."""

    def __init__(self, data: Data) -> None:
        self._table, games = data._table, data._games
        self.openings = [definition.name for definition in games.definitions]
        self.layers = {
            name: LayerNames(layer.kind == TAG, layer.names) for name, layer in games.layers.items()
        }

    games = property(lambda self: self._table("games"))
    players = property(lambda self: self._table("players"))
    builds = property(lambda self: self._table("builds"))
    moments = property(lambda self: self._table("moments"))

    def labels(self, layer: str) -> pd.DataFrame:
        table = self._table(f"layer {layer}")
        return table.assign(start_time=0.0) if self.layers[layer].is_tag else table
