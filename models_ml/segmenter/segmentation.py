"""Spans with the names of their labels: a list's segments, or a player's episodes or tag."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotations.segments import Segment, Spans, action_labels, as_spans, check_bounds


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The third column of `spans` indexes `labels`. An empty name stands for "not known"."""

    labels: tuple[str, ...]
    spans: Spans
    confidence: NDArray[np.float64] | None = None

    @classmethod
    def of(cls, segments: Iterable[Segment]) -> Self:
        """From segments that are in order and leave no gap. Raises `SegmentError` otherwise."""
        index: dict[str, int] = {}
        rows = [(s.start, s.end, index.setdefault(s.label, len(index))) for s in segments]
        check_bounds([row[:2] for row in rows], rows[-1][1] if rows else 0, complete=True)
        return cls(tuple(index), as_spans(rows))

    @classmethod
    def named(cls, spans: Spans, names: Mapping[int, str]) -> Self:
        """From stored spans, which hold label ids. An id that `names` lacks is unknown."""
        own = spans.copy()
        label_ids, own[:, 2] = np.unique(spans[:, 2], return_inverse=True)
        return cls(tuple([names.get(label, "") for label in label_ids.tolist()]), own)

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
        return type(self)(labels, self.spans, self.confidence)

    def united(self) -> Self:
        """With overlapping spans of one name made one, as a merge of labels leaves episodes."""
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
        return type(self)(self.labels, spans[kept], confidence)

    def segments(self) -> list[Segment]:
        """The segments whose label is known."""
        sure = [None] * len(self.spans) if self.confidence is None else self.confidence.tolist()
        return [
            Segment(start, end, self.labels[label], confidence)
            for (start, end, label), confidence in zip(self.spans.tolist(), sure, strict=True)
            if self.labels[label]
        ]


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
