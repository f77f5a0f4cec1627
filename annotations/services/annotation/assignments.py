"""An admin's assignment of chosen lists to chosen people, for a first or another pass."""

from collections.abc import Sequence

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from annotations.models import Annotation, Project, StoredList
from annotations.models.work import Kind
from annotations.segments import unpack_spans
from annotations.services.accounts import members
from annotations.services.annotation import blindness, tally, working
from annotations.services.errors import NotFound, Refused
from annotations.services.projects import projects

MAX_ASSIGNED = 5000


@transaction.atomic
def assign(
    *, project: Project, list_ids: Sequence[int], user_ids: Sequence[int], blank: bool = False
) -> int:
    """Put the lists at the front of each person's queue, and return how many that makes.

    People go on from their own work, or with `blank` start from nothing. Edits that were never
    submitted are always kept, and submissions stay in the history.
    """
    list_ids, user_ids = sorted(set(list_ids)), sorted(set(user_ids))
    if not 0 < len(list_ids) * len(user_ids) <= MAX_ASSIGNED:
        message = f"Choose lists and people: from 1 to {MAX_ASSIGNED:,} assignments at a time."
        raise Refused("invalid", message)
    projects.lock(project)
    rows = project.lists.filter(id__in=list_ids, length__gt=0)
    users = members.people(project).filter(id__in=user_ids)
    if len(rows) < len(list_ids) or len(users) < len(user_ids):
        raise NotFound("not_found", "Choose people in this project, and its lists with actions.")
    for row in rows:
        for user in users:
            _assign(project, row, user, blank)
    tally.recount(list_ids)
    return len(rows) * len(users)


def _assign(project: Project, stored_list: StoredList, user: User, blank: bool) -> None:
    key = {"stored_list": stored_list, "author": user, "kind": Kind.SUBMISSION}
    annotation = Annotation.objects.select_for_update().filter(**key).first()
    annotation = annotation or Annotation(project=project, **key)
    earlier = project.submissions.filter(latest=True, **key).first()
    before = bytes(annotation.segments)
    if blank:
        submitted = earlier and np.array_equal(
            unpack_spans(earlier.spans), working.spans_of(annotation.segments)
        )
        if submitted or annotation.version == 1:
            annotation.segments = b""
            # Someone who has had this list's pre-label cannot be blind to it again.
            start = annotation.started_from or (earlier and earlier.started_from)
            annotation.started_from = start or blindness.empty_start(user, stored_list)
    elif earlier and annotation.started_from and not before:
        annotation.segments = working.confirmed(unpack_spans(earlier.spans))
    annotation.version += bytes(annotation.segments) != before
    if annotation.state == Annotation.State.SUBMITTED:
        annotation.active_seconds = 0
    annotation.state, annotation.lapses_at = Annotation.State.ASSIGNED, None
    annotation.skip_reason = ""
    annotation.save()
