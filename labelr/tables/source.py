"""What a source of games provides, be it files or a project, and how its rows become tables."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, Protocol, TypeVar

import pandas as pd
from tqdm import tqdm

from annotations.analysis import openings, tables
from annotations.analysis.frames import COLUMNS, Sheet, frame
from annotations.analysis.state import TOPICS, topic_of, words
from annotations.replays import Game

_T = TypeVar("_T")


class Unread(NamedTuple):
    file: str
    code: str
    message: str


class Twin(NamedTuple):
    file: str
    same_as: str
    """The file that counts in its place."""


class Games(Protocol):
    """Games are named by their SHA-256."""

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


def state_of(sheets: Mapping[str, Sheet]) -> pd.DataFrame:
    """The table of the games' states, which must all have the same columns."""
    names = [name for topic in TOPICS for name in topic.words if not name.endswith(":")]
    names += next(chain.from_iterable(sheets.values()), ())
    first = {"player": "int64", "time": "float64"}
    table = frame(first | dict.fromkeys(names, "float32") | first, sheets)
    table.attrs["words"] = {name: words(name) for name in table.columns[3:]}
    table.attrs["looks_ahead"] = [name for name in table.columns[3:] if topic_of(name).looks_ahead]
    return table


def positions_of(sheets: Mapping[str, Sheet], timed: bool) -> pd.DataFrame:
    first = {"time": "float64"} if timed else {}
    return frame({**first, **COLUMNS["positions"]}, sheets)


def public(table: pd.DataFrame) -> pd.DataFrame:
    return table[[name for name in table.columns if not name.startswith("_")]].copy(deep=False)
