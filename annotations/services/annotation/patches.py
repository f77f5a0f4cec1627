"""Checks the changes that one save brings, and applies them to segments and comments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.models import Annotation
from annotations.segments import SegmentError, check_bounds
from annotations.services.annotation import working
from annotations.services.annotation.working import Rows
from annotations.services.errors import Refused
from annotations.services.projects.labels import LabelSet

Ranges = Sequence[Sequence[int]]
Objects = Sequence[dict[str, Any]]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Patch:
    """Changes to a working copy, as the API takes them. What it does not name stays."""

    segments: Objects | None = None
    """They replace all that lies `within` those ranges. A label is an id or a name."""
    within: Ranges | None = None
    """By default the whole list."""
    comments: Objects = ()
    """Each replaces the comment on its action. One without text removes it."""
    seen: Ranges = ()
    active_seconds: float = 0
    """The total so far, so that a save which is sent twice counts once."""


def segments_after(patch: Patch, annotation: Annotation) -> Rows:
    length, rows = annotation.stored_list.length, working.unpack(annotation.segments).copy()
    if patch.segments is not None:
        added = _checked(patch.segments, LabelSet.of(annotation.project), length)
        replaced = _mask([(0, length)] if patch.within is None else patch.within, length)
        for stray in added[_touching(added, ~replaced)]:
            message = f"Segment {stray['start']}–{stray['end']} is not within the given ranges."
            raise Refused("out_of_range", message)
        rows = np.concatenate((_outside(rows, replaced), added))
        rows = rows[rows["start"].argsort()]
    rows["seen"] |= _touching(rows, _mask(patch.seen, length))
    return rows


def comments_after(patch: Patch, annotation: Annotation) -> Objects:
    length = annotation.stored_list.length
    for change in patch.comments:
        if not 0 <= change["action"] < length:
            message = f"A comment is on action {change['action']}; this list has {length} actions."
            raise Refused("out_of_range", message)
    texts = {one["action"]: one["text"] for one in (*annotation.comments, *patch.comments)}
    return [{"action": action, "text": text} for action, text in sorted(texts.items()) if text]


def _checked(segments: Objects, labels: LabelSet, length: int) -> Rows:
    spans = [(one["start"], one["end"], _label_id(one["label"], labels)) for one in segments]
    _check([span[:2] for span in spans], length)
    confidences = [one.get("confidence") for one in segments]
    return working.rows_of(spans, confidences, [one.get("confirmed", True) for one in segments])


def _label_id(given: int | str, labels: LabelSet) -> int:
    """Archived and merged labels are taken too: the edit may be older than that change."""
    label = labels.find(given) if isinstance(given, str) else labels.by_id.get(given)
    if label is None:
        names = ", ".join(label.name for label in labels.active)
        raise Refused("unknown_label", f"This project has no label {given!r}. It has: {names}.")
    return label.id


def _check(ranges: Ranges, length: int) -> None:
    try:
        check_bounds(sorted((start, end) for start, end in ranges), length, complete=False)
    except SegmentError as error:
        raise Refused(error.code, error.message) from None


def _mask(ranges: Ranges, length: int) -> Mask:
    """Whether each action is in one of the ranges."""
    _check(ranges, length)
    mask = np.zeros(length, np.bool_)
    for start, end in ranges:
        mask[start:end] = True
    return mask


def _touching(rows: Rows, mask: Mask) -> Mask:
    """Whether each segment holds an action of the mask."""
    before = np.concatenate(([0], mask.cumsum()))
    return np.asarray(before[rows["end"]] > before[rows["start"]])


def _outside(rows: Rows, mask: Mask) -> Rows:
    """The parts of the segments that the mask does not cover."""
    starts = np.union1d(rows["start"], np.flatnonzero(np.diff(mask)) + 1)
    ends = np.append(starts, len(mask))[1:]
    owners = rows["start"].searchsorted(starts, "right") - 1
    kept = (owners >= 0) & ~mask[starts]
    parts: Rows = rows[owners[kept]]
    parts["start"], parts["end"] = starts[kept], np.minimum(parts["end"], ends[kept])
    return parts.compress(parts["start"] < parts["end"])
