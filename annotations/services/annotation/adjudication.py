"""Sets a list's submissions side by side, so that an admin can settle their disputes as gold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from annotations.models import Annotation, StoredList, Submission
from annotations.models.work import Kind
from annotations.segments import Spans, unpack_spans
from annotations.services.annotation import blindness, working
from annotations.services.errors import Refused
from annotations.services.projects import projects
from annotations.services.projects.labels import LabelSet

STARTED_FROM = "submissions"


@dataclass(frozen=True)
class Adjudication:
    annotation: Annotation
    """The admin's working copy. Submitting it makes it gold."""
    sides: list[Submission]
    """Each annotator's latest submission, then the present gold if it is another admin's."""
    disputes: list[tuple[int, int]]


def compare(sides: Sequence[Spans]) -> tuple[list[tuple[int, int, int]], list[tuple[int, int]]]:
    """The segments that every side has, and the disputes between them.

    A dispute runs from one boundary that all share to the next, so whichever side is picked
    there fits its surroundings.
    """
    triples = [{(start, end, label) for start, end, label in side.tolist()} for side in sides]
    agreed = sorted(set.intersection(*triples))
    edges = sorted({0} | set.intersection(*({end for _, end, _ in side} for side in triples)))
    settled = {start for start, _, _ in agreed}
    return agreed, [(start, end) for start, end in pairwise(edges) if start not in settled]


@transaction.atomic
def open_adjudication(*, stored_list: StoredList, user: User) -> Adjudication:
    projects.lock(stored_list.project)
    latest = stored_list.submissions.filter(latest=True).select_related("author")
    sides = list(latest.filter(kind=Kind.SUBMISSION).order_by("author__username"))
    gold = latest.filter(kind=Kind.GOLD).first()
    if not sides and gold is None:
        raise Refused("no_submissions", "Nobody has submitted this list yet. Come back after that.")
    blindness.record_sightings(user, [stored_list.id])

    labels = LabelSet.of(stored_list.project)
    spans = [labels.resolve_spans(unpack_spans(side.spans)) for side in sides]
    agreed, disputes = compare(spans) if spans else ([], [])
    annotation, created = Annotation.objects.get_or_create(
        stored_list=stored_list,
        author=user,
        kind=Kind.GOLD,
        defaults={
            "project": stored_list.project,
            "state": Annotation.State.OPENED,
            "started_from": STARTED_FROM,
        },
    )
    annotation.stored_list, annotation.project = stored_list, stored_list.project
    superseded = gold is not None and gold.author_id != user.id
    if superseded and annotation.state == Annotation.State.SUBMITTED:
        annotation.state = Annotation.State.OPENED
        annotation.save(update_fields=["state"])
    # A copy with no edits of its own follows the gold, or the submissions, that came since.
    if annotation.state == Annotation.State.OPENED:
        segments = working.confirmed(unpack_spans(gold.spans)) if gold else working.proposed(agreed)
        if not np.array_equal(working.spans_of(segments), working.spans_of(annotation.segments)):
            annotation.version += not created
            annotation.segments = segments
            annotation.save()
    if gold and superseded:
        sides.append(gold)
    return Adjudication(annotation, sides, disputes)
