"""Who may run a job: a claim is a conditional update, and lasts while its heartbeat does."""

from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from annotations.models import Job

MOST_CRASHES = 3
WORKER_LOST = "worker_lost"


def startable() -> QuerySet[Job]:
    """Jobs that are due, except those whose twin (same project, task and key) is running."""
    twins = Job.objects.filter(
        state=Job.State.RUNNING,
        project=OuterRef("project"),
        task=OuterRef("task"),
        key=OuterRef("key"),
    )
    return Job.objects.filter(
        Q(key="") | ~Exists(twins), state=Job.State.QUEUED, run_after__lte=timezone.now()
    )


def due(queue: str) -> "QuerySet[Job, int]":
    return startable().filter(queue=queue).order_by("pk").values_list("pk", flat=True)


def claim(job_id: int, task_id: str | None = None) -> Job | None:
    """Gives the job to exactly one of those who ask, however often its id is delivered."""
    wanted, task_id = startable().filter(pk=job_id), task_id or str(uuid4())
    # Reading first spares SQLite's one write lock for every repeated message.
    if wanted.exists() and wanted.update(
        state=Job.State.RUNNING,
        attempts=F("attempts") + 1,
        task_id=task_id,
        progress=0,
        heartbeat_at=Now(),
    ):
        return Job.objects.filter(pk=job_id, task_id=task_id).first()
    return None


def held(job: Job) -> QuerySet[Job]:
    """The job's row, unless it has been cancelled or handed on since this attempt claimed it."""
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, task_id=job.task_id)


def beat(job: Job) -> bool:
    # The database's clock, because workers on several hosts disagree about the time.
    return bool(held(job).update(heartbeat_at=Now()))


def renew(job_id: int, task_id: str) -> bool:
    """Beats for a Celery task's job. False if the job was cancelled, deleted or handed on."""
    job = Job.objects.filter(pk=job_id).only("state", "task_id").first()
    if job is None:
        return False
    if job.task_id != task_id:
        return job.state == Job.State.QUEUED  # The task may be about to claim it.
    if job.state == Job.State.RUNNING:
        return beat(job)
    return job.state in (Job.State.DONE, Job.State.FAILED)


def beat_seconds() -> float:
    return float(min(2, settings.JOB_LEASE_SECONDS / 4))


def finish(job: Job, result: object) -> None:
    held(job).update(
        state=Job.State.DONE,
        progress=1,
        result=result,
        error_code="",
        error="",
        finished_at=timezone.now(),
    )


def fail(job: Job, code: str, message: str) -> None:
    held(job).update(
        state=Job.State.FAILED,
        error_code=code[:40],
        error=message.replace("\0", ""),
        finished_at=timezone.now(),
    )


def postpone(job: Job, code: str, message: str, seconds: float = 0) -> None:
    held(job).update(
        state=Job.State.QUEUED,
        error_code=code,
        error=message,
        run_after=timezone.now() + timedelta(seconds=seconds),
    )


def give_back(job: Job) -> None:
    """Returns a job that its worker was told to drop. That is no failed attempt."""
    held(job).update(state=Job.State.QUEUED, attempts=F("attempts") - 1)


def timed_out(job: Job) -> None:
    fail(job, "time_limit", "This job ran for longer than its worker's time limit allows.")


def crashed(job: Job) -> None:
    if job.attempts >= MOST_CRASHES and job.error_code == WORKER_LOST:
        fail(
            job,
            WORKER_LOST,
            f"The process that ran this job died, and it has been tried {job.attempts} times. "
            "Its input may be damaged, or need more memory than the worker has.",
        )
    else:
        postpone(job, WORKER_LOST, "The process that ran this job died. It will be tried again.")


def sweep() -> None:
    """Frees the jobs whose heartbeat has stopped."""
    silent_since = Now() - timedelta(seconds=settings.JOB_LEASE_SECONDS)
    for job in Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=silent_since):
        crashed(job)
