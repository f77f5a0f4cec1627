"""The history of submissions: checking them, and adding to it."""

from collections.abc import Sequence

from django.db import transaction

from annotations.models import Layer, Submission
from annotations.models.work import WorkKind
from annotations.segments import SegmentError, check_spans, unpack_spans
from annotations.services.annotation import gate, label_facts
from annotations.services.errors import Refused
from annotations.services.projects import layers, projects, tally

OLDEST_FIRST = ("created_at", "id")
"""The order of history. Ids alone do not give it, as earlier rounds can be imported later."""


def check(row: Submission) -> None:
    try:
        check_spans(row.task.layer.kind, unpack_spans(row.spans).tolist(), row.task.length)
    except SegmentError as error:
        raise Refused(error.code, error.message, {"segment": error.index}) from None


@transaction.atomic
def add(layer: Layer, submissions: Sequence[Submission]) -> None:
    """Store submissions that have been checked. One that is not `latest` only joins the history.

    Each comes with its task and that task's list. Work from elsewhere goes by `drafts.receive`.
    """
    projects.lock(layer.project)
    for batch in tally.batches(submissions):
        task_ids = {row.task_id for row in batch}
        stored = Submission.objects.filter(task__in=task_ids, latest=True)
        latest = {line_of(row): row for row in stored.defer("spans", "comments").order_by()}
        superseded = []
        gate.mark_influenced(layer, batch)
        for row in batch:
            row.layer = layer
            if not row.latest:
                continue
            if earlier := latest.get(line_of(row)):
                earlier.latest = False
                superseded.append(earlier.id)
                # A clock that was wrong must not put the newest anywhere but last.
                row.created_at = max(row.created_at, earlier.created_at)
            latest[line_of(row)] = row
        Submission.objects.filter(id__in=filter(None, superseded)).update(latest=False)
        Submission.objects.bulk_create(batch)
        tally.recount(task_ids)
    if submissions:
        people = [row for row in submissions if row.kind != WorkKind.MACHINE]
        changed = {row.task.stored_list_id for row in people}
        label_facts.renew(layer, changed)
        layers.changed(layer, changed)


def line_of(row: Submission) -> tuple[object, ...]:
    """Of the submissions that share this key, the newest counts."""
    whose = {WorkKind.SUBMISSION.value: row.author_id, WorkKind.MACHINE.value: row.started_from}
    return row.task_id, str(row.kind), whose.get(row.kind)
