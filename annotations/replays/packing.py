"""The stored form of arrays: a version byte, then a deflated JSON header and the columns."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays.errors import ReplayError

FORMAT = 1
Columns = dict[str, NDArray[Any]]


def pack(header: Mapping[str, Any], tables: Mapping[str, Columns]) -> bytes:
    """Store a JSON header and named tables of one-dimensional columns."""
    layout = {
        table: [(name, column.dtype.str, len(column)) for name, column in columns.items()]
        for table, columns in tables.items()
    }
    parts = [json.dumps([header, layout], separators=(",", ":")).encode(), b"\n"]
    for columns in tables.values():
        # Bytes of equal weight, side by side, deflate to about half the size.
        parts += [
            np.ascontiguousarray(column).view(np.uint8).reshape(-1, column.itemsize).T.tobytes()
            for column in columns.values()
        ]
    return bytes([FORMAT]) + zlib.compress(b"".join(parts), 1)


def unpack(data: bytes | memoryview) -> tuple[dict[str, Any], dict[str, Columns]]:
    """Undo `pack`."""
    data = bytes(data)  # PostgreSQL gives a view whose items are not numbers.
    if data[:1] != bytes([FORMAT]):
        raise ReplayError("stored_format", "This was stored by a newer Labelr. Upgrade to open it.")
    body = zlib.decompress(data[1:])
    offset = body.index(b"\n") + 1
    header, layout = json.loads(body[:offset])
    tables: dict[str, Columns] = {}
    for table, columns in layout.items():
        tables[table] = {}
        for name, code, length in columns:
            dtype = np.dtype(code)
            planes = np.frombuffer(body, np.uint8, length * dtype.itemsize, offset)
            rows = planes.reshape(dtype.itemsize, length).T
            tables[table][name] = rows.copy().reshape(-1).view(dtype)
            offset += planes.size
    return header, tables
