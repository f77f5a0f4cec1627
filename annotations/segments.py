"""Spans, which hold segments, episodes and tags alike: their type, checks and stored form."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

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
class Segmentation:
    """One player's segments, episodes or tag, from people or from a model.

    The third column of `spans` indexes `labels`. An empty name stands for "not known".
    """

    labels: tuple[str, ...]
    spans: Spans
    confidence: NDArray[np.float64] | None = None
    source: str = ""
    """"gold", "submission", or a model's name, such as "rules" or "crf:3"."""
    ids: tuple[int, ...] = ()
    """Each label's id in its project, if this was `named` from stored spans."""
    lacked: frozenset[str] = frozenset()
    """The layer's labels that did not yet exist for its author."""

    @classmethod
    def of(cls, segments: Iterable[Segment]) -> Self:
        """From segments that are in order and leave no gap. Raises `SegmentError` otherwise."""
        index: dict[str, int] = {}
        rows = [(s.start, s.end, index.setdefault(s.label, len(index))) for s in segments]
        check_bounds([row[:2] for row in rows], rows[-1][1] if rows else 0, complete=True)
        return cls(tuple(index), as_spans(rows))

    @classmethod
    def named(
        cls,
        spans: Spans,
        names: Mapping[int, str],
        source: str = "",
        confidence: NDArray[np.float64] | None = None,
    ) -> Self:
        """Names stored spans, which hold label ids. An id that `names` lacks is unknown."""
        own = spans.copy()
        label_ids, own[:, 2] = np.unique(spans[:, 2], return_inverse=True)
        ids = tuple(label_ids.tolist())
        return cls(tuple([names.get(label, "") for label in ids]), own, confidence, source, ids)

    @property
    def stored(self) -> Spans:
        """The spans with their label ids, as they were given to `named`."""
        return np.column_stack((self.spans[:, :2], np.array(self.ids, np.int32)[self.spans[:, 2]]))

    @property
    def length(self) -> int:
        """The number of actions."""
        return int(self.spans[-1, 1]) if len(self.spans) else 0

    def per_action(self, index: Mapping[str, int] | None = None) -> NDArray[np.int32]:
        """Each action's label, by default as an index into `labels`; else as in `codes`."""
        own = action_labels(self.spans)
        return own if index is None else self._lookup(index)[own]

    def opens(self) -> NDArray[np.bool_]:
        """Whether each action is the first of a segment."""
        first = np.zeros(self.length, np.bool_)
        first[self.spans[:, 0]] = True
        return first

    def codes(self, index: Mapping[str, int]) -> NDArray[np.int32]:
        """Each segment's label in another numbering; -1 for a label that it lacks."""
        return self._lookup(index)[self.spans[:, 2]]

    def _lookup(self, index: Mapping[str, int]) -> NDArray[np.int32]:
        return np.array([index.get(label, -1) for label in self.labels], np.int32)

    def segment_counts(self) -> Counter[str]:
        return Counter([self.labels[label] for label in self.spans[:, 2].tolist()])

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With other names for the labels. A label that `names` lacks becomes unknown."""
        labels = tuple([names.get(label, "") for label in self.labels])
        return replace(self, labels=labels)

    def united(self) -> Self:
        """Joins overlapping spans of one name, which a merge of labels can leave in episodes."""
        if len(set(self.labels)) == len(self.labels):
            return self
        spans, kept, last = self.spans.copy(), [], dict[str, int]()
        for row, (start, end, label) in enumerate(self.spans.tolist()):
            open_row = last.get(self.labels[label])
            if open_row is not None and start < spans[open_row, 1]:
                spans[open_row, 1] = max(spans[open_row, 1], end)
            else:
                last[self.labels[label]] = row
                kept.append(row)
        confidence = None if self.confidence is None else self.confidence[kept]
        return replace(self, spans=spans[kept], confidence=confidence)

    def segments(self) -> list[Segment]:
        """The segments whose label is known."""
        sure = [None] * len(self.spans) if self.confidence is None else self.confidence.tolist()
        return [
            Segment(start, end, self.labels[label], confidence)
            for (start, end, label), confidence in zip(self.spans.tolist(), sure, strict=True)
            if self.labels[label]
        ]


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


def spans_from(opens: NDArray[np.bool_], labels: NDArray[np.integer]) -> Spans:
    """The segments that begin where `opens` is set, each with its first action's label."""
    starts = np.flatnonzero(opens)
    spans = np.empty((len(starts), 3), np.int32)
    spans[:, 0], spans[:, 2] = starts, labels[starts]
    spans[:-1, 1], spans[-1:, 1] = starts[1:], len(opens)
    return spans


def labels_in(segmentations: Iterable[Segmentation]) -> tuple[str, ...]:
    """The known labels that some segment has, sorted."""
    used = {one.labels[i] for one in segmentations for i in set(one.spans[:, 2].tolist())}
    return tuple(sorted(used - {""}))
