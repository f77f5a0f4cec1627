"""Puts jobs in a queue, takes them out, and puts them back."""

from collections.abc import Mapping
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Value
from django.db.models.functions import Least
from django.utils import timezone
from django.utils.module_loading import import_string

from annotations.models import Job, Project
from annotations.models.uploads import UPLOAD_GONE
from annotations.services.errors import Conflict

QUEUES = ("imports", "training", "analysis")
UNFINISHED = (Job.State.QUEUED, Job.State.RUNNING)


@transaction.atomic
def enqueue(
    *,
    task: str,
    queue: str,
    title: str,
    project: Project | None,
    payload: Mapping[str, object],
    created_by: User | None = None,
    key: str = "",
    delay: float = 0,
) -> Job:
    """Adds a job, to start within `delay` seconds of the caller's commit.

    A job with the same project, task and `key` that still waits is reused: it takes the new
    payload and the earlier of the two times, so a stream of calls cannot put it off for ever.
    """
    if queue not in QUEUES:
        raise ValueError(f"No worker serves the queue {queue!r}.")
    run_after = timezone.now() + timedelta(seconds=delay)
    content = {"title": title.replace("\0", "")[:255], "payload": dict(payload)}
    if created_by:
        content["created_by"] = created_by  # type: ignore[assignment]
    waiting = Job.objects.filter(project=project, task=task, key=key, state=Job.State.QUEUED)
    job = waiting.first() if key else None
    # The update locks the row, so no worker starts it before the caller's own writes show.
    if job and waiting.filter(pk=job.pk).update(
        run_after=Least("run_after", Value(run_after)), **content
    ):
        job.refresh_from_db()
    else:
        job = Job.objects.create(
            project=project, task=task, queue=queue, key=key, run_after=run_after, **content
        )
    if not delay:
        announce(job)
    return job


def announce(job: Job) -> None:
    send = import_string(settings.JOB_SENDER)
    transaction.on_commit(partial(send, job.pk, job.queue))


def cancel(*, job: Job) -> Job:
    """Stops a waiting job at once, and a running one within seconds."""
    changed = Job.objects.filter(pk=job.pk, state__in=UNFINISHED).update(
        state=Job.State.CANCELLED, finished_at=timezone.now(), error_code="", error=""
    )
    if not changed:
        raise Conflict("job_finished", "This job has already ended, so it cannot be cancelled.")
    job.refresh_from_db()
    return job


@transaction.atomic
def retry(*, job: Job) -> Job:
    if job.upload_gone and job.state in (Job.State.FAILED, Job.State.CANCELLED):
        raise Conflict("upload_gone", UPLOAD_GONE)
    changed = Job.objects.filter(
        pk=job.pk, state__in=(Job.State.FAILED, Job.State.CANCELLED)
    ).update(
        state=Job.State.QUEUED,
        attempts=0,
        progress=0,
        error_code="",
        error="",
        run_after=timezone.now(),
        finished_at=None,
    )
    if not changed:
        raise Conflict("job_not_failed", "Only a failed or cancelled job can be tried again.")
    job.refresh_from_db()
    announce(job)
    return job
