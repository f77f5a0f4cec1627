"""The life of a working copy: opened, claimed, saved, submitted, skipped, lapsed or assigned.

Nothing else writes an `Annotation`. Every change is made under the project's lock, and never over
a newer version.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import cast

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotations.models import Annotation, Layer, PreLabel, Submission, Task
from annotations.models.work import WorkKind
from annotations.segments import unpack_spans
from annotations.services.annotation import copies, gate, patches, prelabels, submissions
from annotations.services.annotation.patches import GivenSpan, Marked, Patch
from annotations.services.errors import Conflict, NotFound, Refused
from annotations.services.projects import guides, projects, tally
from annotations.services.validation import validate

State = Annotation.State
MOST_TABS = 50


def open_annotation(*, task: Task, user: User) -> Annotation:
    """The user's working copy. A new one holds no place in the queue until it is edited."""
    if not task.stored_list.length:
        raise Refused("empty_list", "This player made no actions, so there is nothing to label.")
    annotation = copies.copy_of(task, user)
    # Looking first spares most visits the wait for SQLite's one writer.
    if not annotation.started_from or _stamp(annotation) or prelabels.is_outdated(annotation):
        with transaction.atomic():
            projects.lock(task.layer.project)
            _begin(annotation := copies.copy_of(task, user))
    return annotation


def claim(task: Task, user: User, gold_check: bool = False) -> Annotation:
    """Open the task and take, or renew, a place on it. Needs the project's lock."""
    annotation = copies.copy_of(task, user)
    annotation.gold_check |= gold_check
    _begin(annotation)
    _hold(annotation)
    return annotation


@transaction.atomic
def save(*, annotation: Annotation, version: int, patch: Patch) -> None:
    """Only an edit makes a new version: looking does not, so an idle tab blocks nobody."""
    _lock(annotation, version)
    before, after = Marked.read(annotation), patches.spans_after(patch, annotation)
    comments = patches.comments_after(patch, annotation)
    changed = comments != annotation.comments or not np.array_equal(before.spans, after.spans)
    accepted = not np.array_equal(before.marks["confirmed"], after.marks["confirmed"])
    if annotation.kind == WorkKind.GOLD and patch.dismissed is not None:
        accepted |= set(patch.dismissed) != set(annotation.dismissed)
        annotation.dismissed = sorted(set(patch.dismissed))
    if (changed or accepted) and patch.basis is not None:
        # A decision from an older page is checked against the newer work at the next opening.
        annotation.basis = min(annotation.basis, patch.basis)

    after.write(annotation)
    annotation.comments = comments
    annotation.active_seconds = max(annotation.active_seconds, patch.active_seconds)
    annotation.version += changed or accepted
    if patch.guide_version:
        newest = guides.current_version(annotation.layer)
        annotation.guide_version = min(patch.guide_version, newest)
    if patch.newest_label:
        annotation.newest_label = min(patch.newest_label, _newest_label(annotation.layer))
    if patch.save_id:
        tab = patch.save_id.partition(":")[0]
        others = [one for one in annotation.saves if one.partition(":")[0] != tab]
        annotation.saves = [*others, patch.save_id][-MOST_TABS:]
    # Accepting what was submitted leaves nothing to submit again.
    worked = changed or (accepted and annotation.state != State.SUBMITTED)
    annotation.edited |= worked
    if not worked or annotation.state == State.SKIPPED:  # Only a submission takes back a skip.
        annotation.save()
    elif annotation.state != State.ASSIGNED and (same := _submission_held(annotation)):
        annotation.edited, own = False, same.author_id == annotation.author_id
        _enter(annotation, State.SUBMITTED if own else State.OPENED)
    else:
        _hold(annotation)


@transaction.atomic
def submit(*, annotation: Annotation, version: int, patch: Patch) -> Submission:
    """Save, then submit. Sent again with nothing changed, it gives the same submission."""
    save(annotation=annotation, version=version, patch=patch)
    latest, spans = copies.history(annotation).first(), unpack_spans(annotation.spans)
    own = latest and latest.author_id == annotation.author_id
    unchanged = own and annotation.state == State.SUBMITTED
    if latest and unchanged and latest.guide_version == annotation.guide_version:
        return latest
    if newer := copies.unseen_work(annotation, patch.basis):
        what = "adjudicated" if newer.kind == WorkKind.GOLD else "submitted"
        message = f"{newer.author} has {what} this since you opened it. Open it again to see how"
        raise Conflict("adjudication_changed", f"{message}: your own decisions are kept.")
    task, source = annotation.task, annotation.started_from
    submission = Submission(
        task=task,
        author_id=annotation.author_id,
        kind=annotation.kind,
        spans=bytes(annotation.spans),
        comments=annotation.comments,
        started_from=source,
        guide_version=annotation.guide_version,
        newest_label=annotation.newest_label
        and int(spans[:, 2].max(initial=annotation.newest_label)),
        gold_check=annotation.gold_check,
        active_seconds=annotation.active_seconds,
        corrections=prelabels.corrections(task, source, spans),
    )
    submissions.check(submission)
    annotation.edited = False
    _enter(annotation, State.SUBMITTED)
    submissions.add(annotation.layer, [submission])
    return submission


@transaction.atomic
def receive(layer: Layer, work: Sequence[Submission]) -> None:
    """Store submissions that were made elsewhere. They end their authors' unedited claims."""
    submissions.add(layer, work)
    waiting = layer.annotations.filter(kind=WorkKind.SUBMISSION, edited=False)
    waiting = waiting.exclude(state=State.SUBMITTED)
    for batch in tally.batches(row for row in work if row.latest):
        done = {(row.task_id, row.author_id, row.kind) for row in batch}
        found = waiting.filter(task__in={row.task_id for row in batch})
        keys = found.values_list("id", "task", "author", "kind")
        ended = layer.annotations.filter(id__in=[key[0] for key in keys if key[1:] in done])
        ended.update(state=State.SUBMITTED, skip_reason="", lapses_at=None)


def restore(*, annotation: Annotation, version: int, submission_id: int) -> None:
    """Put an earlier submission in the working copy. It counts once it is submitted."""
    earlier = copies.history(annotation).filter(id=submission_id).first()
    if earlier is None:
        raise NotFound("not_found", "This annotation's history has no such submission.")
    spans = restorable(earlier).marked_as(Marked.read(annotation)).as_json()
    cleared = [comment | {"text": ""} for comment in annotation.comments]
    patch = Patch(cast(list[GivenSpan], spans), comments=[*cleared, *earlier.comments])
    save(annotation=annotation, version=version, patch=patch)


def restorable(submission: Submission) -> Marked:
    """Its spans. Those that its pre-label had too are proposals again: nobody may have looked."""
    content = Marked.submitted(submission)
    start = PreLabel.objects.filter(task=submission.task_id, source=submission.started_from).first()
    return content.marked_as(Marked.read(start)) if start else content


@transaction.atomic
def skip(*, annotation: Annotation, reason: str) -> None:
    """Give the task back, for others only. The draft is kept."""
    _lock(annotation)
    if annotation.kind == WorkKind.GOLD or annotation.state == State.SUBMITTED:
        raise Refused("cannot_skip", "Only work that is waiting for your labels can be skipped.")
    if not (reason := reason.strip()):
        raise Refused("invalid", "Say why you skip this, so that an admin can act on it.")
    validate(Annotation(skip_reason=reason), "skip_reason")
    _enter(annotation, State.SKIPPED, reason)
    tally.recount([annotation.task_id])


def lapse_overdue(layer: Layer) -> None:
    overdue = layer.annotations.filter(state=State.DRAFT, lapses_at__lt=timezone.now())
    # Asked outside a transaction, which on SQLite would wait for every writer.
    if overdue.exists():
        with transaction.atomic():
            projects.lock(layer.project)
            release(overdue)


def release(claims: QuerySet[Annotation]) -> None:
    """Give these places back to the queue, and keep the drafts. Needs the project's lock."""
    held = claims.filter(state__in=tally.HOLDING, kind=WorkKind.SUBMISSION)
    task_ids = list(held.values_list("task", flat=True))
    held.update(state=State.LAPSED, lapses_at=None)
    tally.recount(task_ids)


def assign(task: Task, user: User, blank: bool) -> None:
    """Assigns the task, keeping any unsubmitted edits. Needs the project's lock, and a recount."""
    annotation = copies.copy_of(task, user)
    earlier, before = copies.history(annotation).first(), bytes(annotation.spans)
    if blank and not annotation.edited:
        Marked.of([]).write(annotation)
        # Someone who has had this task's pre-label cannot be blind to it again.
        start = annotation.started_from or (earlier and earlier.started_from)
        annotation.started_from = start or gate.empty_start(user, task)
    elif earlier and annotation.started_from and not (before or annotation.edited):
        Marked.submitted(earlier).write(annotation)
    annotation.version += bytes(annotation.spans) != before
    if annotation.state == State.SUBMITTED:
        annotation.active_seconds = 0
    _enter(annotation, State.ASSIGNED)


def unassign(annotation: Annotation) -> None:
    """Withdraws an assignment, and keeps its work. Needs the project's lock, and a recount."""
    if annotation.edited:
        _enter(annotation, State.LAPSED)
    else:
        _enter(annotation, State.SUBMITTED if copies.history(annotation).exists() else State.OPENED)


def rebase(
    annotation: Annotation, content: Marked, dismissed: list[str], basis: int, saved: bool
) -> None:
    """Bring an adjudication up to date. Needs the project's lock.

    `saved`: the task's gold is its author's, and no work has come since.
    """
    before = bytes(annotation.spans), bytes(annotation.marks), set(annotation.dismissed)
    content.write(annotation)
    annotation.dismissed = sorted(dismissed)
    if basis > annotation.basis or before != (annotation.spans, annotation.marks, set(dismissed)):
        annotation.version += annotation.pk is not None
    annotation.basis, annotation.started_from = max(basis, annotation.basis), "submissions"
    if not annotation.edited:
        annotation.state = State.SUBMITTED if saved else State.OPENED
    _stamp(annotation)
    annotation.save()


def _begin(annotation: Annotation) -> None:
    """Fill a working copy that is new or has an untouched, outdated pre-label, and save it."""
    new = not annotation.started_from
    if new and (earlier := copies.history(annotation).first()):
        annotation.started_from, annotation.comments = earlier.started_from, earlier.comments
        Marked.submitted(earlier).write(annotation)
        if annotation.state == State.OPENED:
            annotation.state = State.SUBMITTED
    elif new or prelabels.is_outdated(annotation):
        task, user, before = annotation.task, annotation.author, bytes(annotation.spans)
        annotation.started_from, content = prelabels.start_of(task, user, annotation.gold_check)
        content.write(annotation)
        annotation.version += not new and annotation.spans != before
    _stamp(annotation)
    annotation.save()


def _stamp(annotation: Annotation) -> bool:
    """Gives work that has not begun today's guide and labels. Returns whether either changed."""
    if annotation.edited and annotation.guide_version:
        return False
    before = annotation.guide_version, annotation.newest_label
    annotation.guide_version = guides.current_version(annotation.layer)
    annotation.newest_label = _newest_label(annotation.layer)
    return before != (annotation.guide_version, annotation.newest_label)


def _submission_held(annotation: Annotation) -> Submission | None:
    """The newest submission, if the copy says just what it does, as after an edit is undone."""
    latest = copies.history(annotation).first()
    # Gold that is older than the work beside it has to be saved again, even unchanged.
    if latest is None or latest.id < annotation.basis or copies.unseen_work(annotation):
        return None
    comments = latest.comments if latest.author_id == annotation.author_id else []
    same = (bytes(latest.spans), comments) == (bytes(annotation.spans), annotation.comments)
    return latest if same else None


def _newest_label(layer: Layer) -> int:
    return int(layer.labels.aggregate(id=Max("id", default=0))["id"])


def _lock(annotation: Annotation, version: int | None = None) -> None:
    projects.lock(annotation.layer.project)
    fields = [field.name for field in Annotation._meta.concrete_fields if not field.is_relation]
    annotation.refresh_from_db(fields=fields)
    copies.follow_submission(annotation)
    if version not in (None, annotation.version):
        raise Conflict(
            "stale_version",
            f"This annotation is at version {annotation.version}, not {version}: it was changed "
            "elsewhere. Read it again, then save.",
            {"version": annotation.version},
        )


def _hold(annotation: Annotation) -> None:
    """Takes or renews the author's place on the task."""
    before = annotation.state
    _enter(annotation, State.ASSIGNED if before == State.ASSIGNED else State.DRAFT)
    if before not in tally.HOLDING and annotation.kind != WorkKind.GOLD:
        tally.recount([annotation.task_id])


def _enter(annotation: Annotation, state: str, skip_reason: str = "") -> None:
    lapses = state == State.DRAFT and annotation.kind != WorkKind.GOLD
    hours = timedelta(hours=annotation.layer.claim_hours)
    annotation.state, annotation.skip_reason = state, skip_reason
    annotation.lapses_at = timezone.now() + hours if lapses else None
    annotation.save()
