"""The columns of each table, and many games' rows joined into one DataFrame."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.moments import KINDS
from annotations.replays import LEAGUES, RACES, Kind
from annotations.replays.names.vocabulary import Role

if TYPE_CHECKING:
    from pandas import Categorical, DataFrame

ACTION_KINDS = tuple(kind.name.lower() for kind in Kind)
ROLES = tuple(role.name.lower() for role in Role)
BENCHMARKS = ("time", "value", "low", "typical", "high", "target")

# A column's type is a dtype, or its fixed categories. One named with "_" is not for users.
_Types = Mapping[str, str | tuple[str, ...]]
_WHO: _Types = {"player": "int64"}
_SPAN: _Types = {"start_time": "float64", "end_time": "float64"}
_LABEL: _Types = {"label": "category", "confidence": "float64", "source": "category"}
_PLACE: _Types = {"x": "float64", "y": "float64"}


def _all(dtype: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), dtype)


COLUMNS: dict[str, _Types] = {
    "games": {
        "file": "string", **_all("category", "version map mode"),
        "played_at": "datetime64[us, UTC]", "seconds": "float64", "era": "int64",
        "tracker_events": "bool", "verdict": "string", "_map": "object", "_folders": "object",
    },
    "players": {
        **_WHO, **_all("string", "name handle"), "race": RACES, "opponent_race": RACES,
        "result": ("win", "loss", "tie", "unknown"), "league": LEAGUES,
        **_all("float64", "mmr apm"), "apm_source": ("game", "raw"),
        **_all("float64", "raw_apm effective_apm"), **_all("category", "plan plan_source opening"),
        "predicted_league": LEAGUES, "predicted_mmr": "float64", **_all("int64", "team era"),
        "human": "bool", **_all("object", "_measures _steps _minutes _labels"),
    },
    "actions": {
        **_WHO, "time": "float64", "kind": ACTION_KINDS, "name": "category", "count": "int32",
        "text": "category", **_all("float32", "x y"), "action": "int32",
    },
    "segments": {**_WHO, **_all("int32", "start end"), **_SPAN, "seconds": "float64", **_LABEL},
    "episodes": {**_WHO, **_SPAN, **_LABEL},
    "tag": {**_WHO, **_LABEL},
    "units": {
        "unit": "int64", **_WHO, "name": "category", **_all("float64", "born_time died_time"),
        "done_time": "float64", "last_name": "category", "role": ROLES,
        **_all("bool", "lost hallucinated"), "value": "int32", **_all("int16", "born_x born_y"),
        **_all("float32", "died_x died_y killer_player"), **_all("float64", "killer_unit fight"),
    },
    "economy": {
        **_WHO, "time": "float64", **_all("int32", "workers army_value minerals gas"),
        **_all("float32", "supply_used supply_cap"), **_all("int32", "mineral_income gas_income"),
        **_all("int32", "bases upgrades value_lost value_killed"), "win_chance": "float64",
    },
    "armies": {**_WHO, "time": "float64", "name": "category", "count": "int32"},
    "cameras": {**_WHO, "time": "float64", **_all("float32", "x y")},
    "builds": {
        **_WHO, **_all("float64", "time supply"), "name": "category", "count": "int32",
        "cancelled": "bool", "kind": ACTION_KINDS, "done_time": "float64",
    },
    "fights": {
        "fight": "int64", **_WHO, **_SPAN,
        **_all("int64", "army_lost workers_lost buildings_lost value_lost"), "ahead": "bool",
        **_PLACE, "army_value": "int64", "swing": "float64",
    },
    "moments": {
        **_WHO, **_SPAN, "kind": tuple(KINDS), "cost": "int64", "text": "string", **_PLACE,
        "swing": "float64",
    },
    "benchmarks": {**_WHO, "measure": "category", **dict.fromkeys(BENCHMARKS, "float64")},
    "positions": {"unit": "int64", **_WHO, "name": "category", **_PLACE, "carried": "bool"},
}  # fmt: skip
"""After `replay`. A layer's table has the columns of its kind."""


class Words(NamedTuple):
    """A column of text, as places in a list. An empty string is a missing value."""

    places: NDArray[np.integer]
    words: Sequence[str]

    def tolist(self) -> list[str]:
        return [self.words[place] for place in self.places.tolist()]


Sheet = list[Mapping[str, Any]]
"""One game's part of a table, in pieces. A piece has an array, `Words` or one value by column."""


def frame(types: _Types, sheets: Mapping[str, Sheet]) -> "DataFrame":
    """From each replay's sheet. An empty table has the same columns and types."""
    import pandas as pd

    pieces = list(chain.from_iterable(sheets.values()))
    sizes = [_size(piece) for piece in pieces]
    games = np.repeat(np.arange(len(sheets)), [len(sheet) for sheet in sheets.values()])
    replays = pd.Index(list(sheets), dtype=str)
    codes = games.astype(np.min_scalar_type(-len(sheets))).repeat(sizes)
    columns: dict[str, Any] = {"replay": pd.Categorical.from_codes(codes, replays)}
    for name, dtype in types.items():
        values = [piece[name] for piece in pieces]
        if not isinstance(dtype, str) or dtype == "category":
            columns[name] = _categories(values, sizes, () if isinstance(dtype, str) else dtype)
        elif any(isinstance(value, np.ndarray) for value in values):
            filled = (np.nan if value is None else value for value in values)
            parts = [
                np.broadcast_to(value, size) for value, size in zip(filled, sizes, strict=True)
            ]
            columns[name] = np.concatenate(parts, dtype=dtype, casting="unsafe")
        else:
            columns[name] = pd.Series(values, dtype=dtype).array.repeat(sizes)
    return pd.DataFrame(columns, copy=False)


def _size(piece: Mapping[str, Any]) -> int:
    for value in piece.values():
        if isinstance(value, np.ndarray | Words):
            return len(value.places if isinstance(value, Words) else value)
    return 1


def _categories(
    values: Sequence[Any], sizes: Sequence[int], fixed: Sequence[str]
) -> "Categorical[str]":
    """Without fixed categories, those that occur, in alphabetical order."""
    import pandas as pd

    numbers = {"": -1} | {word: number for number, word in enumerate(fixed)}
    parts = [np.zeros(0, np.int32)]
    for value, size in zip(values, sizes, strict=True):
        places, words = value if isinstance(value, Words) else ([0] * size, [value or ""])
        codes = [numbers.setdefault(word, len(numbers) - 1) for word in words]
        parts.append(np.array(codes, np.int32)[places])
    found, words = np.concatenate(parts), list(numbers)[1:]
    used = np.flatnonzero(np.bincount(found + 1)[1:]).tolist()
    kept = list(range(len(fixed))) or sorted(used, key=words.__getitem__)
    renumbered = np.full(len(numbers), -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    names = pd.Index([words[number] for number in kept], dtype=str)
    return pd.Categorical.from_codes(renumbered[found], names, ordered=fixed == LEAGUES)
