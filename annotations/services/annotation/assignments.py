"""An admin's assignment of chosen lists to chosen people, for a first or another pass."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from annotations.models import Annotation, Layer
from annotations.services import access
from annotations.services.annotation import drafts
from annotations.services.errors import NotFound, Refused
from annotations.services.projects import projects, tally

MAX_ASSIGNED = 5000


@transaction.atomic
def assign(
    *, layer: Layer, list_ids: Sequence[int], user_ids: Sequence[int], blank: bool = False
) -> int:
    """Put the lists at the front of each person's queue, and return how many that makes.

    People go on from their own work, or with `blank` start from nothing. Edits that were never
    submitted are always kept, and submissions stay in the history.
    """
    list_ids, user_ids = sorted(set(list_ids)), sorted(set(user_ids))
    if not (list_ids and user_ids):
        raise Refused("invalid", f"Choose at least one {layer.item if user_ids else 'person'}.")
    if len(list_ids) * len(user_ids) > MAX_ASSIGNED:
        raise Refused("invalid", f"Choose fewer: at most {MAX_ASSIGNED:,} assignments at a time.")
    if not layer.labels.exists():
        raise Refused("invalid", f"The layer {layer.name} has no labels yet. Add some first.")
    projects.lock(layer.project)
    tasks = layer.tasks.filter(stored_list__in=list_ids, stored_list__length__gt=0)
    users = access.people(layer.project).filter(id__in=user_ids)
    if len(tasks) < len(list_ids) or len(users) < len(user_ids):
        raise NotFound("not_found", "Choose people in this project, and its lists with actions.")
    for task in tasks:
        for user in users:
            drafts.assign(task, user, blank)
    tally.recount(task.id for task in tasks)
    return len(tasks) * len(users)


def waiting(layer: Layer) -> QuerySet[Annotation]:
    """The assignments that have not been submitted or skipped yet."""
    assigned = layer.annotations.filter(state=Annotation.State.ASSIGNED)
    return assigned.select_related("author", "task__stored_list", "task__replay")


@transaction.atomic
def withdraw(*, layer: Layer, ids: Sequence[int]) -> int:
    """Take back those of these assignments that still wait. Drafts and submissions stay."""
    projects.lock(layer.project)
    chosen = list(waiting(layer).filter(id__in=ids[:MAX_ASSIGNED]))
    for annotation in chosen:
        drafts.unassign(annotation)
    tally.recount(annotation.task_id for annotation in chosen)
    return len(chosen)
