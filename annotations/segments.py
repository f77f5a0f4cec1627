"""Spans, which hold segments, episodes and tags alike: their type, checks and stored form."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Spans = NDArray[np.int32]
"""An array of shape (n, 3): start, end (exclusive) and label id, sorted in that order.

Segments count clean actions, and episodes count game loops. A tag is the one span from 0 to 1.
"""

SEGMENTS, EPISODES, TAG = "segments", "episodes", "tag"


@dataclass(frozen=True, slots=True)
class Segment:
    """Actions `start` (inclusive, from 0) to `end` (exclusive), with one label."""

    start: int
    end: int
    label: str
    confidence: float | None = None


@dataclass(frozen=True, eq=False)
class Labelling:
    """One player's labels on one layer, and where they come from."""

    source: str
    """"gold", "submission", or a model's name, such as "rules" or "crf:3"."""
    spans: Spans
    confidence: NDArray[np.float64] | None = None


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


def check_spans(
    kind: str, spans: Iterable[Sequence[int]], length: int, *, complete: bool = True
) -> None:
    """Reject sorted spans that this kind of layer cannot hold. A draft need not be `complete`."""
    rows = list(spans)
    if kind == SEGMENTS:
        check_bounds(((start, end) for start, end, _ in rows), length, complete=complete)
    elif kind == EPISODES:
        _check_episodes(rows, length)
    elif [tuple(row[:2]) for row in rows] != [(0, 1)] and (rows or complete):
        raise SegmentError("gap" if not rows else "invalid", "Choose exactly one label.", 0)


def _check_episodes(rows: Iterable[Sequence[int]], loops: int) -> None:
    reached: dict[int, int] = {}
    for index, (start, end, label) in enumerate(rows):
        if not 0 <= start < end <= loops:
            message = f"Episode {start}–{end} is empty or outside this game of {loops} loops."
            raise SegmentError("out_of_range", message, index)
        if start < reached.get(label, 0):
            message = f"Episode {start}–{end} overlaps another with the same label. Join them."
            raise SegmentError("overlap", message, index)
        reached[label] = end


def _gap(start: int, end: int, index: int) -> SegmentError:
    message = f"Actions {start} to {end - 1} have no label; a submission covers every action."
    return SegmentError("gap", message, index)


def as_spans(rows: ArrayLike) -> Spans:
    return np.array(rows, np.int32).reshape(-1, 3)


def pack_spans(spans: Spans) -> bytes:
    return spans.astype("<i4").tobytes()


def unpack_spans(data: bytes | memoryview) -> Spans:
    return np.frombuffer(data, "<i4").reshape(-1, 3)


def action_labels(spans: Spans) -> NDArray[np.int32]:
    """One label id per action, for spans that cover their list."""
    return np.repeat(spans[:, 2], spans[:, 1] - spans[:, 0])
