"""Segments of a clean action list: their type, their checks and their stored form."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Spans = NDArray[np.int32]
"""Segments as an array of shape (n, 3): start, end, label id."""


@dataclass(frozen=True, slots=True)
class Segment:
    """Actions `start` (inclusive, from 0) to `end` (exclusive), with one label."""

    start: int
    end: int
    label: str
    confidence: float | None = None


class SegmentError(ValueError):
    """Segments that cannot stand on their list. `index` counts the segments from 0."""

    def __init__(self, code: str, message: str, index: int) -> None:
        super().__init__(code, message, index)
        self.code, self.message, self.index = code, message, index

    def __str__(self) -> str:
        return self.message


def check_bounds(bounds: Iterable[tuple[int, int]], length: int, *, complete: bool) -> None:
    """Reject (start, end) pairs that are empty, out of range, out of order or overlapping.

    With `complete`, reject gaps too.
    """
    reached, index = 0, 0
    for index, (start, end) in enumerate(bounds):
        if not 0 <= start < end <= length:
            message = f"Segment {start}–{end} is empty or outside this list of {length} actions."
            raise SegmentError("out_of_range", message, index)
        if start < reached:
            message = f"Segment {start}–{end} overlaps the one that ends at {reached}."
            raise SegmentError("overlap", message, index)
        if complete and start > reached:
            raise _gap(reached, start, index)
        reached = end
    if complete and reached < length:
        raise _gap(reached, length, index)


def _gap(start: int, end: int, index: int) -> SegmentError:
    message = f"Actions {start} to {end - 1} have no label; a submission covers every action."
    return SegmentError("gap", message, index)


def pack_spans(spans: Spans) -> bytes:
    return spans.astype("<i4").tobytes()


def unpack_spans(data: bytes | memoryview) -> Spans:
    return np.frombuffer(data, "<i4").reshape(-1, 3)


def action_labels(spans: Spans) -> NDArray[np.int32]:
    """One label id per action, for spans that cover their list."""
    return np.repeat(spans[:, 2], spans[:, 1] - spans[:, 0])
