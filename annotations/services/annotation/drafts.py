"""Saves, submits and restores a person's working copy of a list, and never over a newer one."""

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from annotations.models import Annotation, Submission
from annotations.models.work import Kind
from annotations.segments import unpack_spans
from annotations.services.accounts import access
from annotations.services.annotation import patches, queue, submissions, working
from annotations.services.annotation.patches import Patch
from annotations.services.errors import Conflict, NotFound
from annotations.services.projects import projects


def annotation_for(user: access.Visitor, annotation_id: int) -> Annotation:
    """The user's own working copy. Nobody reaches another's, not even an admin."""
    own = Annotation.objects.filter(author_id=user.pk or 0, project__in=access.projects_of(user))
    begun = own.exclude(started_from="").select_related("project", "stored_list")
    annotation = begun.filter(id=annotation_id).first()
    if annotation is None:
        raise NotFound("not_found", "There is no such annotation, or it is not yours.")
    if annotation.kind == Kind.GOLD:
        access.require_admin(user, annotation.project)
    return annotation


@transaction.atomic
def save(*, annotation: Annotation, version: int, patch: Patch) -> None:
    """Only an edit makes a new version: looking does not, so an idle tab blocks nobody."""
    _lock(annotation, version)
    before, after = working.unpack(annotation.segments), patches.segments_after(patch, annotation)
    comments = patches.comments_after(patch, annotation)
    spans = ["start", "end", "label"]
    changed = comments != annotation.comments or not np.array_equal(before[spans], after[spans])
    accepted = not np.array_equal(before["confirmed"], after["confirmed"])

    annotation.segments, annotation.comments = after.tobytes(), comments
    annotation.active_seconds = max(annotation.active_seconds, patch.active_seconds)
    annotation.version += changed or accepted
    annotation.save()
    # Accepting what was submitted leaves nothing to submit again.
    if changed or (accepted and annotation.state != Annotation.State.SUBMITTED):
        _reopen(annotation)


@transaction.atomic
def submit(*, annotation: Annotation, version: int, patch: Patch) -> Submission:
    """Save, then submit. Sent again with nothing changed, it gives the same submission."""
    save(annotation=annotation, version=version, patch=patch)
    latest = history(annotation).first()
    if (
        latest
        and latest.author_id == annotation.author_id
        and annotation.state == Annotation.State.SUBMITTED
        and latest.guide_version == projects.current_guide(annotation.project).version
    ):
        return latest
    return submissions.submit(annotation=annotation)


def history(annotation: Annotation) -> QuerySet[Submission]:
    """Newest first: the author's own submissions, or for an adjudication, anyone's gold."""
    rows = annotation.stored_list.submissions.filter(kind=annotation.kind)
    rows = rows.order_by(*submissions.OLDEST_FIRST).reverse()
    return rows if annotation.kind == Kind.GOLD else rows.filter(author_id=annotation.author_id)


def restore(*, annotation: Annotation, version: int, submission_id: int) -> None:
    """Put an earlier submission's segments in the working copy. It counts once it is submitted."""
    earlier = history(annotation).filter(id=submission_id).first()
    if earlier is None:
        raise NotFound("not_found", "This annotation's history has no such submission.")
    segments = working.as_json(working.confirmed(unpack_spans(earlier.spans)))
    save(annotation=annotation, version=version, patch=Patch(segments))


def _lock(annotation: Annotation, version: int) -> None:
    projects.lock(annotation.project)
    changing = ["version", "state", "segments", "comments", "active_seconds", "lapses_at"]
    annotation.refresh_from_db(fields=[*changing, "skip_reason", "started_from"])
    if version != annotation.version:
        raise Conflict(
            "stale_version",
            f"This annotation is at version {annotation.version}, not {version}: it was changed "
            "elsewhere. Read it again, then save.",
            {"version": annotation.version},
        )


def _reopen(annotation: Annotation) -> None:
    if annotation.kind == Kind.GOLD:
        annotation.state = Annotation.State.DRAFT
        annotation.save(update_fields=["state"])
    else:
        queue.touch(annotation)
