"""A query's conditions, tested on the tables that `labelr.read` gives."""

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import minutes
from annotations.analysis.search import conditions as c
from annotations.analysis.search.meaning import meaning
from annotations.analysis.search.vocabulary import LayerNames

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Mask = NDArray[np.bool_]
_KEY = ["replay", "player"]


class Tables(Protocol):
    @property
    def games(self) -> "DataFrame": ...
    @property
    def players(self) -> "DataFrame": ...
    @property
    def builds(self) -> "DataFrame": ...
    @property
    def moments(self) -> "DataFrame": ...
    @property
    def layers(self) -> Mapping[str, LayerNames]:
        """Every layer, with all of its labels: also those that no game has."""

    @property
    def openings(self) -> Sequence[str]:
        """The names of all definitions."""

    def labels(self, layer: str) -> "DataFrame":
        """With `replay`, `player`, `start_time` and `label`, each player's in order of start."""


def matches(query: str, tables: Tables) -> Mask:
    """Which rows of `tables.players` the query finds. Raises `QueryError`."""
    return _Frames(tables).test(condition_of(query, tables))


def condition_of(query: str, tables: Tables) -> c.Condition:
    return meaning(query, _Frames(tables))[0]


class _Frames:
    def __init__(self, tables: Tables) -> None:
        self.tables, self.players = tables, tables.players

    @property
    def layers(self) -> Mapping[str, LayerNames]:
        return self.tables.layers

    @property
    def openings(self) -> Sequence[str]:
        return self.tables.openings

    @cached_property
    def maps(self) -> list[str]:
        return list(self.tables.games["map"].dropna().unique())

    @cached_property
    def made(self) -> list[str]:
        return list(self.tables.builds["name"].unique())

    def column(self, name: str) -> "Series":
        if name in self.players:
            return self.players[name]
        games = self.tables.games.drop_duplicates("replay").set_index("replay")
        return games[name].reindex(self.players["replay"])

    def texts(self, name: str) -> list[str]:
        column = self.column(name)
        return [str(text) for text in column.astype(object).where(column.notna(), "")]

    def having(self, rows: "DataFrame | Series") -> Mask:
        """The players that are among those of an index by replay and player."""
        return np.asarray(self.players.set_index(_KEY).index.isin(rows.index))

    def test(self, condition: c.Condition) -> Mask:
        every = np.ones(len(self.players), bool)
        match condition:
            case c.AllOf(parts):
                return reduce(np.logical_and, map(self.test, parts), every)
            case c.AnyOf(parts):
                return reduce(np.logical_or, map(self.test, parts), ~every)
            case c.Not(part):
                return ~self.test(part)
            case c.Opponent(part):
                own, replays = self.test(part), self.players["replay"].factorize()[0]
                others = np.bincount(replays, own)[replays] - own
                return np.asarray((others > 0) & self.players["opponent_race"].notna())
            case c.Is("folder", value):
                return np.array([value in folders for folders in self.texts("_folders")], bool)
            case c.Is("human", answer):
                return np.asarray(self.players["human"] == (answer == "yes"))
            case c.Begins(steps):
                begun = (own[: len(steps)] for own in self.players["_steps"])
                return np.array([tuple(s.words for s in own) == steps for own in begun], bool)
            case c.Had(quantity, minute, low, high):
                states = minutes.at(self.players["_minutes"].tolist(), minute)
                had = states[:, list(minutes.QUANTITIES).index(quantity)]
                return (had >= (low or 0)) & (had < (np.inf if high is None else high))
            case c.Is(column, value):
                fold = str.casefold if column == "name" else str
                return np.array([fold(text) == value for text in self.texts(column)], bool)
            case c.Starts(column, start):
                end = "." if column == "version" else ""
                return np.array(
                    [(t + end).startswith(start + end) for t in self.texts(column)], bool
                )
            case c.Between(column, low, high):
                values = self.column(column)
                inside = values.notna()
                inside &= True if low is None else values >= low
                inside &= True if high is None else values < high
                return inside.to_numpy(bool, na_value=False)
            case c.Mentions(names, text):
                return self.mentions(names, text)
            case c.Happened():
                return self.happened(condition)
            case c.Follows(layer, runs):
                letters = {name: chr(65 + n) for n, name in enumerate(self.layers[layer].labels)}
                wanted = ["".join(letters[name] for name in run) for run in runs]
                rows = self.tables.labels(layer)
                spelt = rows.assign(letter=rows["label"].astype(object).map(letters).fillna(" "))
                lines = spelt.groupby(_KEY, observed=True)["letter"].agg("".join)
                found = np.array([c.find_runs(line, wanted) >= 0 for line in lines], bool)
                return self.having(lines[found])

    def mentions(self, names: str, text: str) -> Mask:
        def within(column: str) -> Mask:
            values = self.texts(column)
            if column == "file":
                values = [path.replace("\\", "/").rpartition("/")[2] for path in values]
            return np.array([text in value.casefold() for value in values], bool)

        if names == "own":
            return within("name")
        replays = self.players["replay"]
        anyone = replays.isin(replays[within("name")]).to_numpy(bool)
        return anyone if names == "players" else anyone | within("map") | within("file")

    def happened(self, wanted: c.Happened) -> Mask:
        if wanted.kind == "made":
            rows, name, time = self.tables.builds, "name", "time"
            rows = rows[~rows["cancelled"].astype(bool)]
        elif wanted.kind == "moment":
            rows, name, time = self.tables.moments, "kind", "start_time"
        else:
            rows, name, time = self.tables.labels(wanted.layer), "label", "start_time"
        rows = rows[rows[name] == wanted.name]
        if wanted.since is not None:
            rows = rows[rows[time].astype(float) >= wanted.since]
        if wanted.until is not None:
            rows = rows[rows[time].astype(float) < wanted.until]
        return self.having(rows.set_index(_KEY))
