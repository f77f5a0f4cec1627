"""How much work a list takes as a project goes on: the measure of whether the model pays off."""

from dataclasses import dataclass
from datetime import datetime
from math import ceil
from statistics import fmean

import numpy as np
from django.db.models import Min
from django.db.models.functions import Length

from annotations.models import Layer, Submission
from annotations.models.work import BLANK, WorkKind
from annotations.segments import pack_spans

MOST_POINTS = 30
MOST_SUBMISSIONS = 6000
_SEGMENT_BYTES = len(pack_spans(np.zeros((1, 3), np.int32)))


@dataclass(frozen=True)
class Stretch:
    """A run of submissions. Its figures are means per list, or None where there are none."""

    submissions: int
    """The number made up to its end."""
    until: datetime
    corrections: float | None
    corrections_per_100: float | None
    """For every 100 segments, which does not swing with the length of the lists."""
    minutes: float | None
    blind_minutes: float | None


@dataclass(frozen=True)
class _Pass:
    created_at: datetime
    started_from: str
    seconds: float
    corrections: int | None
    """None unless it was made in the editor, from a pre-label."""
    packed_bytes: int


def stretches(layer: Layer) -> list[Stretch]:
    """Over each person's first pass of a list in the editor. Later passes change little."""
    timed = layer.submissions.filter(kind=WorkKind.SUBMISSION, active_seconds__isnull=False)
    firsts = timed.order_by().values("task", "author").annotate(first=Min("id"))
    ids = sorted(firsts.values_list("first", flat=True))
    # A long history is sampled evenly.
    step = len(ids) // MOST_SUBMISSIONS + 1
    sample = Submission.objects.filter(id__in=ids[::step])
    rows = [
        _Pass(*row)
        for row in sample.values_list(
            "created_at", "started_from", "active_seconds", "corrections", Length("spans")
        )
    ]
    size = ceil(len(rows) / MOST_POINTS) or 1
    return [
        _stretch(rows[start : start + size], min((start + size) * step, len(ids)))
        for start in range(0, len(rows), size)
    ]


def _stretch(run: list[_Pass], submissions: int) -> Stretch:
    corrections = [one.corrections for one in run if one.corrections is not None]
    prelabelled = [one for one in run if one.corrections is not None]
    segments = sum(one.packed_bytes for one in prelabelled) / _SEGMENT_BYTES
    return Stretch(
        submissions=submissions,
        until=run[-1].created_at,
        corrections=fmean(corrections) if corrections else None,
        corrections_per_100=100 * sum(corrections) / segments if segments else None,
        minutes=_minutes(prelabelled),
        blind_minutes=_minutes([one for one in run if one.started_from == BLANK]),
    )


def _minutes(passes: list[_Pass]) -> float | None:
    timed = [one.seconds / 60 for one in passes if one.seconds]
    return fmean(timed) if timed else None
