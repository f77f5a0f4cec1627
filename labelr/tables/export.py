"""Writes a project's tables to a folder, a batch of games at a time."""

import tempfile
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet as pq

from annotations.analysis import tables
from annotations.formats.sheets import csv_lines
from annotations.models import Project
from labelr.tables.readings import Readings
from labelr.tables.source import public, table_of, with_progress

_GAMES_AT_ONCE = 100
_FILES = {"layer actions": "segments", "layer episodes": "episodes"}


def write(
    project: Project,
    folder: Path,
    parquet: bool = False,
    hide_names: bool = False,
    excel: bool = False,
    search: str = "",
) -> list[Path]:
    """The files are renamed into place once all are complete. Other files in the folder stay."""
    source = Readings(project, hide_names, search)
    names = [*tables.TABLES, *(f"layer {name}" for name in source.layers)]
    suffix = ".parquet" if parquet else ".csv"
    files = {name: _FILES.get(name, name.replace(" ", "-")) + suffix for name in names}
    stored = chain.from_iterable(source.batches(labelled=True))
    sheets = (
        (reading.game.sha256, {name: reading.sheet(name) for name in names})
        for reading in with_progress(stored, len(source.replays), None)
    )
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".labelr-") as partial:
        with ExitStack() as stack:
            writers: dict[str, pq.ParquetWriter] = {}
            batch, first = dict(islice(sheets, _GAMES_AT_ONCE)), True
            while batch or first:
                for name, file in files.items():
                    rows = {replay: sheet[name] for replay, sheet in batch.items()}
                    table, path = public(table_of(name, source.layers, rows)), Path(partial, file)
                    if not parquet:
                        _append_csv(table, path, first, excel)
                        continue
                    arrow = _arrow(table)
                    if first:
                        writers[name] = stack.enter_context(pq.ParquetWriter(path, arrow.schema))
                    writers[name].write_table(arrow)
                batch, first = dict(islice(sheets, _GAMES_AT_ONCE)), False
        return [Path(partial, file).replace(folder / file) for file in files.values()]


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
