"""What a working copy holds, and the changes that one save brings to it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, Self, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotations.models import Annotation, PreLabel, Submission
from annotations.segments import (
    SEGMENTS,
    SegmentError,
    Spans,
    as_spans,
    check_bounds,
    check_spans,
    pack_spans,
    unpack_spans,
)
from annotations.services.errors import Refused
from annotations.services.projects.labels import LabelSet

Ranges = Sequence[Sequence[int]]
Mask = NDArray[np.bool_]
# This is a stored form, so a change needs a migration. A person's own span has no confidence: NaN.
MARK = np.dtype([("confidence", "<f8"), ("confirmed", "?"), ("seen", "?")])


class GivenSpan(TypedDict):
    start: int
    end: int
    label: int | str
    """An id or a name."""
    confidence: NotRequired[float | None]
    confirmed: NotRequired[bool]


class Comment(TypedDict):
    action: int
    text: str


class DraftSpan(TypedDict):
    start: int
    end: int
    label: int
    confidence: float | None
    confirmed: bool
    seen: bool


@dataclass(frozen=True, eq=False)
class Marked:
    """Spans, each with how far its review has come."""

    spans: Spans
    marks: NDArray[np.void]

    @classmethod
    def of(cls, spans: ArrayLike, confirmed: ArrayLike = True, confidence: Any = None) -> Self:
        rows = as_spans(spans)
        marks = np.empty(len(rows), MARK)
        marks["confidence"] = np.array(confidence, np.float64).round(4)  # None becomes NaN.
        marks["confirmed"] = marks["seen"] = confirmed
        return cls(rows, marks)

    @classmethod
    def read(cls, row: Annotation | PreLabel) -> Self:
        return cls(unpack_spans(row.spans).copy(), np.frombuffer(row.marks, MARK).copy())

    @classmethod
    def submitted(cls, row: Submission) -> Self:
        return cls.of(unpack_spans(row.spans))

    def write(self, row: Annotation | PreLabel) -> None:
        row.spans, row.marks = pack_spans(self.spans), self.marks.tobytes()

    def __getitem__(self, chosen: NDArray[Any]) -> "Marked":
        return Marked(self.spans[chosen], self.marks[chosen])

    def __add__(self, other: "Marked") -> "Marked":
        spans = np.concatenate((self.spans, other.spans))
        return Marked(spans, np.concatenate((self.marks, other.marks)))[np.lexsort(spans.T[::-1])]

    def marked_as(self, other: "Marked") -> "Marked":
        """The spans that `other` has too get its marks."""
        marks = self.marks.copy()
        marks[is_in(self.spans, other.spans)] = other.marks[is_in(other.spans, self.spans)]
        return Marked(self.spans, marks)

    def as_json(self) -> list[DraftSpan]:
        return [
            {
                "start": start,
                "end": end,
                "label": label,
                "confidence": None if math.isnan(confidence) else confidence,
                "confirmed": confirmed,
                "seen": seen,
            }
            for (start, end, label), (confidence, confirmed, seen) in zip(
                self.spans.tolist(), self.marks.tolist(), strict=True
            )
        ]


@dataclass(frozen=True)
class Patch:
    """Changes to a working copy, as the API takes them. What it does not name stays."""

    segments: Sequence[GivenSpan] | None = None
    """Spans of any kind. They replace all that lies `within`."""
    within: Ranges | None = None
    """By default everything, and always so for episodes and tags."""
    comments: Sequence[Comment] = ()
    """Each replaces the comment on its action. One without text removes it."""
    dismissed: Sequence[str] | None = None
    """For gold: the ids of all disputes that are settled as no episode."""
    seen: Ranges = ()
    active_seconds: float = 0
    """The total so far, so that a save which is sent twice counts once."""
    save_id: str = ""
    """"TAB:NUMBER". A tab that was closed before the answer came can later be told it arrived."""
    guide_version: int | None = None
    newest_label: int | None = None
    basis: int | None = None
    """These three say what the author's page shows."""


def spans_after(patch: Patch, annotation: Annotation) -> Marked:
    length, content = annotation.task.length, Marked.read(annotation)
    if patch.segments is not None:
        added = _checked(patch.segments, annotation)
        if patch.within is None:
            content = added
        elif annotation.layer.kind != SEGMENTS:
            raise Refused("invalid", "within: Episodes and tags are always sent whole.")
        else:
            replaced = _mask(patch.within, length)
            for start, end, _ in added.spans[touching(added.spans, ~replaced)]:
                message = f"Segment {start}–{end} is not within the given ranges."
                raise Refused("out_of_range", message)
            content = _outside(content, replaced) + added
    if patch.seen:
        content.marks["seen"] |= touching(content.spans, _mask(patch.seen, length))
    return content


def comments_after(patch: Patch, annotation: Annotation) -> list[Comment]:
    length = annotation.task.length
    for change in patch.comments:
        if not 0 <= change["action"] < length:
            message = f"A comment is at {change['action']}, but the last place is {length - 1}."
            raise Refused("out_of_range", message)
    texts = {one["action"]: one["text"] for one in (*annotation.comments, *patch.comments)}
    return [{"action": action, "text": text} for action, text in sorted(texts.items()) if text]


def is_in(spans: Spans, others: Spans) -> Mask:
    known = set(map(tuple, others.tolist()))
    return np.array([tuple(span) in known for span in spans.tolist()], np.bool_)


def touching(spans: Spans, mask: Mask) -> Mask:
    """Whether each span holds a place of the mask."""
    before = np.concatenate(([0], mask.cumsum()))
    return np.asarray(before[spans[:, 1]] > before[spans[:, 0]])


def _checked(given: Sequence[GivenSpan], annotation: Annotation) -> Marked:
    labels = LabelSet.of(annotation.layer)
    spans = [(one["start"], one["end"], _label_id(one["label"], labels)) for one in given]
    order = sorted(range(len(spans)), key=spans.__getitem__)
    rows = [spans[i] for i in order]
    try:
        check_spans(annotation.layer.kind, rows, annotation.task.length, complete=False)
    except SegmentError as error:
        raise Refused(error.code, error.message) from None
    confirmed = [given[i].get("confirmed", True) for i in order]
    return Marked.of(rows, confirmed, [given[i].get("confidence") for i in order])


def _label_id(given: int | str, labels: LabelSet) -> int:
    """Archived and merged labels are taken too: the edit may be older than that change."""
    label = labels.find(given) if isinstance(given, str) else labels.by_id.get(given)
    if label is None:
        names = ", ".join(label.name for label in labels.active)
        raise Refused("unknown_label", f"This layer has no label {given!r:.60}. It has: {names}.")
    return label.id


def _mask(ranges: Ranges, length: int) -> Mask:
    """Whether each place is in one of the ranges."""
    try:
        check_bounds(sorted((start, end) for start, end in ranges), length, complete=False)
    except SegmentError as error:
        raise Refused(error.code, error.message) from None
    mask = np.zeros(length, np.bool_)
    for start, end in ranges:
        mask[start:end] = True
    return mask


def _outside(content: Marked, mask: Mask) -> Marked:
    """The parts of the segments that the mask does not cover."""
    starts = np.union1d(content.spans[:, 0], np.flatnonzero(np.diff(mask)) + 1)
    ends = np.append(starts, len(mask))[1:]
    owners = content.spans[:, 0].searchsorted(starts, "right") - 1
    kept = (owners >= 0) & ~mask[starts]
    parts = content[owners[kept]]
    parts.spans[:, 0], parts.spans[:, 1] = starts[kept], np.minimum(parts.spans[:, 1], ends[kept])
    return parts[parts.spans[:, 0] < parts.spans[:, 1]]
