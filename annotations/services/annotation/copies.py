"""Finds a person's working copy, and the submissions behind it. Only `drafts` writes one."""

from collections import defaultdict

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from annotations.models import Annotation, Layer, Replay, StoredList, Submission, Task
from annotations.models.work import WorkKind
from annotations.services import access
from annotations.services.annotation import submissions
from annotations.services.annotation.patches import Marked
from annotations.services.errors import NotFound

State = Annotation.State


def task_of(layer: Layer, stored_list: StoredList) -> Task:
    task = stored_list.tasks.get(layer=layer)
    task.layer = layer
    return task


def annotation_for(user: access.Visitor, annotation_id: int) -> Annotation:
    """The user's own working copy. Nobody reaches another's, not even an admin."""
    own = Annotation.objects.filter(
        author_id=user.pk or 0, layer__project__in=access.projects_of(user)
    )
    begun = own.exclude(started_from="").select_related("layer__project", "task__stored_list")
    annotation = begun.filter(id=annotation_id).first()
    if annotation is None:
        raise NotFound("not_found", "There is no such annotation, or it is not yours.")
    if annotation.kind == WorkKind.GOLD:
        access.require_admin(user, annotation.layer.project)
    annotation.task.layer = annotation.layer
    follow_submission(annotation)
    return annotation


def copy_of(task: Task, user: User, kind: str = WorkKind.SUBMISSION) -> Annotation:
    """The stored working copy, or an unsaved one that holds no place in the queue."""
    key = {"task": task, "author": user, "kind": kind}
    annotation = Annotation.objects.filter(**key).first() or Annotation(state=State.OPENED, **key)
    annotation.task, annotation.layer, annotation.author = task, task.layer, user
    follow_submission(annotation)
    return annotation


def own_work(user: access.Visitor, replays: list[Replay]) -> dict[int, list[tuple[str, str]]]:
    """By list of these replays, each layer in which the user has work, with that work's state."""
    own = Q(author_id=user.pk or 0, kind=WorkKind.SUBMISSION, task__replay__in=replays)
    fields = "task__stored_list", "layer", "layer__name"
    # Imported work has no working copy until it is opened.
    done = Submission.objects.filter(own, latest=True).values_list(*fields)
    copies = Annotation.objects.filter(own).exclude(state=State.OPENED)
    states = dict.fromkeys(done, State.SUBMITTED.value)
    states |= {row[:3]: row[3] for row in copies.values_list(*fields, "state")}
    found = defaultdict(list)
    for (list_id, _, layer), state in sorted(states.items()):
        found[list_id].append((layer, state))
    return found


def history(annotation: Annotation) -> QuerySet[Submission]:
    """Newest first: the author's own submissions, or for an adjudication, anyone's gold."""
    rows = Submission.objects.filter(task=annotation.task_id, kind=annotation.kind)
    rows = rows.order_by(*submissions.OLDEST_FIRST).reverse()
    return rows if annotation.kind == WorkKind.GOLD else rows.filter(author=annotation.author_id)


def unseen_work(annotation: Annotation, basis: int | None = None) -> Submission | None:
    """For an adjudication, others' work that came after its author last opened it."""
    if annotation.kind != WorkKind.GOLD:
        return None
    since = annotation.basis if basis is None else basis
    newer = annotation.task.submissions.filter(latest=True, id__gt=since)
    own = Q(kind=WorkKind.GOLD, author=annotation.author_id)
    return newer.exclude(Q(kind=WorkKind.MACHINE) | own).last()


def follow_submission(annotation: Annotation) -> None:
    """A submitted copy shows its author's newest submission, which an import may have brought.

    This is stored with the copy's next change. Until then, each read gives the same version, and
    each import a higher one.
    """
    if annotation.state != State.SUBMITTED or annotation.kind == WorkKind.GOLD:
        return
    if latest := history(annotation).first():
        comments = latest.comments or annotation.comments
        if (bytes(latest.spans), comments) != (bytes(annotation.spans), annotation.comments):
            Marked.submitted(latest).write(annotation)
            annotation.comments, annotation.started_from = comments, latest.started_from
            annotation.version += history(annotation).count()
