"""Writes a project's tables to a folder, a batch of games at a time."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet as pq

from annotations.analysis import tables
from annotations.analysis.frames import Sheet
from annotations.formats.sheets import csv_lines
from annotations.models import Project
from labelr.tables.readings import Readings
from labelr.tables.source import positions_of, public, state_of, table_of, with_progress

_GAMES_AT_ONCE = 100
_FILES = {"layer actions": "segments", "layer episodes": "episodes"}


def write(
    project: Project,
    folder: Path,
    parquet: bool = False,
    hide_names: bool = False,
    excel: bool = False,
    search: str = "",
    every: float = 10,
) -> list[Path]:
    """Writes a file for each table, and renames them into place once all are complete.

    Parquet also gets the state, and the positions `every` so many seconds.
    """
    source = Readings(project, hide_names, search)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".labelr-") as partial:
        paths: dict[str, Path] = {}
        with ExitStack() as stack:
            writers: dict[str, pq.ParquetWriter] = {}
            for name, table in _parts(source, every if parquet else None):
                first, stem = name not in paths, _FILES.get(name, name.replace(" ", "-"))
                path = paths[name] = Path(partial, stem + (".parquet" if parquet else ".csv"))
                if not parquet:
                    _append_csv(table, path, first, excel)
                    continue
                arrow = _arrow(table)
                if first:
                    writers[name] = stack.enter_context(pq.ParquetWriter(path, arrow.schema))
                writers[name].write_table(arrow)
        return [path.replace(folder / path.name) for path in paths.values()]


def _parts(source: Readings, every: float | None) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each table in parts, of which there is at least one."""
    names = [*tables.TABLES, *(f"layer {name}" for name in source.layers)]
    stored = chain.from_iterable(source.batches(labelled=True))
    readings, first = iter(with_progress(stored, len(source.replays), None)), True
    while True:
        sheets: dict[str, dict[str, Sheet]] = {name: {} for name in (*names, "state")}
        for reading in islice(readings, _GAMES_AT_ONCE):
            game = reading.game
            for name in names:
                sheets[name][game.sha256] = reading.sheet(name)
            if every:
                times = np.arange(int(game.seconds() / every) + 1) * every
                sheet = tables.snapshot(game, reading.analysis.positions, times.round(3))
                yield "positions", positions_of({game.sha256: sheet}, timed=True)
                sheets["state"][game.sha256] = tables.state(reading.analysis, families=False)
        if not (first or sheets["games"]):
            return
        for name in names:
            yield name, public(table_of(name, source.layers, sheets[name]))
        if every:
            yield "positions", positions_of({}, timed=True)
            yield "state", state_of(sheets["state"])
        first = False


def _arrow(table: pd.DataFrame) -> pa.Table:
    """Each batch has its own categories, so they are written as text, which Parquet packs."""
    texts = dict.fromkeys(table.select_dtypes(["category", "string"]).columns, "string[pyarrow]")
    return pa.Table.from_pandas(table.astype(texts), preserve_index=False)


def _append_csv(table: pd.DataFrame, path: Path, first: bool, excel: bool) -> None:
    columns = [_cells(table[name]) for name in table.columns]
    lines = csv_lines(chain([list(table.columns)], zip(*columns, strict=True)), excel)
    with path.open("a", encoding="utf-8", newline="") as file:
        file.writelines(islice(lines, 0 if first else 1, None))


def _cells(column: "pd.Series[Any]") -> list[object]:
    if pd.api.types.is_float_dtype(column):
        column = column.astype(float).round(3)
        column = column.astype("Int64") if (column.dropna() % 1 == 0).all() else column
    elif pd.api.types.is_datetime64_any_dtype(column):
        column = column.dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    return column.astype(object).where(column.notna(), None).tolist()
