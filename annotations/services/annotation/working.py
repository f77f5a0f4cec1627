"""The segments of a working copy or a pre-label, packed as they are stored."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotations.segments import Spans

# This is the stored form, so a change needs a migration.
ROW = np.dtype(
    [
        ("start", "<i4"),
        ("end", "<i4"),
        ("label", "<i4"),
        ("confidence", "<f8"),  # NaN unless the rules or a model proposed it.
        ("confirmed", "?"),
        ("seen", "?"),
    ]
)
Rows = NDArray[np.void]
Packed = bytes | memoryview
Confidences = Sequence[float | None] | None


def unpack(packed: Packed) -> Rows:
    return np.frombuffer(packed, ROW)


def proposed(spans: ArrayLike, confidence: Confidences = None) -> bytes:
    """Segments that nobody has looked at, from (start, end, label id)."""
    return rows_of(spans, confidence, confirmed=False).tobytes()


def confirmed(spans: ArrayLike) -> bytes:
    """A person's own segments."""
    return rows_of(spans, None, confirmed=True).tobytes()


def rows_of(spans: ArrayLike, confidence: Confidences, confirmed: ArrayLike) -> Rows:
    columns = np.array(spans, np.int32).reshape(-1, 3).T
    rows = np.empty(columns.shape[1], ROW)
    rows["start"], rows["end"], rows["label"] = columns
    rows["confidence"] = np.array(confidence, np.float64).round(4)  # None becomes NaN.
    rows["confirmed"] = rows["seen"] = confirmed
    return rows


def spans_of(packed: Packed) -> Spans:
    rows = unpack(packed)
    return np.column_stack((rows["start"], rows["end"], rows["label"]))


def as_json(packed: Packed) -> list[dict[str, Any]]:
    return [
        {
            "start": start,
            "end": end,
            "label": label,
            "confidence": None if math.isnan(confidence) else confidence,
            "confirmed": confirmed,
            "seen": seen,
        }
        for start, end, label, confidence, confirmed, seen in unpack(packed).tolist()
    ]
