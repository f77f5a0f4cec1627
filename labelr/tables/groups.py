"""Groups of players' games: how they are chosen from the tables, and what a comparison reads."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotations.analysis import compare, measures, tables
from annotations.analysis.search.vocabulary import LayerNames
from annotations.segments import TAG
from labelr.tables.source import Games

Group = str | pd.Series | pd.DataFrame | NDArray[np.bool_] | Sequence[bool]
_KEYS = ["replay", "player"]


def mask_of(group: Group, players: pd.DataFrame, order: "pd.Index[Any]") -> NDArray[np.bool_]:
    """For rows or Booleans. `order` is the index of the caller's table, which may be sorted."""
    if isinstance(group, pd.DataFrame):
        if not {*_KEYS} <= {*group.columns}:
            raise ValueError("A group of rows needs the columns replay and player.")
        return players.set_index(_KEYS).index.isin(group.set_index(_KEYS).index)
    mask = group if isinstance(group, pd.Series) else pd.Series(group)
    if not pd.api.types.is_bool_dtype(mask) or not mask.index.sort_values().equals(players.index):
        raise ValueError(
            f"A group is a query, rows of data.players, or a Boolean for each of its "
            f"{len(players):,} rows."
        )
    if not isinstance(group, pd.Series) and len(order) == len(players):
        mask.index = order
    return mask.sort_index().to_numpy(bool, na_value=False)


def differences(found: compare.Comparison, players: pd.DataFrame) -> pd.DataFrame:
    """A comparison as a table, whose examples name a replay and a player, not a row."""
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


def blocks_of(
    players: pd.DataFrame, layers: Mapping[str, tables.LayerInfo]
) -> list[measures.Block]:
    names, races = (_texts(players[key]) for key in ("opening", "race"))
    blocks = [measures.game_block(players["_measures"].tolist())]
    blocks.append(measures.opening_block(names, races))
    for name, layer in layers.items():
        found = [labels.get(name, (None, None, ())) for labels in players["_labels"]]
        sources, blobs = [one[0] for one in found], [one[1] for one in found]
        labels = dict(enumerate(layer.names))
        late = {label for one in found for label in one[2]}
        lacked = {label: np.array([label in one[2] for one in found]) for label in late}
        blocks.append(measures.label_block(name, layer.kind, labels, blobs, sources, lacked))
    return blocks


def _texts(column: "pd.Series[Any]") -> list[str]:
    return [text if isinstance(text, str) else "" for text in column.tolist()]


class Searched:
    """The tables as a query reads them."""

    def __init__(self, games: Games, table: Callable[[str], pd.DataFrame]) -> None:
        self._table = table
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
